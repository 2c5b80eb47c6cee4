/* A winner as macros, for the user's own build. */
#include <ctype.h>
#include <strings.h>

#include "core/analysis/best/cautions.h"
#include "core/analysis/best/formats.h"

struct macros {
    struct ks_setting *items;
    size_t count;
};

/* Whether the text has only letters, digits and the characters in `also`, so that neither a shell
 * nor the preprocessor gives it a meaning of its own. */
static bool is_plain(const char *text, const char *also)
{
    while (isalnum((unsigned char)*text) || (*text != '\0' && strchr(also, *text) != NULL)) {
        text++;
    }
    return *text == '\0';
}

/* `tile` gives KS_BEST_TILE, and `cpu-omp.threads` gives KS_BEST_CPU_OMP_THREADS. */
static const char *invented_name(struct ks_arena *arena, const char *key)
{
    char *name = ks_arena_format(arena, "KS_BEST_%s", key);

    for (char *letter = name; *letter != '\0'; letter++) {
        *letter = isalnum((unsigned char)*letter) ? (char)toupper((unsigned char)*letter) : '_';
    }
    return name;
}

/* Gathers every tunable, as the source saw it in the winning case, and then the other keys of
 * `best_of`. */
static enum ks_status gather(struct ks_arena *arena, const struct ks_contest *contest,
                             struct macros *macros, struct ks_message *error)
{
    const struct ks_series *winner = contest->ranking->series;
    size_t count = 0;
    const char **tunables = ks_tunables_of(arena, winner, &count);

    for (size_t index = 0; index < count + contest->key_count; index++) {
        const char *key = index < count ? tunables[index] : contest->keys[index - count];
        const char *value = ks_series_value(winner, key);
        const char *name = index < count ? key : invented_name(arena, key);
        bool is_wanted = *value != '\0';

        for (size_t earlier = 0; earlier < count && index >= count; earlier++) {
            is_wanted &= strcasecmp(tunables[earlier], key) != 0;
        }
        if (!is_wanted) {
            continue;
        }
        if (!is_plain(name, "_") || !(isalpha((unsigned char)*name) || *name == '_') ||
            !is_plain(value, "_.+-")) {
            return ks_fail(error, "%s: the winner's '%s=%s' cannot be a macro; use --format json",
                           winner->row->table->path, key, value);
        }
        *KS_APPEND(arena, macros->items, macros->count) = (struct ks_setting){name, value};
    }
    return KS_OK;
}

/* Replaces the characters that could end a C comment or its line. */
static const char *comment_text(char *text)
{
    for (char *letter = ks_sanitize_text(text, ""); *letter != '\0'; letter++) {
        if (strchr("*\\?", *letter) != NULL) {
            *letter = '_';
        }
    }
    return text;
}

/* Macros may go straight into a build, so all that weakens their check is told on stderr. A header
 * also gets it as comments. */
static void warn(struct ks_arena *arena, const struct ks_contest *contest, bool is_header)
{
    struct ks_contest told = {0};

    for (size_t index = 0; index < contest->caution_count; index++) {
        *KS_APPEND(arena, told.cautions, told.caution_count) = contest->cautions[index];
    }
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if ((contest->ranking->series->warnings & KS_OF_THE_CHECK & 1U << index) != 0) {
            *KS_APPEND(arena, told.cautions, told.caution_count) = ks_warnings[index].legend;
        }
    }
    ks_print_cautions(&told, "warning: ", stderr);
    for (size_t index = 0; is_header && index < told.caution_count; index++) {
        printf("/* Warning: %s. */\n", comment_text(ks_arena_copy(arena, told.cautions[index])));
    }
}

enum ks_status ks_best_print_header(struct ks_arena *arena, struct ks_contests contests,
                                    struct ks_message *error)
{
    const struct ks_contest *contest = contests.items[0];
    const struct ks_series *winner = contest->ranking->series;
    struct macros macros = {0};

    KS_TRY(gather(arena, contest, &macros, error));
    printf("/* Written by runner best. The fastest of %zu configurations took %s:\n * %s */\n",
           contest->counts[KS_OUTCOME_OK], ks_format_seconds(winner->median / 1e6).text,
           comment_text(ks_arena_format(arena, "%s, %s (%s)", contest->workload, contest->label,
                                        winner->on[KS_ON_DEVICE])));
    warn(arena, contest, true);
    for (size_t index = 0; index < macros.count; index++) {
        printf("#define %s %s\n", macros.items[index].name, macros.items[index].value);
    }
    return KS_OK;
}

enum ks_status ks_best_print_flags(struct ks_arena *arena, struct ks_contests contests,
                                   struct ks_message *error)
{
    struct macros macros = {0};

    KS_TRY(gather(arena, contests.items[0], &macros, error));
    warn(arena, contests.items[0], false);
    for (size_t index = 0; index < macros.count; index++) {
        printf("%s-D%s=%s", index > 0 ? " " : "", macros.items[index].name,
               macros.items[index].value);
    }
    putchar('\n');
    return KS_OK;
}
