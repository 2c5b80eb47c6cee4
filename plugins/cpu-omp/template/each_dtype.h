/* Compiles a template once for each dtype. A file includes it once, and a template may include
 * further templates:
 *
 *     #define TEMPLATE        "plugins/cpu-omp/FAMILY/NAME_tmpl.h"
 *     #define TEMPLATE_DTYPES COMMON_DTYPES
 *     #include "plugins/cpu-omp/template/each_dtype.h"
 *
 * The template names what it defines TYPED(name), and may use all that element_tmpl.h defines, and
 *
 *     scalar            the type of one component
 *     SCALAR_BYTES      its size, also for #if
 *     SCALAR_IS_FLOAT   0 or 1
 *     SCALAR_LOWEST     its extremes: the infinities for floats
 *     SCALAR_HIGHEST
 *     COMPONENTS        of one element: 1 for a scalar dtype
 *
 * Afterwards `{FOR_COMMON_DTYPES(name)}` and its kin initialise an array, indexed by dtype, with the
 * address of each TYPED(name). */
#include <math.h>

#include "plugins/cpu-omp/kernel.h"
#include "plugins/cpu-omp/template/simd.h"

/* Sets for TEMPLATE_DTYPES, which may be joined with |. */
#define DTYPE_U8      0x001
#define DTYPE_U32     0x002
#define DTYPE_I32     0x004
#define DTYPE_I64     0x008
#define DTYPE_F32     0x010
#define DTYPE_F64     0x020
#define DTYPE_I32X2   0x040
#define DTYPE_U8X4    0x080
#define DTYPE_F64X3   0x100
#define DTYPE_F32X4   0x200
#define FLOAT_DTYPES  (DTYPE_F32 | DTYPE_F64)
#define COMMON_DTYPES (FLOAT_DTYPES | DTYPE_I32 | DTYPE_I64)
#define SCALAR_DTYPES (COMMON_DTYPES | DTYPE_U8 | DTYPE_U32)
#define ALL_DTYPES    (SCALAR_DTYPES | DTYPE_I32X2 | DTYPE_U8X4 | DTYPE_F64X3 | DTYPE_F32X4)

#define FOR_FLOAT_DTYPES(name) [KS_F32] = &name##_f32, [KS_F64] = &name##_f64
#define FOR_COMMON_DTYPES(name)                                                                    \
    FOR_FLOAT_DTYPES(name), [KS_I32] = &name##_i32, [KS_I64] = &name##_i64
#define FOR_SCALAR_DTYPES(name)                                                                    \
    FOR_COMMON_DTYPES(name), [KS_U8] = &name##_u8, [KS_U32] = &name##_u32
#define FOR_ALL_DTYPES(name)                                                                       \
    FOR_SCALAR_DTYPES(name), [KS_I32X2] = &name##_i32x2, [KS_U8X4] = &name##_u8x4,                 \
                             [KS_F64X3] = &name##_f64x3, [KS_F32X4] = &name##_f32x4

#if (TEMPLATE_DTYPES) & DTYPE_U8
#define TYPED(name) name##_u8
#define SCALAR_BIT  DTYPE_U8
#define COMPONENTS  1
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_U32
#define TYPED(name) name##_u32
#define SCALAR_BIT  DTYPE_U32
#define COMPONENTS  1
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_I32
#define TYPED(name) name##_i32
#define SCALAR_BIT  DTYPE_I32
#define COMPONENTS  1
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_I64
#define TYPED(name) name##_i64
#define SCALAR_BIT  DTYPE_I64
#define COMPONENTS  1
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_F32
#define TYPED(name) name##_f32
#define SCALAR_BIT  DTYPE_F32
#define COMPONENTS  1
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_F64
#define TYPED(name) name##_f64
#define SCALAR_BIT  DTYPE_F64
#define COMPONENTS  1
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_I32X2
#define TYPED(name) name##_i32x2
#define SCALAR_BIT  DTYPE_I32
#define COMPONENTS  2
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_U8X4
#define TYPED(name) name##_u8x4
#define SCALAR_BIT  DTYPE_U8
#define COMPONENTS  4
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_F64X3
#define TYPED(name) name##_f64x3
#define SCALAR_BIT  DTYPE_F64
#define COMPONENTS  3
#include "plugins/cpu-omp/template/one_dtype.h"
#endif

#if (TEMPLATE_DTYPES) & DTYPE_F32X4
#define TYPED(name) name##_f32x4
#define SCALAR_BIT  DTYPE_F32
#define COMPONENTS  4
#include "plugins/cpu-omp/template/one_dtype.h"
#endif
