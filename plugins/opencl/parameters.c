/* Holds a kernel file's arguments against what the driver says of a kernel's parameters. */
#include <inttypes.h>

#include "opencl.h"

/* If the driver keeps no information about parameters, the type is empty. */
struct parameter {
    char type[128];
    char name[128];
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
};

static struct parameter parameter_of(cl_kernel kernel, cl_uint index)
{
    struct parameter parameter = {.access = CL_KERNEL_ARG_ACCESS_NONE};

    if (clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof parameter.space,
                           &parameter.space, NULL) == CL_SUCCESS) {
        (void)clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof parameter.type,
                                 parameter.type, NULL);
        (void)clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof parameter.name,
                                 parameter.name, NULL);
        (void)clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER,
                                 sizeof parameter.access, &parameter.access, NULL);
    }
    return parameter;
}

/* Only images and pipes have an access qualifier. */
static bool is_object(const struct parameter *parameter)
{
    return (parameter->access != CL_KERNEL_ARG_ACCESS_NONE &&
            strchr(parameter->type, '*') == NULL &&
            parameter->space != CL_KERNEL_ARG_ADDRESS_PRIVATE) ||
           ks_word_index("sampler_t queue_t image1d_t image1d_array_t image1d_buffer_t image2d_t "
                         "image2d_array_t image3d_t",
                         ' ', parameter->type) >= 0;
}

/* The scalar dtype in a name such as `float4*`; KS_DTYPE_COUNT for a struct or a typedef. */
static enum ks_dtype dtype_in_name(const char *name)
{
    const size_t length = strcspn(name, "0123456789*");
    enum ks_dtype dtype = 0;

    for (; dtype < KS_DTYPE_COUNT; dtype++) {
        const char *known = ks_dtype_describe(dtype).in[KS_LANGUAGE_OPENCL];

        if (known != NULL && strlen(known) == length && strncmp(known, name, length) == 0) {
            break;
        }
    }
    return dtype;
}

/* A sign may differ, any buffer may be seen as bytes, and bytes as anything. */
static bool type_fits(const char *name, const struct ks_argument *argument)
{
    const struct ks_dtype_info wanted = ks_dtype_describe(dtype_in_name(name));
    const struct ks_dtype_info given = ks_dtype_describe(argument->dtype);

    if (wanted.bytes == 0 || argument->kind == KS_ARGUMENT_LOCAL || ks_is_struct(argument) ||
        (argument->kind == KS_ARGUMENT_BUFFER && (wanted.bytes == 1 || argument->dtype == KS_U8))) {
        return true;
    }
    return wanted.bytes == given.bytes &&
           (given.bytes == 2 || (wanted.kind == 'f') == (given.kind == 'f'));
}

static bool space_fits(cl_kernel_arg_address_qualifier space, const struct ks_argument *argument)
{
    if (argument->kind == KS_ARGUMENT_BUFFER || ks_is_pointer(argument)) {
        return space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    }
    return space == (argument->kind == KS_ARGUMENT_LOCAL ? CL_KERNEL_ARG_ADDRESS_LOCAL
                                                         : CL_KERNEL_ARG_ADDRESS_PRIVATE);
}

/* Some drivers take a struct of any size, and none knows what a pointer leads to. Then the compiler is
 * asked, with the source and one more line. */
static bool size_fits(struct gpu_context *context, cl_kernel kernel,
                      const struct gpu_source_call *call, cl_uint index, const char *type)
{
    static const char too_long[2048];
    const bool is_pointer = ks_is_pointer(&call->launch->arguments[index]);
    struct ks_source_request probe = *call->source;
    struct gpu_module *module = NULL;
    struct ks_message ignored;
    char *text = NULL;
    char *log = NULL;
    size_t bytes = 0;

    if ((is_pointer ? ks_word_index("void* char* uchar*", ' ', type) >= 0
                    : clSetKernelArg(kernel, index, sizeof too_long, too_long) != CL_SUCCESS) ||
        asprintf(&text, "%s\ntypedef char ks_size[sizeof(%.*s) == %" PRIu64 " ? 1 : -1];\n",
                 probe.text, (int)strcspn(type, "*"), type, call->values[index].bytes) < 0) {
        return true;
    }
    probe.text = text;
    probe.log = open_memstream(&log, &bytes);
    if (probe.log != NULL && opencl_compile_source(context, &probe, &module, &ignored) == KS_OK) {
        opencl_unload(context, module);
    }

    const bool fits =
        probe.log == NULL || fclose(probe.log) != 0 || strstr(log, "negative size") == NULL;

    free(log);
    free(text);
    return fits;
}

enum ks_status opencl_refuse_argument(cl_kernel kernel, const struct gpu_source_call *call,
                                      cl_uint index, struct ks_message *message)
{
    const struct ks_argument *argument = &call->launch->arguments[index];
    const struct parameter parameter = parameter_of(kernel, index);

    return ks_say(
        message, KS_FAILED, "argument %u of %s (%s) is %s, but its parameter is %s%s", index + 1,
        call->launch->function, argument->text, gpu_describe_argument(call->source, argument).text,
        *parameter.type != '\0' ? parameter.type : "of another type",
        ks_is_struct(argument) && space_fits(parameter.space, argument) ? ", which has another size"
                                                                        : "");
}

enum ks_status opencl_check_arguments(struct gpu_context *context, cl_kernel kernel,
                                      const struct gpu_source_call *call,
                                      struct ks_message *message)
{
    const struct ks_launch *launch = call->launch;
    cl_uint count = 0;

    (void)clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint index = 0; index < count; index++) {
        const struct parameter parameter = parameter_of(kernel, index);

        if (is_object(&parameter)) {
            return ks_say(message, KS_FAILED,
                          "argument %u of %s is %s %s, which a kernel file cannot give", index + 1,
                          launch->function, parameter.type, parameter.name);
        }
    }
    if (count != launch->argument_count) {
        return ks_say(message, KS_FAILED, "%s takes %u arguments, and is given %" PRIu64,
                      launch->function, count, launch->argument_count);
    }

    for (cl_uint index = 0; index < count; index++) {
        const struct ks_argument *argument = &launch->arguments[index];
        const struct parameter parameter = parameter_of(kernel, index);

        if (*parameter.type != '\0' &&
            !(space_fits(parameter.space, argument) && type_fits(parameter.type, argument) &&
              (!ks_is_struct(argument) ||
               size_fits(context, kernel, call, index, parameter.type)))) {
            return opencl_refuse_argument(kernel, call, index, message);
        }
    }
    return KS_OK;
}
