/* Verdicts as JSON. */
#include <errno.h>

#include "core/analysis/best/formats.h"
#include "core/util/json.h"

static json_t *text_value(struct ks_arena *arena, const char *text)
{
    return json_string(ks_json_text(arena, text));
}

/* A value becomes a JSON integer if that integer is spelled exactly the same. */
static json_t *setting_value(struct ks_arena *arena, const char *text)
{
    const long long number = strtoll(text, NULL, 10);

    return strcmp(ks_arena_format(arena, "%lld", number), text) == 0 ? json_integer(number)
                                                                     : text_value(arena, text);
}

static json_t *verdict_of(struct ks_arena *arena, const struct ks_contest *contest)
{
    static const char *const facts[] = {"experiment", "workload", "backend", "dtype", "shape"};
    const struct ks_series *winner = contest->ranking->series;
    json_t *verdict = json_object();
    json_t *best = json_object();

    for (size_t index = 0; index < KS_COUNT(facts); index++) {
        ks_json_set(verdict, facts[index],
                    text_value(arena, ks_series_value(winner, facts[index])));
    }
    for (size_t index = 0; index < contest->key_count; index++) {
        const char *value = ks_series_value(winner, contest->keys[index]);

        if (*value != '\0') {
            ks_json_set(best, ks_json_text(arena, contest->keys[index]),
                        setting_value(arena, value));
        }
    }
    ks_json_set(verdict, "median_us", json_real(winner->median));
    ks_json_set(verdict, "best", best);
    ks_json_set(verdict, "case", text_value(arena, winner->case_text));
    ks_json_set(verdict, "host", text_value(arena, winner->on[KS_ON_HOST]));
    ks_json_set(verdict, "device", text_value(arena, winner->on[KS_ON_DEVICE]));
    ks_json_set(verdict, "warnings", json_string(ks_warnings_text(winner->warnings).text));
    ks_json_set(verdict, "cautions", ks_json_strings(contest->cautions, contest->caution_count));
    return verdict;
}

enum ks_status ks_best_print_json(struct ks_arena *arena, struct ks_contests contests,
                                  struct ks_message *error)
{
    json_t *list = json_array();

    for (size_t index = 0; index < contests.count; index++) {
        ks_json_append(list, verdict_of(arena, contests.items[index]));
    }

    const int status = json_dumpf(list, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12));

    json_decref(list);
    putchar('\n');
    return status == 0 ? KS_OK
                       : ks_fail(error, "cannot write to standard output: %s", strerror(errno));
}
