/* Prints the binary interface of ABI version 1, as the backend.h that it is compiled with has it.
 * A struct that holds its own size may grow, so only the others' sizes are printed. */
#include <ksweep/backend.h>

#define VALUE(name) printf("%s %llu\n", #name, (unsigned long long)(name))
#define MEMBER(type, member)                                                                       \
    printf("%s.%s %zu %zu\n", #type, #member, offsetof(struct type, member),                       \
           sizeof(((struct type *)0)->member))

int main(void)
{
    VALUE(KS_ABI_MAGIC);
    VALUE(KS_OK);
    VALUE(KS_DECLINED);
    VALUE(KS_FAILED);
    VALUE(KS_DEVICE_LOST);
    VALUE(KS_U8);
    VALUE(KS_U32);
    VALUE(KS_I32);
    VALUE(KS_I64);
    VALUE(KS_F32);
    VALUE(KS_F64);
    VALUE(KS_I32X2);
    VALUE(KS_U8X4);
    VALUE(KS_F64X3);
    VALUE(KS_F32X4);
    VALUE(KS_DEVICE_CPU);
    VALUE(KS_DEVICE_GPU);
    VALUE(KS_DEVICE_OTHER);

    VALUE(sizeof(struct ks_message));
    MEMBER(ks_message, text);

    VALUE(sizeof(struct ks_shape));
    MEMBER(ks_shape, rank);
    MEMBER(ks_shape, extent);

    VALUE(sizeof(struct ks_setting));
    MEMBER(ks_setting, name);
    MEMBER(ks_setting, value);

    VALUE(sizeof(struct ks_option));
    MEMBER(ks_option, name);
    MEMBER(ks_option, words);
    MEMBER(ks_option, minimum);
    MEMBER(ks_option, maximum);
    MEMBER(ks_option, default_value);
    MEMBER(ks_option, help);

    MEMBER(ks_device_info, size);
    MEMBER(ks_device_info, name);
    MEMBER(ks_device_info, driver);
    MEMBER(ks_device_info, compiler);
    MEMBER(ks_device_info, kind);
    MEMBER(ks_device_info, uses_host_memory);
    MEMBER(ks_device_info, memory_bytes);
    MEMBER(ks_device_info, largest_buffer_bytes);
    MEMBER(ks_device_info, cache_bytes);

    MEMBER(ks_request, size);
    MEMBER(ks_request, kernel);
    MEMBER(ks_request, dtype);
    MEMBER(ks_request, shape);
    MEMBER(ks_request, elements);
    MEMBER(ks_request, parameters);
    MEMBER(ks_request, parameter_count);
    MEMBER(ks_request, buffers);
    MEMBER(ks_request, buffer_bytes);
    MEMBER(ks_request, buffer_count);

    MEMBER(ks_backend, magic);
    MEMBER(ks_backend, abi_version);
    MEMBER(ks_backend, size);
    MEMBER(ks_backend, name);
    MEMBER(ks_backend, description);
    MEMBER(ks_backend, options);
    MEMBER(ks_backend, option_count);
    MEMBER(ks_backend, count_devices);
    MEMBER(ks_backend, describe_device);
    MEMBER(ks_backend, open);
    MEMBER(ks_backend, close);
    MEMBER(ks_backend, configure);
    MEMBER(ks_backend, allocate);
    MEMBER(ks_backend, write);
    MEMBER(ks_backend, read);
    MEMBER(ks_backend, release);
    MEMBER(ks_backend, prepare);
    MEMBER(ks_backend, launch);
    MEMBER(ks_backend, discard);
    MEMBER(ks_backend, synchronize);
    MEMBER(ks_backend, start_timer);
    MEMBER(ks_backend, stop_timer);
    MEMBER(ks_backend, evict_caches);
    return 0;
}
