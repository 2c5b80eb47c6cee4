/* Takes the place of the toolkit's header, whose conversions are PTX. */
#ifndef KSWEEP_TESTS_CUDA_FP16_H
#define KSWEEP_TESTS_CUDA_FP16_H

struct __half {
    _Float16 value;

    __half() = default;
    __half(float number) : value((_Float16)number)
    {
    }
    operator float() const
    {
        return value;
    }
};

typedef __half half;

#define __float2half(number) __half(number)
#define __half2float(number) ((float)(number))

#endif
