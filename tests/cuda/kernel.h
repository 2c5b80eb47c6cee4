/* What passes between the stand-in and a program that it has compiled for the CPU. */
#ifndef KSWEEP_TESTS_CUDA_KERNEL_H
#define KSWEEP_TESTS_CUDA_KERNEL_H

struct stand_in_index {
    unsigned x;
    unsigned y;
    unsigned z;
};

/* Each program exports one of these, named `stand_in_program`. */
struct stand_in_program {
    struct stand_in_index thread;
    struct stand_in_index block;
    struct stand_in_index block_size;
    struct stand_in_index grid_size;

    void (*wait_for_block)(void);
    /* Waits for the whole warp, and returns the values of its 32 lanes. */
    const unsigned long long *(*exchange_in_warp)(unsigned long long value);

    char *shared_start;
    char *shared_end;
    char *dynamic_shared;
};

#define STAND_IN_MOST_PARAMETERS 64

/* A program exports one of these for each kernel or named variable, as `stand_in_symbol_NAME`. */
struct stand_in_symbol {
    const char *expression;
    void *address;
    unsigned long long bytes; /* of a variable */

    /* The rest is for kernels. `arguments` holds the address of each argument, as for
     * cuLaunchKernel. */
    void (*call)(void *const *arguments);
    unsigned parameter_count;
    unsigned long long pointer_mask;
    bool waits; /* it may reach a barrier or a warp operation */
};

#endif
