#include "core/sweep/check/tool_report.h"

#include <ctype.h>
#include <inttypes.h>

#include "core/sweep/check/source_lines.h"
#include "core/sweep/run/command_line.h"

#define ASAN "ERROR: AddressSanitizer: "

/* A line that holds a sign starts a finding, and the first sign that it holds decides. Oclgrind's
 * uninitialised values in local memory are no finding until they are used. */
static const struct sign {
    const char *text;
    const char *kind; /* NULL if the tool has failed */
} signs[] = {
    {ASAN "stack-overflow", NULL}, /* its frames are much larger than the real ones */
    {ASAN "heap-use-after-free", "use after free"},
    {ASAN "stack-use-after-", "use after free"},
    {ASAN "heap-buffer-", KS_OUT_OF_BOUNDS},
    {ASAN "stack-buffer-", KS_OUT_OF_BOUNDS},
    {ASAN "dynamic-stack-buffer-", KS_OUT_OF_BOUNDS},
    {ASAN "container-overflow", KS_OUT_OF_BOUNDS},
    {ASAN "global-buffer-", KS_OUT_OF_BOUNDS},
    {ASAN "unknown-crash", KS_OUT_OF_BOUNDS}, /* a wide access that begins within bounds */
    {ASAN "SEGV", "crash"},
    {ASAN "FPE", "crash"},
    {ASAN "ABRT", "crash"},
    {ASAN "ILL", "crash"},
    {ASAN, "memory error"},
    {": runtime error: index ", KS_OUT_OF_BOUNDS},
    {": runtime error: ", "undefined behaviour"},
    {"WARNING: ThreadSanitizer: data race", KS_RACE},
    {"WARNING: ThreadSanitizer: heap-use-after-free", "use after free"},
    {": ThreadSanitizer", NULL},

    {"OCLGRIND FATAL ERROR", NULL},
    {"Invalid read of size", KS_OUT_OF_BOUNDS},
    {"Invalid write of size", KS_OUT_OF_BOUNDS},
    {"exceeds static array size", KS_OUT_OF_BOUNDS},
    {"pointer is not aligned", "misaligned access"},
    {" data race at ", KS_RACE},
    {"Work-group divergence detected", "divergent barrier"},
    {"Uninitialized value written to global", KS_UNINITIALISED},
    {"Uninitialized address", KS_UNINITIALISED},
    {" uninitialized value", KS_UNINITIALISED},
    {" uninitialized index", KS_UNINITIALISED},

    {"========= Invalid __", KS_OUT_OF_BOUNDS},
    {" Race reported between ", KS_RACE},
    {"========= Barrier error detected", "divergent barrier"},
    {"========= Uninitialized __", KS_UNINITIALISED},
    {"========= Error: ", NULL},
};

/* Each of these ends a finding. Oclgrind ends its own with a line that holds only a tab. */
static const char *const endings[] = {"\nSUMMARY: ", "\n\t\n\n", "\n=========\n", "\n========= \n",
                                      KS_BUFFER_LINE};

struct reading {
    struct ks_arena *arena;
    const struct ks_sources *sources;
    const struct ks_recipe *recipe;
    const char *report;
    const char *text; /* of the finding */
    struct ks_fault *fault;
};

/* What follows `label` in the text, or NULL. */
static const char *after(const char *text, const char *label)
{
    const char *found = strstr(text, label);

    return found != NULL ? found + strlen(label) : NULL;
}

