/* runner best */
#include <strings.h>

#include "core/analysis/best/formats.h"
#include "core/analysis/results/notes.h"
#include "core/analysis/results/reader.h"
#include "core/cli/command.h"
#include "core/input/experiment/quantity.h"
#include "core/sweep/run/command_line.h"

static const struct ks_flag flags[] = {
    {"format", 0, "table|json|header|flags", "header and flags are macros for your own build"},
    {"where", 0, "KEY=VALUE", "only the verdicts with this value; may be repeated"},
};

static enum ks_status print_table(struct ks_arena *arena, struct ks_contests contests,
                                  struct ks_message *error)
{
    (void)error;
    ks_best_print_table(arena, contests, stdout);
    return KS_OK;
}

static const struct format {
    const char *name;
    enum { ANY, WINNERS, ONE_WINNER } takes;
    enum ks_status (*print)(struct ks_arena *arena, struct ks_contests contests,
                            struct ks_message *error);
} formats[] = {
    {"table", ANY, print_table},
    {"json", WINNERS, ks_best_print_json},
    {"header", ONE_WINNER, ks_best_print_header},
    {"flags", ONE_WINNER, ks_best_print_flags},
};

static enum ks_status read_format(const char *name, const struct format **format,
                                  struct ks_message *error)
{
    for (*format = formats; *format < formats + KS_COUNT(formats); ++*format) {
        if (name == NULL || strcasecmp(name, (*format)->name) == 0) {
            return KS_OK;
        }
    }
    return ks_fail(error, "--format takes table, json, header or flags, not '%s'", name);
}

static enum ks_status read_contests(const struct ks_invocation *invocation,
                                    struct ks_contests *contests, struct ks_message *error)
{
    struct ks_series_set set = {.arena = invocation->arena};
    struct ks_table **tables = KS_NEW(set.arena, struct ks_table *, invocation->operand_count);

    if (invocation->operand_count == 0) {
        return ks_fail(error, "best needs a file to read: runner best %s", ks_best_command.usage);
    }
    for (size_t index = 0; index < invocation->operand_count; index++) {
        KS_TRY(ks_table_read(set.arena, invocation->operands[index], &tables[index], error));
        KS_TRY(ks_series_collect(&set, tables[index], error));
    }
    ks_series_finish(&set);
    ks_results_warn(invocation->arena, tables, invocation->operand_count, &set, stderr);
    *contests = ks_contests_find(&set);
    return contests->count > 0
               ? KS_OK
               : ks_fail(error, "%s has no rows with best_of or tunables, so nothing competes",
                         invocation->operands[0]);
}

static const char *value_in(const struct ks_contest *contest, const char *key)
{
    return ks_series_value(contest->ranking != NULL ? contest->ranking->series : contest->series[0],
                           key);
}

/* A size may be given as the table shows it. */
static bool is_same(const char *found, const char *wanted)
{
    uint64_t amounts[2];

    return strcasecmp(found, wanted) == 0 ||
           (ks_parse_amount(found, KS_BYTES, &amounts[0]) == NULL &&
            ks_parse_amount(wanted, KS_BYTES, &amounts[1]) == NULL && amounts[0] == amounts[1]);
}

static enum ks_status narrow(struct ks_arena *arena, struct ks_contests *contests,
                             const char *condition, struct ks_message *error)
{
    char *value = ks_arena_copy(arena, condition);
    const char *key = ks_trim(strsep(&value, "="));
    size_t kept = 0;

    if (value == NULL) {
        return ks_fail(error, "--where takes KEY=VALUE, not '%s'", condition);
    }
    for (size_t index = 0; index < contests->count; index++) {
        if (is_same(value_in(contests->items[index], key), ks_trim(value))) {
            contests->items[kept++] = contests->items[index];
        }
    }
    contests->count = kept;
    return kept > 0 ? KS_OK : ks_fail(error, "no verdict has %s", condition);
}

