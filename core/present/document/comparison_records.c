/* Every pair of a comparison, as CSV or as JSON. Both have the same fields. */
#include <math.h>
#include <strings.h>

#include "core/analysis/results/layout.h"
#include "core/present/document/comparison.h"
#include "core/util/json.h"

/* p-values are rounded to this, since plain decimals would spell 1e-60 out. */
static const double p_value_step = 1e-9;

/* The CSV's last column. It is left empty, for the command that seals the file. */
static const char SEAL_COLUMN[] = "seal";

enum { VERDICT_FIELDS = 29 };

enum kind { TEXT, NUMBER, DIGITS /* a number as the result file spelled it */ };

struct field {
    const char *name;
    enum kind kind;
    const char *text;
    double number;
};

/* The fields of one pair at a time, whose texts live in `scratch`. */
struct record {
    struct ks_layout layout;
    struct ks_arena scratch;
    void *start;
    struct field *fields; /* of the verdict, and then of the case */
    size_t count;
};

/* ---- Fields -------------------------------------------------------------------------------- */

static void read_verdict(struct record *record, const struct ks_pair *pair)
{
    static const struct ks_series absent = {
        .case_text = "", .on = {"", ""}, .build = "", .tags = "", .median = NAN};
    const struct ks_series *before = pair->before != NULL ? pair->before : &absent;
    const struct ks_series *after = pair->after != NULL ? pair->after : &absent;
    const struct ks_interval interval = ks_pair_interval(pair);
    struct ks_arena *scratch = &record->scratch;
    const struct field fields[] = {
        {"experiment", TEXT, .text = ks_pair_subject(pair)->experiment},
        {"case", TEXT, .text = ks_pair_subject(pair)->case_text},
        {"old_us", NUMBER, .number = before->median},
        {"new_us", NUMBER, .number = after->median},
        {"speedup", NUMBER, .number = pair->speedup},
        {"verdict", TEXT, .text = ks_verdict_names[pair->verdict]},
        {"p_value", NUMBER, .number = round(pair->test.p_value / p_value_step) * p_value_step},
        {"old_rounds", NUMBER, .number = (double)before->count},
        {"new_rounds", NUMBER, .number = (double)after->count},
        {"old", TEXT, .text = pair->before_label},
        {"new", TEXT, .text = pair->after_label},
        {"old_host", TEXT, .text = before->on[KS_ON_HOST]},
        {"new_host", TEXT, .text = after->on[KS_ON_HOST]},
        {"old_case", TEXT, .text = before->case_text},
        {"message", TEXT, .text = ks_spell_failure(scratch, pair)},
        {"old_gb_per_s", NUMBER, .number = ks_series_rate(pair->before, KS_GB_PER_S)},
        {"new_gb_per_s", NUMBER, .number = ks_series_rate(pair->after, KS_GB_PER_S)},
        {"old_gflop_per_s", NUMBER, .number = ks_series_rate(pair->before, KS_GFLOP_PER_S)},
        {"new_gflop_per_s", NUMBER, .number = ks_series_rate(pair->after, KS_GFLOP_PER_S)},
        {"old_warnings", TEXT,
         .text = ks_arena_copy(scratch, ks_warnings_text(before->warnings).text)},
        {"new_warnings", TEXT,
         .text = ks_arena_copy(scratch, ks_warnings_text(after->warnings).text)},
        {"speedup_low", NUMBER, .number = interval.low},
        {"speedup_high", NUMBER, .number = interval.high},
        {"old_device", TEXT, .text = before->on[KS_ON_DEVICE]},
        {"new_device", TEXT, .text = after->on[KS_ON_DEVICE]},
        {"old_build", TEXT, .text = before->build},
        {"new_build", TEXT, .text = after->build},
        {"old_tags", TEXT, .text = before->tags},
        {"new_tags", TEXT, .text = after->tags},
    };

    _Static_assert(KS_COUNT(fields) == VERDICT_FIELDS, "a field is not counted");
    memcpy(record->fields, fields, sizeof fields);
}

