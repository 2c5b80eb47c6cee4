/* Prefix sums. A member adds up its next block, from memory, while it scans the present one, from
 * its cache. The exclusive scan is the inclusive scan of x delayed by one place. */

/* A step is the fewest elements that fill whole registers, and a turn is the fewest elements that
 * fill whole cache lines. */
#define STEP_VECTORS  (COMPONENTS == 3 ? 3 : 1)
#define STEP_ELEMENTS (STEP_VECTORS * VECTOR_LANES / COMPONENTS)
#define TURN_ELEMENTS (STEP_VECTORS * LINE_LANES / COMPONENTS)

union TYPED(step) {
    vector vectors[STEP_VECTORS];
    element elements[STEP_ELEMENTS];
};

#if COMPONENTS == 3

/* Three components give three chains of additions, which keep up with memory without vectors. The
 * sums are stored one by one, because loading a vector of them from memory would wait for each
 * store. */
INLINE void TYPED(scan_step)(const element *x, element *y, union TYPED(step) * carry,
                             bool streaming)
{
    element sum = carry->elements[0];

#pragma GCC unroll 8
    for (int index = 0; index < STEP_ELEMENTS; index++) {
#pragma GCC unroll 3
        for (int part = 0; part < COMPONENTS; part++) {
            sum.component[part] += x[index].component[part];
            put_double(&y[index].component[part], sum.component[part], streaming);
        }
    }
    carry->elements[0] = sum;
}

#else

/* Every element of `carry` holds the sum so far. */
INLINE void TYPED(scan_step)(const element *x, element *y, union TYPED(step) * carry,
                             bool streaming)
{
    vector sums = vector_load((const scalar *)x);

#pragma GCC unroll 4
    for (unsigned bytes = sizeof(element); bytes < QUAD_BYTES; bytes *= 2) {
        sums += (vector)shift_within_quads((raw_vector)sums, bytes);
    }

    vector totals = (vector)spread_within_quads((raw_vector)sums, sizeof(element));

#if VECTOR_BYTES == 2 * QUAD_BYTES
    const vector lower = (vector)shift_quads((raw_vector)totals, 1);

    totals += lower;
    sums += lower;
#elif VECTOR_BYTES > QUAD_BYTES
#pragma GCC unroll 2
    for (unsigned quads = 1; quads < VECTOR_BYTES / QUAD_BYTES; quads *= 2) {
        totals += (vector)shift_quads((raw_vector)totals, quads);
    }
    sums += (vector)shift_quads((raw_vector)totals, 1);
#endif

    vector_put((scalar *)y, sums + carry->vectors[0], streaming);
    carry->vectors[0] += (vector)spread_last_quad((raw_vector)totals);
}

#endif

INLINE void TYPED(add_step)(const element *x, union TYPED(step) * sums)
{
#pragma GCC unroll 3
    for (int index = 0; index < STEP_VECTORS; index++) {
        sums->vectors[index] += vector_load((const scalar *)x + index * VECTOR_LANES);
    }
}

/* Returns the sum of `count` elements of x and of the elements in `sums`. */
static element TYPED(add_up)(const element *x, uint64_t count, union TYPED(step) sums)
{
    element total = {0};
    uint64_t index = 0;

    for (; index + STEP_ELEMENTS <= count; index += STEP_ELEMENTS) {
        TYPED(add_step)(x + index, &sums);
    }
    for (; index < count; index++) {
        total = element_add(total, x[index]);
    }
    for (int lane = 0; lane < STEP_ELEMENTS; lane++) {
        total = element_add(total, sums.elements[lane]);
    }
    return total;
}

struct TYPED(scan) {
    const element *x;
    element *y;
    uint64_t delay; /* 1 for the exclusive scan */
    bool streaming;
};

/* The part of x that the outputs in `block` add. */
static struct range TYPED(inputs_of)(struct TYPED(scan) scan, struct range block)
{
    return (struct range){block.begin - smaller(block.begin, scan.delay),
                          block.end - smaller(block.end, scan.delay)};
}

