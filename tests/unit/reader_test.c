/* Tests the reader of result files, and the faults that their writer notices too late for a test of
 * a whole run to reach. */
#include "tests/unit/unit.h"

#include <unistd.h>

#include "core/analysis/results/number.h"
#include "core/analysis/results/reader.h"

#define HEADER "experiment,status,message,median_us,case,runner_version\r\n"
#define ROW    "a,ok,,1.5,\"workload=w size=1\"," PACKAGE_VERSION "\r\n"

struct fixture {
    struct ks_arena arena;
    struct ks_table *table;
    struct ks_message error;
};

static int set_up(void **state)
{
    struct fixture *fixture = test_calloc(1, sizeof *fixture);

    ks_arena_init(&fixture->arena);
    *state = fixture;
    return 0;
}

static int tear_down(void **state)
{
    ks_arena_free(&((struct fixture *)*state)->arena);
    test_free(*state);
    return 0;
}

static enum ks_status read_bytes(struct fixture *fixture, const char *text, size_t bytes)
{
    FILE *stream = fmemopen((void *)text, bytes, "r");
    const enum ks_status status = ks_table_read_stream(&fixture->arena, stream, "f.csv", NULL,
                                                       &fixture->table, &fixture->error);

    fclose(stream);
    return status;
}

static void numbers_are_respelled(void **state)
{
    static const struct {
        const char *text;
        char file_mark;
        const char *digits; /* NULL: damaged; "?": ambiguous */
    } examples[] = {
        {"12", 0, "12"},
        {"12.50", 0, "12.5"},
        {"12,0", '.', "12"},
        {"1,37E+11", 0, "137000000000"},
        {"1.234e-2", ',', "0.01234"},
        {"1,234", ',', "1.234"},
        {"1,234", '.', "1234"},
        {"1.234", ',', "1234"},
        {"1,234", 0, "?"},
        {"0,234", 0, "0.234"},
        {"1234,567", '.', "1234.567"},
        {"1.234.567,5", 0, "1234567.5"},
        {"1,234,567", 0, "1234567"},
        {"1\u00a0234,5", 0, "1234.5"},
        {"1'234.5", 0, "1234.5"},
        {"-.5", 0, "-0.5"},
        {"18446744073709551615", 0, "18446744073709551615"},
        {"01.02.2024", ',', NULL},
        {"12 5", '.', NULL},
        {"1e999", '.', NULL},
        {"1e", '.', NULL},
        {"nan", '.', NULL},
        {"0x10", '.', NULL},
        {"#DIV/0!", '.', NULL},
        {"-", '.', NULL},
    };

    (void)state;
    for (size_t index = 0; index < KS_COUNT(examples); index++) {
        struct ks_label digits;
        const enum ks_spelling spelling =
            ks_number_respell(examples[index].text, examples[index].file_mark, &digits);

        if (examples[index].digits == NULL) {
            assert_int_equal(spelling, KS_SPELLING_DAMAGED);
        } else {
            assert_int_not_equal(spelling, KS_SPELLING_DAMAGED);
            assert_string_equal(spelling == KS_SPELLING_NUMBER ? digits.text : "?",
                                examples[index].digits);
        }
    }
}

static void saved_forms_read_alike(void **state)
{
    static const char *const files[] = {
        "experiment,status,median_us,case\r\n'=1+1,ok,1234.5,k=v\r\n",
        "\xef\xbb\xbf"
        "experiment;status;median_us;case\n'=1+1;ok;1234,5;k=v",
        "case\tmedian_us\t\tstatus\texperiment\rk=v\t1.234,5\t\tOK\t=1+1\r",
        "My \"runs\", May\n,,,\nExperiment, \"STATUS\" ,Median us,Case,Notes\n\n,,,\n"
        " '=1+1 ,ok,\"1,234.50\",k=v\nTotal,,1234.5,,\n",
        "sep=;\nexperiment;status;median_us;case\nexperiment;status;median_us;case\n"
        "'=1+1;ok;1.2345E+03;k=v;;\n",
    };
    struct fixture *fixture = *state;

    for (size_t index = 0; index < KS_COUNT(files); index++) {
        double median = 0;

        assert_int_equal(read_bytes(fixture, files[index], strlen(files[index])), KS_OK);
        assert_int_equal(fixture->table->row_count, 1);

        const struct ks_row *row = fixture->table->rows;

        assert_int_equal(row->outcome, KS_OUTCOME_OK);
        assert_string_equal(ks_row_text(row, KS_COLUMN_EXPERIMENT), "=1+1");
        assert_int_equal(ks_row_number(row, KS_COLUMN_MEDIAN_US, &median, &fixture->error), KS_OK);
        assert_true(median == 1234.5);
    }
}

