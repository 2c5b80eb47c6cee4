#include "core/sweep/run/rows.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "core/input/kernel/languages.h"
#include "core/sweep/plan/case.h"

void ks_rows_init(struct ks_rows *rows, struct ks_arena *arena, const struct ks_plan *plan,
                  const struct ks_shard *shard, enum ks_csv_style style, const char *tags)
{
    const struct ks_study *studies = plan->studies.items;

    *rows = (struct ks_rows){
        .arena = arena,
        .plan = plan,
        .by_case = KS_NEW(arena, struct ks_rounds, plan->case_count),
        .tally = {.arena = arena},
        .writer = {&rows->output, style},
        .layout = {.arena = arena},
        .fixed_columns = {.path = ""},
        .tags = tags,
    };
    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        rows->fixed_columns.positions[column] = column;
        rows->fixed_columns.column_marks[column] = '.';
    }
    gethostname(rows->host, sizeof rows->host - 1);
    ks_host_read(&rows->machine);
    if (shard->count > 0) {
        ks_append(rows->shard.text, sizeof rows->shard.text, "%" PRIu64 " of %" PRIu64,
                  shard->number, shard->count);

        /* The first digit is a letter, so that no spreadsheet sees a number. */
        ks_append(rows->shard_plan.text, sizeof rows->shard_plan.text, "%" PRIx64 " of %" PRIu64,
                  plan->group_digest >> 32 | 0xa0000000, plan->group_count);
    }

    for (const struct ks_study *study = studies; study < studies + plan->studies.count; study++) {
        for (size_t index = 0; index < study->workload->parameter_count; index++) {
            ks_layout_add(&rows->layout, study->workload->parameters[index].name);
        }
    }
    for (const struct ks_study *study = studies; study < studies + plan->studies.count; study++) {
        for (size_t variant = 0; variant < study->variants.count; variant++) {
            for (size_t index = 0; index < study->variants.items[variant].option_count; index++) {
                ks_layout_add(&rows->layout, study->variants.items[variant].options[index].column);
            }
        }
    }
}

/* ---- In memory ----------------------------------------------------------------------------- */

void ks_rows_add(struct ks_rows *rows, const struct ks_case *subject, const struct ks_row *row)
{
    struct ks_rounds *rounds = &rows->by_case[subject - rows->plan->cases];
    const struct ks_observation observation = ks_observe(row);

    /* Only finalists need more room than for `rounds`. */
    if (observation.round > rounds->room) {
        const size_t planned = subject->point->study->measuring.rounds;
        const struct ks_observation *old = rounds->items;

        rounds->room = observation.round <= planned ? planned : 2 * (size_t)observation.round;
        rounds->items = KS_NEW(rows->arena, struct ks_observation, rounds->room);
        for (size_t index = 0; index < rounds->count; index++) {
            rounds->items[index] = old[index];
        }
    }
    rounds->count = observation.round > rounds->count ? observation.round : rounds->count;
    rounds->items[observation.round - 1] = observation;
    ks_warnings_count(&rows->tally.warnings, observation.warnings);
    ks_tally_count(&rows->tally, observation.outcome, subject->variant->target->title,
                   ks_row_text(row, KS_COLUMN_MESSAGE));
}

const struct ks_observation *ks_rows_find(const struct ks_rows *rows, size_t case_index,
                                          uint64_t round)
{
    const struct ks_rounds *rounds = &rows->by_case[case_index];

    return round <= rounds->count && rounds->items[round - 1].round != 0 ? &rounds->items[round - 1]
                                                                         : NULL;
}

struct ks_series ks_rows_series(const struct ks_rows *rows, size_t case_index, uint64_t first,
                                uint64_t last)
{
    struct ks_series series = {.outcome = KS_OUTCOME_OK};

    for (uint64_t round = first; round <= last && series.outcome == KS_OUTCOME_OK; round++) {
        const struct ks_observation *observation = ks_rows_find(rows, case_index, round);

        if (observation == NULL) {
            break;
        }
        series.observations = &rows->by_case[case_index].items[first - 1];
        series.outcome = observation->outcome;
        series.count += observation->outcome == KS_OUTCOME_OK;
    }
    ks_series_sum_up(&series);
    return series;
}

/* ---- In the file --------------------------------------------------------------------------- */

struct ks_label ks_started_text(const struct ks_row_facts *facts)
{
    struct ks_label label = {""};
    struct tm started;

    strftime(label.text, sizeof label.text, "%FT%TZ", gmtime_r(&facts->started, &started));
    return label;
}

struct ks_message ks_toolchain(const struct ks_device_info *device)
{
    struct ks_message toolchain = {""};

    ks_note(&toolchain, "%s", device->driver);
    ks_note(&toolchain, "%s", device->compiler);
    return toolchain;
}

/* A kernel file's C is built by the user's compiler, and not by the one that built the backend.
 * Anyone else's backend chooses its own. */
static struct ks_message toolchain_of(const struct ks_case *subject)
{
    const struct ks_problem problem = ks_case_problem(subject);
    const struct ks_target *target = subject->variant->target;
    struct ks_message toolchain = ks_toolchain(target->info);

    if (problem.workload->sources != NULL && ks_languages[problem.language].is_on_host &&
        ks_language_of_backend(target->library->name) == problem.language) {
        ks_say(&toolchain, KS_OK, "%s", ks_source_toolchain(&problem));
    }
    return toolchain;
}

