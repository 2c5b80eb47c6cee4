/* One right result, and the check that takes any other order too. */
#include <stdint.h>
#include <string.h>

int compact_in_order(KS_T *kept, const KS_T *x, int n)
{
    int count = 0;

    for (int index = 0; index < n; index++) {
        if (x[index] > 0) {
            kept[count++] = x[index];
        }
    }
    return count;
}

/* A sum of well-mixed bits is the same for any order, and far quicker than a sort. */
static uint64_t digest_of(const KS_T *values, int count)
{
    uint64_t digest = 0;

    for (int index = 0; index < count; index++) {
        uint64_t bits = 0;

        memcpy(&bits, &values[index], sizeof *values);
        for (int round = 0; round < 3; round++) {
            bits = (bits ^ bits >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
        }
        digest += bits ^ bits >> 32;
    }
    return digest;
}

/* Returns 1 for a wrong count, and 2 for wrong elements. */
int differs_as_a_set(const KS_T *kept, const int *count, const KS_T *expected_kept,
                     const int *expected_count)
{
    if (*count != *expected_count) {
        return 1;
    }
    return digest_of(kept, *count) != digest_of(expected_kept, *count) ? 2 : 0;
}
