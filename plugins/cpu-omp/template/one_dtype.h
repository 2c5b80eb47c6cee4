/* One step of each_dtype.h: defines the macros of a dtype, includes TEMPLATE, and undefines
 * them. */
#if SCALAR_BIT == DTYPE_U8
#define scalar         uint8_t
#define SCALAR_BYTES   1
#define SCALAR_LOWEST  0
#define SCALAR_HIGHEST UINT8_MAX
#elif SCALAR_BIT == DTYPE_U32
#define scalar         uint32_t
#define SCALAR_BYTES   4
#define SCALAR_LOWEST  0
#define SCALAR_HIGHEST UINT32_MAX
#elif SCALAR_BIT == DTYPE_I32
#define scalar         int32_t
#define SCALAR_BYTES   4
#define SCALAR_LOWEST  INT32_MIN
#define SCALAR_HIGHEST INT32_MAX
#elif SCALAR_BIT == DTYPE_I64
#define scalar         int64_t
#define SCALAR_BYTES   8
#define SCALAR_LOWEST  INT64_MIN
#define SCALAR_HIGHEST INT64_MAX
#elif SCALAR_BIT == DTYPE_F32
#define scalar         float
#define SCALAR_BYTES   4
#define SCALAR_LOWEST  (-INFINITY)
#define SCALAR_HIGHEST INFINITY
#elif SCALAR_BIT == DTYPE_F64
#define scalar         double
#define SCALAR_BYTES   8
#define SCALAR_LOWEST  (-(double)INFINITY)
#define SCALAR_HIGHEST ((double)INFINITY)
#endif

#include "plugins/cpu-omp/template/element_tmpl.h"

#include TEMPLATE

#undef scalar
#undef SCALAR_BYTES
#undef SCALAR_LOWEST
#undef SCALAR_HIGHEST
#undef SCALAR_BIT
#undef COMPONENTS
#undef TYPED