static element TYPED(scan_singly)(struct TYPED(scan) scan, struct range range, element sum)
{
    for (uint64_t index = range.begin; index < range.end; index++) {
        if (index >= scan.delay) {
            sum = element_add(sum, scan.x[index - scan.delay]);
        }
        scan.y[index] = sum;
    }
    return sum;
}

/* Scans `block`, starting from `sum`, and returns the total of the inputs of `next`. */
INLINE element TYPED(scan_block_as)(struct TYPED(scan) scan, struct range block, element sum,
                                    struct range next, bool streaming)
{
    struct range ahead = TYPED(inputs_of)(scan, next);
    uint64_t index = block.begin < scan.delay ? smaller(GROUP, block.end) : block.begin;
    union TYPED(step) totals = {0};
    union TYPED(step) carry;

    sum = TYPED(scan_singly)(scan, (struct range){block.begin, index}, sum);
    for (int lane = 0; lane < STEP_ELEMENTS; lane++) {
        carry.elements[lane] = sum;
    }

    for (uint64_t turns = smaller(block.end - index, range_length(ahead)) / TURN_ELEMENTS;
         turns > 0; turns--) {
        prefetch_beyond(scan.x + ahead.begin, TURN_ELEMENTS * sizeof(element));
#pragma GCC unroll 4
        for (int step = 0; step < TURN_ELEMENTS / STEP_ELEMENTS; step++) {
            TYPED(add_step)(scan.x + ahead.begin, &totals);
            TYPED(scan_step)(scan.x + index - scan.delay, scan.y + index, &carry, streaming);
            ahead.begin += STEP_ELEMENTS;
            index += STEP_ELEMENTS;
        }
    }
    for (; index + STEP_ELEMENTS <= block.end; index += STEP_ELEMENTS) {
        TYPED(scan_step)(scan.x + index - scan.delay, scan.y + index, &carry, streaming);
    }

    (void)TYPED(scan_singly)(scan, (struct range){index, block.end}, carry.elements[0]);
    return TYPED(add_up)(scan.x + ahead.begin, range_length(ahead), totals);
}

static element TYPED(scan_block)(struct TYPED(scan) scan, struct range block, element sum,
                                 struct range next)
{
    return scan.streaming ? TYPED(scan_block_as)(scan, block, sum, next, true)
                          : TYPED(scan_block_as)(scan, block, sum, next, false);
}

static void TYPED(scan_in_rounds)(const struct ks_kernel *kernel, struct member member,
                                  uint64_t delay)
{
    const struct TYPED(scan)
        scan = {kernel->buffer[0], kernel->buffer[1], delay, kernel->streaming};
    const struct rounds rounds = rounds_plan(kernel, member);
    const struct range nothing = {0, 0};
    element running = {0};

    if (member.count == 1) {
        (void)TYPED(scan_block)(scan, (struct range){0, kernel->elements}, running, nothing);
        return;
    }

    element total = TYPED(scan_block)(scan, nothing, running, rounds_block(&rounds, 0));

    for (uint64_t round = 0; round < rounds.count; round++) {
        struct report own = {0};
        element before = running;

        memcpy(own.sum, &total, sizeof total);
        const struct report *reports = rounds_exchange(&rounds, round, &own);

        for (int other = 0; other < member.count; other++) {
            if (other == member.index) {
                before = running;
            }
            memcpy(&total, reports[other].sum, sizeof total);
            running = element_add(running, total);
        }
        total = TYPED(scan_block)(scan, rounds_block(&rounds, round), before,
                                  rounds_block(&rounds, round + 1));
    }
}

static void TYPED(scan_inclusive)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(scan_in_rounds)(kernel, member, 0);
}

static void TYPED(scan_exclusive)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(scan_in_rounds)(kernel, member, 1);
}

static const struct scan_tasks TYPED(tasks) = {TYPED(scan_inclusive), TYPED(scan_exclusive)};

#undef STEP_VECTORS
#undef STEP_ELEMENTS
#undef TURN_ELEMENTS
