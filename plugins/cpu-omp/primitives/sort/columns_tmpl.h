/* The column sort, for keys of ITEM_BYTES. Names are written SIZED(name).
 *
 * Keys are dealt by value into the columns of a table, so that every key of a column is below those
 * of the next. A register then holds one row of several columns, and a network sorts them all. */

#define LANES      (32 / ITEM_BYTES)
#define HALF_LANES (LANES / 2)

/* Leaves the lesser key of each lane in `low`, and the greater in `high`. AVX2 has only a signed
 * comparison of 64 bits, so the caller flips the top bit of such keys. */
INLINE void SIZED(exchange)(__m256i *low, __m256i *high)
{
    const __m256i left = *low;
    const __m256i right = *high;

    if (ITEM_BYTES == 4) {
        *low = _mm256_min_epu32(left, right);
        *high = _mm256_max_epu32(left, right);
    } else {
        const __m256i difference = (left ^ right) & _mm256_cmpgt_epi64(left, right);

        *low = left ^ difference;
        *high = right ^ difference;
    }
}

/* Transposes the square in each half of HALF_LANES registers. */
INLINE void SIZED(transpose_halves)(__m256i *rows)
{
    __m256i pairs[4] = {rows[0], rows[1]};

    if (ITEM_BYTES == 4) {
        pairs[0] = _mm256_unpacklo_epi32(rows[0], rows[1]);
        pairs[1] = _mm256_unpacklo_epi32(rows[2], rows[3]);
        pairs[2] = _mm256_unpackhi_epi32(rows[0], rows[1]);
        pairs[3] = _mm256_unpackhi_epi32(rows[2], rows[3]);
    }
#pragma GCC unroll 2
    for (int row = 0; row < HALF_LANES; row += 2) {
        rows[row] = _mm256_unpacklo_epi64(pairs[row], pairs[row + 1]);
        rows[row + 1] = _mm256_unpackhi_epi64(pairs[row], pairs[row + 1]);
    }
}

/* Sorts LANES columns, appends them to `sorted` at `end`, and returns the new end. Each column is
 * written whole, and the next overwrites its padding. Each entry of `heights` is replaced by the
 * index in `sorted` at which that column's COLUMN_ROWS rows end. */
INLINE uint32_t SIZED(append_columns)(const item *table, uint64_t columns, uint32_t *heights,
                                      item *sorted, uint32_t end)
{
    const __m256i sign = _mm256_set1_epi64x(ITEM_BYTES == 4 ? 0 : INT64_MIN);
    __m256i rows[COLUMN_ROWS];

#pragma GCC unroll 16
    for (uint64_t row = 0; row < COLUMN_ROWS; row++) {
        rows[row] = _mm256_load_si256((const __m256i *)(table + row * columns)) ^ sign;
    }
#pragma GCC unroll 64
    for (size_t step = 0; step < sizeof network / sizeof *network; step++) {
        SIZED(exchange)(&rows[network[step][0]], &rows[network[step][1]]);
    }
#pragma GCC unroll 8
    for (int row = 0; row < COLUMN_ROWS; row += HALF_LANES) {
        SIZED(transpose_halves)(&rows[row]);
    }

#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++) {
        const uint32_t height = heights[lane];

#pragma GCC unroll 4
        for (int row = 0; row < COLUMN_ROWS; row += LANES) {
            const __m256i *halves = &rows[row + lane % HALF_LANES];
            const __m256i keys =
                lane < HALF_LANES ? _mm256_permute2x128_si256(halves[0], halves[HALF_LANES], 0x20)
                                  : _mm256_permute2x128_si256(halves[0], halves[HALF_LANES], 0x31);

            _mm256_storeu_si256((__m256i *)(sorted + end + row), keys ^ sign);
        }
        heights[lane] = end + COLUMN_ROWS;
        end += height;
    }
    return end;
}

INLINE uint64_t SIZED(column_of)(item key, struct scale scale)
{
    const uint64_t offset = (item)(key - scale.base);

    return (ITEM_BYTES == 4 ? offset : offset >> scale.shift) * scale.factor >> SCALE_BITS;
}

static bool SIZED(sort_columns)(const void *source, uint64_t count, void *destination,
                                struct workspace *workspace)
{
    const item *keys = source;
    item *sorted = destination;
    struct key_span span = {UINT64_MAX, 0};

    /* Keys as dense as this need only one counting pass. */
    SIZED(widen_span)(keys, count, 0, &span);
    if (count <= MOST_INSERTED_ITEMS || span.highest - span.lowest < count) {
        return false;
    }

    /* With an odd number of registers in a row, the rows fall into different sets of the cache. */
    const uint64_t columns = ((count / COLUMN_KEYS + LANES - 1) / LANES | 1) * LANES;
    const struct scale scale = scale_of(span, columns);
    item *table = (item *)workspace->tables;
    uint32_t *heights = (uint32_t *)workspace->spare;
    item *spilled = (item *)workspace->spare + columns;
    uint64_t spills = 0;
    uint32_t end = 0;

    memset(table, 0xff, COLUMN_ROWS * columns * sizeof *table);
    memset(heights, 0, columns * sizeof *heights);
#pragma GCC unroll 4
    for (uint64_t index = 0; index < count; index++) {
        const item key = keys[index];
        const uint64_t column = SIZED(column_of)(key, scale);
        const uint64_t row = heights[column]++;

        if (__builtin_expect(row < COLUMN_ROWS, 1)) {
            table[row * columns + column] = key;
        } else if (spills < count / KEYS_PER_SPILL) {
            spilled[spills++] = key;
        } else {
            return false;
        }
    }

    for (uint64_t column = 0; column < columns; column += LANES) {
        /* Prefetch the next bucket, which follows this bucket in memory. */
#pragma GCC unroll 8
        for (uint64_t key = 0; key < LANES * COLUMN_KEYS; key += CACHE_LINE_BYTES / ITEM_BYTES) {
            prefetch_to_l2(keys, (count + column * COLUMN_KEYS + key) * ITEM_BYTES);
        }
        end = SIZED(append_columns)(table + column, columns, heights + column, sorted, end);
    }

    /* The spilled keys are inserted in ascending order, so that no key can sink into a gap that an
     * earlier column has yet to fill. */
    SIZED(sort_cached)(spilled, spills, 0, 1, spilled, spilled + spills, workspace);
    for (uint64_t index = 0; index < spills; index++) {
        const item key = spilled[index];
        uint64_t place = heights[SIZED(column_of)(key, scale)]++;

        for (; place > 0 && key < sorted[place - 1]; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = key;
    }
    return true;
}

#undef LANES
#undef HALF_LANES
