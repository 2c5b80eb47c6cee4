/* A group multiplies tiles of a and b in local memory, and each work-item keeps a small tile of c in
 * registers, as TM rows that are each one vector of TN. */
#define ACROSS (BN / TN)
#define ITEMS  (ACROSS * (BM / TM))

#define PASTE(left, right)  left##right
#define JOINED(left, right) PASTE(left, right)
typedef JOINED(KS_T, TN) own_row;
#define load_row  JOINED(vload, TN)
#define store_row JOINED(vstore, TN)

/* Whatever lies outside the matrix is zero, and adds nothing to a product. */
KS_T element(__global const KS_T *matrix, int rows, int columns, int row, int column)
{
    return row < rows && column < columns ? matrix[(size_t)row * columns + column] : 0;
}

__kernel void matmul(__global KS_T *restrict c, __global const KS_T *restrict a,
                     __global const KS_T *restrict b, int m, int n, int k)
{
    /* The tile of a is transposed, and padded against bank conflicts as it is stored. */
    __local KS_T a_tile[BK][BM + 4] __attribute__((aligned(16)));
    __local KS_T b_tile[BK][BN] __attribute__((aligned(16)));

    const int top = get_group_id(1) * BM;
    const int left = get_group_id(0) * BN;
    const int own_top = get_local_id(1) * TM;
    const int own_left = get_local_id(0) * TN;
    const int item = get_local_id(1) * ACROSS + get_local_id(0);
    own_row sums[TM];

#pragma unroll
    for (int i = 0; i < TM; i++) {
        sums[i] = 0;
    }

    for (int start = 0; start < k; start += BK) {
#pragma unroll
        for (int index = 0; index < BM * BK / ITEMS; index++) {
            const int place = index * ITEMS + item;

            a_tile[place % BK][place / BK] = element(a, m, k, top + place / BK, start + place % BK);
        }
#pragma unroll
        for (int index = 0; index < BK * BN / ITEMS; index++) {
            const int place = index * ITEMS + item;

            b_tile[place / BN][place % BN] =
                element(b, k, n, start + place / BN, left + place % BN);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
        for (int step = 0; step < BK; step++) {
            const own_row from_b = load_row(0, &b_tile[step][own_left]);

#pragma unroll
            for (int i = 0; i < TM; i++) {
                sums[i] += a_tile[step][own_top + i] * from_b;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (int i = 0; i < TM; i++) {
        const int row = top + own_top + i;
        KS_T values[TN];

        store_row(sums[i], 0, values);
#pragma unroll
        for (int j = 0; j < TN; j++) {
            if (row < m && left + own_left + j < n) {
                c[(size_t)row * n + left + own_left + j] = values[j];
            }
        }
    }
}
