/* Every pair of a comparison, as CSV or as JSON. Both have the same fields. */
#include <math.h>
#include <strings.h>

#include "core/analysis/results/layout.h"
#include "core/present/document/comparison.h"
#include "core/present/document/comparison_notes.h"
#include "core/present/document/comparison_words.h"
#include "core/util/json.h"

/* p-values are rounded to this, since plain decimals would spell 1e-60 out. */
static const double p_value_step = 1e-9;

enum kind { TEXT, NUMBER, DIGITS /* a number as the result file spelled it */ };

struct field {
    const char *name;
    enum kind kind;
    const char *text;
    double number;
};

/* The fields of one pair at a time, which live in `scratch`. */
struct record {
    struct ks_layout layout;
    const char **case_names; /* by the layout's index */
    struct ks_arena scratch;
    void *start;
    struct field *fields;
    size_t count;
};

/* ---- Fields -------------------------------------------------------------------------------- */

static void add(struct record *record, struct field field)
{
    *KS_APPEND(&record->scratch, record->fields, record->count) = field;
}

static void add_text(struct record *record, const char *name, const char *text)
{
    add(record, (struct field){name, TEXT, .text = ks_arena_copy(&record->scratch, text)});
}

static void add_number(struct record *record, const char *name, double number)
{
    add(record, (struct field){name, NUMBER, .number = number});
}

static void read_verdict(struct record *record, const struct ks_pair *pair)
{
    static const struct ks_series absent = {
        .case_text = "", .on = {"", ""}, .build = "", .tags = "", .median = NAN};
    const struct ks_series *before = pair->before != NULL ? pair->before : &absent;
    const struct ks_series *after = pair->after != NULL ? pair->after : &absent;
    const struct ks_interval interval = ks_pair_interval(pair);

    ks_arena_rewind(&record->scratch, record->start);
    record->start = KS_NEW(&record->scratch, char, 1);
    record->fields = NULL;
    record->count = 0;

    add_text(record, "experiment", ks_pair_subject(pair)->experiment);
    add_text(record, "case", ks_pair_subject(pair)->case_text);
    add_number(record, "old_us", before->median);
    add_number(record, "new_us", after->median);
    add_number(record, "speedup", pair->speedup);
    add_text(record, "verdict", ks_verdict_names[pair->verdict]);
    add_number(record, "p_value", round(pair->test.p_value / p_value_step) * p_value_step);
    add_number(record, "old_rounds", (double)before->count);
    add_number(record, "new_rounds", (double)after->count);
    add_text(record, "old", pair->before_label);
    add_text(record, "new", pair->after_label);
    add_text(record, "old_host", before->on[KS_ON_HOST]);
    add_text(record, "new_host", after->on[KS_ON_HOST]);
    add_text(record, "old_case", before->case_text);
    add_text(record, "message", ks_spell_failure(&record->scratch, pair));
    add_number(record, "old_gb_per_s", ks_series_rate(pair->before, KS_GB_PER_S));
    add_number(record, "new_gb_per_s", ks_series_rate(pair->after, KS_GB_PER_S));
    add_number(record, "old_gflop_per_s", ks_series_rate(pair->before, KS_GFLOP_PER_S));
    add_number(record, "new_gflop_per_s", ks_series_rate(pair->after, KS_GFLOP_PER_S));
    add_text(record, "old_warnings", ks_warnings_text(before->warnings).text);
    add_text(record, "new_warnings", ks_warnings_text(after->warnings).text);
    add_number(record, "speedup_low", interval.low);
    add_number(record, "speedup_high", interval.high);
    add_text(record, "old_device", before->on[KS_ON_DEVICE]);
    add_text(record, "new_device", after->on[KS_ON_DEVICE]);
    add_text(record, "old_build", before->build);
    add_text(record, "new_build", after->build);
    add_text(record, "old_tags", before->tags);
    add_text(record, "new_tags", after->tags);
}

/* The case's columns are those of a result file from `workload` to `cache`. */
static size_t end_of_case(const struct record *record)
{
    return KS_COLUMN_CACHE + record->layout.extra_count + 1;
}

static void read_pair(struct record *record, const struct ks_pair *pair)
{
    const struct ks_row *row = ks_pair_subject(pair)->row;

    read_verdict(record, pair);
    for (size_t index = KS_COLUMN_WORKLOAD; index < end_of_case(record); index++) {
        struct ks_layout_cell cell;
        struct ks_message ignored;

        /* No verdict rests on these cells, so a damaged one is passed on as text. */
        if (ks_layout_cell(&record->layout, row, index, &cell, &ignored) != KS_OK) {
            cell =
                (struct ks_layout_cell){.text = ks_row_cell(row, record->layout.positions[index])};
        }
        add(record, (struct field){record->case_names[index], cell.is_number ? DIGITS : TEXT,
                                   .text = ks_arena_copy(&record->scratch, cell.text)});
    }
}

