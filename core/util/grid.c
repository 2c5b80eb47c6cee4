#include "core/util/grid.h"

#include <ctype.h>

struct ks_grid_cell {
    const char *text;
    size_t width;
    size_t column;
    enum ks_alignment alignment;
};

enum { GAP = 2 };

void ks_grid_add(struct ks_grid *grid, enum ks_alignment alignment, const char *text)
{
    struct ks_grid_cell *cell = KS_APPEND(grid->arena, grid->cells, grid->cell_count);
    char *copy = ks_arena_copy(grid->arena, text != NULL ? text : "");

    *cell = (struct ks_grid_cell){.text = copy, .column = grid->column++, .alignment = alignment};
    for (; *copy != '\0'; copy++) {
        if (iscntrl((unsigned char)*copy)) {
            *copy = ' ';
        }
        cell->width += (*copy & 0xc0) != 0x80; /* not a UTF-8 continuation byte */
    }

    if (cell->column == grid->column_count) {
        *KS_APPEND(grid->arena, grid->widths, grid->column_count) = 0;
    }
    if (cell->width > grid->widths[cell->column]) {
        grid->widths[cell->column] = cell->width;
    }
}

void ks_grid_end_row(struct ks_grid *grid)
{
    grid->column = 0;
}

void ks_grid_print(const struct ks_grid *grid, const char *indent, FILE *stream)
{
    size_t owed = 0; /* spaces are put off until text follows, so that no line ends in them */

    for (size_t index = 0; index < grid->cell_count; index++) {
        const struct ks_grid_cell *cell = &grid->cells[index];
        const size_t padding = grid->widths[cell->column] - cell->width;

        if (cell->column == 0) {
            fputs(indent, stream);
            owed = 0;
        }

        owed += cell->alignment == KS_RIGHT ? padding : 0;
        if (cell->width > 0) {
            fprintf(stream, "%*s%s", (int)owed, "", cell->text);
            owed = 0;
        }
        owed += GAP + (cell->alignment == KS_LEFT ? padding : 0);

        if (index + 1 == grid->cell_count || cell[1].column == 0) {
            fputc('\n', stream);
        }
    }
}
