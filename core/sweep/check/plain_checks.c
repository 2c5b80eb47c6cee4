/* The checks that need no tool: shapes, values and threads. */
#include "core/sweep/check/exam.h"

#include "core/util/clock.h"

/* How many shapes are taken before later checks, and how many the other two take. */
enum { LEAST_SHAPES = 6, VALUES_SHAPES = 2, THREADS_SHAPES = 10 };

/* A large shape that is not round leaves a remainder in every loop. */
static struct ks_shape beside_own(const struct ks_shapes *shapes)
{
    struct ks_shape shape = shapes->problem.shape;

    for (size_t axis = 0; axis < shape.rank; axis++) {
        shape.extent[axis] += axis % 2 == 0 || shape.extent[axis] == 1 ? 1 : -1;
    }
    return ks_nearest_shape(shapes, shape);
}

/* If only a pattern fails, and at the file's own shape too, the values are to blame. */
void ks_check_shapes(struct ks_exam *exam, const struct ks_attempt *own)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;
    const struct ks_shape beside = beside_own(shapes);

    for (size_t index = 0; index < shapes->count && !ks_exam_is_over(exam); index++) {
        const struct ks_attempt *attempt = ks_exam_has_time(exam, index, LEAST_SHAPES)
                                               ? ks_exam_plainly(exam, shapes->items[index])
                                               : NULL;

        if (attempt != NULL && attempt->verdict == KS_FAULTY &&
            attempt->pattern > KS_OTHER_RANDOM && own != NULL && own->verdict == KS_FAULTY) {
            ks_exam_record_fault(exam, KS_ON_VALUES, attempt);
            ks_exam_coverage(exam)->passed = 0;
            ks_exam_excuse(exam, "the kernel is wrong at its own shape");
            return;
        }
        if (attempt != NULL) {
            ks_exam_record(exam, attempt);
        }
    }
    if (own != NULL && own->verdict == KS_PASSED && !ks_exam_is_over(exam) &&
        !exam->examinee->has_fixed_shape && !ks_is_same_shape(&beside, &own->shape) &&
        ks_shape_is_taken(shapes, beside)) {
        if (ks_now() + exam->attempts.slowest < exam->end) {
            ks_exam_record(exam, ks_exam_plainly(exam, beside));
        } else {
            ks_exam_coverage(exam)->unreached++;
        }
    }
}

/* The next of the shapes that passes with no tool. After a fault few may, so it looks only so
 * far. */
static const struct ks_shape *next_passing(struct ks_exam *exam, size_t *index)
{
    const struct ks_shapes *shapes = &exam->attempts.shapes;

    for (size_t tries = 0; *index < shapes->count && tries < LEAST_SHAPES; tries++) {
        const struct ks_shape *shape = &shapes->items[(*index)++];

        if (ks_exam_plainly(exam, *shape)->verdict == KS_PASSED) {
            return shape;
        }
    }
    ks_exam_excuse(exam, ks_exam_coverage(exam)->passed == 0 ? "no small shape has passed" : "");
    return NULL;
}

static bool is_own_reference(const struct ks_problem *problem)
{
    bool is = !problem->workload->sources->has_reference;

    for (size_t index = 0; index < problem->workload->parameter_count; index++) {
        const char *text = problem->parameters[index].text;

        is &= text == NULL || strcmp(text, problem->workload->parameters[index].default_value) == 0;
    }
    return is;
}

void ks_check_values(struct ks_exam *exam)
{
    const struct ks_probe probe = {.threads = exam->plain.threads, .is_extreme = true};
    const struct ks_shape *shape = NULL;

    if (is_own_reference(&exam->attempts.shapes.problem)) {
        ks_exam_excuse(exam, "that needs a [reference]");
        return;
    }
    for (size_t number = 0, index = 0;
         number < VALUES_SHAPES && !ks_exam_is_over(exam) && ks_exam_has_time(exam, number, 1) &&
         (shape = next_passing(exam, &index)) != NULL;
         number++) {
        ks_exam_record(exam, ks_attempt(&exam->attempts, probe, *shape, 0));
    }
}

void ks_check_threads(struct ks_exam *exam)
{
    const struct ks_shape *shape = NULL;

    if (exam->plain.threads == 0) {
        ks_exam_excuse(exam, exam->users_threads > 0 ? "--set has fixed their number"
                                                     : "the backend has no option 'threads'");
        return;
    }
    for (size_t number = 0, index = 0;
         number < THREADS_SHAPES && !ks_exam_is_over(exam) && ks_exam_has_time(exam, number, 2) &&
         (shape = next_passing(exam, &index)) != NULL;
         number++) {
        for (const unsigned *count = ks_thread_counts; *count > 1 && !ks_exam_is_over(exam);
             count++) {
            ks_exam_record(
                exam, ks_attempt(&exam->attempts, (struct ks_probe){.threads = *count}, *shape, 0));
        }
    }
}
