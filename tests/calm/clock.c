/* Linked around core/measure/clock.c, this makes a runner whose times and threads are real, but
 * which never finds a row disturbed or oversubscribed. A test can then rely on the figures that
 * those would leave out. */
#include "core/measure/clock.h"

/* These are the names that the linker's --wrap gives. */
const struct ks_clock *real_clock(void) __asm__("__real_ks_system_clock");
const struct ks_clock *calm_clock(void) __asm__("__wrap_ks_system_clock");

static struct ks_clock real;

static double throttled(void)
{
    return 0;
}

static struct ks_usage close_accounts(struct ks_accounts *start)
{
    const struct ks_usage usage = real.close_accounts(start);

    return (struct ks_usage){.seconds = 1, .threads = usage.threads, .cpus = usage.threads};
}

const struct ks_clock *calm_clock(void)
{
    static struct ks_clock clock;

    real = *real_clock();
    clock = real;
    clock.throttled = throttled;
    clock.close_accounts = close_accounts;
    return &clock;
}
