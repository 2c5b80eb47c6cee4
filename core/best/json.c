/* Verdicts as JSON. */
#include <errno.h>
#include <jansson.h>

#include "core/best/formats.h"

/* jansson refuses what is not UTF-8. */
static json_t *text_value(struct ks_arena *arena, const char *text)
{
    char *copy = ks_arena_copy(arena, text);

    ks_repair_utf8(copy);
    return json_string(copy);
}

/* A number if that spells it just as it stands. */
static json_t *setting_value(struct ks_arena *arena, const char *text)
{
    const long long number = strtoll(text, NULL, 10);

    return strcmp(ks_arena_format(arena, "%lld", number), text) == 0 ? json_integer(number)
                                                                     : text_value(arena, text);
}

static void set(struct ks_arena *arena, json_t *object, const char *key, json_t *value)
{
    char *name = ks_arena_copy(arena, key);

    ks_repair_utf8(name);
    if (json_object_set_new(object, name, value) != 0) {
        ks_out_of_memory();
    }
}

static json_t *verdict_of(struct ks_arena *arena, const struct ks_contest *contest)
{
    static const char *const facts[] = {"experiment", "workload", "backend", "dtype", "shape"};
    const struct ks_series *winner = contest->places->series;
    json_t *verdict = json_object();
    json_t *best = json_object();

    for (size_t index = 0; index < KS_COUNT(facts); index++) {
        set(arena, verdict, facts[index],
            text_value(arena, ks_series_value(arena, winner, facts[index])));
    }
    for (size_t index = 0; index < contest->key_count; index++) {
        const char *value = ks_series_value(arena, winner, contest->keys[index]);

        if (*value != '\0') {
            set(arena, best, contest->keys[index], setting_value(arena, value));
        }
    }
    set(arena, verdict, "median_us", json_real(winner->median));
    set(arena, verdict, "best", best);
    set(arena, verdict, "case", text_value(arena, winner->case_text));
    set(arena, verdict, "host", text_value(arena, winner->on[KS_ON_HOST]));
    set(arena, verdict, "device", text_value(arena, winner->on[KS_ON_DEVICE]));
    set(arena, verdict, "warnings", json_string(ks_warnings_text(winner->warnings).text));
    return verdict;
}

enum ks_status ks_best_print_json(struct ks_arena *arena, struct ks_contests contests,
                                  struct ks_message *error)
{
    json_t *list = json_array();

    for (size_t index = 0; index < contests.count; index++) {
        if (json_array_append_new(list, verdict_of(arena, contests.items[index])) != 0) {
            ks_out_of_memory();
        }
    }

    const int status = json_dumpf(list, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12));

    json_decref(list);
    putchar('\n');
    return status == 0 ? KS_OK
                       : ks_fail(error, "cannot write to standard output: %s", strerror(errno));
}
