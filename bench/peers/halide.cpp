/* The three-stage pipeline in Halide, in 8x8 tiles with g computed for each: vectorised, unrolled and
 * parallel. It is compiled for the host in `prepare`.
 *
 * With producer_tile = auto a row of g is one vector of 16 cells, and LLVM 14 then keeps all of g in
 * registers, if the CPU has AVX-512. With 1x8 it is two vectors of 8, and g is stored and read back. */
#undef VERSION /* the build defines it, and Halide uses the name */
#include <Halide.h>

#include "bench/peers/host_backend.h"

namespace
{

constexpr int tile_side = 8;
constexpr int tile_rows_per_task = 32; /* the fastest of those tried at 1024x1024 on two cores */

struct compiled {
    Halide::Pipeline pipeline;
    Halide::Target target;
    Halide::Buffer<int32_t> out;
};

Halide::Func scheduled_pipeline(int producer_lanes)
{
    Halide::Var x, y, x_in_tile, y_in_tile;
    Halide::Func f, g, out;

    f(x, y) = x + y;
    g(x, y) = f(x - 1, y + 1) + f(x + 1, y - 1) + x;
    out(x, y) = g(x + 1, y - 1) + g(x - 1, y + 1) + y;

    out.tile(x, y, x_in_tile, y_in_tile, tile_side, tile_side)
        .vectorize(x_in_tile)
        .unroll(y_in_tile)
        .parallel(y, tile_rows_per_task, Halide::TailStrategy::GuardWithIf);
    g.compute_at(out, x)
        .vectorize(x, producer_lanes, Halide::TailStrategy::RoundUp)
        .unroll(x)
        .unroll(y);
    return out;
}

void run(const ks_kernel *kernel)
{
    compiled *state = static_cast<compiled *>(kernel->state);

    state->pipeline.realize(state->out, state->target);
}

void prepare(ks_kernel *kernel, const ks_request *request)
{
    const uint64_t rows = kernel->shape.extent[0];
    const uint64_t columns = kernel->shape.extent[1];

    if (rows < tile_side || columns < tile_side || kernel->elements > INT32_MAX / sizeof(int32_t)) {
        return;
    }

    compiled *state = new compiled{
        scheduled_pipeline(strcmp(ks_parameter(request, "producer_tile"), "auto") == 0 ? 16 : 8),
        Halide::get_jit_target_from_environment()
            .with_feature(Halide::Target::NoAsserts)
            .with_feature(Halide::Target::NoBoundsQuery),
        Halide::Buffer<int32_t>(static_cast<int32_t *>(kernel->buffer[0]),
                                static_cast<int>(columns), static_cast<int>(rows)),
    };

    state->pipeline.compile_jit(state->target);
    kernel->state = state;
    kernel->destroy = [](void *own) { delete static_cast<compiled *>(own); };
    kernel->run = run;
}

} /* namespace */

const peer_kernel peer_kernels[] = {
    {"pipeline", "stages=3 schedule=tiled tile=8x8 producer_tile=auto|1x8", prepare},
    {},
};
