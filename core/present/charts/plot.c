#include "core/present/charts/plot.h"

#include <ctype.h>
#include <math.h>

#include "core/util/xml.h"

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

/* The bytes of `text` that are shown. */
static size_t shown_length(const char *text)
{
    size_t length = 0;

    for (size_t count = 0; text[length] != '\0'; length++) {
        if (ks_byte_width(text[length]) > 0 && count++ == LONGEST_LABEL) {
            break;
        }
    }
    return length;
}

double ks_text_width(const char *text)
{
    double letters = 0;

    /* Capitals, of which tunables' names are made, are wider than other letters. */
    for (size_t index = shown_length(text); index-- > 0;) {
        letters += (double)ks_byte_width(text[index]);
        letters += isupper((unsigned char)text[index]) || text[index] == '=' ? capital_excess : 0;
    }
    return letters * letter_width;
}

const char *ks_plot_text(struct ks_plot *plot, const char *text)
{
    const size_t length = shown_length(text);

    *KS_APPEND(plot->arena, plot->texts, plot->text_count) = ks_arena_format(
        plot->arena, "%.*s%s", (int)length, text, text[length] != '\0' ? "..." : "");
    return ks_arena_format(plot->arena, "'@%zu@'", plot->text_count - 1);
}

void ks_plot_titles(struct ks_plot *plot, const char *x_title, double lift, const char *y_title)
{
    fprintf(plot->script,
            "set xlabel %s offset 0,%.1f\n"
            "set label %s at screen 0.02, graph 0.5 center rotate by 90\n",
            ks_plot_text(plot, x_title), lift, ks_plot_text(plot, y_title));
}

/* ---- The frame and its legend -------------------------------------------------------------- */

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

void ks_frame_start(struct ks_plot *plot)
{
    FILE *script = plot->script;
    struct ks_frame *frame = &plot->frame;
    const double top = frame->top = place_entries(frame);
    const double width = frame->width;
    const double height = ceil(top + frame->plot_height + frame->bottom);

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
        fprintf(script, "set label %s at screen %f,%f left\n", ks_plot_text(plot, entry->label),
                (entry->x + LEGEND_SAMPLE + 5) / width, y);
    }
}

/* A hint is the title of an unseen rectangle, which needs no script. */
void ks_frame_hint(struct ks_plot *plot, double left, double top, double width, double height,
                   const char *text)
{
    const struct ks_frame *frame = &plot->frame;
    const double plot_width = frame->width - frame->left - frame->right;

    fprintf(plot->hints, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\">",
            frame->left + left * plot_width, frame->top + top * frame->plot_height,
            width * plot_width, height * frame->plot_height);
    ks_xml(plot->hints, "<title>%s</title></rect>\n", text);
}

const char *ks_datum_hint(const struct ks_datum *datum)
{
    struct ks_arena *arena = datum->block->arena;
    const enum ks_unit unit = ks_series_unit(datum->series);
    const double of_copy = 100 * datum->rate.middle / datum->series->copy_rate;
    const char *rate = ks_arena_format(
        arena, ", %s %s", ks_format_number(datum->rate.middle, 3).text, ks_unit_names[unit]);

    return ks_arena_format(arena, "%s (%s to %s)%s%s", ks_spell_time(arena, datum->time.middle),
                           ks_spell_time(arena, datum->time.low),
                           ks_spell_time(arena, datum->time.high),
                           isfinite(datum->rate.middle) ? rate : "",
                           unit == KS_GB_PER_S && isfinite(of_copy)
                               ? ks_arena_format(arena, ", %.0f%% of copy", of_copy)
                               : "");
}