static void a_column_settles_its_own_decimal_mark(void **state)
{
    static const char file[] = "experiment;status;case;median_us;min_us;max_us;started\n"
                               "a;ok;k=v;1,234;1.5;1.234;2024-05-06 12:38:09+05:30\n"
                               "a;ok;k=v;2,5;1.234;;6.5.24\n";
    struct fixture *fixture = *state;
    struct ks_message *error = &fixture->error;
    struct ks_label text;

    assert_int_equal(read_bytes(fixture, file, strlen(file)), KS_OK);

    const struct ks_row *rows = fixture->table->rows;

    assert_int_equal(ks_row_digits(&rows[0], KS_COLUMN_MEDIAN_US, &text, error), KS_OK);
    assert_string_equal(text.text, "1.234");
    assert_int_equal(ks_row_digits(&rows[1], KS_COLUMN_MIN_US, &text, error), KS_OK);
    assert_string_equal(text.text, "1.234");
    assert_int_equal(ks_row_digits(&rows[0], KS_COLUMN_MAX_US, &text, error), KS_FAILED);
    assert_non_null(strstr(error->text, "row 2, column max_us: '1.234' may hold decimals"));

    assert_string_equal(ks_row_started(&rows[0], &text), "2024-05-06T07:08:09Z");
    assert_string_equal(ks_row_started(&rows[1], &text), "6.5.24");
}

static void a_size_has_no_fraction(void **state)
{
    static const char grouped[] = "experiment;status;case;size_bytes\na;ok;k=v;4,096\n";
    static const char padded[] = "experiment;status;case;size_bytes\na;ok;k=v;4,000\n";
    struct fixture *fixture = *state;
    struct ks_label text;

    assert_int_equal(read_bytes(fixture, grouped, strlen(grouped)), KS_OK);
    assert_int_equal(
        ks_row_digits(fixture->table->rows, KS_COLUMN_SIZE_BYTES, &text, &fixture->error), KS_OK);
    assert_string_equal(text.text, "4096");
    assert_int_equal(read_bytes(fixture, padded, strlen(padded)), KS_OK);
    assert_int_equal(
        ks_row_digits(fixture->table->rows, KS_COLUMN_SIZE_BYTES, &text, &fixture->error), KS_OK);
    assert_string_equal(text.text, "4");
}

static void faults_are_named(void **state)
{
    static const char *const examples[][2] = {
        {"name,age\nx,1\n", "f.csv is not a result file"},
        {"experiment,status,median_us\n", "f.csv: the header lacks the column case"},
        {"experiment,status,case,Case\n", "has the column case twice"},
        {HEADER "\r\n" ROW "a,fine,,1,k=v,1\r\n", "f.csv: row 4, column status: 'fine' is not"},
        {HEADER "a,ok,,1,,1\r\n", "row 2, column case: an empty cell"},
        {HEADER "a,ok,,1\r\n" ROW, "row 2 has 4 cells, but the header has 6"},
        {HEADER "a,ok,,1,5,k=v,1\r\n", "row 2 has 7 cells"},
        {HEADER "a,ok,5\" disk,1,k=v,1\r\n", "row 2, column 3: a quote is out of place"},
        {HEADER "a,ok,5\" disk,1,k=v", "row 2, column 3: a quote is out of place"},
        {HEADER "\"fast\" run\r\n" ROW, "row 2, column 1: a quote is out of place"},
        {"experiment,status,case,5\" disk\r\n", "row 1, column 4: a quote is out of place"},
        {HEADER "a,ok,\"x,1,k=v,1\na,ok,,1,k=v,1\n", "row 2, column 3: a quote is never closed"},
        {HEADER ROW "experiment,status,case\r\n", "row 3 is a second header"},
        {HEADER ROW "gr\xf6\xdfter,ok,,1,k=v,1\r\n",
         "f.csv: row 3, column 1: 'gr??ter' is not UTF-8"},
        {HEADER "a,ok,caf\xe9,1,k=v,1.0.0", "row 2, column 3: 'caf?' is not UTF-8"},
        {HEADER ROW "caf\xe9\r\n", "row 3, column 1: 'caf?' is not UTF-8"},
        {"experiment,status,case,\xb5s\n", "row 1, column 4: '?s' is not UTF-8"},
        {"Runs\r\n\r\nM\xe4rz\r\n" HEADER ROW, "f.csv: row 3 is not UTF-8"},
    };
    struct fixture *fixture = *state;

    for (size_t index = 0; index < KS_COUNT(examples); index++) {
        const char *file = examples[index][0];

        assert_int_equal(read_bytes(fixture, file, strlen(file)), KS_FAILED);
        if (strstr(fixture->error.text, examples[index][1]) == NULL) {
            fail_msg("expected '%s' in '%s'", examples[index][1], fixture->error.text);
        }
    }
}

