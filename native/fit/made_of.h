/* Follows a user's C, to tell whether a type is made of a buffer's elements. The user's macros are
 * still defined, so every name here has a prefix.
 *
 * C cannot list a type's members, but an initializer without inner braces reaches them one by one.
 * Each gets -3, which has other bytes in each type. The rest, such as padding, stays 0. */
#define KS_TIMES_8(...)                                                                            \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__,     \
        __VA_ARGS__

#define KS_IS_MADE_OF(ks_type, ks_element)                                                         \
    __extension__({                                                                                \
        enum { ks_count = sizeof(ks_type) / sizeof(ks_element) };                                  \
        static volatile union {                                                                    \
            ks_type ks_whole;                                                                      \
            ks_element ks_parts[ks_count + 1];                                                     \
        } ks_probe = {{KS_TIMES_8(KS_TIMES_8(-3))}};                                               \
        int ks_is = sizeof(ks_type) % sizeof(ks_element) == 0 && ks_probe.ks_parts[0] != 0;        \
        int ks_index = ks_count;                                                                   \
        while (ks_index-- > 0) {                                                                   \
            const ks_element ks_part = ks_probe.ks_parts[ks_index];                                \
            ks_is &= ks_part == (ks_element)(-3) || ks_part == 0;                                  \
        }                                                                                          \
        ks_is;                                                                                     \
    })
