/* The kernels that measure a latency. */

/* One work-item runs this kernel. */
KERNEL void chase(const GLOBAL i64 *restrict next, GLOBAL i64 *restrict kept_at,
                  GLOBAL i64 *restrict kept_sum, i64 loads)
{
    i64 at = *kept_at;
    u64 sum = 0;

    for (i32 left = (i32)loads; left > 0; left--) {
        at = next[at];
        sum += (u64)at;
    }
    *kept_at = at;
    *kept_sum = (i64)sum;
}

KERNEL void count_launch(GLOBAL u64 *count)
{
    if (global_id(0) == global_size(0) - 1) {
        *count += 1;
    }
}
