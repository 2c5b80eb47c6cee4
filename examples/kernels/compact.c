/* A thread gathers a chunk's elements without a branch, and then reserves room for them with one
 * atomic. Returns the number of elements that were kept. */
#include <string.h>

int compact(KS_T *restrict kept, const KS_T *restrict x, int n)
{
    int count = 0;

#pragma omp parallel for schedule(static)
    for (long first = 0; first < n; first += CHUNK) {
        const long end = first + CHUNK < n ? first + CHUNK : n;
        KS_T gathered[CHUNK];
        int own_count = 0;

        for (long index = first; index < end; index++) {
            gathered[own_count] = x[index];
            own_count += x[index] > 0;
        }

        const int start = __atomic_fetch_add(&count, own_count, __ATOMIC_RELAXED);

        memcpy(&kept[start], gathered, own_count * sizeof *kept);
    }
    return count;
}
