/* An experiment's sheet: its pivots one under the other, each with a chart at its right. */
#include <math.h>
#include <sys/param.h>

#include "core/present/workbook/book.h"
#include "core/present/workbook/pivot.h"

enum {
    MOST_CHARTS = 40, /* on a sheet; a spreadsheet is slow to open more */
    MOST_MARKED_SIZES = 24,
    MOST_DRAWN_SIZES = 4000,
    FIGURE_WIDTH = 17, /* characters */
    HEADER_ROW = 2,    /* under a pivot's heading and its note */

    /* In pixels. */
    ROW_HEIGHT = 20,
    CHART_WIDTH = 720,
    CHART_HEIGHT = 380,
    CHART_FRAME = 150,
    BAR_HEIGHT = 16,
    LIBRARY_CHART_WIDTH = 480,
    LIBRARY_CHART_HEIGHT = 288
};

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const struct {
    lxw_color_t colour;
    uint8_t marker;
} pens[KS_PIVOT_MOST_LINES] = {
    {0x0072B2, LXW_CHART_MARKER_CIRCLE},   {0xD55E00, LXW_CHART_MARKER_SQUARE},
    {0x009E73, LXW_CHART_MARKER_TRIANGLE}, {0xCC79A7, LXW_CHART_MARKER_DIAMOND},
    {0xE69F00, LXW_CHART_MARKER_SQUARE},   {0x56B4E9, LXW_CHART_MARKER_CIRCLE},
    {0x333333, LXW_CHART_MARKER_DIAMOND},  {0x999999, LXW_CHART_MARKER_TRIANGLE},
};

/* A pivot at its position on the sheet. */
struct placed {
    struct ks_book *book;
    const struct ks_pivot *pivot;
    size_t top;
    size_t spare_column; /* the first of KS_PIVOT_MOST_LINES hidden columns, before the chart */
    size_t drawn_rows;   /* both 0 without a chart */
    size_t drawn_columns;
};

static double figure_of(const struct ks_pivot *pivot, const struct ks_datum *datum)
{
    return datum == NULL ? NAN : pivot->is_time ? datum->time.middle : datum->rate.middle;
}

/* ---- The chart ----------------------------------------------------------------------------- */

/* Excel draws a word such as `crashed` as 0. So a line with such a word is drawn from a hidden
 * copy, in which that cell is empty. */
static size_t column_to_draw(const struct placed *placed, size_t column)
{
    const struct ks_pivot *pivot = placed->pivot;
    bool has_word = false;

    for (size_t row = 0; row < placed->drawn_rows; row++) {
        const struct ks_datum *datum = pivot->rows[row].cells[column];

        has_word |= datum != NULL && datum->series->outcome != KS_OUTCOME_OK;
    }
    for (size_t row = 0; has_word && row < placed->drawn_rows; row++) {
        ks_book_number(placed->book, placed->top + HEADER_ROW + 1 + row,
                       placed->spare_column + column,
                       figure_of(pivot, pivot->rows[row].cells[column]), KS_STYLE_FIGURE);
    }
    return has_word ? placed->spare_column + column : 1 + column;
}

/* Series are named by reference to cells: given as text, a name that begins with `=` would be a
 * formula. */
static void add_series(const struct placed *placed, lxw_chart *chart, size_t column)
{
    const char *sheet = placed->book->sheet_name;
    const lxw_row_t header = (lxw_row_t)(placed->top + HEADER_ROW);
    const lxw_row_t last = header + (lxw_row_t)placed->drawn_rows;
    const lxw_col_t values = (lxw_col_t)column_to_draw(placed, column);
    lxw_chart_series *series = chart_add_series(chart, NULL, NULL);
    lxw_chart_line line = {.color = pens[column].colour, .width = 2};
    lxw_chart_fill fill = {.color = pens[column].colour};

    if (series == NULL) {
        ks_out_of_memory();
    }
    chart_series_set_name_range(series, sheet, header, (lxw_col_t)(1 + column));
    chart_series_set_categories(series, sheet, header + 1, 0, last, 0);
    chart_series_set_values(series, sheet, header + 1, values, last, values);
    if (!placed->pivot->has_sizes_down) {
        chart_series_set_fill(series, &fill);
        return;
    }
    chart_series_set_line(series, &line);
    chart_series_set_marker_type(series, pens[column].marker);
    chart_series_set_marker_size(series, placed->drawn_rows > MOST_MARKED_SIZES ? 3 : 7);
    chart_series_set_marker_line(series, &line);
    chart_series_set_marker_fill(series, &fill);
}

