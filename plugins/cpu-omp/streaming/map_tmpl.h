/* Kernels whose output at each index depends on the inputs at that index alone. */

struct TYPED(operands) {
    const scalar *x;
    const scalar *y;
    scalar *output;
    scalar constant;
};

INLINE vector TYPED(map_vector)(enum map map, struct TYPED(operands) operands, uint64_t index)
{
    switch (map) {
    case MAP_FILL:
        return vector_splat(operands.constant);
    case MAP_COPY:
        return vector_load(operands.x + index);
    case MAP_SCALE:
        return operands.constant * vector_load(operands.x + index);
    default:
        return operands.constant * vector_load(operands.x + index) +
               vector_load(operands.y + index);
    }
}

INLINE scalar TYPED(map_scalar)(enum map map, struct TYPED(operands) operands, uint64_t index)
{
    switch (map) {
    case MAP_FILL:
        return operands.constant;
    case MAP_COPY:
        return operands.x[index];
    case MAP_SCALE:
        return operands.constant * operands.x[index];
    default:
        return operands.constant * operands.x[index] + operands.y[index];
    }
}

INLINE void TYPED(map_range)(enum map map, struct TYPED(operands) operands, struct range range,
                             bool streaming)
{
    const uint64_t step = STEP_BYTES / SCALAR_BYTES;
    uint64_t index = range.begin;

    for (; index + step <= range.end; index += step) {
#pragma GCC unroll 16
        for (uint64_t lane = 0; lane < step; lane += VECTOR_LANES) {
            vector_put(operands.output + index + lane,
                       TYPED(map_vector)(map, operands, index + lane), streaming);
        }
    }
    for (; index + VECTOR_LANES <= range.end; index += VECTOR_LANES) {
        vector_store(operands.output + index, TYPED(map_vector)(map, operands, index));
    }
    for (; index < range.end; index++) {
        operands.output[index] = TYPED(map_scalar)(map, operands, index);
    }
}

/* `output` is the position of the buffer that is written. */
INLINE void TYPED(map_share)(enum map map, int output, const struct ks_kernel *kernel,
                             struct member member)
{
    const struct map_state *state = kernel->state;
    const struct range share = team_share(member, kernel->elements, STEP_BYTES / SCALAR_BYTES);
    const struct TYPED(operands) operands = {kernel->buffer[0], kernel->buffer[1],
                                             kernel->buffer[output], (scalar)state->constant};

    if (kernel->streaming) {
        TYPED(map_range)(map, operands, share, true);
    } else {
        TYPED(map_range)(map, operands, share, false);
    }
}

#if SCALAR_BYTES == 1

static void TYPED(copy)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(map_share)(MAP_COPY, 1, kernel, member);
}

static const struct map_tasks TYPED(tasks) = {{[MAP_COPY] = TYPED(copy)}};

#else

static void TYPED(fill)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(map_share)(MAP_FILL, 0, kernel, member);
}

static void TYPED(scale)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(map_share)(MAP_SCALE, 0, kernel, member);
}

static void TYPED(saxpy)(const struct ks_kernel *kernel, struct member member)
{
    TYPED(map_share)(MAP_SAXPY, 2, kernel, member);
}

static const struct map_tasks TYPED(tasks) = {
    {[MAP_FILL] = TYPED(fill), [MAP_SCALE] = TYPED(scale), [MAP_SAXPY] = TYPED(saxpy)}};

#endif
