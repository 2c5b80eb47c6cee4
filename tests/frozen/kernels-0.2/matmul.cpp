/* A thread packs a block of b, which stays in the second-level cache, and then a few rows of a at a
 * time, which stay in the first. The innermost loop keeps MR x NV vectors of c in registers. */
#include <algorithm>
#include <cstring>

namespace
{

#if defined(__AVX512F__)
constexpr long vector_bytes = 64;
#elif defined(__AVX__)
constexpr long vector_bytes = 32;
#else
constexpr long vector_bytes = 16;
#endif

using Real = KS_T;
using Vector = Real __attribute__((vector_size(vector_bytes)));
constexpr long lanes = vector_bytes / sizeof(Real);
constexpr long panel_width = NV * lanes;
static_assert(NC % panel_width == 0, "a block must hold whole panels");

/* A strip is MR rows of a, and a panel is panel_width columns of b. Each has up to KC steps. */
using Strip = Real[MR][KC];
using Panel = Vector[KC][NV];

/* Copies a block of b into panels. The loop reads along the rows of b, so that the prefetcher can
 * follow. The last panel is padded with zeros. */
void pack_panels(Panel *panels, const Real *b, long pitch, long depth, long width)
{
    const long whole = width / panel_width;
    const long rest = width % panel_width;

    for (long step = 0; step < depth; step++) {
        const Real *row = &b[step * pitch];

        for (long panel = 0; panel < whole; panel++) {
            std::memcpy(panels[panel][step], &row[panel * panel_width], sizeof(Vector[NV]));
        }
        if (rest > 0) {
            std::memset(panels[whole][step], 0, sizeof(Vector[NV]));
            std::memcpy(panels[whole][step], &row[whole * panel_width], rest * sizeof(Real));
        }
    }
}

/* Past the last row of a, the strip repeats that row. The sums of those extra rows are never
 * stored. */
void pack_strip(Strip &strip, const Real *a, long pitch, long height, long depth)
{
    for (long i = 0; i < MR; i++) {
        std::memcpy(strip[i], &a[std::min(i, height - 1) * pitch], depth * sizeof(Real));
    }
}

/* Sets MR x panel_width elements of c to the product of a strip and a panel, or adds it to them. */
void multiply(Real *c, long pitch, const Strip &strip, const Panel &panel, long depth, bool adds)
{
    /* The loops over the sums are unrolled, since only constant indices let them be registers. */
    Vector sums[MR][NV] = {};

#pragma GCC unroll 2
    for (long step = 0; step < depth; step++) {
#pragma GCC unroll 16
        for (long i = 0; i < MR; i++) {
#pragma GCC unroll 4
            for (long j = 0; j < NV; j++) {
                sums[i][j] += strip[i][step] * panel[step][j];
            }
        }
    }

#pragma GCC unroll 16
    for (long i = 0; i < MR; i++) {
#pragma GCC unroll 4
        for (long j = 0; j < NV; j++) {
            Real *place = &c[i * pitch + j * lanes];
            Vector total = {};

            if (adds) {
                std::memcpy(&total, place, sizeof total);
            }
            total += sums[i][j];
            std::memcpy(place, &total, sizeof total);
        }
    }
}

/* At the edges of c, a whole tile is computed in a temporary array, and only the part that lies
 * within c is kept. */
void multiply_edge(Real *c, long pitch, long height, long width, const Strip &strip,
                   const Panel &panel, long depth, bool adds)
{
    Real tile[MR * panel_width];

    multiply(tile, panel_width, strip, panel, depth, false);
    for (long i = 0; i < height; i++) {
        for (long j = 0; j < width; j++) {
            c[i * pitch + j] = tile[i * panel_width + j] + (adds ? c[i * pitch + j] : 0);
        }
    }
}

/* Makes a block of c, of up to MC rows and NC columns. */
void make_block(Real *c, const Real *a, const Real *b, long rows, long columns, long n, long k)
{
    Panel panels[NC / panel_width];
    alignas(Vector) Strip strip;

    for (long start = 0; start < k; start += KC) {
        const long depth = std::min<long>(KC, k - start);

        pack_panels(panels, &b[start * n], n, depth, columns);
        for (long row = 0; row < rows; row += MR) {
            const long height = std::min<long>(MR, rows - row);

            pack_strip(strip, &a[row * k + start], k, height, depth);
            for (long column = 0; column < columns; column += panel_width) {
                const long width = std::min(panel_width, columns - column);
                const Panel &panel = panels[column / panel_width];
                Real *tile = &c[row * n + column];

                if (height == MR && width == panel_width) {
                    multiply(tile, n, strip, panel, depth, start > 0);
                } else {
                    multiply_edge(tile, n, height, width, strip, panel, depth, start > 0);
                }
            }
        }
    }
}

} // namespace

void matmul(Real *c, const Real *a, const Real *b, int m, int n, int k)
{
#pragma omp parallel for collapse(2) schedule(dynamic)
    for (long top = 0; top < m; top += MC) {
        for (long left = 0; left < n; left += NC) {
            make_block(&c[top * n + left], &a[top * k], &b[left], std::min<long>(MC, m - top),
                       std::min<long>(NC, n - left), n, k);
        }
    }
}
