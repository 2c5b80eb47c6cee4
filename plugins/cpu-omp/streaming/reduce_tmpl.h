/* Reductions. An array of vector elements is taken as scalars, which belong to the components in
 * turn. */

#if COMPONENTS > 1 || SCALAR_BYTES == 1
#define LAST_OPERATION OP_ADD
#elif SCALAR_IS_FLOAT
#define LAST_OPERATION OP_MAX
#else
#define LAST_OPERATION OP_XOR
#endif

INLINE scalar TYPED(identity)(enum operation operation)
{
    static const scalar identities[OP_XOR + 1] = {
        [OP_MIN] = SCALAR_HIGHEST, [OP_MAX] = SCALAR_LOWEST, [OP_AND] = (scalar)-1};

    return identities[operation];
}

INLINE scalar TYPED(combine)(enum operation operation, scalar left, scalar right)
{
    switch (operation) {
    case OP_MIN:
        return left < right ? left : right;
    case OP_MAX:
        return left > right ? left : right;
#if !SCALAR_IS_FLOAT
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
#endif
    default:
        return left + right;
    }
}

INLINE vector TYPED(combine_vectors)(enum operation operation, vector left, vector right)
{
    if (operation == OP_ADD) {
        return left + right;
    }

    /* C has no minimum or maximum of vectors, but the compiler turns either form below into one
     * instruction. */
#if SCALAR_IS_FLOAT
    scalar lanes[VECTOR_LANES];

#pragma omp simd
    for (int lane = 0; lane < VECTOR_LANES; lane++) {
        lanes[lane] = TYPED(combine)(operation, left[lane], right[lane]);
    }
    return vector_load(lanes);
#else
    const vector takes_left = (vector)(operation == OP_MIN ? left < right : left > right);

    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    default:
        return (left & takes_left) | (right & ~takes_left);
    }
#endif
}

/* ---- method = tree ------------------------------------------------------------------------- */

/* Folds the accumulators into `total`. The lanes are halved repeatedly, until one lane is left for
 * each component. */
INLINE void TYPED(fold)(enum operation operation, const vector *sums, scalar *total)
{
    enum { KEPT = COMPONENTS == 3 ? 3 : 1 };
    scalar lanes[KEPT * VECTOR_LANES];

    for (int kept = 0; kept < KEPT; kept++) {
        vector sum = sums[kept];

#pragma GCC unroll 8
        for (int other = kept + KEPT; other < ACCUMULATORS; other += KEPT) {
            sum = TYPED(combine_vectors)(operation, sum, sums[other]);
        }
        vector_store(lanes + kept * VECTOR_LANES, sum);
    }

#pragma GCC unroll 8
    for (int half = KEPT * VECTOR_LANES / 2; half >= COMPONENTS; half /= 2) {
        for (int lane = 0; lane < half; lane++) {
            lanes[lane] = TYPED(combine)(operation, lanes[lane], lanes[half + lane]);
        }
    }
    memcpy(total, lanes, sizeof(element));
}

INLINE void TYPED(accumulate)(enum operation operation, const scalar *x, vector *sums)
{
#pragma GCC unroll 8
    for (uint64_t sum = 0; sum < ACCUMULATORS; sum++) {
        sums[sum] =
            TYPED(combine_vectors)(operation, sums[sum], vector_load(x + sum * VECTOR_LANES));
    }
}

/* Accumulates `steps` times ACCUMULATORS vectors. It reads both halves of the range at once, since
 * the hardware prefetcher does not reach the memory's rate with one stream. */
INLINE void TYPED(accumulate_all)(enum operation operation, const scalar *x, uint64_t steps,
                                  vector *sums)
{
    const uint64_t step = ACCUMULATORS * VECTOR_LANES;
    const uint64_t half = steps / 2 * step;

    for (uint64_t index = 0; index < half; index += step) {
        TYPED(accumulate)(operation, x + index, sums);
        TYPED(accumulate)(operation, x + index + half, sums);
    }
    if (steps % 2 != 0) {
        TYPED(accumulate)(operation, x + 2 * half, sums);
    }
}

INLINE void TYPED(reduce_share)(enum operation operation, const struct ks_kernel *kernel,
                                struct member member)
{
    const struct reduce_state *state = kernel->state;
    const uint64_t step = ACCUMULATORS * VECTOR_LANES;
    const struct range share = team_share(member, kernel->elements * COMPONENTS, step);
    const uint64_t count = share.end - share.begin;
    const scalar *x = (const scalar *)kernel->buffer[0] + share.begin;
    vector sums[ACCUMULATORS];
    scalar total[COMPONENTS];
    scalar rest[COMPONENTS];

