/* What the driver's error codes mean for a row. */
#include "cuda_layer.h"

/* After a sticky error, such as an illegal access, every call fails until the process ends. Waiting
 * for the stream tells such errors from the rest, whichever codes this driver has for them. */
enum ks_status cuda_check(struct gpu_context *context, CUresult result, const char *what,
                          struct ks_message *message)
{
    const struct cuda_api *api = &context->api;

    if (result == CUDA_SUCCESS) {
        return KS_OK;
    }
    if (context->stream != NULL && api->cuStreamSynchronize(context->stream) != CUDA_SUCCESS) {
        return cuda_say(api, KS_DEVICE_LOST, what, result, message);
    }

    const bool is_a_limit = result == CUDA_ERROR_OUT_OF_MEMORY ||
                            result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                            result == CUDA_ERROR_DEVICE_UNAVAILABLE;
    return cuda_say(api, is_a_limit ? KS_DECLINED : KS_FAILED, what, result, message);
}
