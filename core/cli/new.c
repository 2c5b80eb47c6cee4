/* runner new */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/cli/command.h"
#include "core/cli/starter/files.h"
#include "core/util/text.h"

/* None of these characters is special to a kernel file or a shell. */
#define NAME_CHARACTERS KS_WORD_CHARACTERS "-."

/* With its endings, a name this long fits a file's name, a workload's name and a line of the kernel
 * file. */
#define LONGEST_NAME 40

struct names {
    char *folder;         /* "", or it ends in a slash */
    const char *file;     /* what the files' names start with */
    const char *function; /* what the functions' names start with */
};

/* The functions' names end in _kernel and _reference, which keeps them clear of keywords and
 * libraries. A prefix is still needed if the name does not start with a letter, or would give
 * OpenCL's enqueue_kernel. */
static const char *function_name(struct ks_arena *arena, const char *name)
{
    const bool needs_prefix = strchr(KS_LETTERS, *name) == NULL || strcmp(name, "enqueue") == 0;
    char *function = ks_arena_format(arena, "%s%s", needs_prefix ? "my_" : "", name);

    for (char *mark = function; (mark = strpbrk(mark, "-.")) != NULL;) {
        *mark = '_';
    }
    return function;
}

static enum ks_status choose_names(struct ks_arena *arena, const char *operand, struct names *names,
                                   struct ks_message *error)
{
    const char *slash = strrchr(operand, '/');
    const char *start = slash != NULL ? slash + 1 : operand;
    char *name = ks_arena_copy(arena, start);
    char *ending = strrchr(name, '.');

    if (ending != NULL && strcmp(ending, ks_starter_files[0].ending) == 0) {
        *ending = '\0';
    }
    if (strspn(name, KS_WORD_CHARACTERS) == 0 || name[strspn(name, NAME_CHARACTERS)] != '\0') {
        return ks_fail(error,
                       "'%s' cannot name a kernel: after any folder, use letters, digits and _, "
                       "with - or . between them",
                       operand);
    }
    if (strlen(name) > LONGEST_NAME) {
        return ks_fail(error, "'%s' cannot name a kernel: it has more than %d characters", name,
                       LONGEST_NAME);
    }

    *names = (struct names){ks_arena_copy_span(arena, operand, (size_t)(start - operand)), name,
                            function_name(arena, name)};
    return KS_OK;
}

static enum ks_status make_folders(char *folder, struct ks_message *error)
{
    for (char *slash = folder + strspn(folder, "/"); (slash = strchr(slash, '/')) != NULL;
         slash++) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
            return ks_fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
        }
        *slash = '/';
    }
    return KS_OK;
}

/* A word with a dot after it names a file; any other word names a function. This closes `out`, and
 * says whether all was written. */
static bool write_renamed(const char *text, const struct names *names, FILE *out)
{
    for (const char *word = NULL; (word = strstr(text, KS_STARTER_WORD)) != NULL;) {
        const bool is_file = word[strspn(word, KS_WORD_CHARACTERS)] == '.';

        fprintf(out, "%.*s%s", (int)(word - text), text, is_file ? names->file : names->function);
        text = word + strlen(KS_STARTER_WORD);
    }
    fputs(text, out);

    const bool is_whole = !ferror(out);

    return fclose(out) == 0 && is_whole;
}

/* Writes all the files or none. */
static enum ks_status write_files(char *const *paths, const struct names *names,
                                  struct ks_message *error)
{
    for (size_t index = 0; index < ks_starter_file_count; index++) {
        FILE *out = fopen(paths[index], "wx");
        const size_t created = index + (out != NULL);

        if (out == NULL || !write_renamed(ks_starter_files[index].text, names, out)) {
            ks_say(error, KS_FAILED, "cannot write %s: %s", paths[index], strerror(errno));
            for (size_t undone = 0; undone < created; undone++) {
                unlink(paths[undone]);
            }
            return KS_FAILED;
        }
    }
    return KS_OK;
}

/* Prints the path as one word for a shell, in a form that is never taken for an option. */
static void print_operand(const char *path)
{
    const char *quote = path[strspn(path, NAME_CHARACTERS "/")] != '\0' ? "'" : "";

    printf("%s%s", quote, *path == '-' ? "./" : "");
    for (; *path != '\0'; path++) {
        if (*path == '\'') {
            fputs("'\\'", stdout);
        }
        putchar(*path);
    }
    fputs(quote, stdout);
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    char **paths = KS_NEW(invocation->arena, char *, ks_starter_file_count);
    struct names names;

    if (invocation->operand_count != 1) {
        return ks_fail(error, "give one name, as in 'runner new blur'");
    }
    KS_TRY(choose_names(invocation->arena, invocation->operands[0], &names, error));

    for (size_t index = 0; index < ks_starter_file_count; index++) {
        struct stat status;

        paths[index] = ks_arena_format(invocation->arena, "%s%s%s", names.folder, names.file,
                                       ks_starter_files[index].ending);
        if (lstat(paths[index], &status) == 0) {
            return ks_fail(error, "%s exists already, so nothing was written", paths[index]);
        }
    }
    KS_TRY(make_folders(names.folder, error));
    KS_TRY(write_files(paths, &names, error));

    printf("Wrote a 3x3 blur, to replace with your own kernel:\n");
    for (size_t index = 0; index < ks_starter_file_count; index++) {
        printf("  %s\n", paths[index]);
    }
    printf("Check and time it with:\n  runner ");
    print_operand(paths[0]);
    putchar('\n');
    return KS_OK;
}

const struct ks_command ks_new_command = {
    .name = "new",
    .usage = "NAME",
    .summary = "Writes NAME.kernel, with OpenCL, CUDA and C sources that run as they are.",
    .run = run,
};
