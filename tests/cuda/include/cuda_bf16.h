/* Takes the place of the toolkit's header, whose conversions are PTX. */
#ifndef KSWEEP_TESTS_CUDA_BF16_H
#define KSWEEP_TESTS_CUDA_BF16_H

struct __nv_bfloat16 {
    unsigned short bits;

    __nv_bfloat16() = default;
    /* Rounds to the nearest, and a tie to even. */
    __nv_bfloat16(float number)
    {
        const unsigned all = __float_as_uint(number);

        bits = number != number ? 0x7fff : (all + 0x7fff + (all >> 16 & 1)) >> 16;
    }
    operator float() const
    {
        return __uint_as_float((unsigned)bits << 16);
    }
};

#define __float2bfloat16(number) __nv_bfloat16(number)
#define __bfloat162float(number) ((float)(number))

#endif
