kernel void saxpy(global const double *x, global const double *y, global double *z, double alpha,
                  ulong count)
{
    const size_t index = get_global_id(0);

    if (index < count) {
        z[index] = alpha * x[index] + y[index];
    }
}
