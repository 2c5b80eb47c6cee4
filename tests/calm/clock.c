/* Linked in place of core/measure/clock.c, this makes a runner whose times are real, but which never
 * finds a row disturbed. A test can then rely on the figures that a disturbance would leave out. */
#include "core/measure/clock.h"

#include "core/util/clock.h"

static double throttled(void)
{
    return 0;
}

static struct ks_accounts *open_accounts(void)
{
    return NULL;
}

static struct ks_usage close_accounts(struct ks_accounts *start)
{
    (void)start;
    return (struct ks_usage){.seconds = 1};
}

const struct ks_clock *ks_system_clock(void)
{
    static const struct ks_clock clock = {ks_now, throttled, open_accounts, close_accounts};

    return &clock;
}
