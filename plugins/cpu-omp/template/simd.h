/* What differs between instruction sets. The build defines BUILD_AVX512, BUILD_AVX2 or neither. */
#ifndef KS_CPU_OMP_SIMD_H
#define KS_CPU_OMP_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* <immintrin.h> takes most of a second to compile, so the portable build does without. */
#if defined(BUILD_AVX512)
#include <immintrin.h>
#define VECTOR_BYTES  64
#define PER_ISA(name) name##_avx512
#elif defined(BUILD_AVX2)
#include <immintrin.h>
#define VECTOR_BYTES  32
#define PER_ISA(name) name##_avx2
#else
#ifdef __x86_64__
#include <emmintrin.h>
#endif
#define VECTOR_BYTES  16
#define PER_ISA(name) name##_portable
#endif

/* For a function whose flag or operator argument must become a constant in each caller. */
#define INLINE static inline __attribute__((always_inline, unused))

typedef long long raw_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));

typedef int32_t word_vector __attribute__((vector_size(VECTOR_BYTES)));

/* Whether shift_across is faster than a load that may span two cache lines, which counts as two or
 * more loads. With 16-byte vectors few loads span two lines, and SSE2 has no such shift. */
#define SHIFTS_PAY (VECTOR_BYTES > 16)

/* The vector that starts `bytes` into `first`, and goes on into `second`. `bytes` is a constant and a
 * multiple of 4. */
INLINE raw_vector shift_across(raw_vector first, raw_vector second, int bytes)
{
    enum { WORDS = VECTOR_BYTES / 4 };
    word_vector words = {0};

#ifdef __clang__
#pragma GCC unroll 16
    for (int word = 0; word < WORDS; word++) {
        const int from = word + bytes / 4;

        words[word] = ((word_vector)(from < WORDS ? first : second))[from % WORDS];
    }
    return (raw_vector)words;
#else
#pragma GCC unroll 16
    for (int word = 0; word < WORDS; word++) {
        words[word] = word + bytes / 4;
    }
    return (raw_vector)__builtin_shuffle((word_vector)first, (word_vector)second, words);
#endif
}

/* Keeps the compiler from loading `value` from memory again for each of its uses. */
INLINE raw_vector held_in_register(raw_vector value)
{
#if defined(BUILD_AVX512) || defined(BUILD_AVX2)
    __asm__("" : "+v"(value));
#endif
    return value;
}

/* Makes a streaming store, which bypasses the caches. `address` is aligned to VECTOR_BYTES. Write
 * whole cache lines this way, one after the other, and never mix streaming and ordinary stores in a
 * line. Breaking either rule is very slow. */
INLINE void stream_raw(void *address, raw_vector value)
{
#if defined(BUILD_AVX512)
    _mm512_stream_si512(address, value);
#elif defined(BUILD_AVX2)
    _mm256_stream_si256(address, value);
#elif defined(__x86_64__)
    _mm_stream_si128(address, value);
#else
    *(raw_vector *)address = value;
#endif
}

/* Makes this thread's streaming stores visible to the others. */
INLINE void stream_fence(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* Call this in each iteration of a spinning wait. It leaves the core to its other hardware
 * thread. */
INLINE void spin_pause(void)
{
#ifdef __x86_64__
    _mm_pause();
#endif
}

/* Prefetches the cache line `bytes` beyond `address`. That line may lie outside any buffer. */
INLINE void prefetch_ahead(const void *address, uint64_t bytes)
{
    __builtin_prefetch((const void *)((uintptr_t)address + bytes)); /* NOLINT(performance-no-*) */
}

#endif
