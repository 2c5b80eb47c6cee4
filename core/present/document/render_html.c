/* A document as one HTML page that needs nothing else. */
#include "core/present/document/document.h"
#include "core/util/xml.h"

/* The content security policy stops a browser from fetching or running anything, whatever the page
 * holds. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"generator\" content=\"%s\">\n<title>%s</title>\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n<style>\n"
    ":root { color-scheme: light dark; --text: #1d2228; --paper: #fff; --link: #005a8d;\n"
    "        --aside: #59616b; --bad: #b3261e; --warned: #8a5a00; --rule: #e4e4e4 }\n"
    /* The filter turns a chart's white into the paper's colour, and keeps its hues. */
    "@media screen and (prefers-color-scheme: dark) {\n"
    "  :root { --text: #e3e5e8; --paper: #141414; --link: #7cc0ee;\n"
    "          --aside: #a3abb5; --bad: #ff8a80; --warned: #f0b850; --rule: #363636 }\n"
    "  figure svg, .swatch { filter: invert(0.92) hue-rotate(180deg) }\n"
    "}\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: var(--text); background: var(--paper);\n"
    "       max-width: 1340px; margin: 0 auto; padding: 16px min(24px, 3vw) 64px;\n"
    "       overflow-wrap: anywhere }\n"
    "h1 { font-size: 26px; margin: 12px 0 2px }\n"
    "h2 { font-size: 20px; margin: 36px 0 8px; padding-bottom: 4px;\n"
    "     border-bottom: 1px solid #888 }\n"
    "p, ul { margin: 6px 0 }\n"
    "ul { font-size: 13px; list-style: none; padding-left: 11px }\n"
    "a, .good { color: var(--link) }\n"
    "nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 12px 0 }\n"
    ".aside, .quiet { color: var(--aside) }\n"
    ".aside { font-size: 13px; font-weight: normal }\n"
    ".good, .warned, .bad { font-weight: 600 }\n"
    ".warned { color: var(--warned) }\n"
    ".bad { color: var(--bad) }\n"
    ".caution { padding-left: 8px; border-left: 3px solid #e69f00 }\n"
    ".gallery { display: grid; gap: 0 28px; margin: 14px 0;\n"
    "           grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)) }\n"
    "figure { margin: 0 0 22px; break-inside: avoid; display: grid; grid-row: span 2;\n"
    "         grid-template-rows: subgrid }\n"
    "figcaption { font-size: 14px; font-weight: 600; margin-bottom: 4px }\n"
    "figure p { font-size: 13px; font-weight: normal; white-space: pre-line; margin: 2px 0 }\n"
    ".hints rect:hover { fill-opacity: 0.15 }\n"
    "figure svg { display: block; width: 100%; height: auto }\n"
    "pre { font-size: 13px; overflow-x: auto }\n"
    "summary { cursor: pointer; color: var(--link) }\n"
    ".scroll { overflow-x: auto; margin: 6px 0 }\n"
    "table { border-collapse: collapse; font-size: 13px; overflow-wrap: normal }\n"
    "th, td { padding: 3px 14px 3px 0; text-align: left; vertical-align: top;\n"
    "         border-bottom: 1px solid var(--rule); white-space: nowrap }\n"
    "th { border-bottom-color: #888 }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    ".prose { white-space: normal; overflow-wrap: anywhere; min-width: 12em }\n"
    ".swatch { display: inline-block; width: 10px; height: 10px; margin-right: 6px;\n"
    "          print-color-adjust: exact }\n"
    /* A table with drawings keeps their axis in view. It cannot scroll sideways as well, so on a
     * narrow screen its cells flow like words. */
    ".drawn table { width: 100% }\n"
    ".drawn td { vertical-align: middle }\n"
    ".drawn .prose { min-width: min(9em, 10vw) }\n"
    ".drawn tr:first-child { position: sticky; top: 0; z-index: 1; background: var(--paper) }\n"
    ".drawing { position: relative; width: 28%; font-weight: normal }\n"
    ".drawing svg { position: absolute; inset: 0; width: 100%; height: 100%; overflow: visible;\n"
    "               fill: currentColor }\n"
    "@media (max-width: 70rem) {\n"
    "  .drawn tr { display: flex; flex-wrap: wrap; border-bottom: 1px solid var(--rule) }\n"
    "  .drawn tr > * { border: 0; padding: 2px 12px 0 0 }\n"
    "  .drawn td:empty { display: none }\n"
    "  .drawn .drawing { width: 100%; height: 22px }\n"
    "}\n</style>\n</head>\n<body>\n";