static struct ks_contests with_winners(struct ks_arena *arena, struct ks_contests contests,
                                       bool names_the_rest)
{
    struct ks_contests decided = {0};

    for (size_t index = 0; index < contests.count; index++) {
        const struct ks_contest *contest = contests.items[index];

        if (contest->ranking != NULL) {
            *KS_APPEND(arena, decided.items, decided.count) = contests.items[index];
        } else if (names_the_rest && contests.count > 1) {
            fprintf(stderr, "warning: no configuration was ok for %s\n", contest->label);
        }
    }
    return decided;
}

/* If `key` tells the chosen contest from others, adds the matching `--where` to the hint and drops
 * those others. */
static void suggest(struct ks_arena *arena, const struct ks_contest *chosen,
                    struct ks_contests *contests, const char *key, struct ks_message *hint)
{
    const char *condition = ks_arena_format(arena, "%s=%s", key, value_in(chosen, key));
    const size_t before = contests->count;
    struct ks_message unused;

    for (size_t index = 0; index < chosen->key_count; index++) {
        if (strcasecmp(chosen->keys[index], key) == 0) {
            return;
        }
    }
    if (narrow(arena, contests, condition, &unused) == KS_OK && contests->count < before) {
        ks_append(hint->text, sizeof hint->text, " --where %s", ks_shell_word(arena, condition));
    }
}

static enum ks_status refuse_several(struct ks_arena *arena, struct ks_contests contests,
                                     const char *format, struct ks_message *error)
{
    static const char *const keys[] = {"experiment", "workload", "backend", "dtype",
                                       "shape",      "cache",    "host",    "device"};
    const size_t count = contests.count;
    const struct ks_contest *chosen = contests.items[0];
    struct ks_message hint = {""};

    for (size_t index = 1; index < count; index++) {
        chosen = contests.items[index]->count > chosen->count ? contests.items[index] : chosen;
    }

    const struct ks_table *table = chosen->series[0]->row->table;

    for (size_t index = 0; index < KS_COUNT(keys); index++) {
        suggest(arena, chosen, &contests, keys[index], &hint);
    }
    for (size_t position = table->positions[KS_COLUMN_SHAPE] + 1;
         position < table->positions[KS_COLUMN_CACHE] && position < table->column_count;
         position++) {
        suggest(arena, chosen, &contests, table->names[position], &hint);
    }
    return ks_fail(error,
                   "--format %s needs a single verdict, and there are %zu; choose one, as with%s",
                   format, count, hint.text[0] != '\0' ? hint.text : " --where KEY=VALUE");
}

static enum ks_status run(struct ks_invocation *invocation, struct ks_message *error)
{
    struct ks_arena *arena = invocation->arena;
    const struct format *format = NULL;
    struct ks_contests contests = {0};
    size_t count = 0;
    const char **conditions = ks_flag_values(invocation, "where", &count);

    KS_TRY(read_format(ks_flag_value(invocation, "format"), &format, error));
    KS_TRY(read_contests(invocation, &contests, error));
    for (size_t index = 0; index < count; index++) {
        KS_TRY(narrow(arena, &contests, conditions[index], error));
    }

    const struct ks_contests decided = with_winners(arena, contests, format->takes != ANY);

    if (format->takes == ONE_WINNER && decided.count > 1) {
        return refuse_several(arena, decided, format->name, error);
    }
    if (decided.count == 0) {
        fprintf(stderr, "runner: no configuration was ok, so there is no winner\n");
        invocation->exit_code = KS_EXIT_FAILURES;
    }
    return format->takes == ONE_WINNER && decided.count == 0
               ? KS_OK
               : format->print(arena, format->takes == ANY ? contests : decided, error);
}

const struct ks_command ks_best_command = {
    .name = "best",
    .usage = "FILE.csv... [options]",
    .summary = "Names the fastest configurations in the results of 'tune', or of best_of.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = run,
};
