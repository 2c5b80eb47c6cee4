#include "core/measure/verify/further.h"

#include <inttypes.h>

#include "core/measure/verify/doubt.h"
#include "core/measure/verify/dump.h"
#include "core/util/text.h"

/* A winner runs at least WINNERS_RUNS more times, unless they outlast WINNERS_SECONDS. A short
 * kernel goes on for a moment on each of its inputs, up to MOST_RUNS there. */
enum { WINNERS_RUNS = 100, MOST_RUNS = 200 };
static const double WINNERS_SECONDS = 10;
static const double MOMENT_SECONDS = 0.02;

/* A case that a search has cut short cannot lead. It skips its patterns if each would take this
 * long. */
static const double COSTLY_SECONDS = 0.005;

/* What wide integers give up, in turn, while the reference overflows on them. */
static const uint32_t NARROWINGS[] = {0, 3, 5};

struct confirmation {
    struct ks_instance *instance; /* of the first set */
    const struct ks_order *order;
    uint64_t runs; /* of a winner, so far */
    double start;
    uint32_t blind; /* the arrays in which no spike has shown so far */
};

enum ks_status ks_judge_and_dump(const struct ks_instance *instance, const char *folder)
{
    const enum ks_status status = ks_judge(instance);
    const struct ks_message reason = *instance->error;

    if (instance->session->result->outcome != KS_OUTCOME_WRONG) {
        return status;
    }

    /* The inputs of an array that is made in place are gone. */
    KS_TRY(instance->set->all->is_in_place ? KS_OK : ks_dump(instance, KS_DUMP_FAILED_IN, folder));
    KS_TRY(ks_dump(instance, KS_DUMP_OUT, folder));
    KS_TRY(ks_dump(instance, KS_DUMP_EXPECTED, folder));
    *instance->error = reason;
    if (instance->set != instance->set->all->items) {
        ks_note(instance->error, "those inputs have seed = %" PRIu64, instance->problem.seed);
    }
    return status;
}

enum ks_status ks_zero_scratch(const struct ks_instance *instance)
{
    for (size_t index = 0; index < instance->recipe.array_count; index++) {
        const struct ks_array *array = &instance->recipe.arrays[index];

        KS_TRY(array->role == KS_SCRATCH && ks_is_carried(array)
                   ? ks_buffer_fill(instance, index, NULL, 0)
                   : KS_OK);
    }
    return KS_OK;
}

enum ks_status ks_run_verified(struct ks_instance *instance, struct ks_expectation *expectation,
                               const char *folder, double *fastest)
{
    double seconds = 0;

    KS_TRY(ks_stage(instance, expectation, &seconds));
    KS_TRY(ks_instance_run(instance, &seconds));
    *fastest = fmin(*fastest, seconds);
    return ks_judge_and_dump(instance, folder);
}

/* Takes a winner's runs up to `share` of those that it owes, and of the time for them. */
static enum ks_status repeat(struct confirmation *confirmation, struct ks_expectation *expectation,
                             double share)
{
    struct ks_session *session = confirmation->instance->session;
    const double moment = session->clock->now() + MOMENT_SECONDS;
    const double end = confirmation->start + share * WINNERS_SECONDS;

    for (uint64_t run = 0; confirmation->order->is_winner && run < MOST_RUNS; run++) {
        if (session->clock->now() >
            ((double)confirmation->runs < share * WINNERS_RUNS ? end : moment)) {
            break;
        }
        ks_enter(session, KS_PHASE_JOB_AGAIN);
        confirmation->runs++;
        KS_TRY(ks_zero_scratch(confirmation->instance));

        const enum ks_status status = ks_run_verified(
            confirmation->instance, expectation, confirmation->order->dump_folder, &(double){0});

        if (session->result->outcome == KS_OUTCOME_WRONG) {
            ks_note(&session->error,
                    "that was further run %" PRIu64 " of the winner, and earlier runs on the same "
                    "inputs were right, so suspect a race",
                    confirmation->runs);
        }
        KS_TRY(status);
    }
    return KS_OK;
}

static enum ks_status run_pattern(struct confirmation *confirmation,
                                  struct ks_expectation *expectation)
{
    struct ks_instance *instance = confirmation->instance;
    struct ks_session *session = instance->session;
    const enum ks_pattern pattern = expectation->filling.pattern;
    const char *folder = confirmation->order->dump_folder;

    instance->set->staged = expectation;
    KS_TRY(ks_dump(instance, KS_DUMP_LATEST, ks_routine_folder(confirmation->order)));
    instance->set->staged = NULL;
    session->pattern = pattern;
    ks_enter(session, KS_PHASE_JOB_AGAIN);

    enum ks_status status = ks_run_verified(instance, expectation, folder, &(double){0});

    if (status == KS_OK) {
        status = repeat(confirmation, expectation,
                        (pattern - KS_OTHER_RANDOM) / (double)KS_SWEPT_PATTERNS);
    }
    if (status != KS_OK) {
        ks_blame_filling(instance, expectation->filling);
    }
    if (status != KS_DEVICE_LOST) {
        ks_dump_remove(instance, KS_DUMP_LATEST, folder);
    }
    session->pattern = KS_RANDOM;
    ks_enter(session, KS_PHASE_JOB);
    instance->set->staged = NULL;
    return status;
}

enum pattern_use { USED, LEFT_OUT, UNSOUND };