/* The fixed cells of a row. A cell with no entry in `texts` is spelled in `labels`. */
struct cells {
    const char *texts[KS_COLUMN_COUNT];
    struct ks_label labels[KS_COLUMN_COUNT];
};

static void set_count(struct cells *cells, enum ks_column column, uint64_t count)
{
    snprintf(cells->labels[column].text, sizeof cells->labels[column].text, "%" PRIu64, count);
}

static void set_figures(struct cells *cells, const struct ks_result *result)
{
    static const char *const verified[] = {[KS_VERIFIED_EXACT] = "exact",
                                           [KS_VERIFIED_TOLERANCE] = "tolerance",
                                           [KS_VERIFIED_CHECK] = "check",
                                           [KS_VERIFIED_SELF] = "self"};

    /* A count is a whole number, and so keeps all its digits. */
    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        if (!isnan(result->figures[column])) {
            cells->labels[column] = ks_format_number(result->figures[column], KS_CSV_DIGITS);
        }
    }
    cells->labels[KS_COLUMN_WARNINGS] = ks_warnings_text(result->warnings);
    cells->texts[KS_COLUMN_VERIFIED] = verified[result->verified];
}

static enum ks_status write_cells(struct ks_rows *rows, const struct ks_case *subject,
                                  const struct ks_row *row, struct ks_message *error)
{
    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        for (size_t extra = 0; column == KS_COLUMN_CACHE && extra < rows->layout.extra_count;
             extra++) {
            const char *value = ks_case_setting(subject, rows->layout.extras[extra]);
            const char *digits = value + (value[0] == '-');
            const bool is_integer = digits[0] != '\0' && digits[strspn(digits, KS_DIGITS)] == '\0';

            (is_integer ? ks_csv_decimal : ks_csv_text)(&rows->writer, value);
        }
        (ks_columns[column].is_number ? ks_csv_decimal : ks_csv_text)(&rows->writer,
                                                                      row->cells[column]);
    }
    return ks_csv_end_row(&rows->writer, error);
}

enum ks_status ks_rows_write(struct ks_rows *rows, const struct ks_row_facts *facts,
                             struct ks_message *error)
{
    const struct ks_point *point = facts->subject->point;
    const struct ks_target *target = facts->subject->variant->target;
    const struct ks_case_text identity = ks_case_text(facts->subject);
    const struct ks_case_text settings =
        ks_case_settings(facts->subject, facts->result->outcome != KS_OUTCOME_SKIPPED);
    struct ks_message message = facts->result->message;
    struct ks_message toolchain = toolchain_of(facts->subject);
    const struct ks_message machine = ks_machine_record(&rows->machine, target->info);
    struct ks_message device;

    ks_say(&device, KS_OK, "%s", target->info->name);

    /* The message is sanitized again: it has grown since the worker did that, and may be cut inside
     * a character. */
    struct cells cells = {.texts = {
                              [KS_COLUMN_EXPERIMENT] = point->study->experiment,
                              [KS_COLUMN_WORKLOAD] = point->study->workload->name,
                              [KS_COLUMN_BACKEND] = target->label,
                              [KS_COLUMN_DEVICE] = ks_trim(device.text),
                              [KS_COLUMN_DTYPE] = ks_dtype_describe(point->problem.dtype).name,
                              [KS_COLUMN_CACHE] = point->is_cold ? "cold" : "hot",
                              [KS_COLUMN_STATUS] = ks_outcome_names[facts->result->outcome],
                              [KS_COLUMN_MESSAGE] = ks_trim(ks_sanitize_text(message.text, "")),
                              [KS_COLUMN_CASE] = identity.text,
                              [KS_COLUMN_SETTINGS] = settings.text,
                              [KS_COLUMN_TAGS] = rows->tags,
                              [KS_COLUMN_SHARD] = rows->shard.text,
                              [KS_COLUMN_SHARD_PLAN] = rows->shard_plan.text,
                              [KS_COLUMN_HOST] = rows->host,
                              [KS_COLUMN_TOOLCHAIN] = ks_trim(toolchain.text),
                              [KS_COLUMN_BACKEND_BUILD] = target->build.text,
                              [KS_COLUMN_MACHINE] = machine.text,
                              [KS_COLUMN_RUNNER_VERSION] = PACKAGE_VERSION,
                          }};

    set_count(&cells, KS_COLUMN_DEVICE_INDEX, target->index);
    set_count(&cells, KS_COLUMN_SIZE_BYTES, point->size_bytes);
    set_count(&cells, KS_COLUMN_ELEMENTS, point->problem.elements);
    set_count(&cells, KS_COLUMN_ROUND, facts->round);
    cells.labels[KS_COLUMN_SHAPE] = ks_format_shape(&point->problem.shape);
    cells.labels[KS_COLUMN_STARTED] = ks_started_text(facts);
    if (facts->result->outcome == KS_OUTCOME_OK) {
        set_figures(&cells, facts->result);
    }
    cells.labels[KS_COLUMN_SEARCH_S] =
        ks_format_number(facts->result->figures[KS_COLUMN_SEARCH_S], KS_CSV_DIGITS);
    for (size_t column = 0; column < KS_COLUMN_COUNT; column++) {
        if (cells.texts[column] == NULL) {
            cells.texts[column] = cells.labels[column].text;
        }
    }

    const struct ks_row row = {&rows->fixed_columns, cells.texts,
                               .outcome = facts->result->outcome};

    KS_TRY(write_cells(rows, facts->subject, &row, error));
    ks_rows_add(rows, facts->subject, &row);
    return KS_OK;
}
