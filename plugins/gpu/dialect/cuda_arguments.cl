/* This file is appended to a user's CUDA source, so that static_assert can check the arguments of
 * its launches. The user's macros are still defined, so every name here has a prefix. */

/* 'f' for a float, 'i' for an integer, and 0 for whatever may hold anything: vectors, structs, void. */
template <typename ks_type> constexpr char ks_kind = 0;
template <typename ks_type> constexpr char ks_kind<const ks_type> = ks_kind<ks_type>;
template <> constexpr char ks_kind<float> = 'f';
template <> constexpr char ks_kind<double> = 'f';
template <> constexpr char ks_kind<short> = 'i';
template <> constexpr char ks_kind<unsigned short> = 'i';
template <> constexpr char ks_kind<int> = 'i';
template <> constexpr char ks_kind<unsigned> = 'i';
template <> constexpr char ks_kind<long> = 'i';
template <> constexpr char ks_kind<unsigned long> = 'i';
template <> constexpr char ks_kind<long long> = 'i';
template <> constexpr char ks_kind<unsigned long long> = 'i';

/* 0 for a type that has none, such as void. */
template <typename ks_type, typename = decltype(sizeof 0)> constexpr unsigned ks_size = 0;
template <typename ks_type>
constexpr unsigned ks_size<ks_type, decltype(sizeof(ks_type))> = sizeof(ks_type);

/* `ks_given` is such a kind, or 's' for a struct, or 'b' for bytes, which fit any pointer. */
template <typename ks_type> struct ks_parameter {
    __device__ static constexpr bool ks_takes(bool ks_is_buffer, char ks_given, unsigned ks_bytes)
    {
        return !ks_is_buffer && sizeof(ks_type) == ks_bytes &&
               (ks_kind<ks_type> == 0 || ks_kind<ks_type> == ks_given || ks_given == 's');
    }
};

template <typename ks_type> struct ks_parameter<ks_type *> {
    __device__ static constexpr bool ks_takes(bool ks_is_buffer, char ks_given, unsigned ks_bytes)
    {
        if constexpr (ks_kind<ks_type> == 0) {
            return ks_is_buffer &&
                   (ks_given != 's' || ks_size<ks_type> <= 1 || ks_size<ks_type> == ks_bytes);
        } else {
            return ks_is_buffer &&
                   (ks_given == 'b' || ks_parameter<ks_type>::ks_takes(false, ks_given, ks_bytes));
        }
    }
};

template <typename ks_function> struct ks_signature;

template <typename... ks_types> struct ks_signature<void (*)(ks_types...)> {
    static constexpr unsigned ks_count = sizeof...(ks_types);

    /* A surplus argument passes here, because the check of the argument count reports it. */
    __device__ static constexpr bool ks_takes(unsigned ks_index, bool ks_is_buffer, char ks_given,
                                              unsigned ks_bytes)
    {
        const bool ks_answers[] = {
            ks_parameter<ks_types>::ks_takes(ks_is_buffer, ks_given, ks_bytes)..., true};

        return ks_answers[ks_index < ks_count ? ks_index : ks_count];
    }
};
