#include "core/measure/verify/patterns.h"

#include "core/measure/verify/evidence.h"
#include "core/measure/verify/helper.h"
#include "core/measure/verify/input_sets.h"
#include "core/util/text.h"
#include "workloads/parts.h"
#include "workloads/recipe.h"

/* On other inputs the reference may take this many times as long, and a moment more. */
static const double SLOWDOWN = 10;
static const double STARTING_SECONDS = 1;

/* The last pass runs under `timeout`, so a reference that is this slow leaves it a CPU of its
 * own. */
static const double LONG_SECONDS = 10;

/* Memory that must be left beside the job's, in multiples of an entry. Making an entry takes as
 * much again for the reference's buffers, and all patterns may be made at once. */
enum { ONE_AT_A_TIME = 2, ALL_AT_ONCE = KS_SWEPT_PATTERNS - KS_OTHER_RANDOM };

static const char *const DEEDS[] = {
    [KS_LACKED_MEMORY] = "lacks memory",
    [KS_STRAYED] = "writes out of bounds",
    [KS_GAVE_UP] = "fails",
    [KS_CRASHED] = "crashes",
    [KS_TOO_SLOW] = "takes too long",
};

/* ---- Further runs of the reference --------------------------------------------------------- */

uint64_t ks_part_of(const struct ks_instance *instance, struct ks_filling filling, bool is_doubt)
{
    const uint64_t numbers[] = {instance->problem.seed,  filling.pattern,
                                filling.wide_arrays,     filling.narrowing,
                                filling.negative_arrays, is_doubt};

    return ks_hash(0, numbers, sizeof numbers);
}

static bool open_in_cache(const struct ks_instance *instance, uint64_t part, uint64_t bytes,
                          uint64_t times, struct ks_cache_entry *entry)
{
    const struct ks_input_sets *sets = instance->set->all;

    *entry = (struct ks_cache_entry){sets->entry.file, sets->entry.key, bytes,
                                     .is_kept = sets->entry.is_kept};
    entry->key.part = part;
    return sets->entry.start != NULL &&
           (ks_cache_find(entry) ||
            (ks_plus(sets->need, ks_times(times, bytes)) <= ks_available_host_memory("") &&
             ks_cache_add(entry, true)));
}

bool ks_open_part(const struct ks_instance *instance, uint64_t part, uint64_t bytes,
                  struct ks_cache_entry *entry)
{
    return open_in_cache(instance, part, bytes, ONE_AT_A_TIME, entry) ||
           (ks_plus(bytes, ks_recipe_bytes(&instance->recipe)) <= ks_available_host_memory("") &&
            ks_cache_do_without(entry));
}

bool ks_is_reference_apart(const struct ks_instance *instance)
{
    return instance->set->all->entry.key.device == 0 && !instance->set->all->has_stalled;
}

static double allowance_of(const struct ks_instance *instance)
{
    return STARTING_SECONDS + SLOWDOWN * instance->set->passes->criteria->seconds;
}

pid_t ks_start_reference(const struct ks_instance *instance, enum ks_status (*run)(void *context),
                         void *context)
{
    const struct ks_cache_entry *passes = &instance->set->all->entry;

    return ks_start_apart((struct ks_errand){instance->session, run, context,
                                             allowance_of(instance), passes->start,
                                             passes->start != NULL ? passes->bytes : 0});
}

enum ks_ending ks_await_reference(const struct ks_instance *instance, pid_t child)
{
    const enum ks_ending ending = ks_await_apart(child);

    instance->set->all->has_stalled |= ending == KS_STALLED;
    return ending;
}

/* ---- Making one pattern -------------------------------------------------------------------- */

static enum ks_status run_helper(const struct ks_patterned *own, enum ks_helper_kind kind)
{
    struct ks_helper helper = {.allowance = allowance_of(own->instance)};
    enum ks_status status = ks_helper_open(&helper, own->instance, kind);

    status = status == KS_OK ? ks_helper_run(&helper, &own->expectation) : status;
    return ks_helper_close(&helper, KS_PHASE_RUNNER, status);
}

/* A setup may overwrite all that the pattern gave, and then the reference need not run. */
static enum ks_status make(void *context)
{
    const struct ks_patterned *own = context;
    const struct ks_instance *instance = own->instance;
    bool is_new = false;

