/* A block multiplies tiles of a and b in shared memory, and each thread keeps a small tile of c in
 * registers. The next tiles are fetched meanwhile, into a second copy, so a step needs one barrier.
 *
 * This is an ordinary template that uses no macro: the kernel file names the instance. */

/* A thread's rows and columns come in chunks of 16 bytes, which one instruction loads. The threads'
 * chunks are interleaved, so that a warp reads neighbouring addresses. */
template <typename Real, int Threads> __device__ int place_of(int thread, int index)
{
    constexpr int run = 16 / sizeof(Real);

    return (index / run * Threads + thread) * run + index % run;
}

/* One thread's share of a tile of Height x Width, on its way from global to shared memory. Height,
 * Width and Threads are powers of two, so each element lies at a constant offset from the thread's
 * first element. */
template <typename Real, int Height, int Width, int Threads> struct Share {
    static constexpr int count = Height * Width / Threads;
    int own_row;
    int own_column;
    Real values[count];

    __device__ explicit Share(unsigned thread) : own_row(thread / Width), own_column(thread % Width)
    {
    }

    /* Whatever lies outside the matrix is zero, and adds nothing to a product. */
    __device__ void fetch(const Real *__restrict__ matrix, int rows, int columns, int top, int left)
    {
        const int rows_left = rows - top - own_row;
        const int columns_left = columns - left - own_column;
        const Real *own = matrix + (size_t)(top + own_row) * columns + left + own_column;

#pragma unroll
        for (int index = 0; index < count; index++) {
            const int down = index * Threads / Width;
            const int across = index * Threads % Width;

            values[index] = down < rows_left && across < columns_left
                                ? own[(size_t)down * columns + across]
                                : 0;
        }
    }

    __device__ void store(Real *tile, int row_pitch, int column_pitch) const
    {
#pragma unroll
        for (int index = 0; index < count; index++) {
            const int row = own_row + index * Threads / Width;
            const int column = own_column + index * Threads % Width;

            tile[row * row_pitch + column * column_pitch] = values[index];
        }
    }
};

/* Two blocks on a multiprocessor hide each other's barriers, but only if each thread keeps within its
 * share of the registers. */
template <typename Real, int Threads>
constexpr int resident_blocks = sizeof(Real) == 4 && Threads <= 256 ? 2 : 1;

template <typename Real, int Height, int Width, int Depth, int OwnRows, int OwnColumns,
          int Threads = (Height / OwnRows) * (Width / OwnColumns)>
__global__ void __launch_bounds__(Threads, resident_blocks<Real, Threads>)
    matmul(Real *__restrict__ c, const Real *__restrict__ a, const Real *__restrict__ b, int m,
           int n, int k)
{
    constexpr int down = Height / OwnRows;
    constexpr int across = Width / OwnColumns;

    /* The tile of a is transposed, and padded against bank conflicts as it is stored. */
    constexpr int a_pitch = Height + 4;
    __shared__ __align__(16) Real a_tiles[2][Depth][a_pitch];
    __shared__ __align__(16) Real b_tiles[2][Depth][Width];

    const int top = blockIdx.y * Height;
    const int left = blockIdx.x * Width;
    const int thread = threadIdx.y * across + threadIdx.x;
    Share<Real, Height, Depth, Threads> a_share(thread);
    Share<Real, Depth, Width, Threads> b_share(thread);
    Real sums[OwnRows][OwnColumns] = {};

    a_share.fetch(a, m, k, top, 0);
    b_share.fetch(b, k, n, 0, left);
    for (int start = 0, copy = 0; start < k; start += Depth, copy ^= 1) {
        a_share.store(a_tiles[copy][0], 1, a_pitch);
        b_share.store(b_tiles[copy][0], Width, 1);
        __syncthreads();
        a_share.fetch(a, m, k, top, start + Depth);
        b_share.fetch(b, k, n, start + Depth, left);

#pragma unroll
        for (int step = 0; step < Depth; step++) {
#pragma unroll
            for (int i = 0; i < OwnRows; i++) {
#pragma unroll
                for (int j = 0; j < OwnColumns; j++) {
                    sums[i][j] += a_tiles[copy][step][place_of<Real, down>(threadIdx.y, i)] *
                                  b_tiles[copy][step][place_of<Real, across>(threadIdx.x, j)];
                }
            }
        }
    }

#pragma unroll
    for (int i = 0; i < OwnRows; i++) {
#pragma unroll
        for (int j = 0; j < OwnColumns; j++) {
            const int row = top + place_of<Real, down>(threadIdx.y, i);
            const int column = left + place_of<Real, across>(threadIdx.x, j);

            if (row < m && column < n) {
                c[(size_t)row * n + column] = sums[i][j];
            }
        }
    }
}
