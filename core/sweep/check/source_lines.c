#include "core/sweep/check/source_lines.h"

#include "core/util/memory_file.h"

static const char *read_source(struct ks_arena *arena, const char *path)
{
    FILE *file = fopen(path, "re");
    struct ks_memory_file text;

    ks_memory_open(&text);
    if (file != NULL) {
        ks_stream_copy(file, text.stream);
        fclose(file);
    }
    return ks_memory_keep(&text, arena);
}

const char *ks_source_line(struct ks_arena *arena, const struct ks_place *place)
{
    const char *text = place->line > 0 ? read_source(arena, place->file) : "";

    for (unsigned line = 1; line < place->line && *text != '\0'; line++) {
        text = strchrnul(text, '\n');
        text += *text != '\0';
    }
    return ks_trim(ks_arena_copy_span(arena, text, strcspn(text, "\n")));
}

static bool is_in_word(char character)
{
    return character != '\0' && strchr(KS_WORD_CHARACTERS, character) != NULL;
}

/* The next place, from `from` on, where `text` has that whole word; or NULL. */
static const char *find_word(const char *text, const char *from, const char *word)
{
    for (; *word != '\0' && (from = strstr(from, word)) != NULL; from++) {
        if ((from == text || !is_in_word(from[-1])) && !is_in_word(from[strlen(word)])) {
            return from;
        }
    }
    return NULL;
}

static const char *function_with(const struct ks_program *program, const char *buffer)
{
    const char *function = program->launches[program->launch_count - 1].function;

    for (const struct ks_launch *launch = program->launches;
         launch < program->launches + program->launch_count; launch++) {
        for (size_t index = 0; index < launch->argument_count; index++) {
            function =
                strcmp(launch->arguments[index].text, buffer) == 0 ? launch->function : function;
        }
    }
    return function;
}

/* A definition's parameters are followed by a brace before any semicolon. Gives 0 if there is none. */
static unsigned line_of_definition(const char *text, const char *name)
{
    for (const char *found = text; (found = find_word(text, found, name)) != NULL; found++) {
        const char *after = found + strlen(name);
        unsigned line = 1;

        if (after[strspn(after, " \t")] == '(' && after[strcspn(after, ";{")] == '{') {
            for (; text < found; text++) {
                line += *text == '\n';
            }
            return line;
        }
    }
    return 0;
}

struct ks_place ks_place_of_function(struct ks_arena *arena, const struct ks_program *program,
                                     const char *buffer)
{
    const struct ks_code *code = program->code;
    const char *function = function_with(program, buffer);
    const char *whole = ks_arena_copy_span(arena, function, strcspn(function, "< "));
    const char *name = strrchr(whole, ':') != NULL ? strrchr(whole, ':') + 1 : whole;
    struct ks_place place = {.line = 0};

    for (size_t index = 0; index < code->path_count && place.line == 0; index++) {
        place.line = line_of_definition(read_source(arena, code->paths[index]), name);
        snprintf(place.file, sizeof place.file, "%s", code->paths[index]);
    }
    return place;
}

/* A parameter's declaration ends at a comma, and that of arrays at a semicolon. */
static bool is_declared_local(struct ks_arena *arena, const char *text, const char *name)
{
    static const char *const qualifiers[] = {"local", "__local", "__shared__"};

    for (size_t index = 0; index < KS_COUNT(qualifiers); index++) {
        for (const char *found = text; (found = find_word(text, found, qualifiers[index])) != NULL;
             found++) {
            const bool has_arrays = found[strcspn(found, "[,;)\n")] == '[';
            const char *declaration =
                ks_arena_copy_span(arena, found, strcspn(found, has_arrays ? ";\n" : ",;)=\n"));

            if (find_word(declaration, declaration, name) != NULL) {
                return true;
            }
        }
    }
    return false;
}

const char *ks_array_at(struct ks_arena *arena, const struct ks_place *place, bool is_local)
{
    const char *text = read_source(arena, place->file);

    for (const char *rest = ks_source_line(arena, place); *rest != '\0';) {
        const size_t length = strspn(rest, KS_WORD_CHARACTERS);
        const char *name = ks_arena_copy_span(arena, rest, length);

        if (length > 0 && rest[length] == '[' && is_declared_local(arena, text, name) == is_local &&
            (is_local || strstr(text, ks_arena_format(arena, "*%s", name)) == NULL)) {
            return name;
        }
        rest += length > 0 ? length : 1;
    }
    return "";
}

bool ks_sources_mention(struct ks_arena *arena, const struct ks_sources *sources, const char *text)
{
    bool mentions = false;

    for (size_t index = 0; index < sources->file_count && !mentions; index++) {
        mentions = !ks_ends_with(sources->files[index], ".npy") &&
                   strstr(read_source(arena, sources->files[index]), text) != NULL;
    }
    return mentions;
}