    KS_TRY(ks_fill_inputs(instance, &instance->problem, &own->expectation));
    KS_TRY(run_helper(own, KS_SETUP));
    own->expectation.criteria->is_set_up = true;
    for (size_t index = 0; index < instance->recipe.array_count && !is_new; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];

        is_new = ks_is_input(array->role) &&
                 memcmp(own->expectation.inputs[index], instance->set->passes->inputs[index],
                        ks_array_bytes(array)) != 0;
    }
    own->expectation.criteria->is_left_out = !is_new;
    return is_new ? run_helper(own, KS_REFERENCE) : KS_OK;
}

/* A failure may have damaged the worker. So it ends the job, which the supervisor orders again with
 * this pattern marked as lost. The runner's own process cannot risk wide integers at all. */
static enum ks_status make_in_worker(struct ks_patterned *own, const char **deed)
{
    struct ks_session *session = own->instance->session;
    const enum ks_pattern pattern = own->expectation.filling.pattern;

    if ((session->job->lost_patterns >> pattern & 1) != 0) {
        *deed = "crashes, strays or takes too long";
        return KS_OK;
    }
    if (session->socket < 0 && pattern == KS_WIDE) {
        *deed = "might crash --in-process";
        return KS_OK;
    }
    session->pattern = pattern;
    session->is_making_pattern = true;
    ks_enter(session, KS_PHASE_JOB_AGAIN);
    ks_cache_clear(&own->entry);

    const enum ks_status status = make(own);

    session->pattern = KS_RANDOM;
    session->is_making_pattern = false;
    ks_enter(session, KS_PHASE_JOB_AGAIN);
    *deed = status == KS_DECLINED ? DEEDS[KS_LACKED_MEMORY] : NULL;
    if (status == KS_OK || status == KS_DECLINED) {
        return KS_OK;
    }
    session->result->lost_pattern = pattern;
    return KS_DEVICE_LOST;
}

/* `x, y`. */
static struct ks_message names_of(const struct ks_instance *instance, uint32_t arrays)
{
    struct ks_message names = {""};

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        if ((arrays >> index & 1) != 0) {
            ks_append(names.text, sizeof names.text, "%s%s", names.text[0] != '\0' ? ", " : "",
                      instance->recipe.arrays[index].name);
        }
    }
    return names;
}

void ks_blame_filling(const struct ks_instance *instance, struct ks_filling filling)
{
    if (filling.negative_arrays != 0 && filling.pattern != KS_LARGE_NEGATIVE) {
        ks_note(instance->error, "all of %s was negative",
                names_of(instance, filling.negative_arrays).text);
    }
    ks_blame_pattern(filling.pattern, instance->session->result, instance->error);
}

struct ks_message ks_why_left_out(const struct ks_instance *instance, struct ks_filling filling,
                                  bool is_setups_fault, const char *what_it_does)
{
    const bool is_wide = filling.pattern == KS_WIDE;
    struct ks_message reason;

    ks_say(&reason, KS_OK, "left out %s%s%s, where %s %s%s", ks_pattern_name(filling.pattern),
           is_wide ? " in " : "", names_of(instance, filling.wide_arrays).text,
           is_setups_fault ? "the setup" : ks_reference_name(instance), what_it_does,
           is_wide ? ": declare the range that is meant, as in random 0..99" : "");
    return reason;
}

static void start_child(struct ks_patterned *own)
{
    ks_cache_clear(&own->entry);
    own->child = ks_start_reference(own->instance, make, own);
}

/* Makes an open entry's pattern, or waits for its child. */
static enum ks_status complete(struct ks_patterned *own)
{
    const struct ks_instance *instance = own->instance;
    struct ks_criteria *criteria = own->expectation.criteria;

    ks_enter(instance->session, KS_PHASE_RUNNER);
    if (own->child == 0 && ks_is_reference_apart(instance)) {
        start_child(own);
    }

    const bool has_child = own->child != 0;
    const enum ks_ending ending = has_child ? ks_await_reference(instance, own->child) : KS_DONE;
    const char *deed = DEEDS[ending];

