void transpose_reference(KS_T *y, const KS_T *x, int rows, int columns)
{
    for (long row = 0; row < rows; row++) {
        for (long column = 0; column < columns; column++) {
            y[column * rows + row] = x[row * columns + column];
        }
    }
}
