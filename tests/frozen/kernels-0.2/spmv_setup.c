/* Turns random numbers into a banded matrix whose rows differ in length. */

/* A row's entries lie within this many columns, around the diagonal. */
#define BAND 4096

void spmv_setup(int *starts, int *indices, int rows, int entries)
{
    const int per_row = entries / rows;
    const long band = rows < BAND ? rows : BAND;

    /* A row would start at row * per_row if all rows were equally long. Each start moves forward
     * from there by up to per_row. */
    starts[0] = 0;
    for (int row = 1; row < rows; row++) {
        starts[row] = row * per_row + starts[row] % (per_row + 1);
    }
    starts[rows] = entries;

    /* Each entry falls somewhere in its own part of the band, so a row's columns ascend. They repeat
     * only in a row that is longer than the band. */
    for (int row = 0; row < rows; row++) {
        const long length = starts[row + 1] - starts[row];
        const long left = row * (rows - band + 1) / rows;
        int *own = &indices[starts[row]];

        for (long entry = 0; entry < length; entry++) {
            const long part = band / length;

            own[entry] = (int)(left + entry * band / length + (part > 0 ? own[entry] % part : 0));
        }
    }
}
