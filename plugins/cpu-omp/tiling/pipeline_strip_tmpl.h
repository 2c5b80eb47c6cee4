/* Computes the stages on WIDTH neighbouring cells at once. This file is included for each power of
 * two up to a vector's width, and names what it defines WIDE(name). */

typedef int32_t WIDE(lanes) __attribute__((vector_size(WIDTH * sizeof(int32_t))));
#define lanes WIDE(lanes)

INLINE lanes WIDE(load)(const int32_t *address)
{
    lanes values;

    memcpy(&values, address, sizeof values);
    return values;
}

/* A load across two stores that are still in flight waits until they have reached the cache, behind
 * every earlier store to the output. In tiles of 8 columns it pays to load the cells as they were
 * stored, and to shift them. */
INLINE lanes WIDE(load_two_further)(const int32_t *address)
{
#if WIDTH == 8 && !defined(__clang__)
    return __builtin_shuffle(WIDE(load)(address), WIDE(load)(address + WIDTH),
                             WIDE(load)(lane_numbers) + 2);
#else
    return WIDE(load)(address + 2);
#endif
}

INLINE lanes WIDE(f)(lanes x, lanes y)
{
    return x + y;
}

INLINE lanes WIDE(g)(lanes x, lanes y)
{
    return WIDE(f)(x - 1, y + 1) + WIDE(f)(x + 1, y - 1) + x;
}

/* A stage is the sum of what it computes from the coordinates, and of what it reads. */
INLINE lanes WIDE(computed_terms)(enum stage stage, lanes x, lanes y)
{
    switch (stage) {
    case F_INLINE:
        return WIDE(f)(x, y);
    case G_INLINE:
        return WIDE(g)(x, y);
    case G_FROM_F:
    case OUT_FROM_F:
        return x;
    case OUT_FROM_G:
        return y;
    case OUT_OF_TWO_INLINE:
        return WIDE(f)(x, y) + x;
    default:
        return WIDE(g)(x + 1, y - 1) + WIDE(g)(x - 1, y + 1) + y;
    }
}

/* Where a producer has a halo, `stored` is its cell at (x - 1, y - 1). */
INLINE lanes WIDE(stored_terms)(enum stage stage, const int32_t *stored, uint64_t pitch)
{
    switch (stage) {
    case G_FROM_F:
    case OUT_FROM_G:
        return WIDE(load_two_further)(stored) + WIDE(load)(stored + 2 * pitch);
    case OUT_FROM_F:
        return WIDE(load)(stored);
    default:
        return (lanes){0};
    }
}

/* Computes `count` times WIDTH columns of the patch, from `column` on. The computed terms are linear,
 * so one addition takes them to the next row or vector. */
INLINE void WIDE(strips)(enum stage stage, struct patch patch, uint64_t column, uint64_t count,
                         bool streaming)
{
    const lanes zero = {0};
    const lanes origin = WIDE(computed_terms)(stage, zero, zero);
    const lanes step_right = WIDE(computed_terms)(stage, zero + WIDTH, zero) - origin;
    const lanes step_down = WIDE(computed_terms)(stage, zero, zero + 1) - origin;
    lanes row_start = WIDE(computed_terms)(
        stage, WIDE(load)(lane_numbers) + (int32_t)(patch.x + column), zero + (int32_t)patch.y);
    int32_t *target = patch.target.cells + column;
    const int32_t *source = patch.source.cells + column;

    for (uint64_t row = 0; row < patch.rows; row++) {
        lanes computed = row_start;

        for (uint64_t offset = 0; offset < count * WIDTH; offset += WIDTH) {
            const lanes values =
                computed + WIDE(stored_terms)(stage, source + offset, patch.source.pitch);

#if WIDTH == VECTOR_CELLS
            if (streaming) {
                stream_raw(target + offset, (raw_vector)values);
            }
#endif
            if (!streaming) {
                memcpy(target + offset, &values, sizeof values);
            }
            computed += step_right;
        }
        target += patch.target.pitch;
        source += patch.source.pitch;
        row_start += step_down;
    }
}

/* The patch's width is a sum of powers of two. Computes the strip of WIDTH columns, if the sum has
 * that term. */
INLINE void WIDE(remainder)(enum stage stage, struct patch patch)
{
    if (patch.columns & WIDTH) {
        WIDE(strips)(stage, patch, patch.columns & -(uint64_t)(2 * WIDTH), 1, false);
    }
}

#undef lanes
#undef WIDE
#undef WIDTH