/* Cuts `start` followed by a row at every byte of that row. */
static void cut_everywhere(struct fixture *fixture, const char *start, size_t rows_before)
{
    const char *file = ks_arena_format(
        &fixture->arena, "%s\"b\u20ac, c\",ok,\"x\u00e9,\n\"\"y\"\"\",2.5,\"k=v l=w\",%s\r\n",
        start, PACKAGE_VERSION);
    const size_t length = strlen(file);

    for (size_t bytes = strlen(start) + 1; bytes <= length; bytes++) {
        const bool is_whole = bytes >= length - strlen("\r\n");

        assert_int_equal(read_bytes(fixture, file, bytes), KS_OK);
        assert_int_equal(fixture->table->row_count, rows_before + is_whole);
        assert_int_equal(fixture->table->torn_row, is_whole ? 0 : rows_before + 2);
        assert_int_equal(fixture->table->whole_bytes, is_whole ? bytes : strlen(start));
        assert_string_equal(fixture->table->owed_line_end, is_whole ? file + bytes : "");
    }
}

static void a_cut_row_is_torn_and_a_whole_one_is_kept(void **state)
{
    cut_everywhere(*state, HEADER, 0);
    cut_everywhere(*state, HEADER ROW, 1);
}

static void what_the_runner_wrote_raw_is_repaired(void **state)
{
    struct fixture *fixture = *state;
    const char *file = ks_arena_format(
        &fixture->arena, "experiment,status,case,host,message\na,ok,k=v,n\xe9,%01022d\xc3\n", 0);

    assert_int_equal(read_bytes(fixture, file, strlen(file)), KS_OK);
    assert_string_equal(ks_row_text(fixture->table->rows, KS_COLUMN_HOST), "n?");
    assert_string_equal(ks_row_text(fixture->table->rows, KS_COLUMN_MESSAGE) + 1021, "0?");
}

static void nul_bytes_are_passed_over_at_the_end_alone(void **state)
{
    static const char *const endings[] = {"", "a,ok,\"x"};
    static const size_t counts[] = {1, 4096, 600000}; /* the last spans three chunks */
    struct fixture *fixture = *state;

    for (size_t index = 0; index < KS_COUNT(endings) * KS_COUNT(counts); index++) {
        const char *ending = endings[index % KS_COUNT(endings)];
        const size_t bytes =
            strlen(HEADER ROW) + strlen(ending) + counts[index / KS_COUNT(endings)];
        char *file = KS_NEW(&fixture->arena, char, bytes + 1);

        snprintf(file, bytes, "%s%s", HEADER ROW, ending);
        assert_int_equal(read_bytes(fixture, file, bytes), KS_OK);
        assert_int_equal(fixture->table->row_count, 1);
        assert_int_equal(fixture->table->whole_bytes, strlen(HEADER ROW));

        file[bytes] = '\n';
        assert_int_equal(read_bytes(fixture, file, bytes + 1), KS_FAILED);
        assert_non_null(strstr(fixture->error.text, "f.csv is not UTF-8 text"));
    }
}

static void mutated_files_are_read_or_refused(void **state)
{
    static const char bytes[] = "\",;\t\r\n '=0\xff";
    struct fixture *fixture = *state;
    unsigned short seed[3] = {1, 2, 3};
    size_t refused = 0;

    for (int trial = 0; trial < 500; trial++) {
        char file[] = HEADER ROW ROW;

        for (int change = 0; change < 3; change++) {
            file[nrand48(seed) % (sizeof file - 1)] = bytes[nrand48(seed) % sizeof bytes];
        }
        if (read_bytes(fixture, file, sizeof file - 1) == KS_OK) {
            assert_in_range(fixture->table->row_count, 0, 2);
        } else {
            assert_non_null(strstr(fixture->error.text, "f.csv"));
            refused++;
        }
    }
    assert_in_range(refused, 1, 499);
}

static void closing_notices_a_file_that_lost_its_last_row(void **state)
{
    struct ks_message *error = &((struct fixture *)*state)->error;
    char path[] = "/tmp/ksweep-output-XXXXXX";
    struct ks_output output;

    assert_int_equal(close(mkstemp(path)), 0);
    assert_int_equal(ks_output_open(&output, path, KS_EXISTING_KEEP, NULL, 0, error), KS_OK);
    assert_int_equal(ks_output_write(&output, HEADER ROW, strlen(HEADER ROW), error), KS_OK);
    assert_int_equal(truncate(path, strlen(HEADER)), 0);

    const enum ks_status status = ks_output_close(&output, KS_OK, error);

    unlink(path);
    assert_int_equal(status, KS_FAILED);
    assert_non_null(strstr(error->text, "was truncated while the runner was writing it"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_respelled),
        cmocka_unit_test(saved_forms_read_alike),
        cmocka_unit_test(a_column_settles_its_own_decimal_mark),
        cmocka_unit_test(a_size_has_no_fraction),
        cmocka_unit_test(faults_are_named),
        cmocka_unit_test(a_cut_row_is_torn_and_a_whole_one_is_kept),
        cmocka_unit_test(what_the_runner_wrote_raw_is_repaired),
        cmocka_unit_test(nul_bytes_are_passed_over_at_the_end_alone),
        cmocka_unit_test(mutated_files_are_read_or_refused),
        cmocka_unit_test(closing_notices_a_file_that_lost_its_last_row),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
