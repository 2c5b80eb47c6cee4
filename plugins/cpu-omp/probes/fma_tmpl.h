/* Chains of multiply-adds, a vector each, that stay in registers. */

static void TYPED(run_chains)(const struct fma_state *state, const scalar *x, scalar *y)
{
    const vector alpha = vector_splat((scalar)state->alpha);
    const vector first = vector_splat((scalar)state->first);
    const vector second = vector_splat((scalar)state->second);
    vector chains[CHAINS];

#pragma GCC unroll 24
    for (uint64_t chain = 0; chain < CHAINS; chain++) {
        chains[chain] = vector_load(x + chain * VECTOR_LANES);
    }
    for (int64_t left = state->times; left > 0; left--) {
#pragma GCC unroll 24
        for (int chain = 0; chain < CHAINS; chain++) {
            chains[chain] = alpha * chains[chain] + first;
        }
#pragma GCC unroll 24
        for (int chain = 0; chain < CHAINS; chain++) {
            chains[chain] = alpha * chains[chain] + second;
        }
    }
#pragma GCC unroll 24
    for (uint64_t chain = 0; chain < CHAINS; chain++) {
        vector_store(y + chain * VECTOR_LANES, chains[chain]);
    }
}

static void TYPED(fma)(const struct ks_kernel *kernel, struct member member)
{
    enum { STEP = CHAINS * VECTOR_LANES };
    const struct range share = team_share(member, kernel->elements, STEP);
    const scalar *x = kernel->buffer[0];
    scalar *y = kernel->buffer[1];
    uint64_t index = share.begin;

    for (; index + STEP <= share.end; index += STEP) {
        TYPED(run_chains)(kernel->state, x + index, y + index);
    }
    if (index < share.end) {
        const size_t bytes = (share.end - index) * sizeof(scalar);
        scalar padded[STEP] = {0};

        memcpy(padded, x + index, bytes);
        TYPED(run_chains)(kernel->state, padded, padded);
        memcpy(y + index, padded, bytes);
    }
}
