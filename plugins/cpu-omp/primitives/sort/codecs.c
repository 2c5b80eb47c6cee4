/* Converts the sorts' buffers to items and back, for one instruction set. */
#include "plugins/cpu-omp/primitives/sort/sort.h"
#include "plugins/cpu-omp/primitives/traffic.h"

#define KEY_SIGN (UINT64_C(1) << 63)

#define TEMPLATE        "plugins/cpu-omp/primitives/sort/codecs_tmpl.h"
#define TEMPLATE_DTYPES ALL_DTYPES
#include "plugins/cpu-omp/template/each_dtype.h"

const codec_table PER_ISA(sort_codecs) = {FOR_ALL_DTYPES(codecs)};
