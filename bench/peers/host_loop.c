/* The loop of bench/kernels/steps.kernel, as an OpenCL program would make it. Prints the median
 * microseconds of the whole loop.
 *
 *     host_loop STEPS.cl ELEMENTS */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/util/clock.h"
#include "core/util/statistics.h"

enum { STEPS = 1000, GROUP = 64, WARM_UPS = 10, SAMPLES = 31 };

static void require(cl_int error)
{
    if (error != CL_SUCCESS) {
        (void)fprintf(stderr, "OpenCL error %d\n", error);
        exit(EXIT_FAILURE);
    }
}

static double time_loop(cl_command_queue queue, cl_kernel kernel, const cl_mem *buffers,
                        size_t items)
{
    const size_t group = GROUP;
    const double start = ks_now();

    for (int step = 0; step < STEPS; step++) {
        require(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1 - step % 2]));
        require(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[step % 2]));
        require(clSetKernelArg(kernel, 2, sizeof step, &step));
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    }
    require(clFinish(queue));
    return ks_now() - start;
}

int main(int count, char **words)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int error = count == 3 ? clGetPlatformIDs(1, &platform, NULL) : CL_INVALID_VALUE;
    char *text = NULL;

    require(error);
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    require(asprintf(&text, "#include \"%s\"", words[1]) < 0);

    const int elements = (int)strtol(words[2], NULL, 10);
    const size_t bytes = elements * sizeof(float);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, &error);

    require(clBuildProgram(program, 1, &device, "", NULL, NULL));

    cl_kernel kernel = clCreateKernel(program, "advance", &error);
    const cl_mem buffers[] = {clCreateBuffer(context, 0, bytes, NULL, &error),
                              clCreateBuffer(context, 0, bytes, NULL, &error)};
    double seconds[WARM_UPS + SAMPLES];

    require(
        clEnqueueFillBuffer(queue, *buffers, &(float){1}, sizeof(float), 0, bytes, 0, NULL, NULL));
    require(clSetKernelArg(kernel, 3, sizeof elements, &elements));
    for (int sample = 0; sample < WARM_UPS + SAMPLES; sample++) {
        seconds[sample] =
            time_loop(queue, kernel, buffers, ((size_t)elements + GROUP - 1) / GROUP * GROUP);
    }
    (void)printf("%f\n", 1e6 * ks_median(seconds + WARM_UPS, SAMPLES));
    free(text);
    return 0;
}
