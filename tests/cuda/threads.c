/* Runs a grid on one core. Where a kernel can wait, each thread of a block is a fiber that yields at
 * barriers and warp operations; otherwise its threads are a plain loop.
 *
 * Blocks run last to first, and a warp runs on to the barrier before the next one starts, so that a
 * kernel that counts on any order, or lacks a barrier, is likely to go wrong.
 */
#include "stand_in.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define WARP_SIZE 32

/* Not a power of two, which would put the top of every stack in the same set of the cache. */
#define STACK_BYTES (65536 + 320)

/* If GCC can see into a called function, it keeps values in registers that a jump would lose. */
#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE __attribute__((noinline))
#endif

enum state { READY, AT_BARRIER, AT_WARP_OPERATION, FINISHED };

/* For __builtin_setjmp, which unlike swapcontext makes no system call. */
typedef void *jump_buffer[5];

struct fiber {
    jump_buffer resume;
    enum state state;
    bool is_started;
    struct stand_in_index index;
    unsigned long long offered;
};

/* This is global, because neither a kernel's callbacks nor signal handlers get a context. */
static struct {
    struct stand_in_program *program;
    const struct stand_in_symbol *kernel;
    void *const *arguments;
    size_t dynamic_bytes;

    jump_buffer scheduler;
    jump_buffer on_fault;
    volatile CUresult fault;

    struct fiber *running;
    struct fiber fibers[STAND_IN_MOST_THREADS];
    char stacks[STAND_IN_MOST_THREADS][STACK_BYTES];
    unsigned long long exchanged[WARP_SIZE];
} machine;

OPAQUE _Noreturn static void jump(void **target)
{
    __builtin_longjmp(target, 1);
}

OPAQUE static void switch_to(void **target, void **own)
{
    if (__builtin_setjmp(own) == 0) {
        jump(target);
    }
}

static void fail(CUresult fault)
{
    machine.fault = fault;
    jump(machine.on_fault);
}

/* ---- Inside a thread ----------------------------------------------------------------------- */

static void yield(enum state state)
{
    machine.running->state = state;
    switch_to(machine.scheduler, machine.running->resume);
}

static void wait_for_block(void)
{
    yield(AT_BARRIER);
}

static const unsigned long long *exchange_in_warp(unsigned long long value)
{
    machine.running->offered = value;
    yield(AT_WARP_OPERATION);
    return machine.exchanged;
}

/* A fiber is made once, and serves the same thread of every block. */
static void serve(void)
{
    for (;;) {
        machine.kernel->call(machine.arguments);
        yield(FINISHED);
    }
}

/* ---- The scheduler ------------------------------------------------------------------------- */

OPAQUE static void enter_new_fiber(void)
{
    ucontext_t context;

    (void)getcontext(&context);
    context.uc_stack.ss_sp = machine.stacks[machine.running - machine.fibers];
    context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&context, serve, 0);
    (void)setcontext(&context);
}

OPAQUE static void start_running_fiber(void)
{
    if (__builtin_setjmp(machine.scheduler) == 0) {
        enter_new_fiber();
    }
}

static void resume(struct fiber *fiber)
{
    machine.running = fiber;
    machine.program->thread = fiber->index;
    if (fiber->is_started) {
        switch_to(fiber->resume, machine.scheduler);
    } else {
        fiber->is_started = true;
        start_running_fiber();
    }
}

/* Returns whether a lane is left waiting at a barrier. */
static bool run_warp(struct fiber *lanes, unsigned count)
{
    for (;;) {
        unsigned in_state[FINISHED + 1] = {0};

        for (unsigned lane = 0; lane < count; lane++) {
            if (lanes[lane].state != FINISHED) {
                resume(&lanes[lane]);
            }
            in_state[lanes[lane].state]++;
        }
        if (in_state[AT_WARP_OPERATION] == 0) {
            return in_state[AT_BARRIER] > 0;
        }

        if (in_state[AT_WARP_OPERATION] != WARP_SIZE) {
            fail(CUDA_ERROR_ILLEGAL_INSTRUCTION);
        }
        for (unsigned lane = 0; lane < count; lane++) {
            machine.exchanged[lane] = lanes[lane].offered;
        }
    }
}

static void run_block(unsigned threads)
{
    struct stand_in_program *program = machine.program;

    memset(program->shared_start, 0xa5, program->shared_end - program->shared_start);
    memset(program->dynamic_shared, 0xa5, machine.dynamic_bytes);
    for (unsigned thread = 0; thread < threads; thread++) {
        machine.fibers[thread].state = READY;
        if (!machine.kernel->waits) {
            program->thread = machine.fibers[thread].index;
            machine.kernel->call(machine.arguments);
        }
    }

    for (bool is_waiting = machine.kernel->waits; is_waiting;) {
        is_waiting = false;
        for (unsigned first = 0; first < threads; first += WARP_SIZE) {
            const unsigned left = threads - first;

            is_waiting |= run_warp(&machine.fibers[first], left < WARP_SIZE ? left : WARP_SIZE);
        }
    }
}

static struct stand_in_index index_of(uint64_t number, struct stand_in_index size)
{
    return (struct stand_in_index){(unsigned)(number % size.x),
                                   (unsigned)(number / size.x % size.y),
                                   (unsigned)(number / size.x / size.y)};
}

OPAQUE static void run_grid(void)
{
    const struct stand_in_index block = machine.program->block_size;
    const struct stand_in_index grid = machine.program->grid_size;
    const unsigned threads = block.x * block.y * block.z;

    for (unsigned thread = 0; thread < threads; thread++) {
        machine.fibers[thread].index = index_of(thread, block);
    }
    for (uint64_t left = (uint64_t)grid.x * grid.y * grid.z; left > 0; left--) {
        machine.program->block = index_of(left - 1, grid);
        run_block(threads);
    }
}

/* ---- Faults -------------------------------------------------------------------------------- */

static void on_signal(int number)
{
    fail(number == SIGSEGV || number == SIGBUS ? CUDA_ERROR_ILLEGAL_ADDRESS
                                               : CUDA_ERROR_LAUNCH_FAILED);
}

OPAQUE static void run_until_fault(void)
{
    machine.fault = CUDA_SUCCESS;
    if (__builtin_setjmp(machine.on_fault) == 0) {
        run_grid();
    } else {
        memset(machine.fibers, 0, sizeof machine.fibers);
    }
}

CUresult stand_in_run(struct stand_in_program *program, const struct stand_in_symbol *kernel,
                      void *const *arguments, size_t dynamic_bytes)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
    const struct sigaction catching = {.sa_handler = on_signal, .sa_flags = SA_NODEFER};
    struct sigaction before[sizeof signals / sizeof *signals];

    program->dynamic_shared = stand_in_dynamic_shared(dynamic_bytes);
    if (program->dynamic_shared == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    program->wait_for_block = wait_for_block;
    program->exchange_in_warp = exchange_in_warp;
    machine.program = program;
    machine.kernel = kernel;
    machine.arguments = arguments;
    machine.dynamic_bytes = dynamic_bytes;

    for (size_t index = 0; index < sizeof signals / sizeof *signals; index++) {
        (void)sigaction(signals[index], &catching, &before[index]);
    }
    run_until_fault();
    for (size_t index = 0; index < sizeof signals / sizeof *signals; index++) {
        (void)sigaction(signals[index], &before[index], NULL);
    }
    return machine.fault;
}