/* `reason` says why it was not used, if people should know. */
static enum ks_status try_pattern(struct confirmation *confirmation, struct ks_filling filling,
                                  enum pattern_use *use, struct ks_message *reason)
{
    const struct ks_instance *instance = confirmation->instance;
    struct ks_patterned own;
    const struct ks_expectation *expectation = &own.expectation;
    enum ks_status status = ks_pattern_open(&own, instance, filling);

    *use = LEFT_OUT;
    *reason = status == KS_OK ? expectation->criteria->weakness : *instance->error;
    if (status == KS_OK && !expectation->criteria->is_left_out) {
        status = run_pattern(confirmation, &own.expectation);
        confirmation->blind &=
            ks_has_spikes(filling.pattern) ? expectation->criteria->blind : UINT32_MAX;
        *use = expectation->doubt.summary != NULL && expectation->doubt.summary->is_unsound
                   ? UNSOUND
                   : USED;
    } else if (status == KS_DECLINED) {
        status = KS_OK;
    }
    if (*use == UNSOUND) {
        *reason = ks_why_left_out(instance, filling, false, "overflows or reads out of bounds");
    }
    ks_pattern_close(&own);
    return status;
}

/* Wide integers that the reference cannot take are tried with fewer bits, or one array at a
 * time. */
static enum ks_status cover(struct confirmation *confirmation, struct ks_filling filling)
{
    const uint32_t arrays = filling.wide_arrays;
    struct ks_message reason;
    enum pattern_use use = USED;

    KS_TRY(try_pattern(confirmation, filling, &use, &reason));
    if (use == LEFT_OUT && reason.text[0] != '\0' && __builtin_popcount(arrays) > 1) {
        for (uint32_t rest = arrays; rest != 0; rest &= rest - 1) {
            const uint32_t one = rest & -rest;

            KS_TRY(cover(confirmation,
                         (struct ks_filling){KS_WIDE, one, 0, filling.negative_arrays & one}));
        }
        return KS_OK;
    }

    /* An extreme pattern is tried only as far as the reference takes it. */
    if (filling.pattern > KS_WIDE || filling.negative_arrays != 0) {
        return KS_OK;
    }
    ks_mark_weak(confirmation->instance->session, reason.text);
    for (size_t step = 1; use == UNSOUND && step < KS_COUNT(NARROWINGS); step++) {
        filling.narrowing = NARROWINGS[step];
        KS_TRY(try_pattern(confirmation, filling, &use, &reason));
    }
    return KS_OK;
}

static enum ks_status prove_winner(struct confirmation *confirmation)
{
    struct ks_instance *instance = confirmation->instance;
    struct ks_message reason;

    KS_TRY(repeat(confirmation, &instance->set->passes[KS_PASS_LAST], 1 - 1.0 / KS_SWEPT_PATTERNS));
    KS_TRY(repeat(confirmation, &instance->set->passes[KS_PASS_FIRST], 1));
    instance->session->result->further_runs = confirmation->runs;
    if (confirmation->runs < WINNERS_RUNS) {
        ks_say(&reason, KS_OK,
               "%s left time for only %" PRIu64 " of the winner's %d further runs, so a rare race "
               "could hide: try a smaller size too",
               ks_format_seconds(WINNERS_SECONDS).text, confirmation->runs, WINNERS_RUNS);
        ks_mark_weak(instance->session, reason.text);
    }
    return KS_OK;
}

enum ks_status ks_verify_further(struct ks_instance *instance, const struct ks_order *order,
                                 double seconds)
{
    struct ks_session *session = instance->session;
    struct ks_result *result = session->result;
    struct ks_input_set *set = instance->set;
    struct confirmation confirmation = {instance, order, .start = session->clock->now(),
                                        .blind = UINT32_MAX};
    struct ks_filling fillings[KS_MOST_FILLINGS];
    const size_t count = ks_list_patterns(instance, fillings);
    const char *remark = instance->problem.workload->sources->remark;
    const bool is_slowed =
        session->job->tool != KS_NO_TOOL && seconds * (double)count > order->effort.max_seconds;
    const bool is_quick = session->job->is_quick || is_slowed ||
                          (result->was_cut_short && seconds > COSTLY_SECONDS && set->is_proven &&
                           set->unsettled == 0);

    ks_note(&result->advice, "%s", remark != NULL ? remark : "");
    ks_mark_weak(session, set->passes->criteria->weakness.text);
    result->warnings |= (is_quick && count > 0 ? KS_QUICK_CHECK : 0) |
                        (result->verified == KS_VERIFIED_SELF ? KS_SELF : 0);
    for (size_t index = 0; index < count && !is_quick; index++) {
        KS_TRY(cover(&confirmation, fillings[index]));
    }
    if (confirmation.blind != UINT32_MAX && confirmation.blind != 0) {
        ks_say(
            instance->error, KS_OK,
            "%s is so long a sum that it could lose elements within the tolerance: let an input's "
            "range reach 0, or also check a short size",
            instance->recipe.arrays[__builtin_ctz(confirmation.blind)].name);
        ks_mark_weak(session, instance->error->text);
    }
    KS_TRY(order->is_winner ? prove_winner(&confirmation) : KS_OK);
    KS_TRY(session->job->tool == KS_NO_TOOL ? ks_refuse_doubt(instance) : KS_OK);
    return set->staged == NULL && (order->tasks & KS_RELEASE) == 0
               ? ks_stage(instance, set->passes, &seconds)
               : KS_OK;
}
