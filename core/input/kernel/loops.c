/* [loop NAME], and the order of a program's launches and loops. */
#include <strings.h>

#include "core/input/kernel/reader.h"

enum { MOST_LISTED = 2 * KS_MAX_LAUNCHES }; /* names in a loop's `launches` */

static size_t name_length(const char *title)
{
    return strcspn(title, " \t");
}

/* The loops' counters get their names first, since the launches' expressions use them. Loops of one
 * name share a counter. */
enum ks_status ks_name_loop(struct ks_reader *reader, const struct ks_section *section)
{
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_names *names = &kernel->names;
    const char *title = ks_title_of(reader, section);
    const char *name = ks_arena_copy_span(reader->arena, title, name_length(title));
    const struct ks_entry place = {.file = section->file, .line = section->line};

    KS_TRY(ks_check_keys(reader, section, "for count launches swap"));
    if (*name == '\0') {
        return ks_refuse(reader, section, "a loop needs a name for its counter, as in [loop step]");
    }
    KS_TRY(ks_check_name(reader, name, &place));
    if (kernel->loop_count == KS_MAX_LOOPS) {
        return ks_refuse(reader, section, "this is past the limit of 16 loops");
    }

    struct ks_loop_spec *loop = &kernel->loops[kernel->loop_count++];

    *loop = (struct ks_loop_spec){title, section->file, .line = section->line};
    while (loop->counter < names->counter_count &&
           strcmp(names->counters[loop->counter], name) != 0) {
        loop->counter++;
    }
    if (loop->counter == names->counter_count) {
        if (ks_is_named(reader->arena, names, name)) {
            return ks_refuse(reader, section, "%s already has a meaning in expressions", name);
        }
        names->counters[names->counter_count++] = name;
    }
    return ks_read_languages(reader, section, &loop->languages);
}

/* ---- launches ------------------------------------------------------------------------------ */

/* A name without a label means all the sections of that name. */
static bool is_meant(const char *title, const char *wanted)
{
    const size_t length = name_length(title);

    if (length != name_length(wanted) || strncasecmp(title, wanted, length) != 0) {
        return false;
    }
    title += length + strspn(title + length, " \t");
    wanted += length + strspn(wanted + length, " \t");
    return *wanted == '\0' || strcasecmp(title, wanted) == 0;
}

static enum ks_status add_items(struct ks_reader *reader, const struct ks_value *value,
                                struct ks_loop_spec *loop)
{
    const struct ks_kernel_file *kernel = reader->kernel;
    const size_t before = loop->item_count;

    for (const struct ks_call_spec *launch = kernel->launches;
         launch < kernel->launches + kernel->launch_count; launch++) {
        if (!is_meant(launch->title, value->text) || (launch->languages & loop->languages) == 0) {
            continue;
        }
        if (launch->when != KS_WHEN_TIMED) {
            return ks_refuse(reader, value, "[launch %s] has 'when', so no loop can repeat it",
                             launch->title);
        }
        KS_APPEND(reader->arena, loop->items, loop->item_count)->launch = launch;
    }
    for (size_t index = 0, launches = loop->item_count - before;
         launches == 0 && index < kernel->loop_count; index++) {
        const struct ks_loop_spec *inner = &kernel->loops[index];

        if (inner != loop && is_meant(inner->title, value->text)) {
            KS_APPEND(reader->arena, loop->items, loop->item_count)->loop = inner;
        }
    }
    return loop->item_count > before
               ? KS_OK
               : ks_refuse(
                     reader, value, "launches = %s: there is no such [launch] or other [loop]%s",
                     value->text,
                     loop->languages != KS_EVERY_LANGUAGE ? " for this loop's languages" : "");
}

/* ---- swap ---------------------------------------------------------------------------------- */

static bool is_symbol(const struct ks_kernel_file *kernel, size_t buffer)
{
    for (size_t launch = 0; launch < kernel->launch_count; launch++) {
        for (size_t index = 0; index < kernel->launches[launch].symbol_count; index++) {
            if (kernel->launches[launch].symbols[index] == buffer) {
                return true;
            }
        }
    }
    return false;
}

