kernel void advance(global float *restrict to, global const float *restrict from, int step, int n)
{
    const int index = get_global_id(0);

    if (index < n) {
        to[index] = from[index] + (float)(step & 1);
    }
}
