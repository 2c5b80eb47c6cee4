/* Prints one core's clock in GHz: the rate of a chain of additions, each of which takes a cycle. */
#include <stdint.h>
#include <stdio.h>

#include "core/util/clock.h"
#include "core/util/statistics.h"

enum { ADDITIONS = 1 << 20, TRIES = 401 };

int main(void)
{
    double rates[TRIES];
    uint64_t sum = 0;
    uint64_t addend = 1;

    for (int try = 0; try < TRIES; try++) {
        const double start = ks_now();

#pragma GCC unroll 64
        for (int count = 0; count < ADDITIONS; count++) {
            /* The compiler must make each addition, and some cores would fold a constant away. */
            __asm__ volatile("" : "+r"(sum), "+r"(addend));
            sum += addend;
        }
        rates[try] = ADDITIONS / (ks_now() - start) / 1e9;
    }
    printf("%f\n", ks_median(rates, TRIES));
    return 0;
}
