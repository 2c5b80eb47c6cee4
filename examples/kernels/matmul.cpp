/* A thread packs a narrow panel of b, which then stays in the cache while rows of a pass over it. The
 * innermost loop keeps MR x NV vectors of c in registers. */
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

/* Up to KC rows and panel_width columns of b, with zeros to the right of the matrix. */
class Panel
{
  public:
    Panel(const Real *b, long pitch, long depth, long width) : depth(depth), width(width)
    {
        for (long step = 0; step < depth; step++) {
            if (width == panel_width) {
                std::memcpy(rows[step], &b[step * pitch], sizeof rows[step]);
            } else {
                std::memset(rows[step], 0, sizeof rows[step]);
                std::memcpy(rows[step], &b[step * pitch], width * sizeof(Real));
            }
        }
    }

    /* Multiplies up to MR rows of a by the panel, and sets c to the product or adds it. */
    void multiply(Real *c, long c_pitch, const Real *a, long a_pitch, long height, bool adds) const
    {
        Vector sums[MR][NV] = {};

        for (long step = 0; step < depth; step++) {
#pragma GCC unroll 16
            for (long i = 0; i < MR; i++) {
                /* Past the last row it repeats that row, for sums that are never stored. */
                const Real from_a = a[std::min(i, height - 1) * a_pitch + step];

#pragma GCC unroll 4
                for (long j = 0; j < NV; j++) {
                    sums[i][j] += from_a * rows[step][j];
                }
            }
        }

        /* Only constants may index the sums, or they could not stay in registers. */
        Real products[MR][panel_width];
#pragma GCC unroll 16
        for (long i = 0; i < MR; i++) {
#pragma GCC unroll 4
            for (long j = 0; j < NV; j++) {
                const Vector sum = sums[i][j];

                std::memcpy(&products[i][j * lanes], &sum, sizeof sum);
            }
        }
        for (long i = 0; i < height; i++) {
#pragma omp simd
            for (long j = 0; j < width; j++) {
                c[i * c_pitch + j] = products[i][j] + (adds ? c[i * c_pitch + j] : 0);
            }
        }
    }

  private:
    Vector rows[KC][NV];
    long depth;
    long width;
};

} // namespace

void matmul(Real *c, const Real *a, const Real *b, int m, int n, int k)
{
#pragma omp parallel for collapse(2) schedule(dynamic)
    for (long top = 0; top < m; top += MC) {
        for (long left = 0; left < n; left += NC) {
            const long bottom = std::min<long>(top + MC, m);
            const long right = std::min<long>(left + NC, n);

            for (long start = 0; start < k; start += KC) {
                for (long column = left; column < right; column += panel_width) {
                    const Panel panel(&b[start * n + column], n, std::min<long>(KC, k - start),
                                      std::min(panel_width, right - column));

                    for (long row = top; row < bottom; row += MR) {
                        panel.multiply(&c[row * n + column], n, &a[row * k + start], k,
                                       std::min<long>(MR, bottom - row), start > 0);
                    }
                }
            }
        }
    }
}
