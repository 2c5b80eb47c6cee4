/* The instruction sets that kernels are compiled for. */
#ifndef KS_CPU_OMP_ISA_H
#define KS_CPU_OMP_ISA_H

#include <stdbool.h>

enum isa { ISA_PORTABLE, ISA_AVX2, ISA_AVX512, ISA_COUNT }; /* narrowest first */

extern const char *const isa_names[ISA_COUNT];

/* Returns the widest instruction set that this CPU supports. The CPU supports the narrower ones
 * too. */
enum isa isa_widest(void);

/* A file that is compiled for each instruction set defines an array PER_ISA(name). Given
 * `typedef ... table[COUNT]`, `extern const table EVERY_ISA(name);` declares all those arrays, and
 * FOR_ISA(name, isa) selects the array for `isa`. */
#define EVERY_ISA(name) name##_portable, name##_avx2, name##_avx512

#ifdef __x86_64__
#define HAVE_STREAMING_STORES 1
#define FOR_ISA(name, isa)                                                                         \
    ((isa) == ISA_AVX512 ? name##_avx512 : (isa) == ISA_AVX2 ? name##_avx2 : name##_portable)
#else
#define HAVE_STREAMING_STORES 0
#define FOR_ISA(name, isa)    ((void)(isa), name##_portable)
#endif

#endif