static enum ks_status read_swapped(struct ks_reader *reader, const struct ks_value *value,
                                   const struct ks_loop_spec *loop, size_t *buffer)
{
    KS_TRY(ks_read_buffer_name(reader, "swap", value, buffer));
    for (size_t index = 0; index < loop->move_count; index++) {
        if (loop->moves[index].to == *buffer) {
            return ks_refuse(reader, value, "swap names %s twice", value->text);
        }
    }
    if (reader->kernel->buffers[*buffer].role == KS_IN) {
        return ks_refuse(reader, value, "a swap lets the kernel write to %s, so it must be inout",
                         value->text);
    }
    return is_symbol(reader->kernel, *buffer)
               ? ks_refuse(reader, value, "%s is among the symbols, so it cannot swap", value->text)
               : KS_OK;
}

/* Each name gets the buffer of the next, and the last gets that of the first. */
static enum ks_status read_cycle(struct ks_reader *reader, const struct ks_entry *names,
                                 struct ks_loop_spec *loop)
{
    const size_t first = loop->move_count;

    if (names->value_count < 2) {
        return ks_refuse(reader, names, "a swap needs two buffers, as in swap = a, b");
    }
    for (size_t index = 0; index < names->value_count; index++) {
        size_t buffer = 0;

        KS_TRY(read_swapped(reader, &names->values[index], loop, &buffer));
        loop->moves[loop->move_count++].to = buffer;
    }
    for (size_t index = first; index < loop->move_count; index++) {
        loop->moves[index].from = loop->moves[index + 1 < loop->move_count ? index + 1 : first].to;
    }
    return KS_OK;
}

static enum ks_status read_swaps(struct ks_reader *reader, const struct ks_entry *entry,
                                 struct ks_loop_spec *loop)
{
    struct ks_entry list;

    KS_TRY(ks_read_list(reader, entry, &list));
    if (*list.values->text != '(' && list.value_count > 3) {
        return ks_refuse(reader, entry,
                         "this swap is ambiguous; write (a, b), (c, d) for pairs, or (a, b, c, d) "
                         "for one rotation");
    }
    if (*list.values->text != '(') {
        return read_cycle(reader, &list, loop);
    }
    for (struct ks_value *value = list.values; value < list.values + list.value_count; value++) {
        struct ks_entry names;

        if (*value->text != '(' || !ks_ends_with(value->text, ")")) {
            return ks_refuse(reader, value, "'%s' is no group of buffers, such as (a, b)",
                             value->text);
        }
        value->text = ks_arena_copy_span(reader->arena, value->text + 1, strlen(value->text) - 2);
        KS_TRY(ks_read_inner_list(reader, value, "swap", &names));
        KS_TRY(read_cycle(reader, &names, loop));
    }
    return KS_OK;
}

enum ks_status ks_read_loop(struct ks_reader *reader, const struct ks_section *section)
{
    const struct ks_entry *swap = ks_section_entry(section, "swap");
    struct ks_loop_spec *loop = reader->kernel->loops;
    struct ks_entry list;

    while (loop->line != section->line) {
        loop++;
    }
    KS_TRY(ks_read_expression(reader, ks_section_entry(section, "count"), &loop->count));
    KS_TRY(ks_read_at_most(reader, section, "launches", MOST_LISTED, &list));
    if (loop->count.text == NULL || list.value_count == 0) {
        return ks_refuse(reader, section, "[%s] needs the key '%s'", section->name,
                         loop->count.text == NULL ? "count" : "launches");
    }
    for (size_t index = 0; index < list.value_count; index++) {
        KS_TRY(add_items(reader, &list.values[index], loop));
    }
    return swap != NULL ? read_swaps(reader, swap, loop) : KS_OK;
}

/* ---- A language's program ------------------------------------------------------------------ */

struct arranging {
    struct ks_reader *reader;
    enum ks_language language;
    size_t visits;
    uint64_t looped; /* a bit for each launch that is in a loop */
    unsigned inner;  /* and for each loop that is in another */
    const struct ks_call_spec
        *firsts[KS_MAX_LOOPS]; /* the launch where each loop stands, or NULL */
};

enum ks_status ks_refuse_counters(struct ks_reader *reader, unsigned counters, const char *file,
                                  uint32_t line)
{
    if (counters != 0) {
        ks_say_at(reader->error, file, line,
                  "%s counts only within its [loop], and this is outside",
                  reader->kernel->names.counters[__builtin_ctz(counters)]);
    }
    return counters == 0 ? KS_OK : KS_FAILED;
}

