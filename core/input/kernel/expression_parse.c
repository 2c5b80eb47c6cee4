/* The parser uses precedence climbing. It keeps its first failure, and skips the rest of the
 * text. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "core/input/kernel/expression_tree.h"
#include "core/util/text.h"
#include "workloads/recipe.h"

struct parser {
    struct ks_arena *arena;
    struct ks_expression *expression;
    const char *rest;
    size_t depth;
    struct ks_message complaint;
    bool takes_fractions;
};

/* A sign must come before any shorter sign that it starts with, as `<<` does before `<`. */
static const struct infix {
    const char *sign;
    int precedence;
    enum ks_operation operation;
} infixes[] = {
    {"||", 1, KS_OR},       {"&&", 2, KS_AND},        {"|", 3, KS_BIT_OR},
    {"^", 4, KS_BIT_XOR},   {"&", 5, KS_BIT_AND},     {"==", 6, KS_EQUAL},
    {"!=", 6, KS_UNEQUAL},  {"<<", 8, KS_SHIFT_LEFT}, {">>", 8, KS_SHIFT_RIGHT},
    {"<=", 7, KS_AT_MOST},  {">=", 7, KS_AT_LEAST},   {"<", 7, KS_LESS},
    {">", 7, KS_GREATER},   {"+", 9, KS_ADD},         {"-", 9, KS_SUBTRACT},
    {"*", 10, KS_MULTIPLY}, {"/", 10, KS_DIVIDE},     {"%", 10, KS_REMAINDER},
};

static const struct ks_node *parse_choice(struct parser *parser);

__attribute__((format(printf, 2, 3))) static const struct ks_node *complain(struct parser *parser,
                                                                            const char *format, ...)
{
    static const struct ks_node nothing = {.operation = KS_NUMBER};
    va_list arguments;

    va_start(arguments, format);
    if (parser->complaint.text[0] == '\0') {
        vsnprintf(parser->complaint.text, sizeof parser->complaint.text, format, arguments);
    }
    va_end(arguments);
    parser->rest = "";
    return &nothing;
}

static const struct ks_node *expected(struct parser *parser, const char *what)
{
    return *parser->rest == '\0'
               ? complain(parser, "expected %s at its end", what)
               : complain(parser, "expected %s before '%.20s'", what, parser->rest);
}

static bool sees(struct parser *parser, const char *sign)
{
    parser->rest += strspn(parser->rest, " \t");
    return strncmp(parser->rest, sign, strlen(sign)) == 0;
}

static bool takes(struct parser *parser, const char *sign)
{
    const bool is_there = sees(parser, sign);

    parser->rest += is_there ? strlen(sign) : 0;
    return is_there;
}

static void demand(struct parser *parser, const char *sign)
{
    if (!takes(parser, sign)) {
        expected(parser, ks_arena_format(parser->arena, "'%s'", sign));
    }
}

static void refuse_word(struct parser *parser, const struct ks_node *node)
{
    if (node->word != NULL) {
        complain(parser, "%s is a word or has words for values, so only == and != take it",
                 node->word);
    }
}

static const struct ks_node *make(struct parser *parser, struct ks_node node)
{
    if (++parser->expression->node_count > KS_MAX_EXPRESSION_NODES) {
        return complain(parser, "it is past the limit of 1,000 terms");
    }
    for (size_t index = 0; index < 3 && node.operands[index] != NULL; index++) {
        node.is_real |= node.operands[index]->is_real;
        if (node.operation != KS_EQUAL && node.operation != KS_UNEQUAL) {
            refuse_word(parser, node.operands[index]);
        }
    }
    if (node.is_real && node.operation != KS_NUMBER &&
        (node.operation < KS_ADD || node.operation > KS_DIVIDE)) {
        return complain(parser, "only + - * and / take a fraction");
    }
    return memcpy(KS_NEW(parser->arena, struct ks_node, 1), &node, sizeof node);
}

static const struct ks_node *constant(struct parser *parser, int64_t number)
{
    return make(parser, (struct ks_node){KS_NUMBER, .number = number});
}

static const struct ks_node *combine(struct parser *parser, enum ks_operation operation,
                                     const struct ks_node *left, const struct ks_node *right)
{
    return make(parser, (struct ks_node){operation, .operands = {left, right}});
}

/* Takes a name, or a number with any letters and dots that follow it. */
static char *take_word(struct parser *parser)
{
    const char *start = parser->rest += strspn(parser->rest, " \t");

    parser->rest += strspn(start, KS_WORD_CHARACTERS ".");
    return ks_arena_copy_span(parser->arena, start, (size_t)(parser->rest - start));
}

static const struct ks_node *parse_number(struct parser *parser, const char *word)
{
    const bool is_hexadecimal = strncasecmp(word, "0x", 2) == 0;
    char *end = NULL;

    errno = 0;

    const int64_t number = strtoll(word, &end, is_hexadecimal ? 16 : 10);

    if (errno != 0) {
        return complain(parser, "%.40s overflows 64 bits", word);
    }
    if (end[strspn(end, "uUlL")] != '\0' || (word[0] == '0' && isdigit((unsigned char)word[1]))) {
        return complain(parser, "%.40s is not a plain whole number", word);
    }

    /* Elsewhere in these files 2^20 is a power, so C's meaning would surprise the user. */
    if ((number == 2 || number == 10) && sees(parser, "^")) {
        return complain(parser, "here ^ would be C's exclusive or; write a power of two as 1 << N");
    }
    return constant(parser, number);
}

