/* Each block is transposed through a small array. If a matrix whose width is a power of two were
 * read directly, its rows would fall in the same few sets of the cache and evict one another. */
static inline void move_block(KS_T *restrict y, const KS_T *restrict x, long rows, long columns,
                              long height, long width)
{
    KS_T block[BLOCK][BLOCK];

    for (long row = 0; row < height; row++) {
#pragma omp simd
        for (long column = 0; column < width; column++) {
            block[row][column] = x[row * columns + column];
        }
    }
    for (long column = 0; column < width; column++) {
#pragma omp simd
        for (long row = 0; row < height; row++) {
            y[column * rows + row] = block[row][column];
        }
    }
}

void transpose(KS_T *y, const KS_T *x, int rows, int columns)
{
#pragma omp parallel for collapse(2) schedule(static)
    for (long left = 0; left < columns; left += BLOCK) {
        for (long top = 0; top < rows; top += BLOCK) {
            const long height = rows - top < BLOCK ? rows - top : BLOCK;
            const long width = columns - left < BLOCK ? columns - left : BLOCK;

            move_block(&y[left * rows + top], &x[top * columns + left], rows, columns, height,
                       width);
        }
    }
}
