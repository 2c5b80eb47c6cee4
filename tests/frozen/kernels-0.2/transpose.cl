/* A group reads a tile by rows and writes it by columns, so both global accesses are coalesced. */
__kernel void transpose(__global KS_T *restrict y, __global const KS_T *restrict x, int rows,
                        int columns)
{
    /* The padding puts a column's elements in different banks. */
    __local KS_T tile[TILE][TILE + PAD];
    const int top = get_group_id(1) * TILE;
    const int left = get_group_id(0) * TILE;
    const int lane = get_local_id(0);

#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        const int line = step + get_local_id(1);

        if (top + line < rows && left + lane < columns) {
            tile[line][lane] = x[(size_t)(top + line) * columns + left + lane];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (int step = 0; step < TILE; step += LINES) {
        const int line = step + get_local_id(1);

        if (left + line < columns && top + lane < rows) {
            y[(size_t)(left + line) * rows + top + lane] = tile[lane][line];
        }
    }
}
