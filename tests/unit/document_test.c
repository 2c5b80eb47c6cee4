/* One document in its three forms. */
#include "tests/unit/unit.h"

#include <string.h>

#include "core/csv/warnings.h"
#include "core/present/document/document.h"
#include "core/util/error.h"
#include "core/util/memory_file.h"

#define HOSTILE "<b>|*"

static struct ks_arena arena;

static bool add_row(struct ks_document *document, const char *name, const char *time)
{
    const struct ks_cell cells[] = {
        {"name", .text = name},
        {"never", .is_absent = true, .text = "never"},
        {"time", KS_CELL_NUMBER, .text = time},
        {"<text/>", KS_CELL_DRAWING, .text = "<circle/>"},
    };

    return ks_document_row(document, cells, KS_COUNT(cells));
}

static const char *render(const struct ks_renderer *renderer)
{
    struct ks_memory_file file;

    ks_memory_open(&file);

    struct ks_document document = ks_document_start(renderer, "test", HOSTILE, &arena, file.stream);

    ks_document_add(&document, KS_TITLE, "Title " HOSTILE);
    ks_document_add(&document, KS_CAUTION, "Note %d.", 1);
    ks_document_end_table(&document); /* a table without rows leaves no trace */
    add_row(&document, HOSTILE, "12 us");
    add_row(&document, "b", NULL);
    ks_document_end_table(&document);
    ks_document_open(&document, KS_GALLERY);
    ks_document_figure(&document, (struct ks_document_figure){"Figure", NULL, HOSTILE, "<svg/>"});
    ks_document_close(&document, KS_GALLERY);
    ks_document_legend(&document, KS_OVERSUBSCRIBED);
    ks_document_close(&document, KS_WHOLE);
    return ks_memory_keep(&file, &arena);
}

static void text_aligns_its_columns(void **state)
{
    (void)state;
    assert_string_equal(render(&ks_text_renderer),
                        "Title <b>|*\n"
                        "Note 1.\n"
                        "name    time\n"
                        "<b>|*  12 us\n"
                        "b\n"
                        "Figure: <b>|*\n"
                        "# oversubscribed: more threads ran than they had CPUs\n");
}

static void markdown_escapes_all_but_the_marks(void **state)
{
    (void)state;
    assert_string_equal(render(&ks_markdown_renderer),
                        "<!-- test -->\n"
                        "## Title \\<b\\>\\|\\*\n\n"
                        "Note 1.\n\n"
                        "| name | time |\n"
                        "|---|--:|\n"
                        "| \\<b\\>\\|\\* | 12 us |\n"
                        "| b | |\n\n"
                        "- **Figure**: \\<b\\>\\|\\*\n\n"
                        "- `#` oversubscribed: more threads ran than they had CPUs\n");
}

static void html_escapes_all_but_the_pictures(void **state)
{
    const char *page = render(&ks_html_renderer);

    (void)state;
    assert_non_null(
        strstr(page, "<meta name=\"generator\" content=\"test\">\n<title>&lt;b&gt;|*</title>"));
    assert_non_null(strstr(page, "<tr><td>&lt;b&gt;|*</td><td class=\"number\">12 us</td>"));
    assert_non_null(strstr(page, "<circle/></svg></td></tr>\n</table></div>"));
    assert_non_null(strstr(page, "<p>&lt;b&gt;|*</p></figcaption>\n<svg/></figure>"));
    assert_null(strstr(page, "<b>"));
    assert_null(strstr(page, "never"));
}

static void a_full_document_takes_no_more_rows(void **state)
{
    struct ks_memory_file file;
    size_t rows = 0;

    (void)state;
    ks_memory_open(&file);

    struct ks_document document =
        ks_document_start(&ks_markdown_renderer, "test", "", &arena, file.stream);

    document.room = 100;
    while (add_row(&document, "a", "1 s")) {
        rows++;
    }
    assert_int_equal(rows, 5);
    assert_int_equal(strlen(ks_memory_keep(&file, &arena)), 101);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_aligns_its_columns),
        cmocka_unit_test(markdown_escapes_all_but_the_marks),
        cmocka_unit_test(html_escapes_all_but_the_pictures),
        cmocka_unit_test(a_full_document_takes_no_more_rows),
    };

    ks_arena_init(&arena);

    const int failures = cmocka_run_group_tests(tests, NULL, NULL);

    ks_arena_free(&arena);
    return failures;
}
