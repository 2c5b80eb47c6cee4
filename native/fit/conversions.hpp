/* Follows a user's C++. Its objects turn into whatever parameter an argument fits. The
 * user's macros are still defined, so every name here has a prefix. */

/* Numbers of one size and kind share a code. That of a pointer is 1, and that of other types 0. */
template <typename ks_type> struct ks_code {
    static constexpr int ks_is = 0;
};
template <typename ks_type> struct ks_code<const ks_type> : ks_code<ks_type> {
};
template <typename ks_type> struct ks_code<ks_type *> {
    static constexpr int ks_is = 1;
};

#define KS_NUMBER(ks_type, ks_kind, ks_element)                                                    \
    template <> struct ks_code<ks_type> {                                                          \
        static constexpr int ks_is = 100 * (ks_kind) + sizeof(ks_element);                         \
    };
#define KS_INTEGERS(ks_type)                                                                       \
    KS_NUMBER(signed ks_type, 'i', ks_type) KS_NUMBER(unsigned ks_type, 'i', ks_type)

KS_NUMBER(bool, 'i', bool)
KS_NUMBER(char, 'i', char)
KS_INTEGERS(char)
KS_INTEGERS(short)
KS_INTEGERS(int)
KS_INTEGERS(long)
KS_INTEGERS(long long)
KS_NUMBER(float, 'f', float)
KS_NUMBER(double, 'f', double)
KS_NUMBER(long double, 'f', long double)

template <bool> struct ks_if {
};
template <> struct ks_if<true> {
    using ks_then = int;
};

/* Initializes only a member that is like the element, or only one that is not. */
template <typename ks_element, bool ks_is_alike> struct ks_member {
    template <typename ks_type, int ks_own = ks_code<ks_type>::ks_is,
              typename ks_if<ks_own != 0 &&
                             (ks_own == ks_code<ks_element>::ks_is) == ks_is_alike>::ks_then = 0>
    operator ks_type() const;
};

template <typename ks_type, typename... ks_members>
auto ks_build(int) -> decltype(void(ks_type{ks_members()...}), char());
template <typename, typename...> long ks_build(...);

/* A type is made of something else if, after some members like the element, it takes only another. */
template <typename ks_type, typename ks_element, typename... ks_before> struct ks_made_of {
    using ks_alike = ks_member<ks_element, true>;
    using ks_unlike = ks_member<ks_element, false>;

    template <bool ks_goes_on, typename ks_next = ks_alike> struct ks_rest {
        static constexpr bool ks_is = ks_made_of<ks_type, ks_element, ks_before..., ks_next>::ks_is;
    };
    template <typename ks_next> struct ks_rest<false, ks_next> {
        static constexpr bool ks_is = sizeof(ks_build<ks_type, ks_before..., ks_unlike>(0)) != 1 ||
                                      sizeof(ks_build<ks_type, ks_before..., ks_next>(0)) == 1;
    };

    static constexpr bool ks_is =
        sizeof(ks_type) % sizeof(ks_element) == 0 &&
        ks_rest<(sizeof...(ks_before) < 64 &&
                 sizeof(ks_build<ks_type, ks_before..., ks_alike>(0)) == 1)>::ks_is;
};

template <typename ks_type, typename ks_element> struct ks_fits : ks_made_of<ks_type, ks_element> {
};
template <typename ks_type, typename ks_element>
struct ks_fits<const ks_type, ks_element> : ks_fits<ks_type, ks_element> {
};
template <typename ks_element>
struct ks_fits<__complex__ float, ks_element> : ks_fits<float, ks_element> {
};
template <typename ks_element>
struct ks_fits<__complex__ double, ks_element> : ks_fits<double, ks_element> {
};
template <typename ks_element> struct ks_fits<void, ks_element> {
    static constexpr bool ks_is = true;
};

template <typename ks_element> struct ks_buffer_of {
    void *ks_data;

    template <typename ks_type, typename ks_if<ks_fits<ks_type, ks_element>::ks_is>::ks_then = 0>
    operator ks_type *() const
    {
        return (ks_type *)ks_data;
    }
};

/* An integer also fits an enumeration, as it does in C. */
template <typename ks_integer> struct ks_number {
    ks_integer ks_value;

    operator ks_integer() const
    {
        return ks_value;
    }
    template <typename ks_type, typename ks_if<__is_enum(ks_type)>::ks_then = 0>
    operator ks_type() const
    {
        return (ks_type)ks_value;
    }
};

struct ks_bytes {
    void *ks_data;

    template <typename ks_type> operator ks_type *() const
    {
        return (ks_type *)ks_data;
    }
};

/* Each struct gets a type of its own, for the sake of its complaint. */
#define KS_STRUCT(ks_name, ks_size, ks_complaint)                                                  \
    struct ks_name {                                                                               \
        void *ks_data;                                                                             \
        template <typename ks_type, typename ks_if<ks_code<ks_type>::ks_is != 1>::ks_then = 0>     \
        operator ks_type() const                                                                   \
        {                                                                                          \
            static_assert(sizeof(ks_type) == (ks_size), ks_complaint);                             \
            return *(ks_type *)ks_data;                                                            \
        }                                                                                          \
    };

#define KS_STRUCT_POINTER(ks_name, ks_size, ks_complaint)                                          \
    struct ks_name {                                                                               \
        void *ks_data;                                                                             \
        operator void *() const                                                                    \
        {                                                                                          \
            return ks_data;                                                                        \
        }                                                                                          \
        operator const void *() const                                                              \
        {                                                                                          \
            return ks_data;                                                                        \
        }                                                                                          \
        template <typename ks_type> operator ks_type *() const                                     \
        {                                                                                          \
            static_assert(sizeof(ks_type) == (ks_size), ks_complaint);                             \
            return (ks_type *)ks_data;                                                             \
        }                                                                                          \
    };