    own->child = 0;
    KS_TRY(!has_child || ending == KS_STALLED ? make_in_worker(own, &deed) : KS_OK);

    ks_enter(instance->session, KS_PHASE_RUNNER);
    if (deed == NULL && !criteria->is_left_out) {
        deed = ks_weigh_pattern(instance, instance->set->passes, &own->expectation);
    }
    if (deed != NULL) {
        const bool is_setups_fault = ks_is_reference_apart(instance) && !criteria->is_set_up &&
                                     deed != DEEDS[KS_LACKED_MEMORY];

        *criteria = (struct ks_criteria){
            .is_left_out = true,
            .weakness = ks_why_left_out(instance, own->expectation.filling, is_setups_fault, deed)};
    }
    ks_cache_publish(&own->entry);
    ks_enter(instance->session, KS_PHASE_JOB_AGAIN);
    return KS_OK;
}

/* Points the expectation into the entry, if that is open. Returns the bytes that it takes. */
static uint64_t lay_out(struct ks_patterned *own)
{
    uint64_t end = 0;

    ks_place_expectation(own->entry.start, &end, &own->instance->recipe, false, &own->expectation);
    return end;
}

static uint64_t set_up(struct ks_patterned *own, const struct ks_instance *instance,
                       struct ks_filling filling)
{
    *own = (struct ks_patterned){instance, .expectation.filling = filling};
    memcpy(own->expectation.poison, instance->set->passes->poison, sizeof own->expectation.poison);
    return lay_out(own);
}

enum ks_status ks_pattern_open(struct ks_patterned *own, const struct ks_instance *instance,
                               struct ks_filling filling)
{
    const uint64_t bytes = set_up(own, instance, filling);

    if (!ks_open_part(instance, ks_part_of(instance, filling, false), bytes, &own->entry)) {
        return ks_decline(instance->error, "%s",
                          ks_why_left_out(instance, filling, false, DEEDS[KS_LACKED_MEMORY]).text);
    }
    lay_out(own);
    return own->entry.is_filled ? KS_OK : complete(own);
}

void ks_pattern_close(struct ks_patterned *own)
{
    ks_stop_apart(own->child);
    own->child = 0;
    ks_cache_close(&own->expectation.doubt.entry);
    ks_cache_close(&own->entry);
}

/* ---- All of them --------------------------------------------------------------------------- */

/* A product of two negative arrays is positive, so each array also gets a turn of its own. */
static size_t list_extremes(const struct ks_recipe *recipe, struct ks_filling *fillings)
{
    uint32_t signed_arrays = 0;
    uint32_t scaled_arrays = 0;
    uint32_t integers = 0;
    size_t count = 0;

    for (size_t index = 0; index < recipe->array_count; index++) {
        const struct ks_array *array = &recipe->arrays[index];

        signed_arrays |= (uint32_t)array->has_both_signs << index;
        scaled_arrays |= (uint32_t)array->may_scale << index;
        integers |= (uint32_t)(array->may_widen && ks_dtype_describe(array->dtype).kind == 'i')
                    << index;
    }
    for (uint32_t rest = signed_arrays; rest != 0 && count < KS_MOST_SIGNED; rest &= rest - 1) {
        fillings[count++] = (struct ks_filling){KS_ONE_SIGNED, .negative_arrays = rest & -rest};
    }
    if (count > 0) {
        fillings[count] =
            (struct ks_filling){KS_ONE_SIGNED, .negative_arrays = count > 1 ? signed_arrays : 0};
        count++;
    }
    for (enum ks_pattern pattern = KS_LARGE; scaled_arrays != 0 && pattern <= KS_TINIER;
         pattern++) {
        fillings[count++] = (struct ks_filling){
            pattern, .negative_arrays = pattern == KS_LARGE_NEGATIVE ? scaled_arrays : 0};
    }
    fillings[count] = (struct ks_filling){KS_WIDE, integers, 0, integers};
    return count + (integers != 0);
}

