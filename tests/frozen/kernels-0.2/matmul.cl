/* A group multiplies tiles of a and b in local memory, and a work-item keeps TM x TN elements of c
 * in registers while it goes through them.
 *
 * On a GPU, a group has enough work-items to cover its block of c at once. On a CPU a group runs on
 * one core, so SOLO gives it a single work-item, which covers the block in many passes. The tiles
 * are then packed copies that stay in that core's caches. */
#define ACROSS       (SOLO ? 1 : BN / TN)
#define DOWN         (SOLO ? 1 : BM / TM)
#define ITEMS        (ACROSS * DOWN)
#define PASS_ROWS    (DOWN * TM)
#define PASS_COLUMNS (ACROSS * TN)
#define STRIPS       ((BM + PASS_ROWS - 1) / PASS_ROWS)
#define PANELS       (BN / PASS_COLUMNS)

/* OpenCL's longest vector has 16 lanes, so a work-item's row takes several vectors if TN > 16. */
#if TN < 16
#define LANES TN
#else
#define LANES 16
#endif
#define VECTORS (TN / LANES)

#define PASTE(left, right)  left##right
#define JOINED(left, right) PASTE(left, right)
typedef JOINED(KS_T, LANES) vector;
#define load_vector  JOINED(vload, LANES)
#define store_vector JOINED(vstore, LANES)

/* Whatever lies outside the matrix is zero, and adds nothing to a product. */
vector fetch(__global const KS_T *matrix, int rows, int columns, int row, int column)
{
    const size_t place = (size_t)row * columns + column;

    if (row < rows && column + LANES <= columns) {
        return load_vector(0, &matrix[place]);
    }

    KS_T values[LANES] = {0};
    for (int j = 0; row < rows && j < columns - column; j++) {
        values[j] = matrix[place + j];
    }
    return load_vector(0, values);
}

/* Stores `sum`, and drops any lanes outside the matrix. The function is not inlined, because a copy
 * for each of the sums would take seconds to compile. */
__attribute__((noinline)) void put(__global KS_T *matrix, int rows, int columns, int row,
                                   int column, vector sum)
{
    const size_t place = (size_t)row * columns + column;

    if (row < rows && column + LANES <= columns) {
        store_vector(sum, 0, &matrix[place]);
        return;
    }

    KS_T values[LANES];
    store_vector(sum, 0, values);
    for (int j = 0; row < rows && j < columns - column; j++) {
        matrix[place + j] = values[j];
    }
}

/* Adds the product of a work-item's rows of a and its columns of b to its sums. Only constants
 * index the copy of the sums, so that it can stay in registers. The call of fma also makes PoCL
 * use the whole width of AVX-512, where with * and + it would split each vector in two. */
void multiply(vector *sums, __local const KS_T *a, __local const vector *b)
{
    vector held[TM * VECTORS];

#pragma unroll
    for (int i = 0; i < TM * VECTORS; i++) {
        held[i] = sums[i];
    }
#pragma unroll 2
    for (int step = 0; step < BK; step++) {
#pragma unroll
        for (int i = 0; i < TM * VECTORS; i++) {
            const vector from_a = a[i / VECTORS * DOWN * BK + step];

            held[i] = fma(from_a, b[step * ACROSS * VECTORS + i % VECTORS], held[i]);
        }
    }
#pragma unroll
    for (int i = 0; i < TM * VECTORS; i++) {
        sums[i] = held[i];
    }
}

__kernel void matmul(__global KS_T *restrict c, __global const KS_T *restrict a,
                     __global const KS_T *restrict b, int m, int n, int k)
{
    /* A pass multiplies a strip of a by one of the panels of b. */
    __local vector strip[PASS_ROWS][BK / LANES];
    __local vector panels[PANELS][BK][PASS_COLUMNS / LANES];

    const int top = get_group_id(1) * BM;
    const int left = get_group_id(0) * BN;
    const int bottom = min(top + BM, m);
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const uint first = (y * ACROSS + x) * LANES;

    /* A work-item has neighbouring columns, and every DOWN-th row, which avoids bank conflicts. */
    vector sums[STRIPS][PANELS][TM * VECTORS] = {0};

    for (int start = 0; start < k; start += BK) {
        for (uint place = first; place < BK * BN; place += ITEMS * LANES) {
            const uint step = place / BN;
            const uint column = place % BN;

            panels[column / PASS_COLUMNS][step][column % PASS_COLUMNS / LANES] =
                fetch(b, k, n, start + step, left + column);
        }
        for (int s = 0; s < STRIPS; s++) {
            for (uint place = first; place < PASS_ROWS * BK; place += ITEMS * LANES) {
                const uint row = place / BK;
                const uint step = place % BK;

                strip[row][step / LANES] = fetch(a, m, k, top + s * PASS_ROWS + row, start + step);
            }
            barrier(CLK_LOCAL_MEM_FENCE);

            for (int p = 0; p < PANELS; p++) {
                multiply(sums[s][p], (__local const KS_T *)strip[y], &panels[p][0][x * VECTORS]);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

    for (int s = 0; s < STRIPS; s++) {
        for (int p = 0; p < PANELS; p++) {
#pragma unroll
            for (int i = 0; i < TM * VECTORS; i++) {
                put(c, bottom, n, top + s * PASS_ROWS + i / VECTORS * DOWN + y,
                    left + p * PASS_COLUMNS + x * TN + i % VECTORS * LANES, sums[s][p][i]);
            }
        }
    }
}
