#include "core/present/workbook/book.h"

#include <math.h>

enum { WIDEST_COLUMN = 48, COLUMN_MARGIN = 2 };

static const char cut_mark[] = " [cut]";
static const char figure[] = "[<1]0.0000;[<100]0.00;#,##0.0";

static const struct style {
    const char *digits;
    double size;
    lxw_color_t ink;
    lxw_color_t fill;
    bool is_bold;
    bool is_italic;
    bool is_right;
    bool wraps;
} styles[KS_STYLE_COUNT] = {
    [KS_STYLE_TITLE] = {.is_bold = true, .size = 15},
    [KS_STYLE_HEADING] = {.is_bold = true, .size = 12},
    [KS_STYLE_NOTE] = {.ink = 0x595959},
    [KS_STYLE_HEADER] = {.is_bold = true, .fill = 0xDDE5F0},
    [KS_STYLE_FIGURE_HEADER] = {.is_bold = true, .fill = 0xDDE5F0, .is_right = true, .wraps = true},
    [KS_STYLE_FIGURE] = {.digits = figure},
    [KS_STYLE_WARNED] = {.digits = figure, .is_italic = true, .ink = 0x9C5700},
    [KS_STYLE_FAILED] = {.is_bold = true, .ink = 0x9C0006, .fill = 0xFFC7CE, .is_right = true},
    [KS_STYLE_SKIPPED] = {.ink = 0x595959, .is_right = true},
    [KS_STYLE_WHOLE] = {.digits = "0"},
    [KS_STYLE_DATE] = {.digits = "yyyy\\-mm\\-dd\\ hh:mm:ss"},
};

static void apply(const struct style *style, lxw_format *format)
{
    if (style->digits != NULL) {
        format_set_num_format(format, style->digits);
    }
    if (style->size > 0) {
        format_set_font_size(format, style->size);
    }
    if (style->ink != 0) {
        format_set_font_color(format, style->ink);
    }
    if (style->fill != 0) {
        format_set_bg_color(format, style->fill);
    }
    if (style->is_bold) {
        format_set_bold(format);
    }
    if (style->is_italic) {
        format_set_italic(format);
    }
    if (style->is_right) {
        format_set_align(format, LXW_ALIGN_RIGHT);
    }
    if (style->wraps) {
        format_set_text_wrap(format);
    }
}

void ks_book_add_styles(struct ks_book *book)
{
    for (size_t index = KS_STYLE_PLAIN + 1; index < KS_STYLE_COUNT; index++) {
        book->styles[index] = workbook_add_format(book->workbook);
        if (book->styles[index] == NULL) {
            ks_out_of_memory();
        }
        apply(&styles[index], book->styles[index]);
    }
}

void ks_book_check(struct ks_book *book, lxw_error result)
{
    book->failure = book->failure != LXW_NO_ERROR ? book->failure : result;
}

/* ---- Text ---------------------------------------------------------------------------------- */

/* Excel counts in UTF-16 units. Returns how many units this byte of UTF-8 starts: 0, 1 or 2. */
static size_t units_of(char byte)
{
    return ((byte & 0xC0) != 0x80) + ((byte & 0xF8) == 0xF0);
}

/* A spreadsheet reads `_x0041_` as `A`. */
static bool looks_escaped(const char *text)
{
    return text[0] == '_' && text[1] == 'x' && strspn(text + 2, "0123456789abcdefABCDEF") == 4 &&
           text[6] == '_';
}

/* The character at `text` if it can only be written as such an escape; otherwise 0. */
static unsigned escaped_code(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] == 0xEF && bytes[1] == 0xBF && (bytes[2] == 0xBE || bytes[2] == 0xBF)) {
        return 0xFFFE + (bytes[2] & 1);
    }
    return (bytes[0] < ' ' && bytes[0] != '\t' && bytes[0] != '\n') || looks_escaped(text) ? *bytes
                                                                                           : 0;
}

