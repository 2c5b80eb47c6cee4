#include "core/present/charts/frame.h"

#include <ctype.h>
#include <math.h>

enum { LEGEND_ROW = 17, LEGEND_SAMPLE = 36, LONGEST_LABEL = 48 /* characters */ };

static const double letter_width = 7.0;
static const double capital_excess = 0.35; /* in letters */

/* Okabe and Ito's palette, which stays distinct with each kind of colour blindness. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

const char *ks_backend_colour(size_t backend)
{
    return backend == KS_NO_BACKEND ? "#666666" : colours[backend % KS_COUNT(colours)];
}

/* ---- Text ---------------------------------------------------------------------------------- */

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

/* The bytes of `text` that are shown. */
static size_t shown_length(const char *text)
{
    size_t length = 0;

    for (size_t count = 0; text[length] != '\0'; length++) {
        if (starts_character(text[length]) && count++ == LONGEST_LABEL) {
            break;
        }
    }
    return length;
}

double ks_text_width(const char *text)
{
    double letters = 0;

    /* Characters of three bytes or more are mostly East Asian, and twice as wide. Capitals, of which
     * tunables' names are made, are wider too. */
    for (size_t index = shown_length(text); index-- > 0;) {
        letters += starts_character(text[index]) + ((unsigned char)text[index] >= 0xe0);
        letters += isupper((unsigned char)text[index]) || text[index] == '=' ? capital_excess : 0;
    }
    return letters * letter_width;
}

void ks_plot_text(struct ks_plot *plot, const char *text)
{
    const size_t length = shown_length(text);

    fprintf(plot->script, "'@%zu@'", plot->text_count);
    *KS_APPEND(plot->report->arena, plot->texts, plot->text_count) = ks_arena_format(
        plot->report->arena, "%.*s%s", (int)length, text, text[length] != '\0' ? "..." : "");
}

void ks_plot_label(struct ks_plot *plot, const char *text)
{
    fputs("set label ", plot->script);
    ks_plot_text(plot, text);
}

/* ---- The frame and its legend -------------------------------------------------------------- */

void ks_frame_add(const struct ks_plot *plot, struct ks_frame *frame, struct ks_legend_entry entry)
{
    *KS_APPEND(plot->report->arena, frame->entries, frame->entry_count) = entry;
}

/* Lets the entries flow like words, and returns their height. */
static double place_entries(const struct ks_frame *frame)
{
    double x = 4;
    double y = LEGEND_ROW / 2.0;

    for (size_t index = 0; index < frame->entry_count; index++) {
        struct ks_legend_entry *entry = &frame->entries[index];
        const double width = LEGEND_SAMPLE + 5 + ks_text_width(entry->label);

        if (index > 0 && x + width > frame->width) {
            x = 4;
            y += LEGEND_ROW;
        }
        entry->x = x;
        entry->y = y;
        x += width + 12;
    }
    return frame->entry_count > 0 ? y + LEGEND_ROW : 4;
}

void ks_frame_start(struct ks_plot *plot, const struct ks_frame *frame)
{
    FILE *script = plot->script;
    const double top = place_entries(frame);
    const double width = frame->width;
    const double height = ceil(top + frame->plot_height + frame->bottom);

    plot->hints = (struct ks_hints){0};
    fprintf(script,
            "reset\nset terminal svg size %.0f,%.0f dynamic noenhanced background 'white' "
            "font 'sans-serif,12'\n"
            "unset key\nset lmargin at screen %f\nset rmargin at screen %f\n"
            "set tmargin at screen %f\nset bmargin at screen %f\n",
            width, height, frame->left / width, 1 - frame->right / width, 1 - top / height,
            frame->bottom / height);

    for (size_t index = 0; index < frame->entry_count; index++) {
        const struct ks_legend_entry *entry = &frame->entries[index];
        const double y = 1 - entry->y / height;

        fprintf(script, "set arrow from screen %f,%f to screen %f,%f nohead %s\n", entry->x / width,
                y, (entry->x + LEGEND_SAMPLE) / width, y, entry->stroke);
        if (entry->marker != NULL) {
            fprintf(script, "set label '' at screen %f,%f point %s front\n",
                    (entry->x + LEGEND_SAMPLE / 2.0) / width, y, entry->marker);
        }
        ks_plot_label(plot, entry->label);
        fprintf(script, " at screen %f,%f left\n", (entry->x + LEGEND_SAMPLE + 5) / width, y);
    }
}

void ks_frame_hint(struct ks_plot *plot, const struct ks_frame *frame, struct ks_box box,
                   const char *text)
{
    const double width = frame->width - frame->left - frame->right;

    *KS_APPEND(plot->report->arena, plot->hints.items, plot->hints.count) = (struct ks_hint){
        {frame->left + box.left * width, place_entries(frame) + box.top * frame->plot_height,
         box.width * width, box.height * frame->plot_height},
        text};
}
