/* One plan serves all the transforms of a batch, which the threads share out. */
#include <fftw3.h>

#if IS_SINGLE
#define FFTW(name) fftwf_##name
#else
#define FFTW(name) fftw_##name
#endif

static FFTW(plan) plan;

/* FFTW's vector code needs 16-byte alignment. In single precision, an odd n leaves every other
 * transform without it. */
void make_plan(int n)
{
    FFTW(complex) *x = FFTW(alloc_complex)(n);
    FFTW(complex) *y = FFTW(alloc_complex)(n);
    const unsigned alignment = n * sizeof *x % 16 != 0 ? FFTW_UNALIGNED : 0;

    plan = FFTW(plan_dft_1d)(n, x, y, FFTW_FORWARD, PLANNER | alignment);
    FFTW(free)(y);
    FFTW(free)(x);
}

void transform(FFTW(complex) * y, FFTW(complex) * x, long batch, int n)
{
#pragma omp parallel for schedule(static) if (batch > 1)
    for (long index = 0; index < batch; index++) {
        FFTW(execute_dft)(plan, &x[index * n], &y[index * n]);
    }
}
