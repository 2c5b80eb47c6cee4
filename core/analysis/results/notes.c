#include "core/analysis/results/notes.h"

#include <strings.h>

#include "core/util/memory_file.h"

static void warn_of_duplicates(struct ks_arena *arena, struct ks_table *const *tables, size_t count,
                               FILE *stream)
{
    const struct ks_row **rows = NULL;
    size_t row_count = 0;

    for (size_t table = 0; table < count; table++) {
        for (size_t index = 0; index < tables[table]->row_count; index++) {
            if (tables[table]->rows[index].outcome == KS_OUTCOME_OK) {
                *KS_APPEND(arena, rows, row_count) = &tables[table]->rows[index];
            }
        }
    }

    size_t kept = row_count;
    const struct ks_row *first = ks_drop_duplicates(rows, &kept);
    const size_t copies = row_count - kept;

    if (first != NULL) {
        fprintf(stream, "%zu %s, and each measurement counts once; the first is row %u of %s\n",
                copies, copies == 1 ? "row is a copy of another" : "rows are copies of others",
                first->number, first->table->path);
    }
}

/* The first device under one host, backend and index. */
struct address {
    const char *device;
    bool is_reported;
};

static void warn_of_devices(struct ks_arena *arena, struct ks_map *addresses,
                            const struct ks_table *table, FILE *stream)
{
    for (size_t index = 0; index < table->row_count; index++) {
        const struct ks_row *row = &table->rows[index];
        const char *device = ks_row_text(row, KS_COLUMN_DEVICE);
        struct ks_message name;

        ks_say(&name, KS_OK, "%s:%s on %s", ks_row_text(row, KS_COLUMN_BACKEND),
               ks_row_text(row, KS_COLUMN_DEVICE_INDEX), ks_row_text(row, KS_COLUMN_HOST));

        struct ks_message key = name;
        struct address *address = KS_MAP_ITEM(arena, addresses, ks_lower(key.text), struct address);

        if (address->device == NULL || *address->device == '\0') {
            address->device = device;
        } else if (!address->is_reported && *device != '\0' &&
                   strcasecmp(address->device, device) != 0) {
            address->is_reported = true;
            fprintf(stream, "%s; their rounds are kept apart\n",
                    ks_sanitized(arena, "%s is more than one device: '%s' and '%s'", name.text,
                                 address->device, device));
        }
    }
}

static void warn_of_versions(const struct ks_series_set *set, bool of_source, bool is_undated,
                             FILE *stream)
{
    size_t count = 0;

    for (size_t index = 0; index < set->count; index++) {
        const struct ks_series *series = set->series[index];

        count += series->superseded_count > 0 && series->has_other_source == of_source &&
                 series->is_undated == is_undated;
    }
    if (count > 0) {
        fprintf(stream,
                "%zu %s rounds from different %s, and %s; "
                "'runner compare' holds two versions against each other\n",
                count, count == 1 ? "case has" : "cases have",
                of_source ? "sources" : "builds of a backend",
                is_undated ? "their dates cannot be read, so only those of the one given last count"
                           : "only those of the latest count");
    }
}

static void warn_of_settings(struct ks_arena *arena, const struct ks_series_set *set, FILE *stream)
{
    const struct ks_series *first = NULL;
    size_t count = 0;

    for (size_t index = 0; index < set->count; index++) {
        if (set->series[index]->other_settings != NULL && count++ == 0) {
            first = set->series[index];
        }
    }
    if (first != NULL) {
        fprintf(stream, "%zu %s rounds with different settings, and all of them count: %s\n", count,
                count == 1 ? "case has" : "cases have",
                ks_sanitized(arena, "[%s] has '%s' and '%s'", first->experiment,
                             first->on[KS_ON_SETTINGS], first->other_settings));
    }
}

/* A build supersedes another only case by case, so cases that did not run again keep the old
 * one. */
static void warn_of_mixed_builds(struct ks_arena *arena, const struct ks_series_set *set,
                                 FILE *stream)
{
    struct ks_map builds = {0};

    for (size_t index = 0; index < set->count; index++) {
        struct ks_series *series = set->series[index];
        const char *backend = ks_terms_find(series->terms, "backend");

        if (*series->build == '\0' || backend == NULL) {
            continue;
        }

        char *name = ks_sanitized(arena, "%s on %s", backend, series->place);
        void **slot = ks_map_slot(arena, &builds, name);
        const struct ks_series *first = *slot = *slot != NULL ? *slot : series;

        if (strcasecmp(first->build, series->build) != 0) {
            fprintf(stream, "the cases of %s come from different builds of it\n", name);
            return;
        }
    }
}

struct ks_notes ks_results_warn(struct ks_arena *arena, struct ks_table *const *tables,
                                size_t count, const struct ks_series_set *set, FILE *stream)
{
    struct ks_notes notes = {0};
    struct ks_map addresses = {0};
    struct ks_memory_file list;
    struct ks_arena scratch;

    ks_memory_open(&list);
    ks_arena_init(&scratch);
    ks_shards_warn(tables, count, list.stream);
    warn_of_duplicates(&scratch, tables, count, list.stream);
    for (size_t index = 0; index < count; index++) {
        warn_of_devices(&scratch, &addresses, tables[index], list.stream);
    }
    if (set != NULL) {
        warn_of_versions(set, true, false, list.stream);
        warn_of_versions(set, true, true, list.stream);
        warn_of_versions(set, false, false, list.stream);
        warn_of_versions(set, false, true, list.stream);
        warn_of_settings(&scratch, set, list.stream);
        warn_of_mixed_builds(&scratch, set, list.stream);
    }
    ks_arena_free(&scratch);
    ks_memory_close(&list);

    for (char *rest = list.content; rest != NULL && *rest != '\0';) {
        const char *line = ks_sanitized(arena, "%s", strsep(&rest, "\n"));

        fprintf(stream, "runner: warning: %s\n", line);
        *KS_APPEND(arena, notes.lines, notes.count) = line;
    }
    free(list.content);
    return notes;
}