static const struct ks_node *parse_sizeof(struct parser *parser)
{
    const char *type = ks_lower(take_word(parser));
    const uint32_t bytes = ks_dtype_describe(ks_dtype_named(type)).bytes;

    demand(parser, ")");
    if (ks_word_index("dtype ks_t", ' ', type) >= 0) {
        return make(parser, (struct ks_node){.operation = KS_DTYPE_BYTES});
    }
    return bytes > 0 ? constant(parser, bytes)
                     : complain(parser, "sizeof takes dtype, or a type such as f32");
}

static const struct ks_node *parse_call(struct parser *parser, const char *name)
{
    static const enum ks_operation operations[] = {KS_MIN, KS_MAX, KS_CEIL_DIV, KS_LOG2};
    const int function = ks_word_index("min max ceil_div log2", ' ', name);

    if (strcmp(name, "sizeof") == 0) {
        return parse_sizeof(parser);
    }
    if (function < 0) {
        return complain(parser,
                        "unknown function '%.40s'; there are min, max, ceil_div, log2 and sizeof",
                        name);
    }

    const struct ks_node *result = parse_choice(parser);

    if (operations[function] == KS_LOG2) {
        demand(parser, ")");
        return combine(parser, KS_LOG2, constant(parser, 0), result);
    }
    demand(parser, ",");
    do {
        result = combine(parser, operations[function], result, parse_choice(parser));
    } while (operations[function] != KS_CEIL_DIV && takes(parser, ","));
    demand(parser, ")");
    return result;
}

/* Leaves `node` a KS_NUMBER if nothing has this name. */
static void look_up(const struct ks_names *names, const char *name, struct ks_node *node)
{
    for (size_t index = 0; index < names->axis_count; index++) {
        if (strcmp(names->axes[index], name) == 0) {
            *node = (struct ks_node){KS_AXIS, .number = (int64_t)index};
            return;
        }
    }
    for (size_t index = names->tunable_count; index-- > 0;) {
        const struct ks_parameter_info *tunable = &names->tunables[index];

        if (strcmp(tunable->name, name) == 0) {
            const bool has_words = tunable->words[strspn(tunable->words, KS_DIGITS "- ")] != '\0';

            node->operation = KS_TUNABLE;
            node->number = ks_given_of(tunable->default_value).number;
            node->tunables |= UINT64_C(1) << index;
            node->word = has_words ? tunable->name : node->word;
        }
    }
    if (strcmp("elements", name) == 0) {
        node->operation = KS_ELEMENTS;
    }
    for (size_t index = 0; index < names->counter_count; index++) {
        if (strcmp(names->counters[index], name) == 0) {
            *node = (struct ks_node){KS_COUNTER, .number = (int64_t)index};
        }
    }
}

/* A language that has no define of this name sees the first one. Gives NULL if there is none at
 * all. The define's terms count towards the limit, which so bounds the time of an evaluation. */
static const struct ks_node *use_define(struct parser *parser, const char *name)
{
    struct ks_expression *expression = parser->expression;
    const struct ks_formulas *defines = &expression->names->defines;
    const struct ks_node *used = NULL;

    for (size_t index = 0; index < defines->count; index++) {
        const struct ks_formula *define = &defines->items[index];

        if (strcmp(define->name, name) != 0) {
            continue;
        }
        expression->node_count += define->value.node_count;
        expression->tunables |= define->value.tunables;
        if (used != NULL || define->value.by_language != NULL) {
            expression->by_language = define->name;
        }

        const struct ks_node *own = combine(parser, KS_DEFINE, define->value.root, NULL);
        const struct ks_node test = {KS_IN_LANGUAGE, .number = define->languages};

        used = used == NULL
                   ? own
                   : make(parser,
                          (struct ks_node){KS_CHOOSE, .operands = {make(parser, test), own, used}});
    }
    return used;
}

static const struct ks_node *parse_name(struct parser *parser, const char *name)
{
    const struct ks_names *names = parser->expression->names;
    struct ks_node node = {.operation = KS_NUMBER};
    const char *known = NULL;

    look_up(names, name, &node);
    if (node.operation != KS_NUMBER) {
        parser->expression->tunables |= node.tunables;
        parser->expression->counters |= node.operation == KS_COUNTER ? 1U << node.number : 0;
        return make(parser, node);
    }

    for (size_t index = 0; index < names->tunable_count; index++) {
        if (ks_word_index(names->tunables[index].words, ' ', name) >= 0) {
            return make(parser,
                        (struct ks_node){KS_NUMBER, ks_given_of(name).number, .word = name});
        }
    }

    const struct ks_node *define = use_define(parser, name);

    if (define != NULL) {
        return define;
    }
    for (size_t index = 0; index < names->axis_count; index++) {
        known = ks_join(parser->arena, known, ", ", names->axes[index]);
    }
    for (size_t index = 0; index < names->tunable_count; index++) {
        known = ks_join(parser->arena, known, ", ", names->tunables[index].name);
    }
    for (size_t index = 0; index < names->counter_count; index++) {
        known = ks_join(parser->arena, known, ", ", names->counters[index]);
    }
    for (size_t index = 0; index < names->defines.count; index++) {
        known = ks_join(parser->arena, known, ", ", names->defines.items[index].name);
    }
    return complain(parser, "unknown name '%.40s'; there are %s, elements", name, known);
}