    for (int sum = 0; sum < ACCUMULATORS; sum++) {
        sums[sum] = vector_splat(TYPED(identity)(operation));
    }
    for (int component = 0; component < COMPONENTS; component++) {
        rest[component] = TYPED(identity)(operation);
    }

    for (uint64_t pass = 0; pass < state->passes; pass++) {
        /* The compiler must not find that all passes are alike, and make only one. */
        __asm__ volatile("" : "+r"(x));
        TYPED(accumulate_all)(operation, x, count / step, sums);

        for (uint64_t index = count / step * step; index < count; index += COMPONENTS) {
            for (uint64_t component = 0; component < COMPONENTS; component++) {
                rest[component] = TYPED(combine)(operation, rest[component], x[index + component]);
            }
        }
    }

    TYPED(fold)(operation, sums, total);
    for (int component = 0; component < COMPONENTS; component++) {
        total[component] = TYPED(combine)(operation, total[component], rest[component]);
    }
    memcpy(state->partials + (size_t)member.index * CACHE_LINE_BYTES, total, sizeof total);
}

static void TYPED(tree)(const struct ks_kernel *kernel, struct member member)
{
    const struct reduce_state *state = kernel->state;

    /* Unrolling this loop gives each operation its own copy of reduce_share. */
#pragma GCC unroll 8
    for (int operation = OP_ADD; operation <= LAST_OPERATION; operation++) {
        if (operation == (int)state->operation) {
            TYPED(reduce_share)(operation, kernel, member);
        }
    }
}

static void TYPED(finish_tree)(const struct ks_kernel *kernel, struct member first)
{
    const struct reduce_state *state = kernel->state;
    scalar total[COMPONENTS];
    scalar partial[COMPONENTS];

    memcpy(total, state->partials, sizeof total);
    for (size_t thread = 1; thread < (size_t)first.count; thread++) {
        memcpy(partial, state->partials + thread * CACHE_LINE_BYTES, sizeof partial);
        for (int component = 0; component < COMPONENTS; component++) {
            total[component] =
                TYPED(combine)(state->operation, total[component], partial[component]);
        }
    }
    memcpy(kernel->buffer[1], total, sizeof total);
}

/* ---- method = atomic ----------------------------------------------------------------------- */

#if COMPONENTS == 1 && SCALAR_BYTES >= 4

/* Always makes one successful atomic operation, even if the total does not change. `seen` is the
 * last value of the total that this thread saw. Loading the total afresh would move its cache line
 * twice. */
INLINE void TYPED(update)(enum operation operation, scalar *total, scalar value, scalar *seen)
{
#if !SCALAR_IS_FLOAT
    switch (operation) {
    case OP_ADD:
        (void)__atomic_fetch_add(total, value, __ATOMIC_RELAXED);
        return;
    case OP_AND:
        (void)__atomic_fetch_and(total, value, __ATOMIC_RELAXED);
        return;
    case OP_OR:
        (void)__atomic_fetch_or(total, value, __ATOMIC_RELAXED);
        return;
    case OP_XOR:
        (void)__atomic_fetch_xor(total, value, __ATOMIC_RELAXED);
        return;
    default:
        break;
    }
#endif
    scalar wanted;

    do {
        wanted = TYPED(combine)(operation, *seen, value);
    } while (
        !__atomic_compare_exchange(total, seen, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    *seen = wanted;
}

static void TYPED(atomic)(const struct ks_kernel *kernel, struct member member)
{
    const enum operation operation = ((const struct reduce_state *)kernel->state)->operation;
    const struct range share = team_share(member, kernel->elements, LINE_LANES);
    const scalar *x = kernel->buffer[0];
    scalar *total = kernel->buffer[1];
    scalar seen = TYPED(identity)(operation);

    if (member.index == 0) {
        *total = TYPED(identity)(operation);
    }
    team_barrier(member);

    for (uint64_t index = share.begin; index < share.end; index++) {
        TYPED(update)(operation, total, x[index], &seen);
    }
}

#endif

static const struct reduce_tasks TYPED(tasks) = {
    .tree = TYPED(tree),
    .finish_tree = TYPED(finish_tree),
#if COMPONENTS == 1 && SCALAR_BYTES >= 4
    .atomic = TYPED(atomic),
#endif
    .last_operation = LAST_OPERATION,
};

#undef LAST_OPERATION