static void read_pair(struct record *record, const struct ks_pair *pair)
{
    const struct ks_row *row = ks_pair_subject(pair)->row;
    struct field *field = &record->fields[VERDICT_FIELDS];

    ks_arena_rewind(&record->scratch, record->start);
    record->start = KS_NEW(&record->scratch, char, 1);
    read_verdict(record, pair);
    for (size_t index = KS_COLUMN_WORKLOAD; field < record->fields + record->count;
         index++, field++) {
        struct ks_layout_cell cell;

        /* No verdict rests on these cells, so a damaged one is passed on as text. */
        if (ks_layout_cell(&record->layout, row, index, &cell, NULL) != KS_OK) {
            cell =
                (struct ks_layout_cell){.text = ks_row_cell(row, record->layout.positions[index])};
        }
        field->kind = cell.is_number ? DIGITS : TEXT;
        field->text = ks_arena_copy(&record->scratch, cell.text);
    }
}

static bool has_field(const struct record *record, const char *name)
{
    for (size_t index = 0; index < record->count; index++) {
        if (strcasecmp(record->fields[index].name, name) == 0) {
            return true;
        }
    }
    return strcasecmp(SEAL_COLUMN, name) == 0;
}

/* Leaves the names of all fields in the record. */
static void open_record(struct record *record, const struct ks_comparison *comparison)
{
    struct ks_arena *arena = comparison->arena;
    const struct ks_table *table = NULL;

    *record = (struct record){.layout = {.arena = arena}, .count = VERDICT_FIELDS};
    ks_arena_init(&record->scratch);
    record->start = KS_NEW(&record->scratch, char, 1);
    for (size_t index = 0; index < comparison->pair_count; index++) {
        if (ks_pair_subject(&comparison->pairs[index])->row->table != table) {
            table = ks_pair_subject(&comparison->pairs[index])->row->table;
            ks_layout_add_table(&record->layout, table);
        }
    }

    /* The case's columns are those of a result file from `workload` to `cache`. */
    const size_t last = KS_COLUMN_CACHE + record->layout.extra_count;

    record->fields = KS_NEW(arena, struct field, VERDICT_FIELDS + last);
    read_verdict(record, &comparison->pairs[0]);
    for (size_t index = KS_COLUMN_WORKLOAD; index <= last; index++) {
        const char *name = ks_layout_name(&record->layout, index);

        while (has_field(record, name)) { /* a tunable may be called `speedup` */
            name = ks_arena_format(arena, "case_%s", name);
        }
        record->fields[record->count++].name = name;
    }
}

/* ---- CSV ----------------------------------------------------------------------------------- */

enum ks_status ks_comparison_write_csv(const struct ks_comparison *comparison,
                                       struct ks_csv_writer *writer, struct ks_message *error)
{
    struct record record;

    open_record(&record, comparison);
    for (size_t index = 0; index < record.count; index++) {
        ks_csv_text(writer, record.fields[index].name);
    }
    ks_csv_text(writer, SEAL_COLUMN);

    enum ks_status status = ks_csv_end_row(writer, error);

    for (size_t index = 0; index < comparison->pair_count && status == KS_OK; index++) {
        read_pair(&record, &comparison->pairs[index]);
        for (const struct field *field = record.fields; field < record.fields + record.count;
             field++) {
            if (field->kind == NUMBER) {
                ks_csv_number(writer, field->number);
            } else {
                (field->kind == DIGITS ? ks_csv_decimal : ks_csv_text)(writer, field->text);
            }
        }
        ks_csv_text(writer, "");
        status = ks_csv_end_row(writer, error);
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
    const struct ks_notes notes = ks_comparison_notes(comparison);
    const struct ks_notes advice = ks_comparison_advice(comparison);
    json_t *head = json_object();
    json_t *counts = json_object();

    for (enum ks_verdict verdict = 0; verdict < KS_VERDICT_COUNT; verdict++) {
        ks_json_set(counts, ks_verdict_names[verdict],
                    number_value((double)comparison->all.counts[verdict]));
    }
    ks_json_set(head, "format", json_string(KS_COMPARISON_GENERATOR));
    ks_json_set(head, "verdict", json_string(conclusion.key));
    ks_json_set(head, "summary",
                json_string(ks_join(arena, conclusion.text, ": ", ks_spell_totals(comparison))));
    ks_json_set(head, "by",
                comparison->key != NULL ? json_string(ks_json_text(arena, comparison->key))
                                        : json_null());
    ks_json_set(head, "threshold_pct", number_value(100 * comparison->threshold));
    ks_json_set(head, "mean_speedup", number_value(ks_totals_speedup(&comparison->all)));
    ks_json_set(head, "counts", counts);
    ks_json_set(head, "left_out", number_value((double)comparison->unpaired_count));
    ks_json_set(head, "notes", ks_json_strings(notes.lines, notes.count));
    ks_json_set(head, "advice", ks_json_strings(advice.lines, advice.count));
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
