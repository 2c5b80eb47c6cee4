#include "core/analysis/results/places.h"

#include <strings.h>

static char *key_of(struct ks_arena *arena, const char *identity, const char *place)
{
    return ks_lower(ks_arena_format(arena, "%s\n%s", identity, place));
}

/* The devices that have been seen under one host, backend and device index. */
struct bay {
    const char *device;
    bool has_several;
};

static struct bay *bay_of(struct ks_arena *arena, struct ks_map *bays,
                          const struct ks_series *series)
{
    char *key = ks_lower(ks_arena_format(arena, "%s\n%s\n%s", series->on[KS_ON_HOST],
                                         ks_series_value(series, "backend"),
                                         ks_row_text(series->row, KS_COLUMN_DEVICE_INDEX)));
    void **slot = ks_map_slot(arena, bays, key);

    *slot = *slot != NULL ? *slot : KS_NEW(arena, struct bay, 1);
    return *slot;
}

void ks_name_places(struct ks_series_set *set, struct ks_arena *scratch)
{
    struct bay **bays = KS_NEW(scratch, struct bay *, set->count);
    struct ks_map by_name = {0};

    for (size_t index = 0; index < set->count; index++) {
        const char *device = set->series[index]->on[KS_ON_DEVICE];
        struct bay *bay = bays[index] = bay_of(scratch, &by_name, set->series[index]);

        if (*device != '\0') {
            bay->has_several |= set->series[index]->shares_index ||
                                (bay->device != NULL && strcasecmp(bay->device, device) != 0);
            bay->device = device;
        }
    }
    for (size_t index = 0; index < set->count; index++) {
        struct ks_series *series = set->series[index];

        series->place = series->on[KS_ON_HOST];
        series->shares_index = bays[index]->has_several && *series->on[KS_ON_DEVICE] != '\0';
        if (series->shares_index) {
            series->place =
                ks_arena_format(set->arena, "%s (%s)", series->place, series->on[KS_ON_DEVICE]);
        }
        if (!series->is_first_host) {
            *ks_map_slot(set->arena, &set->by_place,
                         key_of(scratch, series->identity, series->place)) = series;
        }
    }
}

const struct ks_series *ks_series_find(const struct ks_series_set *set, const char *identity,
                                       const char *place)
{
    const struct ks_series *series = ks_map_get(&set->by_identity, identity);

    if (series == NULL || strcasecmp(series->place, place) == 0) {
        return series;
    }

    char *key = key_of(set->arena, identity, place);

    series = ks_map_get(&set->by_place, key);
    ks_arena_rewind(set->arena, key);
    return series;
}