/* In a bar chart, the library's x axis is the axis of values. */
static void set_axes(const struct ks_pivot *pivot, lxw_chart *chart)
{
    lxw_chart_axis *labels = pivot->has_sizes_down ? chart->x_axis : chart->y_axis;
    lxw_chart_axis *values = pivot->has_sizes_down ? chart->y_axis : chart->x_axis;
    lxw_chart_line grid = {.color = 0xD9D9D9};
    struct ks_label name = {""};

    ks_append(name.text, sizeof name.text, "%s (%s is better)", pivot->unit,
              pivot->is_lower_better ? "lower" : "higher");
    chart_axis_set_name(values, name.text);
    chart_axis_set_num_format(values, "General");
    chart_axis_major_gridlines_set_line(values, &grid);
    chart_axis_set_label_position(labels, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    if (pivot->has_sizes_down && pivot->is_lower_better) {
        chart_axis_set_log_base(values, 10);
        chart_axis_set_crossing_min(values);
    } else {
        chart_axis_set_min(values, 0);
    }
    if (!pivot->has_sizes_down) {
        chart_axis_set_reverse(labels);
        chart_axis_set_crossing_max(labels);
        chart_axis_set_interval_unit(labels, 1);
        chart_set_series_gap(chart, 50);
    }
}

/* Returns the number of rows that the chart covers. */
static size_t add_chart(const struct placed *placed)
{
    struct ks_book *book = placed->book;
    const bool has_lines = placed->pivot->has_sizes_down;
    const size_t height =
        has_lines ? CHART_HEIGHT
                  : CHART_FRAME + placed->drawn_rows * (placed->drawn_columns + 1) * BAR_HEIGHT;
    lxw_chart *chart =
        workbook_add_chart(book->workbook, has_lines ? LXW_CHART_LINE : LXW_CHART_BAR);
    lxw_chart_options size = {.x_scale = (double)CHART_WIDTH / LIBRARY_CHART_WIDTH,
                              .y_scale = (double)height / LIBRARY_CHART_HEIGHT};
    lxw_chart_font title = {.size = 12, .bold = true};

    if (chart == NULL) {
        ks_out_of_memory();
    }
    for (size_t column = 0; column < placed->drawn_columns; column++) {
        add_series(placed, chart, column);
    }
    set_axes(placed->pivot, chart);
    chart_title_set_name_range(chart, book->sheet_name, (lxw_row_t)placed->top, 0);
    chart_title_set_name_font(chart, &title);
    chart_legend_set_position(chart, LXW_CHART_LEGEND_BOTTOM);
    chart_show_hidden_data(chart);
    ks_book_check(book, worksheet_insert_chart_opt(
                            book->sheet, (lxw_row_t)placed->top + HEADER_ROW,
                            (lxw_col_t)(placed->spare_column + KS_PIVOT_MOST_LINES), chart, &size));
    return height / ROW_HEIGHT + 1;
}

/* ---- The table ----------------------------------------------------------------------------- */

static void write_note(const struct placed *placed)
{
    const struct ks_pivot *pivot = placed->pivot;
    struct ks_message note = {""};

    ks_append(note.text, sizeof note.text, "%s is better.",
              pivot->is_lower_better ? "Lower" : "Higher");
    if (pivot->has_unequal_work) {
        ks_append(note.text, sizeof note.text, " Time, since the variants do different work.");
    }
    if (*pivot->hosts != '\0') {
        ks_append(note.text, sizeof note.text, " On %.200s.", pivot->hosts);
    }
    if (pivot->is_ranked) {
        ks_append(note.text, sizeof note.text, " The fastest come first.");
    }
    if (pivot->has_figures && placed->drawn_rows == 0) {
        ks_append(note.text, sizeof note.text, " No chart: a sheet has at most %d.", MOST_CHARTS);
    }
    if (placed->drawn_rows > 0 && placed->drawn_rows < pivot->row_count) {
        ks_append(note.text, sizeof note.text, " The chart has the first %zu of %zu rows.",
                  placed->drawn_rows, pivot->row_count);
    }
    if (placed->drawn_rows > 0 && placed->drawn_columns < pivot->column_count) {
        ks_append(note.text, sizeof note.text, " The chart has the first %zu of %zu columns.",
                  placed->drawn_columns, pivot->column_count);
    }
    ks_book_text(placed->book, placed->top + 1, 0, note.text, KS_STYLE_NOTE);
}

static void write_datum(const struct placed *placed, size_t row, size_t column,
                        const struct ks_datum *datum)
{
    const enum ks_outcome outcome = datum->series->outcome;

    if (outcome == KS_OUTCOME_OK) {
        ks_book_number(placed->book, row, column, figure_of(placed->pivot, datum),
                       datum->series->warnings != 0 ? KS_STYLE_WARNED : KS_STYLE_FIGURE);
    } else {
        ks_book_text(placed->book, row, column, ks_outcome_names[outcome],
                     outcome == KS_OUTCOME_SKIPPED ? KS_STYLE_SKIPPED : KS_STYLE_FAILED);
    }
}

/* LibreOffice does not fit a row to text that wraps, so the height is set here. It allows for lines
 * that are only two thirds full. */
static void fit_header(const struct placed *placed)
{
    double width = 0;

    for (size_t column = 0; column < placed->pivot->column_count; column++) {
        ks_book_fit(&width, placed->pivot->columns[column]);
    }

    const double lines = width > FIGURE_WIDTH ? ceil(1.5 * width / FIGURE_WIDTH) : 1;

    ks_book_check(placed->book,
                  worksheet_set_row(placed->book->sheet, (lxw_row_t)(placed->top + HEADER_ROW),
                                    lines * LXW_DEF_ROW_HEIGHT, NULL));
}

static void write_table(const struct placed *placed)
{
    struct ks_book *book = placed->book;
    const struct ks_pivot *pivot = placed->pivot;
    const size_t header = placed->top + HEADER_ROW;

    ks_book_text(book, placed->top, 0,
                 ks_arena_format(book->arena, "%s: %s", pivot->subject, pivot->unit),
                 KS_STYLE_HEADING);
    fit_header(placed);
    ks_book_text(book, header, 0, pivot->has_sizes_down ? "size" : "case", KS_STYLE_HEADER);
    for (size_t column = 0; column < pivot->column_count; column++) {
        ks_book_text(book, header, 1 + column, pivot->columns[column], KS_STYLE_FIGURE_HEADER);
    }
    for (size_t row = 0; row < pivot->row_count; row++) {
        ks_book_text(book, header + 1 + row, 0, pivot->rows[row].label, KS_STYLE_PLAIN);
        for (size_t column = 0; column < pivot->column_count; column++) {
            if (pivot->rows[row].cells[column] != NULL) {
                write_datum(placed, header + 1 + row, 1 + column, pivot->rows[row].cells[column]);
            }
        }
    }
}

/* ---- The sheet ----------------------------------------------------------------------------- */

/* Returns the first of the hidden columns. */
static size_t set_columns(struct ks_book *book, struct ks_pivots pivots)
{
    lxw_row_col_options hidden = {.hidden = true};
    double label_width = FIGURE_WIDTH;
    size_t widest = 1;

    for (size_t index = 0; index < pivots.count; index++) {
        const struct ks_pivot *pivot = &pivots.items[index];

        widest = MAX(widest, pivot->column_count);
        for (size_t row = 0; row < pivot->row_count; row++) {
            ks_book_fit(&label_width, pivot->rows[row].label);
        }
    }

    const lxw_col_t gap = (lxw_col_t)MIN(widest + 1, LXW_COL_MAX);

    ks_book_check(book, worksheet_set_column(book->sheet, 0, 0, label_width, NULL));
    ks_book_check(book, worksheet_set_column(book->sheet, 1, gap - 1, FIGURE_WIDTH, NULL));
    ks_book_check(book, worksheet_set_column(book->sheet, gap, gap, 3, NULL));
    ks_book_check(book, worksheet_set_column_opt(book->sheet, gap + 1, gap + KS_PIVOT_MOST_LINES,
                                                 FIGURE_WIDTH, NULL, &hidden));
    return (size_t)gap + 1;
}

/* The leading number keeps the sheet's name apart from every other, and from Excel's own
 * `History`. */
void ks_book_add_experiment(struct ks_book *book, const struct ks_report *report, size_t position)
{
    const struct ks_experiment *experiment = report->experiments[position];
    struct ks_pivots pivots = {0};
    size_t chart_count = 0;

    if (!ks_book_add_sheet(
            book, ks_arena_format(book->arena, "%zu %s", position + 1, experiment->name))) {
        return;
    }
    for (size_t index = 0; index < experiment->block_count; index++) {
        ks_pivots_add(&pivots, experiment->blocks[index]);
    }
    worksheet_set_landscape(book->sheet);
    worksheet_fit_to_pages(book->sheet, 1, 0);
    ks_book_text(book, 0, 0, experiment->name, KS_STYLE_TITLE);
    ks_book_text(book, 1, 0,
                 "Each figure is the median of one case's rounds. One in italics has a warning. "
                 "The sheet \"All rows\" has the warnings, and the messages of failed cases.",
                 KS_STYLE_NOTE);
    for (size_t index = 0; index < report->notes.count; index++) {
        ks_book_text(book, 2 + index, 0,
                     ks_arena_format(book->arena, "Warning: %s.", report->notes.lines[index]),
                     KS_STYLE_WARNED);
    }

    struct placed placed = {
        .book = book, .top = 3 + report->notes.count, .spare_column = set_columns(book, pivots)};

    for (size_t index = 0; index < pivots.count && book->failure == LXW_NO_ERROR; index++) {
        const struct ks_pivot *pivot = placed.pivot = &pivots.items[index];
        size_t height = pivot->row_count + 1;

        placed.drawn_rows = placed.drawn_columns = 0;
        write_table(&placed);
        if (pivot->has_figures && chart_count < MOST_CHARTS && book->failure == LXW_NO_ERROR) {
            placed.drawn_columns = MIN(pivot->column_count, KS_PIVOT_MOST_LINES);
            placed.drawn_rows =
                MIN(pivot->row_count, pivot->has_sizes_down
                                          ? MOST_DRAWN_SIZES
                                          : KS_PIVOT_MOST_BARS / placed.drawn_columns);

            const size_t chart_height = add_chart(&placed);

            height = MAX(height, chart_height);
            chart_count++;
        }
        write_note(&placed);
        placed.top += HEADER_ROW + height + 1;
    }
}
