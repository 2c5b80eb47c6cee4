/* The stand-in's streams and events. Work runs at once, but an event counts as pending until it has
 * been waited for. */
#include "stand_in.h"

#include <stdlib.h>

struct CUstream_st {
    CUcontext context;
};

struct CUevent_st {
    enum { NEVER_RECORDED, PENDING, COMPLETE } state;
    double moment;
};

static CUresult count_created(const void *resource)
{
    stand_in_context()->resources += resource != NULL;
    return resource != NULL ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult destroy(void *resource)
{
    if (resource == NULL) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    stand_in_context()->resources--;
    free(resource);
    return CUDA_SUCCESS;
}

bool stand_in_is_stream(CUstream stream)
{
    return stream == NULL || stream->context == stand_in_context();
}

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags)
{
    STAND_IN_ENTER("cuStreamCreate");
    if (Flags > CU_STREAM_NON_BLOCKING) {
        return CUDA_ERROR_INVALID_VALUE;
    }

    *phStream = malloc(sizeof **phStream);
    if (*phStream != NULL) {
        (*phStream)->context = stand_in_context();
    }
    return count_created(*phStream);
}

CUresult cuStreamDestroy(CUstream hStream)
{
    STAND_IN_ENTER("cuStreamDestroy");
    return destroy(hStream);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    STAND_IN_ENTER("cuStreamSynchronize");
    stand_in_wait(NULL);
    return stand_in_is_stream(hStream) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr addr, cuuint32_t value,
                             unsigned int flags)
{
    STAND_IN_ENTER("cuStreamWaitValue32");
    _Atomic uint32_t *word = stand_in_mapped_word(addr);

    if (word == NULL || flags != CU_STREAM_WAIT_VALUE_GEQ || !stand_in_is_stream(stream)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    stand_in_enqueue((struct stand_in_operation){.word = word, .value = value});
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags)
{
    STAND_IN_ENTER("cuEventCreate");
    if (Flags > CU_EVENT_BLOCKING_SYNC) {
        return CUDA_ERROR_INVALID_VALUE;
    }

    *phEvent = calloc(1, sizeof **phEvent);
    return count_created(*phEvent);
}

CUresult cuEventDestroy(CUevent hEvent)
{
    STAND_IN_ENTER("cuEventDestroy");
    return destroy(hEvent);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    STAND_IN_ENTER("cuEventRecord");
    if (hEvent == NULL || !stand_in_is_stream(hStream)) {
        return CUDA_ERROR_INVALID_HANDLE;
    }

    hEvent->state = PENDING;
    stand_in_enqueue((struct stand_in_operation){.moment = &hEvent->moment});
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    STAND_IN_ENTER("cuEventSynchronize");
    if (hEvent->state == PENDING) {
        stand_in_wait(&hEvent->moment);
        hEvent->state = COMPLETE;
    }
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    STAND_IN_ENTER("cuEventElapsedTime");
    if (hStart->state == NEVER_RECORDED || hEnd->state == NEVER_RECORDED) {
        return CUDA_ERROR_INVALID_HANDLE;
    }
    if (hEnd->state == PENDING) {
        return CUDA_ERROR_NOT_READY;
    }

    *pMilliseconds = (float)((hEnd->moment - hStart->moment) * 1e3);
    return CUDA_SUCCESS;
}