/* libxlsxwriter escapes too little, so all escaping is done here. */
static char *cell_text(struct ks_book *book, const char *text)
{
    struct obstack *stack = &book->arena->stack;
    size_t units = 0;
    size_t fitting = 0; /* the bytes after which there is still room for the mark */

    while (*text != '\0' && units <= KS_BOOK_CELL_CHARACTERS) {
        const unsigned code = escaped_code(text);

        if (units_of(*text) > 0 && units + strlen(cut_mark) <= KS_BOOK_CELL_CHARACTERS) {
            fitting = obstack_object_size(stack);
        }
        if (code != 0) {
            units += (size_t)obstack_printf(stack, "_x%04X_", code);
            text += code > 0xFF ? 3 : 1;
        } else {
            units += units_of(*text);
            obstack_1grow(stack, *text);
            text++;
        }
    }
    obstack_grow0(stack, cut_mark, (int)strlen(cut_mark));

    const size_t length = obstack_object_size(stack) - sizeof cut_mark;
    char *cell = obstack_finish(stack);

    cell[length] = '\0';
    if (units > KS_BOOK_CELL_CHARACTERS) {
        memcpy(cell + fitting, cut_mark, sizeof cut_mark);
        book->cut_count++;
    }
    ks_repair_utf8(cell);
    return cell;
}

void ks_book_fit(double *width, const char *text)
{
    size_t length = COLUMN_MARGIN;

    for (; *text != '\0' && length < WIDEST_COLUMN; text++) {
        length += ks_byte_width(*text);
    }
    *width = fmax(*width, (double)length);
}

/* ---- Sheets and cells ---------------------------------------------------------------------- */

/* The space in `wish` makes the library quote the name in formulas, which it fails to do for a name
 * such as `f32`. */
bool ks_book_add_sheet(struct ks_book *book, const char *wish)
{
    char *name = ks_sanitize_text(ks_arena_copy(book->arena, wish), "");
    size_t units = 0;

    for (char *next = name; *next != '\0'; next++) {
        if (escaped_code(next) > 0xFF) {
            next[2] = (char)0xBD; /* U+FFFD */
        } else if (looks_escaped(next) || strchr("[]:*?/\\'\"", *next) != NULL) {
            *next = '-';
        }
        units += units_of(*next);
        if (units > LXW_SHEETNAME_MAX) {
            *next = '\0';
            break;
        }
    }
    book->sheet_name = ks_trim(name);
    book->sheet = workbook_add_worksheet(book->workbook, book->sheet_name);
    ks_book_check(book, book->sheet != NULL ? LXW_NO_ERROR : LXW_ERROR_CREATING_TMPFILE);
    return book->sheet != NULL;
}

/* The limits are checked here, since the library's narrow types would wrap around. */
static bool has_room(struct ks_book *book, size_t row, size_t column)
{
    const bool fits = row < LXW_ROW_MAX && column < LXW_COL_MAX;

    ks_book_check(book, fits ? LXW_NO_ERROR : LXW_ERROR_WORKSHEET_INDEX_OUT_OF_RANGE);
    return fits;
}

void ks_book_text(struct ks_book *book, size_t row, size_t column, const char *text,
                  enum ks_style style)
{
    if (has_room(book, row, column)) {
        char *cell = cell_text(book, text);

        ks_book_check(book, worksheet_write_string(book->sheet, (lxw_row_t)row, (lxw_col_t)column,
                                                   cell, book->styles[style]));
        ks_arena_rewind(book->arena, cell);
    }
}

void ks_book_number(struct ks_book *book, size_t row, size_t column, double value,
                    enum ks_style style)
{
    if (has_room(book, row, column) && isfinite(value)) {
        ks_book_check(book, worksheet_write_number(book->sheet, (lxw_row_t)row, (lxw_col_t)column,
                                                   value, book->styles[style]));
    }
}
