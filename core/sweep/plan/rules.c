#include "core/sweep/plan/rules.h"

#include <inttypes.h>
#include <strings.h>

#include "core/input/experiment/quantity.h"
#include "core/sweep/plan/study.h"
#include "workloads/recipe.h"

/* Gives the value its objection, and returns NULL. */
__attribute__((format(printf, 3, 4))) static const char *
reject(const struct ks_rule *rule, struct ks_value *value, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    value->objection = ks_arena_vformat(rule->scope->arena, format, arguments);
    va_end(arguments);
    return NULL;
}

const char *ks_accept_workload(const struct ks_rule *rule, struct ks_value *value)
{
    const struct ks_ini *ini = rule->scope->ini;
    struct ks_nearest nearest = {.typed = ks_lower_copy(rule->scope->arena, value->text)};

    for (size_t index = 0; index < ini->workload_count; index++) {
        const struct ks_workload *workload = ini->workloads[index];

        if (workload->sources != NULL ? strcmp(workload->sources->path, value->text) == 0
                                      : strcmp(workload->name, nearest.typed) == 0) {
            return ks_arena_format(rule->scope->arena, "%zu", index);
        }
        if (workload->sources == NULL) {
            ks_nearest_offer(&nearest, workload->name);
        }
    }
    if (nearest.best != NULL) {
        return reject(rule, value, "unknown workload; did you mean '%s'?", nearest.best);
    }
    return reject(rule, value,
                  "unknown workload; 'runner list workloads' shows them, and a kernel file is "
                  "named as FILE.kernel");
}

struct ks_label ks_default_dtype(const struct ks_workload *workload)
{
    struct ks_label name = {""};

    ks_append(name.text, sizeof name.text, "%.*s", (int)strcspn(workload->dtypes, " "),
              workload->dtypes);
    return name;
}

const char *ks_accept_dtype(const struct ks_rule *rule, struct ks_value *value)
{
    const struct ks_workload *workload = rule->study->workload;
    const struct ks_section *section = rule->scope->layers[KS_LAYER_SECTION];
    const char *dtypes = section->dtypes != NULL ? section->dtypes : workload->dtypes;
    const char *name =
        ks_dtype_describe(ks_dtype_named(ks_lower_copy(rule->scope->arena, value->text))).name;

    if (strcasecmp(value->text, "all") == 0) {
        return dtypes;
    }
    if (ks_word_index(dtypes, ' ', name) >= 0) {
        return name;
    }
    return reject(rule, value, "%s takes %s, or all",
                  section->dtypes != NULL ? section->name : workload->name,
                  ks_list_words(rule->scope->arena, dtypes, ", "));
}

const char *ks_accept_extent(const struct ks_rule *rule, struct ks_value *value)
{
    const uint64_t rank = rule->study->workload->rank;
    struct ks_shape shape;
    const char *complaint = ks_parse_extent(rule->key, value->text, &shape);

    if (complaint != NULL) {
        return reject(rule, value, "that %s", complaint);
    }

    /* A one-dimensional workload takes any shape, as that many elements. */
    if (strcmp(rule->key, "shape") == 0 && rank > 1 && shape.rank != rank) {
        return reject(rule, value, "%s takes %" PRIu64 " extents, such as %s",
                      rule->study->workload->name, rank,
                      rank == 2   ? "512x512"
                      : rank == 3 ? "64x64x64"
                                  : "8x8x64x64");
    }
    return ks_arena_copy(rule->scope->arena, ks_format_shape(&shape).text);
}

const char *ks_allowed_values(struct ks_arena *arena, const struct ks_parameter_info *parameter)
{
    const char *words = parameter->words != NULL ? parameter->words : "";

    if (parameter->maximum != 0) {
        words = ks_arena_format(arena, "%s %" PRId64 "..%" PRId64, words, parameter->minimum,
                                parameter->maximum);
    }
    if (parameter->tile_rank > 0) {
        words = ks_arena_format(arena, "%s %.*s", words, (int)(2 * parameter->tile_rank - 1),
                                "AxBxCxD");
    }
    return ks_list_words(arena, words, ", ");
}