/* Notes what lies in the loop. `counters` are those of the loops around it, which are all known
 * only with `checks_counters`. */
static enum ks_status enter(struct arranging *arranging, const struct ks_loop_spec *loop,
                            unsigned counters, bool checks_counters)
{
    struct ks_reader *reader = arranging->reader;
    const struct ks_kernel_file *kernel = reader->kernel;
    const struct ks_call_spec **first = &arranging->firsts[loop - kernel->loops];
    const unsigned strict = checks_counters ? ~0U : 0;

    if ((counters >> loop->counter & 1) != 0) {
        return ks_refuse(reader, loop, "[loop %s] lies within a loop of its own name", loop->title);
    }
    if (++arranging->visits > KS_MAX_CALLS) {
        return ks_refuse(reader, loop, "these loops are past the limit of 100,000 launches a run");
    }
    KS_TRY(ks_refuse_counters(reader, loop->count.counters & ~counters & strict, loop->file,
                              loop->count.line));
    counters |= 1U << loop->counter;

    for (const struct ks_loop_item *item = loop->items; item < loop->items + loop->item_count;
         item++) {
        const struct ks_call_spec *launch = item->launch;

        if (!ks_is_item_for(item, arranging->language)) {
            continue;
        }
        if (launch == NULL) {
            KS_TRY(enter(arranging, item->loop, counters, checks_counters));
            arranging->inner |= 1U << (item->loop - kernel->loops);
            launch = arranging->firsts[item->loop - kernel->loops];
        } else {
            KS_TRY(ks_refuse_counters(reader, launch->counters & ~counters & strict, launch->file,
                                      launch->line));
            arranging->looped |= UINT64_C(1) << (launch - kernel->launches);
        }
        *first = *first != NULL ? *first : launch;
    }
    return KS_OK;
}

/* Adds the launch, or else the outermost loops that stand in its place. */
static enum ks_status place(struct arranging *arranging, const struct ks_call_spec *launch)
{
    struct ks_reader *reader = arranging->reader;
    struct ks_kernel_file *kernel = reader->kernel;
    struct ks_loop_spec *program = &kernel->programs[arranging->language];

    if ((arranging->looped >> (launch - kernel->launches) & 1) == 0) {
        KS_APPEND(reader->arena, program->items, program->item_count)->launch = launch;
        return ks_refuse_counters(reader, launch->counters, launch->file, launch->line);
    }
    for (size_t index = 0; index < kernel->loop_count; index++) {
        if (arranging->firsts[index] == launch && (arranging->inner >> index & 1) == 0) {
            KS_APPEND(reader->arena, program->items, program->item_count)->loop =
                &kernel->loops[index];
            KS_TRY(enter(arranging, &kernel->loops[index], 0, true));
        }
    }
    return KS_OK;
}

enum ks_status ks_arrange_program(struct ks_reader *reader, enum ks_language language)
{
    const struct ks_kernel_file *kernel = reader->kernel;
    struct arranging arranging = {reader, .language = language};
    size_t counts[KS_WHEN_TIMED + 1] = {0};
    size_t total = 0;

    for (size_t index = 0; index < kernel->loop_count; index++) {
        KS_TRY(ks_has_language(kernel->loops[index].languages, language)
                   ? enter(&arranging, &kernel->loops[index], 0, false)
                   : KS_OK);
    }
    for (enum ks_when when = KS_WHEN_ONCE; when <= KS_WHEN_TIMED; when++) {
        for (const struct ks_call_spec *launch = kernel->launches;
             launch < kernel->launches + kernel->launch_count; launch++) {
            if (launch->when != when || !ks_has_language(launch->languages, language)) {
                continue;
            }
            counts[when]++;
            KS_TRY(++total > KS_MAX_LAUNCHES ? ks_refuse(reader, launch, KS_TOO_MANY_LAUNCHES)
                                             : place(&arranging, launch));
        }
    }
    return counts[KS_WHEN_TIMED] > 0
               ? KS_OK
               : ks_refuse(reader, kernel->launches, "no %s[launch] is for %s, which has a source",
                           total > 0 ? "timed " : "", ks_languages[language].name);
}
