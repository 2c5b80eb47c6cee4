/* Leaves the sum of each part of x in `sums`. The parts do not depend on the number of threads, so
 * neither does the result. */

/* Several vectors of independent sums, which hide the latency of an addition. */
#define LANES 64

static KS_T sum_of_part(const KS_T *x, long count)
{
    const long whole = count - count % LANES;
    KS_T lanes[LANES] = {0};
    KS_T total = 0;

    for (long start = 0; start < whole; start += LANES) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] += x[start + lane];
        }
    }
    for (long index = whole; index < count; index++) {
        total += x[index];
    }
    for (int lane = 0; lane < LANES; lane++) {
        total += lanes[lane];
    }
    return total;
}

void sum(KS_T *sums, const KS_T *x, long n, int parts)
{
#pragma omp parallel for schedule(static) if (parts > 1)
    for (int part = 0; part < parts; part++) {
        const long start = n * part / parts;

        sums[part] = sum_of_part(&x[start], n * (part + 1) / parts - start);
    }
}