static bool has_field(const struct record *record, const char *name)
{
    for (size_t index = 0; index < record->count; index++) {
        if (strcasecmp(record->fields[index].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Leaves the names of all fields in the record. */
static void open_record(struct record *record, const struct ks_comparison *comparison)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_table *table = NULL;

    *record = (struct record){.layout = {.arena = arena}};
    ks_arena_init(&record->scratch);
    record->start = KS_NEW(&record->scratch, char, 1);
    for (size_t index = 0; index < comparison->pair_count; index++) {
        if (ks_pair_subject(&comparison->pairs[index])->row->table != table) {
            table = ks_pair_subject(&comparison->pairs[index])->row->table;
            ks_layout_add_table(&record->layout, table);
        }
    }

    read_verdict(record, &comparison->pairs[0]);
    record->case_names = KS_NEW(arena, const char *, end_of_case(record));
    for (size_t index = KS_COLUMN_WORKLOAD; index < end_of_case(record); index++) {
        const char *name = ks_layout_name(&record->layout, index);

        while (has_field(record, name)) { /* a tunable may be called `speedup` */
            name = ks_arena_format(arena, "case_%s", name);
        }
        record->case_names[index] = name;
        add_text(record, name, "");
    }
}

/* ---- CSV ----------------------------------------------------------------------------------- */

static enum ks_status write_row(const struct record *record, struct ks_csv_writer *writer,
                                struct ks_message *error)
{
    for (size_t index = 0; index < record->count; index++) {
        const struct field *field = &record->fields[index];

        if (field->kind == NUMBER) {
            ks_csv_number(writer, field->number);
        } else if (field->kind == DIGITS) {
            ks_csv_decimal(writer, field->text);
        } else {
            ks_csv_text(writer, field->text);
        }
    }
    return ks_csv_end_row(writer, error);
}

enum ks_status ks_comparison_write_csv(const struct ks_comparison *comparison,
                                       struct ks_csv_writer *writer, struct ks_message *error)
{
    struct record record;

    open_record(&record, comparison);
    for (size_t index = 0; index < record.count; index++) {
        ks_csv_text(writer, record.fields[index].name);
    }

    enum ks_status status = ks_csv_end_row(writer, error);

    for (size_t index = 0; index < comparison->pair_count && status == KS_OK; index++) {
        read_pair(&record, &comparison->pairs[index]);
        status = write_row(&record, writer, error);
    }
    ks_arena_free(&record.scratch);
    return status;
}

/* ---- JSON ---------------------------------------------------------------------------------- */

static json_t *number_value(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    return number == floor(number) && fabs(number) <= 0x1p53 ? json_integer((json_int_t)number)
                                                             : json_real(number);
}

static json_t *field_value(struct ks_arena *arena, const struct field *field)
{
    if (field->kind == TEXT) {
        return *field->text != '\0' ? json_string(ks_json_text(arena, field->text)) : json_null();
    }
    if (field->kind == DIGITS) {
        return number_value(*field->text != '\0' ? strtod(field->text, NULL) : NAN);
    }
    return number_value(field->number);
}

static json_t *notes_value(struct ks_notes notes)
{
    json_t *list = json_array();

    for (size_t index = 0; index < notes.count; index++) {
        ks_json_append(list, json_string(notes.lines[index]));
    }
    return list;
}

static void dump(json_t *value, size_t flags, FILE *stream)
{
    if (json_dumpf(value, stream, flags | JSON_REAL_PRECISION(9)) != 0) {
        ks_out_of_memory();
    }
    json_decref(value);
}

static json_t *head_of(const struct ks_comparison *comparison)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_conclusion_words conclusion = ks_spell_conclusion(comparison);
    const struct ks_tally all = ks_tally_all(comparison);
    json_t *head = json_object();
    json_t *counts = json_object();

    for (enum ks_verdict verdict = 0; verdict < KS_VERDICT_COUNT; verdict++) {
        ks_json_set(counts, ks_verdict_names[verdict],
                    number_value((double)comparison->counts[verdict]));
    }
    ks_json_set(head, "format", json_string(KS_COMPARISON_GENERATOR));
    ks_json_set(head, "verdict", json_string(conclusion.key));
    ks_json_set(head, "summary",
                json_string(ks_join(arena, conclusion.text, ": ", ks_spell_totals(comparison))));
    ks_json_set(head, "by",
                comparison->key != NULL ? json_string(ks_json_text(arena, comparison->key))
                                        : json_null());
    ks_json_set(head, "threshold_pct", number_value(100 * comparison->threshold));
    ks_json_set(head, "mean_speedup", number_value(ks_tally_speedup(&all)));
    ks_json_set(head, "counts", counts);
    ks_json_set(head, "left_out", number_value((double)comparison->unpaired_count));
    ks_json_set(head, "notes", notes_value(ks_comparison_notes(comparison)));
    ks_json_set(head, "advice", notes_value(ks_comparison_advice(comparison)));
    return head;
}

/* A pair at a time, each on a line: the tree of a large comparison would take gigabytes. */
void ks_comparison_write_json(const struct ks_comparison *comparison, FILE *stream)
{
    struct record record;

    open_record(&record, comparison);
    fputc('{', stream);
    dump(head_of(comparison), JSON_EMBED, stream);
    fputs(", \"pairs\": [", stream);
    for (size_t index = 0; index < comparison->pair_count; index++) {
        json_t *pair = json_object();

        read_pair(&record, &comparison->pairs[index]);
        for (size_t column = 0; column < record.count; column++) {
            const struct field *field = &record.fields[column];

            ks_json_set(pair, ks_json_text(&record.scratch, field->name),
                        field_value(&record.scratch, field));
        }
        fputs(index > 0 ? ",\n" : "\n", stream);
        dump(pair, 0, stream);
    }
    fputs("\n]}\n", stream);
    ks_arena_free(&record.scratch);
}
