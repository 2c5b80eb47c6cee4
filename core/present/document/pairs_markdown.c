/* A comparison as Markdown for a pull request. */
#include "core/csv/markup.h"
#include "core/present/document/comparison_summary.h"
#include "core/present/document/forms.h"

/* GitHub refuses a comment of more than 65,536 characters. A list takes no further line once the
 * text has reached that list's END_OF limit, which leaves room for the longest line and the closing
 * lines. */
enum { LONGEST_TEXT = 400, END_OF_NOTES = 12000, END_OF_SIDES = 24000, END_OF_PAIRS = 56000 };

struct comment {
    const struct ks_summary *summary;
    struct ks_arena *arena;
    FILE *stream;
    unsigned warnings; /* of the times shown */
};

static void write_text(const struct comment *comment, const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT);

    while (length > 0 && (text[length] & 0xc0) == 0x80) { /* inside a UTF-8 character */
        length--;
    }
    ks_markdown_text(comment->stream, ks_arena_copy_span(comment->arena, text, length));
    fputs(text[length] != '\0' ? "..." : "", comment->stream);
}

static void write_row(const struct comment *comment, const char *const *cells, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        fputs("| ", comment->stream);
        write_text(comment, cells[index]);
        fputc(' ', comment->stream);
    }
    fputs("|\n", comment->stream);
}

static void end_list(const struct comment *comment, size_t left_out)
{
    if (left_out > 0) {
        fprintf(comment->stream, "\n%zu more not shown.\n", left_out);
    }
    fputc('\n', comment->stream);
}

static void write_lines(const struct comment *comment, const struct ks_lines *lines)
{
    size_t index = 0;

    for (; index < lines->count && ftell(comment->stream) < END_OF_NOTES; index++) {
        write_text(comment, lines->items[index]);
        fputs("\n\n", comment->stream);
    }
    if (index < lines->count) {
        end_list(comment, lines->count - index);
    }
}

static void write_sides(const struct comment *comment)
{
    const struct ks_summary *summary = comment->summary;
    const char *const headings[] = {summary->comparison->key, "against", "speedup", "cases"};
    size_t index = 0;

    write_row(comment, headings, KS_COUNT(headings));
    fputs("|---|---|--:|---|\n", comment->stream);
    for (; index < summary->side_count && ftell(comment->stream) < END_OF_SIDES; index++) {
        const struct ks_side *side = &summary->sides[index];
        const char *const cells[] = {side->label, side->against, side->speedup, side->counts};

        write_row(comment, cells, KS_COUNT(cells));
    }
    end_list(comment, summary->side_count - index);
}

static void write_pairs(struct comment *comment, size_t index, size_t end)
{
    const struct ks_summary *summary = comment->summary;

    fprintf(comment->stream,
            "| verdict | speedup | 95%% interval | %s | %s | rate | experiment | case |\n"
            "|---|--:|--:|--:|--:|--:|---|---|\n",
            summary->before_heading, summary->after_heading);
    for (; index < end && ftell(comment->stream) < END_OF_PAIRS; index++) {
        const struct ks_pair *pair = summary->pairs[index];
        const struct ks_pair_words words = ks_spell_pair(summary->comparison, pair);
        const char *interval = ks_spell_interval(comment->arena, ks_pair_interval(pair));
        const char *const cells[] = {words.verdict,     words.speedup,    interval,
                                     words.before.text, words.after.text, words.rates,
                                     words.experiment,  words.case_text};

        write_row(comment, cells, KS_COUNT(cells));
        comment->warnings |= words.warnings;
    }
    end_list(comment, end - index);
}

void ks_pairs_write_markdown(const struct ks_comparison *comparison, FILE *stream)
{
    const struct ks_summary summary = ks_summarise(comparison);
    struct comment comment = {.summary = &summary, .arena = comparison->arena, .stream = stream};

    fprintf(stream, KS_PAIRS_MARKDOWN_SIGNATURE "\n\n**%s:** %s\n\n", summary.conclusion,
            summary.totals);
    write_lines(&comment, &summary.advice);
    write_lines(&comment, &summary.notes);
    if (summary.side_count > 0) {
        write_sides(&comment);
    }
    if (summary.change_count > 0) {
        write_pairs(&comment, 0, summary.change_count);
    }
    if (summary.change_count < comparison->pair_count) {
        fprintf(stream, "<details><summary>%zu unchanged</summary>\n\n",
                comparison->pair_count - summary.change_count);
        write_pairs(&comment, summary.change_count, comparison->pair_count);
        fputs("</details>\n\n", stream);
    }

    for (unsigned bit = 0; bit < KS_WARNING_COUNT; bit++) {
        if (comment.warnings & 1U << bit) {
            fprintf(stream, "- `%s` %s: %s\n", ks_warnings[bit].mark, ks_warnings[bit].name,
                    ks_warnings[bit].meaning);
        }
    }
}
