/* A reduction's operation, chosen by one of OP_ADD, OP_MIN, OP_MAX, OP_AND, OP_OR and OP_XOR. */
#if OP_ADD
#define IDENTITY                      ((scalar)0)
#define combine(first, second)        scalar_add(first, second)
#define combine_packs(first, second)  pack_add(first, second)
#define combine_atomic(target, value) scalar_atomic_add(target, value)
#elif OP_MIN
#define IDENTITY                      SCALAR_HIGHEST
#define combine(first, second)        ((first) < (second) ? (first) : (second))
#define combine_packs(first, second)  pack_min(first, second)
#define combine_atomic(target, value) scalar_atomic_min(target, value)
#elif OP_MAX
#define IDENTITY                      SCALAR_LOWEST
#define combine(first, second)        ((first) > (second) ? (first) : (second))
#define combine_packs(first, second)  pack_max(first, second)
#define combine_atomic(target, value) scalar_atomic_max(target, value)
#elif OP_AND
#define IDENTITY                      ((scalar)-1)
#define combine(first, second)        ((first) & (second))
#define combine_packs(first, second)  ((first) & (second))
#define combine_atomic(target, value) SCALAR_ATOMIC (and)(target, value)
#elif OP_OR
#define IDENTITY                      ((scalar)0)
#define combine(first, second)        ((first) | (second))
#define combine_packs(first, second)  ((first) | (second))
#define combine_atomic(target, value) SCALAR_ATOMIC(or)(target, value)
#elif OP_XOR
#define IDENTITY                      ((scalar)0)
#define combine(first, second)        ((first) ^ (second))
#define combine_packs(first, second)  ((first) ^ (second))
#define combine_atomic(target, value) SCALAR_ATOMIC (xor)(target, value)
#endif