static void write_cell(FILE *page, const char *tag, const struct ks_cell *cell)
{
    static const char *const kinds[] = {"", "number", "prose", "drawing"};
    static const char *const tones[KS_ELEMENT_COUNT] = {
        [KS_QUIET] = "quiet", [KS_GOOD] = "good", [KS_WARNED] = "warned", [KS_BAD] = "bad"};
    const char *kind = kinds[cell->kind];
    const char *tone = tones[cell->tone];

    if (tone != NULL) {
        ks_xml(page, "<%s class=\"%s%s%s\">", tag, kind, *kind != '\0' ? " " : "", tone);
    } else {
        ks_xml(page, *kind != '\0' ? "<%s class=\"%s\">" : "<%s>", tag, kind);
    }
    if (cell->colour != NULL) {
        ks_xml(page, "<span class=\"swatch\" style=\"background: %s\"></span>", cell->colour);
    }
    if (cell->kind == KS_CELL_DRAWING) {
        fprintf(page, "<svg aria-hidden=\"true\">%s</svg>", cell->text);
    } else if (cell->details != NULL) {
        ks_xml(page, "<details><summary>%s</summary>", cell->text);
        for (const char *const *line = cell->details; *line != NULL; line++) {
            ks_xml(page, "<div>%s</div>", *line);
        }
        fputs("</details>", page);
    } else {
        ks_xml_text(page, cell->text);
    }
    ks_xml(page, "</%s>", tag);
}

/* Neighbouring cells that do not apply become one. */
static void write_row(struct ks_document *document, bool is_header)
{
    FILE *page = document->stream;
    const struct ks_cell *end = document->cells + document->cell_count;
    size_t span = 0;

    if (is_header) {
        ks_xml(page, "<div class=\"%s\"><table>\n",
               end[-1].kind == KS_CELL_DRAWING ? "drawn" : "scroll");
    }
    fputs("<tr>", page);
    for (const struct ks_cell *cell = document->cells; cell < end; cell++) {
        if (is_header) {
            write_cell(page, "th", &(struct ks_cell){.kind = cell->kind, .text = cell->heading});
        } else if (cell->text != NULL) {
            write_cell(page, "td", cell);
        } else if (cell + 1 < end && cell[1].text == NULL) {
            span++;
        } else {
            fprintf(page, "<td colspan=\"%zu\"></td>", span + 1);
            span = 0;
        }
    }
    fputs("</tr>\n", page);
}

static void end_table(struct ks_document *document)
{
    fputs("</table></div>\n", document->stream);
}

static void write_figure(FILE *page, struct ks_document_figure figure)
{
    ks_xml(page, "<figure>\n<figcaption>%s", figure.title);
    if (figure.subtitle != NULL) {
        ks_xml(page, "<div class=\"aside\">%s</div>", figure.subtitle);
    }
    if (figure.caption != NULL) {
        ks_xml(page, "\n<p>%s</p>", figure.caption);
    }
    fprintf(page, "</figcaption>\n%s</figure>\n", figure.svg != NULL ? figure.svg : "");
}

const struct ks_renderer ks_html_renderer = {
    .marks =
        {
            [KS_STRONG] = {"<b>", "</b>"},
            [KS_CODE] = {"<code>", "</code>"},
            [KS_QUIET] = {"<span class=\"quiet\">", "</span>"},
            [KS_GOOD] = {"<span class=\"good\">", "</span>"},
            [KS_WARNED] = {"<span class=\"warned\">", "</span>"},
            [KS_BAD] = {"<span class=\"bad\">", "</span>"},
            [KS_LINK] = {"<a href=\"#%s\">", "</a>\n"},
            [KS_TITLE] = {"<h1>", "</h1>\n"},
            [KS_WARNED_TITLE] = {"<h1 class=\"warned\">", "</h1>\n"},
            [KS_BAD_TITLE] = {"<h1 class=\"bad\">", "</h1>\n"},
            [KS_HEADING] = {"<h2>", "</h2>\n"},
            [KS_SECTION] = {"<h2 id=\"%s\">", "</h2>\n"},
            [KS_NOTE] = {"<p>", "</p>\n"},
            [KS_ASIDE] = {"<p class=\"aside\">", "</p>\n"},
            [KS_CAUTION] = {"<p class=\"caution\">", "</p>\n"},
            [KS_CONTENTS] = {"<nav>\n", "</nav>\n"},
            [KS_VERBATIM] = {"<pre>", "</pre>\n"},
            [KS_ITEM] = {"<li>", "</li>"},
            [KS_LABEL] = {"<summary>", "</summary>\n"},
            [KS_WHOLE] = {head, "</body></html>\n"},
            [KS_LIST] = {"<ul>", "</ul>\n"},
            [KS_GALLERY] = {"<div class=\"gallery\">\n", "</div>\n"},
            [KS_FOLD] = {"<details>", "</details>\n"},
            [KS_OPEN_FOLD] = {"<details open>", "</details>\n"},
        },
    .text = ks_xml_text,
    .row = write_row,
    .end_table = end_table,
    .figure = write_figure,
};