static bool parse_integer(const char *text, int64_t *number)
{
    const bool is_negative = text[0] == '-';
    uint64_t amount = 0;

    if (ks_parse_amount(text + is_negative, KS_COUNTS, &amount) != NULL) {
        return false;
    }
    *number = is_negative ? -(int64_t)amount : (int64_t)amount;
    return true;
}

static bool is_tile(const struct ks_parameter_info *parameter, const char *text,
                    struct ks_shape *tile)
{
    bool fits = ks_parse_shape(text, tile) == NULL && tile->rank == parameter->tile_rank;

    for (uint64_t axis = 0; fits && axis < tile->rank; axis++) {
        fits = tile->extent[axis] >= parameter->smallest_tile && tile->extent[axis] <= INT32_MAX;
    }
    return fits;
}

/* Accepts one of the tunable's words, and returns it as the kernel file spells it. */
static const char *accept_tunable(const struct ks_rule *rule, struct ks_value *value)
{
    const char *words = rule->parameter->words;
    int64_t number = 0;
    const char *plain = parse_integer(value->text, &number)
                            ? ks_arena_format(rule->scope->arena, "%" PRId64, number)
                            : value->text;

    if (strcasecmp(value->text, "all") == 0) {
        return words;
    }
    for (const char *word = words; *word != '\0'; word += *word == ' ') {
        const size_t length = strcspn(word, " ");

        if ((strncasecmp(word, value->text, length) == 0 && value->text[length] == '\0') ||
            (strncmp(word, plain, length) == 0 && plain[length] == '\0')) {
            return ks_arena_copy_span(rule->scope->arena, word, length);
        }
        word += length;
    }
    return reject(rule, value, "%s declares %.600s; give one of those, or all", rule->owner,
                  ks_list_words(rule->scope->arena, words, ", "));
}

struct ks_parameter_info ks_parameter_of_option(const struct ks_option *option)
{
    return (struct ks_parameter_info){
        .name = option->name,
        .help = option->help,
        .default_value = option->default_value,
        .words = option->words,
        .minimum = option->minimum,
        .maximum = option->maximum,
    };
}

const char *ks_accept_parameter(const struct ks_rule *rule, struct ks_value *value)
{
    const struct ks_parameter_info *parameter = rule->parameter;
    const char *word = ks_lower_copy(rule->scope->arena, value->text);
    struct ks_shape tile;
    int64_t number = 0;

    if (parameter->languages != 0) {
        return accept_tunable(rule, value);
    }
    if (ks_word_index(parameter->words, ' ', word) >= 0 ||
        (strcmp(word, parameter->default_value) == 0 && strchr(word, ' ') == NULL)) {
        return word;
    }
    if (ks_word_index(parameter->words, ' ', ks_plain_switch(word)) >= 0) {
        return ks_plain_switch(word);
    }
    if (parameter->maximum != 0 && parse_integer(word, &number) && number >= parameter->minimum &&
        number <= parameter->maximum) {
        return ks_arena_format(rule->scope->arena, "%" PRId64, number);
    }
    if (is_tile(parameter, word, &tile)) {
        return ks_arena_copy(rule->scope->arena, ks_format_shape(&tile).text);
    }

    return reject(rule, value, "%s takes %s%s", rule->owner,
                  ks_allowed_values(rule->scope->arena, parameter),
                  parameter->smallest_tile > 0 ? " (each from 1)" : "");
}

const char *ks_accept_anything(const struct ks_rule *rule, struct ks_value *value)
{
    int64_t number = 0;

    if (parse_integer(value->text, &number)) {
        return ks_arena_format(rule->scope->arena, "%" PRId64, number);
    }
    value->objection = "that is not one word";
    return strpbrk(value->text, " \t=") == NULL ? ks_lower_copy(rule->scope->arena, value->text)
                                                : NULL;
}
