/* Each group leaves the sum of its share of x in sums[get_group_id(0)]. A share is one stretch of x,
 * which suits a CPU's cache. Within it, neighbouring work-items read neighbouring vectors, which suits
 * a GPU. */
#define PASTE(left, right)  left##right
#define JOINED(left, right) PASTE(left, right)
typedef JOINED(KS_T, 4) pack;

__kernel void sum(__global KS_T *restrict sums, __global const KS_T *restrict x, long n,
                  __local KS_T *of_items)
{
    /* The runner aligns every buffer well enough for this cast. */
    __global const pack *packs = (__global const pack *)x;
    const int item = get_local_id(0);
    const long pack_count = n / 4;
    const long round = get_global_size(0);
    const long share = (pack_count + round - 1) / round * BLOCK;
    const long start = share * get_group_id(0);
    const long end = min(start + share, pack_count);
    pack own = 0;

    for (long index = start + item; index < end; index += BLOCK) {
        own += packs[index];
    }

    /* The first few work-items add the elements that fill no vector. */
    if (get_global_id(0) < n % 4) {
        own.x += x[pack_count * 4 + item];
    }
    of_items[item] = (own.x + own.y) + (own.z + own.w);

    for (int distance = BLOCK / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < distance) {
            of_items[item] += of_items[item + distance];
        }
    }
    if (item == 0) {
        sums[get_group_id(0)] = of_items[0];
    }
}
