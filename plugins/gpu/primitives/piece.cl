/* Contiguous pieces of an array. pieces.h is the host's side. */
#ifndef PRIMITIVES_PIECE
#define PRIMITIVES_PIECE

typedef struct {
    i64 number;
    i64 first;
    i64 end;
} piece;

DEVICE piece numbered_piece(i64 number, i64 count, i64 share)
{
    piece found;

    found.number = number;
    found.first = smaller(number * share, count);
    found.end = smaller(found.first + share, count);
    return found;
}

/* The piece of this work-group, or of this work-item under the CPU tuning. */
DEVICE piece own_piece(i64 count, i64 share)
{
    return numbered_piece(TUNING_CPU ? global_id(0) : group_id(0), count, share);
}

/* This work-item's part of a short array that its group covers alone. */
DEVICE piece piece_in_group(i64 count)
{
    return numbered_piece(local_id(0), count, divide_up(count, GROUP_SIZE));
}

#endif
