#include <inttypes.h>

#include "core/input/kernel/expression_tree.h"
#include "core/util/text.h"
#include "workloads/recipe.h"
#include "workloads/scalars.h"

static const char *const OVERFLOWS = "overflows 64 bits";

/* The first fault is kept; the values after it mean nothing. */
struct evaluation {
    const struct ks_problem *problem;
    const char *fault;
    bool wants_exact; /* a division that leaves a remainder is a fault */
};

static int64_t fail(struct evaluation *state, const char *fault)
{
    state->fault = state->fault != NULL ? state->fault : fault;
    return 0;
}

static int64_t divide(struct evaluation *state, enum ks_operation operation, int64_t left,
                      int64_t right)
{
    if (right == 0 || (left == INT64_MIN && right == -1)) {
        return fail(state, right == 0 ? "divides by zero" : OVERFLOWS);
    }
    if (state->wants_exact && operation == KS_DIVIDE && left % right != 0) {
        return fail(
            state,
            "drops a remainder, as C's division of integers does; write a fraction such as 1.0");
    }
    if (operation == KS_REMAINDER) {
        return left % right;
    }
    return left / right +
           (operation == KS_CEIL_DIV && left % right != 0 && (left < 0) == (right < 0));
}

static int64_t narrowed(struct evaluation *state, __int128 value)
{
    return value == (int64_t)value ? (int64_t)value : fail(state, OVERFLOWS);
}

static int64_t shift(struct evaluation *state, enum ks_operation operation, int64_t left,
                     int64_t right)
{
    if (right < 0 || right > 63) {
        return fail(state, "shifts by less than 0 or more than 63");
    }
    return operation == KS_SHIFT_RIGHT ? left >> right
                                       : narrowed(state, left * ((__int128)1 << right));
}

static int64_t logarithm(struct evaluation *state, int64_t value)
{
    if (value < 1) {
        return fail(state, "takes log2 of less than 1");
    }
    if (state->wants_exact && (value & (value - 1)) != 0) {
        return fail(state, "drops a fraction, since log2 rounds down");
    }
    return 63 - __builtin_clzll((uint64_t)value);
}

static int64_t apply(struct evaluation *state, enum ks_operation operation, int64_t left,
                     int64_t right)
{
    switch (operation) {
    case KS_BIT_OR:
        return left | right;
    case KS_BIT_XOR:
        return left ^ right;
    case KS_BIT_AND:
        return left & right;
    case KS_EQUAL:
        return left == right;
    case KS_UNEQUAL:
        return left != right;
    case KS_LESS:
        return left < right;
    case KS_AT_MOST:
        return left <= right;
    case KS_GREATER:
        return left > right;
    case KS_AT_LEAST:
        return left >= right;
    case KS_SHIFT_LEFT:
    case KS_SHIFT_RIGHT:
        return shift(state, operation, left, right);
    case KS_ADD:
        return narrowed(state, (__int128)left + right);
    case KS_SUBTRACT:
        return narrowed(state, (__int128)left - right);
    case KS_MULTIPLY:
        return narrowed(state, (__int128)left * right);
    case KS_MIN:
        return left < right ? left : right;
    case KS_MAX:
        return left > right ? left : right;
    case KS_LOG2:
        return logarithm(state, right);
    default:
        return divide(state, operation, left, right);
    }
}

static int64_t tunable_value(const struct ks_node *node, const struct ks_problem *problem)
{
    for (uint64_t left = node->tunables; left != 0; left &= left - 1) {
        const struct ks_given *given = &problem->parameters[__builtin_ctzll(left)];

        if (given->text != NULL) {
            return given->number;
        }
    }
    return node->number;
}

static int64_t evaluate(struct evaluation *state, const struct ks_node *node);

/* A define is an integer wherever it is used, as the source sees it. */
static int64_t evaluate_define(struct evaluation *state, const struct ks_node *root)
{
    struct evaluation own = {.problem = state->problem};
    const int64_t value = evaluate(&own, root);

    return own.fault == NULL ? value : fail(state, own.fault);
}