bool ks_is_named(struct ks_arena *arena, const struct ks_names *names, const char *name)
{
    struct parser parser = {arena, &(struct ks_expression){.names = names}, .rest = ""};

    parse_name(&parser, name);
    return parser.complaint.text[0] == '\0';
}

/* Parses a number such as 0.5, 1e-3 or 2.0f. Returns NULL if something else comes next. */
static const struct ks_node *parse_fraction(struct parser *parser)
{
    const size_t digits = strspn(parser->rest, KS_DIGITS);
    char *end = NULL;

    if (parser->rest[digits] != '.' &&
        (digits == 0 || tolower((unsigned char)parser->rest[digits]) != 'e')) {
        return NULL;
    }

    const double fraction = strtod(parser->rest, &end);

    if (end <= parser->rest + digits) {
        return NULL;
    }
    parser->rest = end + (tolower((unsigned char)*end) == 'f');
    return make(parser, (struct ks_node){KS_NUMBER, .is_real = true, .fraction = fraction});
}

static const struct ks_node *parse_primary(struct parser *parser)
{
    if (takes(parser, "(")) {
        const struct ks_node *inner = parse_choice(parser);

        demand(parser, ")");
        return inner;
    }

    const struct ks_node *fraction = parser->takes_fractions ? parse_fraction(parser) : NULL;

    if (fraction != NULL) {
        return fraction;
    }

    char *word = take_word(parser);

    if (*word == '\0') {
        return expected(parser, "a number or a name");
    }
    if (isdigit((unsigned char)*word) || *word == '.') {
        return parse_number(parser, word);
    }
    return takes(parser, "(") ? parse_call(parser, ks_lower(word)) : parse_name(parser, word);
}

static const struct ks_node *parse_unary(struct parser *parser)
{
    static const struct {
        const char *sign;
        int64_t left;
        enum ks_operation operation;
    } prefixes[] = {
        {"-", 0, KS_SUBTRACT}, {"+", 0, KS_ADD}, {"!", 0, KS_EQUAL}, {"~", -1, KS_BIT_XOR}};
    const struct ks_node *node = NULL;

    if (++parser->depth > KS_MAX_EXPRESSION_DEPTH) {
        node = complain(parser, "it is nested past the limit of 64");
    }
    for (size_t index = 0; node == NULL && index < KS_COUNT(prefixes); index++) {
        if (takes(parser, prefixes[index].sign)) {
            const struct ks_node *operand = parse_unary(parser);

            refuse_word(parser, operand);
            node = combine(parser, prefixes[index].operation,
                           constant(parser, prefixes[index].left), operand);
        }
    }
    node = node != NULL ? node : parse_primary(parser);
    parser->depth--;
    return node;
}

static const struct ks_node *parse_binary(struct parser *parser, int least_precedence)
{
    const struct ks_node *left = parse_unary(parser);

    for (;;) {
        const struct infix *infix = infixes;

        while (infix < infixes + KS_COUNT(infixes) && !sees(parser, infix->sign)) {
            infix++;
        }
        if (infix == infixes + KS_COUNT(infixes) || infix->precedence < least_precedence) {
            return left;
        }
        demand(parser, infix->sign);
        left = combine(parser, infix->operation, left, parse_binary(parser, infix->precedence + 1));
    }
}

static const struct ks_node *parse_choice(struct parser *parser)
{
    struct ks_node choice = {KS_CHOOSE, .operands = {parse_binary(parser, 1)}};

    if (!takes(parser, "?")) {
        return choice.operands[0];
    }
    parser->depth++;
    choice.operands[1] = parse_choice(parser);
    demand(parser, ":");
    choice.operands[2] = parse_choice(parser);
    parser->depth--;
    return make(parser, choice);
}

enum ks_status ks_expression_parse(struct ks_arena *arena, const struct ks_names *names,
                                   const struct ks_value *value, bool takes_fractions,
                                   struct ks_expression *expression, struct ks_message *error)
{
    struct parser parser = {arena, expression, .rest = value->text,
                            .takes_fractions = takes_fractions};

    *expression = (struct ks_expression){value->text, value->file, value->line, .names = names};
    expression->root = parse_choice(&parser);
    if (*parser.rest != '\0') {
        expected(&parser, "an operator");
    }
    refuse_word(&parser, expression->root);
    return parser.complaint.text[0] == '\0'
               ? KS_OK
               : ks_fail_at(error, value, "in '%.200s': %s", value->text, parser.complaint.text);
}
