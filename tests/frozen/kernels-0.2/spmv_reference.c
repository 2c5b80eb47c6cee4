void spmv_reference(KS_T *y, const int *starts, const int *indices, const KS_T *values,
                    const KS_T *x, int rows)
{
    for (int row = 0; row < rows; row++) {
        double sum = 0;

        for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
            sum += (double)values[entry] * x[indices[entry]];
        }
        y[row] = (KS_T)sum;
    }
}
