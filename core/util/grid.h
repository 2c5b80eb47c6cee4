/* A table of text for the terminal, with aligned columns. Start with `{.arena = arena}`. */
#ifndef KS_UTIL_GRID_H
#define KS_UTIL_GRID_H

#include <stdio.h>

#include "core/util/arena.h"

enum ks_alignment { KS_LEFT, KS_RIGHT };

struct ks_grid {
    struct ks_arena *arena;
    struct ks_grid_cell *cells;
    size_t cell_count;
    size_t column; /* of the next cell */
    size_t *widths;
    size_t column_count;
};

/* Adds a copy of `text` to the current row. Control characters become spaces, and NULL gives an
 * empty cell. */
void ks_grid_add(struct ks_grid *grid, enum ks_alignment alignment, const char *text);
void ks_grid_end_row(struct ks_grid *grid);
void ks_grid_print(const struct ks_grid *grid, const char *indent, FILE *stream);

#endif
