/* The stages on WIDTH neighbouring cells at once. It is included for each power of two up to a
 * vector, with WIDE(name) naming what it defines. */

typedef int32_t WIDE(lanes) __attribute__((vector_size(WIDTH * sizeof(int32_t))));
#define lanes WIDE(lanes)

INLINE lanes WIDE(load)(const int32_t *address)
{
    lanes values;

    memcpy(&values, address, sizeof values);
    return values;
}

INLINE lanes WIDE(f)(lanes x, lanes y)
{
    return x + y;
}

INLINE lanes WIDE(g)(lanes x, lanes y)
{
    return WIDE(f)(x - 1, y + 1) + WIDE(f)(x + 1, y - 1) + x;
}

/* Where a producer has a halo, `stored` is its cell at (x - 1, y - 1). */
INLINE lanes WIDE(evaluate)(enum stage stage, lanes x, lanes y, const int32_t *stored,
                            uint64_t pitch)
{
    switch (stage) {
    case F_INLINE:
        return WIDE(f)(x, y);
    case G_INLINE:
        return WIDE(g)(x, y);
    case G_FROM_F:
        return WIDE(load)(stored + 2 * pitch) + WIDE(load)(stored + 2) + x;
    case OUT_FROM_F:
        return WIDE(load)(stored) + x;
    case OUT_FROM_G:
        return WIDE(load)(stored + 2) + WIDE(load)(stored + 2 * pitch) + y;
    case OUT_OF_TWO_INLINE:
        return WIDE(f)(x, y) + x;
    default:
        return WIDE(g)(x + 1, y - 1) + WIDE(g)(x - 1, y + 1) + y;
    }
}

/* Computes `count` times WIDTH columns of the patch, from `column` on. */
INLINE void WIDE(strips)(enum stage stage, struct patch patch, uint64_t column, uint64_t count,
                         bool streaming)
{
    const lanes first_x = WIDE(load)(lane_numbers) + (int32_t)(patch.x + column);
    int32_t *target = patch.target.cells + column;
    const int32_t *source = patch.source.cells + column;
    lanes y = (lanes){0} + (int32_t)patch.y;

    for (uint64_t row = 0; row < patch.rows; row++) {
        lanes x = first_x;

        for (uint64_t offset = 0; offset < count * WIDTH; offset += WIDTH) {
            const lanes values = WIDE(evaluate)(stage, x, y, source + offset, patch.source.pitch);

#if WIDTH == VECTOR_CELLS
            if (streaming) {
                stream_raw(target + offset, (raw_vector)values);
            }
#endif
            if (!streaming) {
                memcpy(target + offset, &values, sizeof values);
            }
            x += WIDTH;
        }
        target += patch.target.pitch;
        source += patch.source.pitch;
        y += 1;
    }
}

/* Computes the strip that this bit of the patch's width stands for. */
INLINE void WIDE(remainder)(enum stage stage, struct patch patch)
{
    if (patch.columns & WIDTH) {
        WIDE(strips)(stage, patch, patch.columns & -(uint64_t)(2 * WIDTH), 1, false);
    }
}

#undef lanes
#undef WIDE
#undef WIDTH
