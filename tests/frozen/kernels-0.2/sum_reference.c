/* A sum in the elements' own type would drift further from the truth than the kernels do. */
void sum_reference(KS_T *total, const KS_T *x, long n)
{
    long double sum = 0;

    for (long index = 0; index < n; index++) {
        sum += x[index];
    }
    *total = (KS_T)sum;
}
