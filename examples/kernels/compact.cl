kernel void reset(global int *count)
{
    *count = 0;
}

/* A group counts in local memory, and then reserves room for all its elements with one atomic. */
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
compact(global KS_T *restrict kept, global int *count, global const KS_T *restrict x, int n)
{
    local int own_count;
    local int start;
    const long index = get_global_id(0);
    const KS_T value = index < n ? x[index] : 0;

    if (get_local_id(0) == 0) {
        own_count = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int place = value > 0 ? atomic_inc(&own_count) : 0;

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        start = atomic_add(count, own_count);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (value > 0) {
        kept[start + place] = value;
    }
}
