/* Chooses the cases that run under a tool. */
#include "core/sweep/check/exam.h"

#include <math.h>

#include "core/sweep/check/source_lines.h"
#include "core/util/clock.h"
#include "system/programs.h"
#include "workloads/recipe.h"

/* A kernel may start its threads only for so many elements. */
enum { THREADED_ELEMENTS = 20011, CROWD = 192 };

/* The share of the time for each look for rare races. */
static const double RARE_RACES = 0.1;

/* A compiler that is stopped leaves its files behind, and its work is lost. */
static const double COMPILING_SECONDS = 1.5;

/* A tool that has failed this often from the start cannot run the kernel at all. */
enum { MOST_FAILURES = 3 };

/* The first case may take the time of a whole configuration. */
static void watch(struct ks_exam *exam, struct ks_probe probe, struct ks_shape shape)
{
    struct ks_coverage *coverage = ks_exam_coverage(exam);
    const size_t number = coverage->passed + coverage->left_out + coverage->unreached;

    if (ks_exam_is_over(exam) || (coverage->passed == 0 && coverage->left_out >= MOST_FAILURES) ||
        !ks_exam_has_time(exam, number, 1)) {
        return;
    }

    const double seconds = number > 0                    ? exam->end - ks_now()
                           : exam->examinee->is_optional ? exam->deadline - ks_now()
                                                         : exam->seconds;
    const struct ks_attempt *attempt =
        ks_attempt(&exam->attempts, probe, shape,
                   ks_wraps_worker(probe.tool) ? seconds : fmax(seconds, COMPILING_SECONDS));

    ks_exam_record(exam, attempt);
    ks_merge_notes(&coverage->caution, &attempt->caution);
}

/* The numbers of threads take turns, unless there is only one shape. One thread has no race. */
static void watch_shape(struct ks_exam *exam, enum ks_tool tool, struct ks_shape shape,
                        size_t number)
{
    const size_t kinds = KS_COUNT(ks_thread_counts) - (tool == KS_TSAN);
    const bool takes_all =
        exam->attempts.shapes.count == 1 && exam->users_threads == 0 && !ks_wraps_worker(tool);

    for (size_t turn = 0; turn < (takes_all ? kinds : 1); turn++) {
        const unsigned threads = exam->users_threads > (tool == KS_TSAN)
                                     ? exam->users_threads
                                     : ks_thread_counts[(number + turn) % kinds];

        watch(exam, (struct ks_probe){tool, .threads = ks_wraps_worker(tool) ? 0 : threads}, shape);
    }
}

/* Two iterations that lie close together get different threads only in a very large team. But code
 * that asks OpenMP about its threads may have room for only so many. */
static void look_for_rare_races(struct ks_exam *exam)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const uint64_t rank = shapes->problem.shape.rank;
    const struct {
        struct ks_shape shape;
        unsigned threads;
        bool applies;
    } cases[] = {
        {ks_nearest_shape(shapes, ks_shape_of(rank, THREADED_ELEMENTS)), *ks_thread_counts,
         !exam->examinee->has_fixed_shape},
        {*shapes->items, CROWD,
         !ks_exam_plainly(exam, *shapes->items)->has_hung &&
             !ks_sources_mention(shapes->arena, shapes->problem.workload->sources, "omp_get_")},
    };

    for (size_t index = 0; index < KS_COUNT(cases) && ks_exam_coverage(exam)->passed > 0; index++) {
        const struct ks_attempt *attempt =
            cases[index].applies && !ks_exam_is_over(exam) &&
                    ks_shape_is_quick(shapes, cases[index].shape)
                ? ks_attempt(&exam->attempts,
                             (struct ks_probe){KS_TSAN, .threads = cases[index].threads},
                             cases[index].shape, RARE_RACES * exam->seconds)
                : NULL;

        if (attempt != NULL && attempt->verdict <= KS_FAULTY) {
            ks_exam_record(exam, attempt);
        }
    }
}

static bool has_strayed(const struct ks_exam *exam)
{
    bool has = false;

    for (enum ks_check earlier = KS_UNDER_TOOL; earlier < exam->check; earlier++) {
        const char *kind = exam->found->faults[earlier].kind;

        has |= kind != NULL && strcmp(kind, KS_OUT_OF_BOUNDS) == 0;
    }
    return has;
}

static bool can_use(const struct ks_exam *exam, const struct ks_tool_info *tool)
{
    struct ks_message reason = {""};

    if (exam->attempts.supervisor->in_process) {
        ks_say(&reason, KS_OK, "%s needs a worker, so leave out --in-process", tool->title);
    } else if (tool->program != NULL && system_program_stamp(tool->program) == 0) {
        ks_say(&reason, KS_OK, "%s is not in PATH; install %s", tool->program, tool->packages);
    } else if (tool->wrapper[0] != NULL && has_strayed(exam)) {
        ks_say(&reason, KS_OK, "the access out of bounds would mislead it");
    }
    ks_exam_excuse(exam, reason.text);
    return reason.text[0] == '\0';
}

/* A simulator starts with the second shape, which is small, so that it surely finishes one. */
void ks_check_under_tool(struct ks_exam *exam, enum ks_tool tool)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const struct ks_shape own = shapes->problem.shape;
    const bool swaps = ks_tools[tool].abridging_flag != NULL && shapes->count > 1;

    if (!can_use(exam, &ks_tools[tool])) {
        return;
    }
    for (size_t index = 0, number = 0;
         index < shapes->count && number < ks_tools[tool].shapes && !ks_exam_is_over(exam);
         index++) {
        const struct ks_shape shape = shapes->items[swaps && index < 2 ? 1 - index : index];
        const struct ks_attempt *plain =
            ks_now() < exam->end || number == 0 ? ks_exam_plainly(exam, shape) : NULL;

        if (plain == NULL || plain->is_trivial ||
            (plain->verdict != KS_LEFT_OUT && !plain->has_hung)) {
            watch_shape(exam, tool, shape, number++);
        }
    }
    if (exam->examinee->is_optional || ks_wraps_worker(tool)) {
        return;
    }
    if (!exam->examinee->has_fixed_shape && ks_shape_is_quick(shapes, own) &&
        !ks_exam_as_in_a_sweep(exam, own)->has_hung) {
        watch_shape(exam, tool, own, 1);
    }
    if (tool == KS_TSAN) {
        look_for_rare_races(exam);
    }
}
