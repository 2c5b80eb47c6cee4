/* The codecs of one dtype. */
#include "plugins/cpu-omp/primitives/order_tmpl.h"

/* ---- sort: the element is the key ---------------------------------------------------------- */

static void TYPED(encode_elements)(const struct ks_kernel *kernel, struct range range, void *items)
{
    const scalar *restrict x = (const scalar *)kernel->buffer[0] + range.begin * COMPONENTS;
    order_word *restrict words = items;

    prefetch_beyond(x, range_length(range) * sizeof(element));
    for (uint64_t index = 0; index < range_length(range) * ORDER_WORDS; index++) {
        words[index] = TYPED(to_order)(x + index * WORD_COMPONENTS);
    }
}

static void TYPED(decode_elements)(const struct ks_kernel *kernel, struct range range,
                                   const void *items, void *spare)
{
    const order_word *restrict words = items;
    element *y = (element *)kernel->buffer[1] + range.begin;
    scalar *restrict decoded = kernel->streaming ? spare : y;

    for (uint64_t index = 0; index < range_length(range) * ORDER_WORDS; index++) {
        TYPED(from_order)(words[index], decoded + index * WORD_COMPONENTS);
    }
    if (kernel->streaming) {
        put_bytes(y, decoded, range_length(range) * sizeof *y, true);
    }
}

/* ---- sort_by_key --------------------------------------------------------------------------- */

/* A value of one byte is padded to four bytes. */
#define PAIR_BYTES (sizeof(uint64_t) + (sizeof(element) + 3) / 4 * 4)

static void TYPED(encode_pairs)(const struct ks_kernel *kernel, struct range range, void *items)
{
    const uint64_t *keys = kernel->buffer[0];
    const element *values = kernel->buffer[1];
    unsigned char *item = items;

    prefetch_beyond(keys + range.begin, range_length(range) * sizeof *keys);
    prefetch_beyond(values + range.begin, range_length(range) * sizeof *values);
    for (uint64_t index = range.begin; index < range.end; index++, item += PAIR_BYTES) {
        const uint64_t key = keys[index] ^ KEY_SIGN;

        memcpy(item, &key, sizeof key);
        memcpy(item + sizeof key, &values[index], sizeof *values);
    }
}

static void TYPED(decode_pairs)(const struct ks_kernel *kernel, struct range range,
                                const void *items, void *spare)
{
    const uint64_t count = range_length(range);
    uint64_t *out_keys = (uint64_t *)kernel->buffer[2] + range.begin;
    element *out_values = (element *)kernel->buffer[3] + range.begin;
    uint64_t *restrict keys = kernel->streaming ? spare : out_keys;
    element *restrict values = kernel->streaming ? (element *)(keys + count) : out_values;
    const unsigned char *restrict item = items;

    for (uint64_t index = 0; index < count; index++, item += PAIR_BYTES) {
        uint64_t key;

        memcpy(&key, item, sizeof key);
        keys[index] = key ^ KEY_SIGN;
        memcpy(&values[index], item + sizeof key, sizeof *values);
    }
    if (kernel->streaming) {
        put_bytes(out_keys, keys, count * sizeof *keys, true);
        put_bytes(out_values, values, count * sizeof *values, true);
    }
}

static const struct codecs TYPED(codecs) = {
    {ORDER_WORDS * sizeof(order_word), ORDER_WORDS, false, TYPED(encode_elements),
     TYPED(decode_elements)},
    {PAIR_BYTES, 1, true, TYPED(encode_pairs), TYPED(decode_pairs)},
};

#undef PAIR_BYTES
