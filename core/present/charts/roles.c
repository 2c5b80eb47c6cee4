/* What a block's keys do, as far as its rows tell. No parameter is known by its name. */

#include <fnmatch.h>
#include <math.h>

#include "core/present/charts/rankings.h"

/* A nested key counts as a search if it has at least this many values, counting "does not apply" as
 * one. */
enum { LEAST_SEARCHED_VALUES = 4 };

struct inquiry {
    struct ks_arena *arena; /* freed with the inquiry */
    const struct ks_block *block;
    struct ks_data data;
    ks_dimensions keys;                         /* the parameters and options that vary */
    ks_dimensions partial;                      /* those that only some of a backend's data have */
    ks_dimensions children[KS_MOST_DIMENSIONS]; /* the partial keys that each one switches on */
};

/* ---- Keys that come with a value of another ------------------------------------------------ */

/* The keys that apply to some data of a group, and not to others of it. */
static ks_dimensions partial_within(const struct inquiry *inquiry, ks_dimensions grouping)
{
    const struct ks_groups groups = ks_group_by(inquiry->arena, inquiry->block->data, grouping);
    ks_dimensions partial = 0;

    for (size_t index = 0; index < groups.count; index++) {
        const struct ks_data *group = groups.items[index];

        for (size_t member = 1; member < group->count; member++) {
            for (size_t key = KS_BY_FIRST_KEY; key < inquiry->block->dimension_count; key++) {
                const bool is_empty = *group->items[member]->values[key] == '\0';

                partial |= is_empty != (*group->items[0]->values[key] == '\0') ? KS_BIT(key) : 0;
            }
        }
    }
    return partial;
}

static void find_children(struct inquiry *inquiry)
{
    inquiry->partial = partial_within(inquiry, KS_BIT(KS_BY_BACKEND)) & inquiry->keys;
    for (size_t key = KS_BY_FIRST_KEY; key < inquiry->block->dimension_count; key++) {
        if (inquiry->partial != 0 && !ks_has(inquiry->partial, key)) {
            inquiry->children[key] =
                inquiry->partial & ~partial_within(inquiry, KS_BIT(KS_BY_BACKEND) | KS_BIT(key));
        }
    }
}

static ks_dimensions children_of(const struct inquiry *inquiry, ks_dimensions parents)
{
    ks_dimensions children = 0;

    for (size_t key = 0; key < inquiry->block->dimension_count; key++) {
        children |= ks_has(parents, key) ? inquiry->children[key] : 0;
    }
    return children;
}

/* ---- What a key changes -------------------------------------------------------------------- */

static bool steps_differ(const struct ks_datum *first, const struct ks_datum *second)
{
    return islessgreater(first->launches, second->launches) && ks_work_differs(first, second);
}

/* Whether some data show the difference though they agree in all but the key and its children. */
static bool changes(const struct inquiry *inquiry, size_t key, ks_difference *differ)
{
    const ks_dimensions others = inquiry->block->varying & ~KS_BIT(key) & ~inquiry->children[key];

    return ks_any_differs(inquiry->data, differ) &&
           ks_any_group_differs(inquiry->data, others, differ);
}

static bool takes_words(const struct inquiry *inquiry, size_t key)
{
    for (size_t index = 0; index < inquiry->data.count; index++) {
        if (ks_is_numeric(inquiry->data.items[index]->values[key])) {
            return false;
        }
    }
    return true;
}

/* Only keys whose values are words count. A number that changes the launches and the traffic, such
 * as a count of steps, changes the task itself. */
static ks_dimensions find_schedules(const struct inquiry *inquiry)
{
    ks_dimensions schedules = 0;

    for (size_t key = 0; key < inquiry->block->dimension_count; key++) {
        if (ks_has(inquiry->keys, key) && takes_words(inquiry, key) &&
            changes(inquiry, key, steps_differ)) {
            schedules |= KS_BIT(key) | inquiry->children[key];
        }
    }
    return schedules;
}

/* ---- Searches that no `best_of` names ------------------------------------------------------ */

/* A nested key of many values that leave the work alone, with its parent and its siblings. */
static ks_dimensions find_nested_search(const struct inquiry *inquiry)
{
    ks_dimensions searched = 0;

    for (size_t key = 0; key < inquiry->block->dimension_count; key++) {
        if (ks_has(inquiry->partial, key) &&
            ks_group_by(inquiry->arena, inquiry->data, KS_BIT(key)).count >=
                LEAST_SEARCHED_VALUES &&
            !changes(inquiry, key, ks_work_differs)) {
            searched |= KS_BIT(key);
        }
    }
    for (size_t key = 0; key < inquiry->block->dimension_count; key++) {
        if ((inquiry->children[key] & searched) != 0) {
            return KS_BIT(key) | inquiry->children[key];
        }
    }
    return 0;
}

/* The keys that leave the work alone, as every tunable does, if they have too many combinations to
 * chart each. */
static ks_dimensions find_wide_search(const struct inquiry *inquiry, const struct ks_roles *roles)
{
    const bool are_tunables = *inquiry->data.items[0]->series->source != '\0';
    ks_dimensions searched = 0;

    for (size_t key = 0; key < inquiry->block->dimension_count; key++) {
        if (ks_has(inquiry->keys & ~roles->threads, key) &&
            (are_tunables || ks_has(roles->schedules, key) ||
             !changes(inquiry, key, ks_work_differs))) {
            searched |= KS_BIT(key);
        }
    }

    const size_t candidates = ks_largest_group(
        ks_group_by(inquiry->arena, inquiry->data, inquiry->block->varying & ~searched));

    return candidates > (are_tunables ? KS_FEW_CANDIDATES : KS_MOST_BARS) ? searched : 0;
}

struct ks_roles ks_find_roles(const struct ks_block *block, struct ks_data data)
{
    struct ks_arena scratch;
    struct inquiry inquiry = {.arena = &scratch, .block = block, .data = data};
    struct ks_roles roles = {0};

    for (size_t key = KS_BY_FIRST_KEY; key < block->dimension_count; key++) {
        if (ks_has(block->varying, key) && ks_column_named(block->keys[key]) == KS_COLUMN_COUNT) {
            inquiry.keys |= KS_BIT(key);
            roles.threads |=
                fnmatch("*.threads", block->keys[key], FNM_CASEFOLD) == 0 ? KS_BIT(key) : 0;
        }
    }

    ks_arena_init(&scratch);
    find_children(&inquiry);
    roles.schedules = find_schedules(&inquiry);

    roles.ranked = (block->best_of | children_of(&inquiry, block->best_of)) & inquiry.keys;
    if (roles.ranked == 0) {
        roles.ranked = find_nested_search(&inquiry) & inquiry.keys;
    }
    if (roles.ranked == 0) {
        roles.ranked = find_wide_search(&inquiry, &roles);
    }
    roles.nested = children_of(&inquiry, roles.ranked) & roles.ranked;
    ks_arena_free(&scratch);
    return roles;
}