static bool has(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

/* Moves `start` to the line of the first finding. */
static const struct sign *find_sign(const char **start)
{
    for (const char *line = *start; *line != '\0'; line += *line == '\n') {
        const size_t length = strcspn(line, "\n");

        for (const struct sign *sign = signs; sign < signs + KS_COUNT(signs); sign++) {
            if (memmem(line, length, sign->text, strlen(sign->text)) != NULL) {
                *start = line;
                return sign;
            }
        }
        line += length;
    }
    return NULL;
}

/* ---- Places -------------------------------------------------------------------------------- */

/* Tools shorten paths in their own ways, so a file is known by its name. Oclgrind writes `At line 5
 * (column 1) of PATH:`, and the others `PATH:5`. */
static bool read_place(const struct reading *reading, const char *line, struct ks_place *place)
{
    const char *spelt = after(line, "At line ");

    for (size_t index = 0; index < reading->sources->file_count; index++) {
        const char *path = reading->sources->files[index];
        const char *name = ks_arena_format(reading->arena, "%s:", basename(path));
        const char *found = strstr(line, name);
        const char *number = spelt != NULL || found == NULL ? spelt : found + strlen(name);

        if (found != NULL && (found == line || strchr("/ ", found[-1]) != NULL) &&
            isdigit((unsigned char)*number) && *number != '0') {
            snprintf(place->file, sizeof place->file, "%s", path);
            place->line = (unsigned)strtoul(number, NULL, 10);
            return true;
        }
    }
    return false;
}

/* The first line of the user's that the text names. */
static struct ks_place first_place(const struct reading *reading, const char *text)
{
    struct ks_place place = {.line = 0};

    for (char *rest = text != NULL ? ks_arena_copy(reading->arena, text) : NULL;
         rest != NULL && !read_place(reading, strsep(&rest, "\n"), &place);) {
    }
    return place;
}

static void add_other_access(const struct reading *reading)
{
    static const char *const labels[] = {"\n  Previous ", "Second entity:", "=     and "};

    for (size_t index = 0; index < KS_COUNT(labels); index++) {
        const struct ks_place other = first_place(reading, strstr(reading->text, labels[index]));

        if (other.line > 0) {
            ks_note(&reading->fault->message, "the other access is at %s:%u",
                    ks_short_path(other.file), other.line);
            return;
        }
    }
}

/* ---- Buffers ------------------------------------------------------------------------------- */

/* The number after the first of these labels that the text has, or 0. */
static uint64_t address_after(const char *text, const char *const *labels)
{
    for (; *labels != NULL; labels++) {
        if (has(text, *labels)) {
            return strtoull(after(text, *labels), NULL, 16);
        }
    }
    return 0;
}

/* The latest address that the report gives for that buffer, or 0. */
static uint64_t address_of(const struct reading *reading, const char *name)
{
    const char *label = ks_arena_format(reading->arena, KS_BUFFER_LINE "%s has ", name);
    uint64_t address = 0;

    for (const char *rest = reading->report; (rest = after(rest, label)) != NULL;) {
        address = address_after(rest, (const char *const[]){" at ", NULL});
    }
    return address;
}

/* Where the tool names the nearest block, that must be the buffer. */
static void name_buffer(const struct reading *reading, uint64_t reach)
{
    static const char *const accesses[] = {" address 0x",  "Address 0x", "Access to 0x",
                                           "Access at 0x", " at 0x",     NULL};
    static const char *const blocks[] = {"-byte region [0x", "nearest allocation at 0x", NULL};
    const uint64_t address = address_after(reading->text, accesses);
    struct ks_message *message = &reading->fault->message;
    const uint64_t block = address_after(reading->text, blocks);

    for (size_t index = 0; index < reading->recipe->array_count; index++) {
        const struct ks_array *array = &reading->recipe->arrays[index];
        const uint64_t start = address_of(reading, array->name);
        const int64_t bytes = ks_dtype_describe(array->dtype).bytes;
        const int64_t offset = (int64_t)(address - start);

        if (start != 0 &&
            (block != 0 ? block == start
                        : address - start + reach < (uint64_t)bytes * array->count + 2 * reach)) {
            snprintf(reading->fault->buffer, sizeof reading->fault->buffer, "%s", array->name);
            ks_append(message->text, sizeof message->text, ", at %s[%" PRId64 "]", array->name,
                      (offset - (offset < 0 ? bytes - 1 : 0)) / bytes);
            if (strcmp(reading->fault->kind, KS_OUT_OF_BOUNDS) == 0) {
                ks_note(message, "%s has %s", array->name,
                        ks_count_of(reading->arena, array->count, "element"));
            }
        }
    }
}

/* ASan marks the variable among those of a frame, as in `[32, 48) 't' (line 3) <== Memory
 * access`. */
static const char *variable_of(const struct reading *reading)
{
    const char *marked = strstr(reading->text, "<== Memory access");
    const char *name = after(reading->text, "global variable '");

    name = name != NULL ? name : after(reading->text, "Location is global '");
    for (; marked != NULL && marked > reading->text && *marked != '\n'; marked--) {
        name = *marked == '\'' ? marked + 1 : name;
    }
    return name != NULL
               ? ks_arena_copy_span(reading->arena, name, strspn(name, KS_WORD_CHARACTERS ":"))
               : "";
}

static void name_memory(const struct reading *reading, enum ks_tool tool, const char *headline)
{
    struct ks_fault *fault = reading->fault;
    const bool is_local =
        has(headline, " local memory") || has(headline, "__shared__") || tool == KS_RACECHECK;
    const bool is_private = has(headline, " private memory") || has(headline, "__local__");
    const char *name = "";

    if (is_local || is_private || has(headline, "static array")) {
        name = ks_array_at(reading->arena, &fault->place, !is_private);
    } else {
        name_buffer(reading, ks_tools[tool].address_step / 2);
        name = variable_of(reading);
    }
    if (fault->buffer[0] == '\0') {
        snprintf(fault->buffer, sizeof fault->buffer, "%s", name);
    }
}

/* ---- The finding --------------------------------------------------------------------------- */

/* The tool's own words, without its name, addresses and places. */
static const char *words_of(struct ks_arena *arena, const char *headline)
{
    static const char *const starts[] = {
        "Sanitizer: ", "runtime error: ", "========= Error: ", "========= Warning: ", "========= "};
    static const char *const ends[] = {" on address", " on unknown address", " address 0x",
                                       " (pid=", " access at "};
    char *words = ks_arena_copy(arena, headline);

    for (size_t index = 0; index < KS_COUNT(starts); index++) {
        words = has(words, starts[index]) ? (char *)after(words, starts[index]) : words;
    }
    for (size_t index = 0; index < KS_COUNT(ends) && !has(headline, "runtime error: "); index++) {
        char *end = strstr(words, ends[index]);

        *(end != NULL ? end : words + strlen(words)) = '\0';
    }
    if (has(headline, "ThreadSanitizer: SEGV")) {
        return "the tool crashed, as it may on 'teams', a wait on 'depend' or C11's threads";
    }
    return has(words, "Race reported") ? "a hazard in shared memory" : words;
}

/* ThreadSanitizer cannot see how a library that was not built with it hands work to its threads.
 * Each thread's second frame names who started it. */
static const char *foreign_library(const struct reading *reading)
{
    for (const char *rest = reading->text; (rest = after(rest, " created by ")) != NULL;) {
        const char *frame = has(rest, "#1 ") ? after(rest, "#1 ") : "";
        const char *library =
            after(ks_arena_copy_span(reading->arena, frame, strcspn(frame, "\n")), "(lib");
        const char *name = library != NULL
                               ? ks_arena_copy_span(reading->arena, library, strcspn(library, ".-"))
                               : "c";

        if (ks_word_index("c omp stdc++ c++", ' ', name) < 0) {
            return name;
        }
    }
    return NULL;
}

enum ks_reading ks_read_tool_report(struct ks_arena *arena, enum ks_tool tool, const char *report,
                                    const struct ks_sources *sources,
                                    const struct ks_recipe *recipe, struct ks_fault *fault)
{
    const char *start = report;
    const struct sign *sign = find_sign(&start);

    if (sign == NULL) {
        return KS_SAYS_NOTHING;
    }

    char *text = ks_arena_copy(arena, start);
    const char *headline = ks_arena_copy_span(arena, start, strcspn(start, "\n"));
    const struct reading reading = {
        arena, sources, recipe, ks_arena_copy_span(arena, report, (size_t)(start - report)),
        text,  fault};

    for (size_t index = 0; index < KS_COUNT(endings); index++) {
        char *end = strstr(text, endings[index]);

        *(end != NULL ? end : text + strlen(text)) = '\0';
    }
    if (sign->kind == NULL) {
        const char *next = has(headline, "OCLGRIND") && has(text, "\n") ? after(text, "\n")
                                                                        : words_of(arena, headline);

        ks_say(&fault->message, KS_OK, "%.*s", (int)strcspn(next, "\n"), next);
        return KS_SAYS_IT_CANNOT_TELL;
    }
    if (tool == KS_TSAN && foreign_library(&reading) != NULL) {
        ks_say(&fault->message, KS_OK, "it cannot follow the threads of lib%s",
               foreign_library(&reading));
        return KS_SAYS_IT_CANNOT_TELL;
    }

    fault->kind = has(text, " is misaligned") ? "misaligned access" : sign->kind;
    fault->place = first_place(&reading, text);
    ks_say(&fault->message, KS_OK, "%s: %s", ks_tools[tool].title, words_of(arena, headline));
    if (has(headline, ASAN) && (has(text, "\nREAD of size ") || has(text, "\nWRITE of size "))) {
        ks_append(fault->message.text, sizeof fault->message.text, " by a %s of %lu bytes",
                  has(text, "\nREAD of size ") ? "read" : "write",
                  strtoul(after(text, " of size "), NULL, 10));
    }
    name_memory(&reading, tool, headline);
    if (strcmp(fault->kind, KS_RACE) == 0) {
        add_other_access(&reading);
    }
    snprintf(fault->report, sizeof fault->report, "%s", start);
    return KS_SAYS_FAULT;
}
