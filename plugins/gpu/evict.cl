/* Pushes everything else out of the caches. Each word is read as well as written, so that no store
 * can bypass a cache. No two words are alike, so that a GPU cannot compress them. */
KERNEL void evict(GLOBAL u32 *words, i64 count)
{
    const span mine = work_span(count);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        words[index] += (u32)index * 0x9e3779b1U;
    }
}

/* Reads the words again, so that what stays in the cache need not be written back in a timed run. The
 * rare store only keeps the compiler from dropping the loads. */
KERNEL void clean(GLOBAL u32 *words, i64 count)
{
    const span mine = work_span(count);

    for (i64 index = mine.first; index < mine.end; index += mine.step) {
        if (words[index] == 0x85ebca6bU + (u32)index) {
            words[index] = 0;
        }
    }
}
