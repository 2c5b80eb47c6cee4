/* Any scalar dtype as a number, for data that a user's own code reads and writes. */
#ifndef KS_WORKLOADS_SCALARS_H
#define KS_WORKLOADS_SCALARS_H

#include <string.h>

#include "workloads/workload.h"

/* Holds every value of every integer dtype. */
typedef __int128 ks_integer;

/* For the float dtypes. Storing rounds to the nearest. */
double ks_load_float(enum ks_dtype scalar, const void *data, uint64_t index);
void ks_store_float(enum ks_dtype scalar, void *data, uint64_t index, double value);

/* The biased exponent of a double: 0 for zero and denormals, and the last for NaN and infinity. */
enum { KS_BINADES = 2048 };

static inline int ks_binade(double value)
{
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> 52) & (KS_BINADES - 1);
}

struct ks_float_traits {
    double smallest_normal;
    double largest;
    double epsilon;         /* one unit in the last place of 1 */
    double usual_tolerance; /* for a result that took some thousand roundings */
    uint64_t signalling_nan;
};

struct ks_float_traits ks_float_traits_of(enum ks_dtype scalar);

/* For the integer dtypes. Storing wraps. */
ks_integer ks_load_integer(enum ks_dtype scalar, const void *data, uint64_t index);
void ks_store_integer(enum ks_dtype scalar, void *data, uint64_t index, ks_integer value);
bool ks_integer_fits(enum ks_dtype scalar, ks_integer value);

/* Reads `count` scalars of any dtype, from `first` on. A large integer is rounded. */
void ks_load_numbers(enum ks_dtype scalar, const void *data, uint64_t first, uint64_t count,
                     double *numbers);

/* Whether a float dtype reaches that far, or an integer dtype has exactly that value. */
bool ks_scalar_holds(enum ks_dtype scalar, long double value);

#endif
