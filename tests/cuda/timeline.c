/* Models when the stand-in's work happens. Results are always computed at once. With
 * KS_STAND_IN_KERNEL_NS, the times come from a model in which the device takes operations from a
 * queue while the host goes on. */
#include "stand_in.h"

#include <math.h>
#include <time.h>

#define QUEUE_LENGTH 1024

/* What a launch costs the host, and how long it then takes to reach the device. */
#define LAUNCH_SECONDS  10e-6
#define LATENCY_SECONDS 5e-6

static struct {
    struct stand_in_operation queue[QUEUE_LENGTH];
    size_t taken;
    size_t given;
    double free_at; /* when the device is done with those it has taken */
} device;

static double now(void)
{
    struct timespec time;

    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void spin_until(double moment)
{
    while (now() < moment) {
    }
}

static bool is_blocked(const struct stand_in_operation *operation)
{
    return operation->word != NULL && (int32_t)(*operation->word - operation->value) < 0;
}

/* Takes operations until `left` remain, and then as many as it can without waiting. */
static void advance(size_t left)
{
    while (device.taken < device.given) {
        const struct stand_in_operation *next = &device.queue[device.taken % QUEUE_LENGTH];

        if (is_blocked(next) && device.given - device.taken <= left) {
            return;
        }
        if (!is_blocked(next)) {
            device.free_at = fmax(device.free_at, next->word != NULL ? now() : next->ready_at);
            device.free_at += next->seconds;
            if (next->moment != NULL) {
                *next->moment = device.free_at;
            }
            device.taken++;
        }
    }
}

void stand_in_enqueue(struct stand_in_operation operation)
{
    const long long nanoseconds = stand_in_setting("KS_STAND_IN_KERNEL_NS", 0);

    if (nanoseconds == 0) {
        if (operation.moment != NULL) {
            *operation.moment = now();
        }
        return;
    }

    if (operation.is_launch) {
        spin_until(now() + LAUNCH_SECONDS);
        operation.seconds = (double)nanoseconds * 1e-9;
    }
    advance(QUEUE_LENGTH - 1);
    operation.ready_at = now() + (operation.is_launch ? LATENCY_SECONDS : 0);
    device.queue[device.given++ % QUEUE_LENGTH] = operation;

    if (operation.is_launch && stand_in_setting("CUDA_LAUNCH_BLOCKING", 0) != 0) {
        stand_in_wait(NULL);
    }
}

void stand_in_wait(const double *moment)
{
    size_t end = device.given;

    while (moment != NULL && end > device.taken &&
           device.queue[(end - 1) % QUEUE_LENGTH].moment != moment) {
        end--;
    }
    advance(device.given - end);
    spin_until(moment != NULL ? *moment : device.free_at);
}