static int64_t evaluate(struct evaluation *state, const struct ks_node *node)
{
    const struct ks_problem *problem = state->problem;
    const struct ks_node *const *operands = node->operands;

    switch (node->operation) {
    case KS_NUMBER:
        return node->number;
    case KS_AXIS:
        return narrowed(state, problem->shape.extent[node->number]);
    case KS_TUNABLE:
        return tunable_value(node, problem);
    case KS_COUNTER:
        return problem->counters[node->number];
    case KS_IN_LANGUAGE:
        return node->number >> problem->language & 1;
    case KS_DEFINE:
        return evaluate_define(state, operands[0]);
    case KS_ELEMENTS:
        return narrowed(state, problem->elements);
    case KS_DTYPE_BYTES:
        return (int64_t)ks_element_bytes(problem);
    case KS_AND:
        return evaluate(state, operands[0]) != 0 && evaluate(state, operands[1]) != 0;
    case KS_OR:
        return evaluate(state, operands[0]) != 0 || evaluate(state, operands[1]) != 0;
    case KS_CHOOSE:
        return evaluate(state, operands[evaluate(state, operands[0]) != 0 ? 1 : 2]);
    default: {
        const int64_t left = evaluate(state, operands[0]);

        return apply(state, node->operation, left, evaluate(state, operands[1]));
    }
    }
}

enum ks_status ks_expression_value(const struct ks_expression *expression,
                                   const struct ks_problem *problem, int64_t *value,
                                   struct ks_message *error)
{
    struct evaluation state = {.problem = problem};

    *value = evaluate(&state, expression->root);
    return state.fault == NULL ? KS_OK
                               : ks_expression_fail(expression, problem, state.fault, error);
}

/* A long double holds every integer exactly. */
static long double evaluate_real(struct evaluation *state, const struct ks_node *node)
{
    if (!node->is_real || node->operation == KS_NUMBER) {
        return node->is_real ? (long double)node->fraction : (long double)evaluate(state, node);
    }

    const double left = (double)evaluate_real(state, node->operands[0]);
    const double right = (double)evaluate_real(state, node->operands[1]);

    switch (node->operation) {
    case KS_ADD:
        return left + right;
    case KS_SUBTRACT:
        return left - right;
    case KS_MULTIPLY:
        return left * right;
    default:
        return left / right;
    }
}

uint64_t ks_expression_last_factor(const struct ks_expression *expression,
                                   const struct ks_problem *problem)
{
    const struct ks_node *root = expression->root;
    struct ks_expression factor = *expression;
    struct ks_message ignored;
    int64_t value = 0;

    while (root->operation == KS_DEFINE) {
        root = root->operands[0];
    }
    factor.root = root->operands[1];
    return root->operation == KS_MULTIPLY &&
                   ks_expression_value(&factor, problem, &value, &ignored) == KS_OK && value > 0
               ? (uint64_t)value
               : 0;
}

enum ks_status ks_expression_store(const struct ks_expression *expression,
                                   const struct ks_problem *problem, enum ks_dtype dtype,
                                   void *scalar, struct ks_message *error)
{
    const struct ks_dtype_info type = ks_dtype_describe(dtype);
    struct evaluation state = {problem, .wants_exact = type.kind == 'f'};
    const long double value = evaluate_real(&state, expression->root);
    struct ks_label misfit = {"does not fit "};

    ks_append(misfit.text, sizeof misfit.text, "%s", type.name);
    if (!ks_scalar_holds(dtype, value)) {
        fail(&state, misfit.text);
    } else if (type.kind == 'f') {
        ks_store_float(dtype, scalar, 0, (double)value);
    } else {
        ks_store_integer(dtype, scalar, 0, (ks_integer)value);
    }
    return state.fault == NULL ? KS_OK
                               : ks_expression_fail(expression, problem, state.fault, error);
}

enum ks_status ks_expression_fail(const struct ks_expression *expression,
                                  const struct ks_problem *problem, const char *complaint,
                                  struct ks_message *error)
{
    const struct ks_names *names = expression->names;

    ks_say_at(error, expression->file, expression->line, "'%.200s' %s, with", expression->text,
              complaint);
    for (size_t axis = 0; axis < names->axis_count; axis++) {
        ks_append(error->text, sizeof error->text, "%s %s = %" PRIu64, axis > 0 ? "," : "",
                  names->axes[axis], problem->shape.extent[axis]);
    }
    for (size_t index = 0; index < names->tunable_count; index++) {
        if ((expression->tunables >> index & 1) != 0 && problem->parameters[index].text != NULL) {
            ks_append(error->text, sizeof error->text, ", %s = %s", names->tunables[index].name,
                      problem->parameters[index].text);
        }
    }
    for (size_t index = 0; index < names->counter_count; index++) {
        if ((expression->counters >> index & 1) != 0) {
            ks_append(error->text, sizeof error->text, ", %s = %" PRId64, names->counters[index],
                      problem->counters[index]);
        }
    }
    return KS_FAILED;
}
