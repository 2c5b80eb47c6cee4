/* What a reader must know before trusting the figures. */
#include "core/present/document/page.h"
#include "core/util/xml.h"

static const char *cases(struct ks_arena *arena, size_t count)
{
    return ks_arena_format(arena, "%zu %s", count, count == 1 ? "case" : "cases");
}

/* Digests differ between backends of different languages, so each backend is taken alone. */
static void write_mixed_sources(struct ks_arena *arena, const struct ks_block *block, FILE *page)
{
    const struct ks_groups backends =
        ks_group_by(arena, ks_ok_data(arena, block->data), KS_BIT(KS_BY_BACKEND));

    for (size_t index = 0; index < backends.count; index++) {
        const struct ks_data *data = backends.items[index];
        bool is_mixed = false;

        for (size_t member = 1; member < data->count && !is_mixed; member++) {
            is_mixed =
                strcmp(data->items[member]->series->source, data->items[0]->series->source) != 0;
        }
        if (is_mixed) {
            ks_xml(page,
                   "<p class=\"caveat\">The cases of %s on %s did not all run from the same "
                   "source.</p>\n",
                   block->workload, data->items[0]->values[KS_BY_BACKEND]);
        }
    }
}

void ks_write_warnings(const struct ks_warning_tally *tally, FILE *page)
{
    if (tally->warned == 0) {
        return;
    }

    ks_xml(page, "<p class=\"caveat\">Rows: %s. The charts include them.",
           ks_warnings_summary(tally).text);
    for (size_t index = 0; index < KS_WARNING_COUNT; index++) {
        if (tally->counts[index] > 0) {
            ks_xml(page, "<br><span class=\"warned\">%s</span>: %s.", ks_warnings[index].name,
                   ks_warnings[index].meaning);
        }
    }
    fputs("</p>\n", page);
}

void ks_write_caveats(const struct ks_report *report, const struct ks_block *block, FILE *page)
{
    struct ks_warning_tally warnings = {0};
    size_t self_verified = 0;
    size_t superseded = 0;
    bool is_undated = false;

    for (size_t index = 0; index < block->data.count; index++) {
        const struct ks_series *series = block->data.items[index]->series;

        self_verified += series->outcome == KS_OUTCOME_OK && series->is_self_verified;
        superseded += series->superseded_count > 0;
        is_undated |= series->superseded_count > 0 && series->is_undated;
        ks_series_count_warnings(series, &warnings);
    }

    if (warnings.warned > 0) {
        ks_xml(page, "<p class=\"caveat\">Rows of %s: %s. Its table names them.</p>\n",
               block->workload, ks_warnings_summary(&warnings).text);
    }
    if (self_verified > 0) {
        ks_xml(page,
               "<p class=\"caveat\">%s was verified only against itself (%s). That shows that its "
               "configurations agree with the default one, not that they are right.</p>\n",
               block->workload, cases(report->arena, self_verified));
    }
    if (superseded > 0) {
        ks_xml(page,
               "<p class=\"caveat\">%s has rounds from different sources or builds of a backend; "
               "only those of the %s count (%s).</p>\n",
               block->workload, is_undated ? "one given last" : "latest",
               cases(report->arena, superseded));
    }
    write_mixed_sources(report->arena, block, page);
}