size_t ks_list_patterns(const struct ks_instance *instance,
                        struct ks_filling fillings[KS_MOST_FILLINGS])
{
    const struct ks_sources *sources = instance->problem.workload->sources;
    const struct ks_job *job = instance->session->job;
    uint32_t wide_arrays = 0;
    bool is_drawn = false;
    size_t count = 0;

    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        is_drawn |= instance->recipe.arrays[index].is_drawn;
        wide_arrays |= (uint32_t)instance->recipe.arrays[index].may_widen << index;
    }
    if (!is_drawn || sources->has_expected_files || instance->set != instance->set->all->items) {
        return 0;
    }
    for (enum ks_pattern pattern = KS_RAMP; pattern < KS_WIDE; pattern++) {
        fillings[count++] = (struct ks_filling){.pattern = pattern};
    }

    /* A tool would object to an overflow that the reference has too. */
    if (wide_arrays != 0 && job->tool == KS_NO_TOOL) {
        fillings[count++] = (struct ks_filling){KS_WIDE, .wide_arrays = wide_arrays};
    }
    return count + (job->is_extreme ? list_extremes(&instance->recipe, fillings + count) : 0);
}

static size_t list_wanted(const struct ks_instance *instance, struct ks_filling *fillings)
{
    return instance->session->job->is_quick ? 0 : ks_list_patterns(instance, fillings);
}

/* Returns false unless the cache has a new entry for the pattern. */
static bool add_to_cache(struct ks_patterned *own, const struct ks_instance *instance,
                         struct ks_filling filling, uint64_t times)
{
    const uint64_t bytes = set_up(own, instance, filling);

    if (open_in_cache(instance, ks_part_of(instance, filling, false), bytes, times, &own->entry) &&
        !own->entry.is_filled) {
        lay_out(own);
        return true;
    }
    ks_pattern_close(own);
    return false;
}

/* Wide integers go first, so that their child cannot reach the others' entries. */
void ks_patterns_begin(const struct ks_instance *instance)
{
    struct ks_patterns *begun = &instance->set->all->begun;
    struct ks_filling fillings[KS_MOST_FILLINGS];
    const size_t most = instance->set->passes->criteria->seconds > LONG_SECONDS
                            ? (size_t)CPU_COUNT(ks_parts_cpus())
                            : KS_SWEPT_PATTERNS;

    for (size_t left = ks_is_reference_apart(instance) ? list_wanted(instance, fillings) : 0;
         left > 0 && begun->count + 1 < most; left--) {
        struct ks_patterned *own = &begun->items[begun->count];

        if (add_to_cache(own, instance, fillings[left - 1], ALL_AT_ONCE)) {
            start_child(own);
            begun->count++;
        }
    }
}

void ks_patterns_drop(struct ks_patterns *patterns)
{
    while (patterns->count > 0) {
        ks_pattern_close(&patterns->items[--patterns->count]);
    }
}

enum ks_status ks_patterns_finish(const struct ks_instance *instance)
{
    struct ks_patterns *begun = &instance->set->all->begun;
    struct ks_filling fillings[KS_MOST_FILLINGS];
    enum ks_status status = KS_OK;

    for (size_t index = 0; index < begun->count; index++) {
        KS_TRY(complete(&begun->items[index]));
    }
    ks_patterns_drop(begun);
    for (size_t index = 0, count = list_wanted(instance, fillings);
         status == KS_OK && index < count; index++) {
        struct ks_patterned own;

        status =
            add_to_cache(&own, instance, fillings[index], ONE_AT_A_TIME) ? complete(&own) : KS_OK;
        ks_pattern_close(&own);
    }
    return status;
}

enum ks_status ks_demand_proof(const struct ks_instance *instance)
{
    const struct ks_expectation *passes = instance->set->passes;
    struct ks_filling fillings[KS_MOST_FILLINGS];
    bool proves = passes[KS_PASS_FIRST].criteria->proves || passes[KS_PASS_LAST].criteria->proves;

    for (size_t index = 0, count = list_wanted(instance, fillings); !proves && index < count;
         index++) {
        struct ks_patterned own;
        const enum ks_status status = ks_pattern_open(&own, instance, fillings[index]);

        proves = status == KS_OK && own.expectation.criteria->proves;
        ks_pattern_close(&own);
        KS_TRY(status == KS_DECLINED ? KS_OK : status);
    }
    return proves ? KS_OK : ks_refuse_passes(instance, passes);
}
