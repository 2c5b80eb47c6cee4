#include "native/arguments.h"

#include <inttypes.h>

#define WRONG_SIZE "\"%s has %" PRIu64 " bytes, which is not the size of its parameter\""

/* What __builtin_classify_type gives. Integers, enumerations and booleans come before pointers. */
enum { POINTER_CLASS = 5, REAL_CLASS = 8 };

/* A 16-bit float may be seen as its bits. */
static const char *element_of(const struct ks_argument *given)
{
    return given->dtype == KS_F16 ? "unsigned short" : native_type_of(given);
}

void native_write_type(const struct native_argument *argument)
{
    FILE *text = argument->text;
    const struct ks_argument *given = argument->given;

    (void)fprintf(text, "#line 1 \"%s\"\n", argument->place.text);
    if (argument->is_converted && !argument->is_cxx) {
        (void)fprintf(text, "typedef %s %s_type;", argument->type, argument->name);
        if (ks_is_struct(given)) {
            (void)fprintf(text, "_Static_assert(sizeof(%s_type) == %" PRIu64 ", " WRONG_SIZE ");",
                          argument->name, argument->value.bytes, argument->place.text,
                          argument->value.bytes);
        }
    } else if (ks_is_struct(given) && argument->is_converted) {
        (void)fprintf(text, "KS_STRUCT%s(%s_type, %" PRIu64 ", " WRONG_SIZE ")",
                      ks_is_pointer(given) ? "_POINTER" : "", argument->name, argument->value.bytes,
                      argument->place.text, argument->value.bytes);
    } else if (ks_is_struct(given)) {
        (void)fprintf(text, "typedef struct given_%s {", argument->name);
        for (size_t index = 0; index < argument->value.member_count; index++) {
            (void)fprintf(text, "%s ks_%zu;", native_type_of(&argument->value.members[index]),
                          index);
        }
        (void)fprintf(text, "} %s_type;", argument->name);
    }
    (void)fputc('\n', text);
}

void native_write_copy(const struct native_argument *argument)
{
    FILE *text = argument->text;
    const char *name = argument->name;

    if (argument->given->kind == KS_ARGUMENT_BUFFER) {
        (void)fprintf(text, "void *const %s = ks_buffers[ks_words[%zu]];\n", name, argument->word);
        return;
    }
    if (!ks_is_struct(argument->given)) {
        (void)fprintf(text, "%s %s[1];", native_type_of(argument->given), name);
    } else if (argument->is_converted) {
        (void)fprintf(text, "char %s[%" PRIu64 "] __attribute__((__aligned__(64)));", name,
                      argument->value.bytes);
    } else {
        (void)fprintf(text, "%s_type %s[1];", name, name);
    }
    (void)fprintf(text, "__builtin_memcpy(%s, ks_words + %zu, sizeof %s);\n", name, argument->word,
                  name);
}

void native_write_value(const struct native_argument *argument)
{
    FILE *text = argument->text;
    const struct ks_argument *given = argument->given;
    const char *name = argument->name;
    const bool is_by_value = given->kind == KS_ARGUMENT_SCALAR || given->kind == KS_ARGUMENT_STRUCT;
    const bool is_bytes = given->kind == KS_ARGUMENT_BUFFER && given->dtype == KS_U8;

    (void)fprintf(text, "#line 1 \"%s\"\n", argument->place.text);
    if (!argument->is_converted && given->kind == KS_ARGUMENT_BUFFER) {
        (void)fprintf(text, "(%s *)%s",
                      is_bytes && !argument->is_cxx ? "void" : native_type_of(given), name);
    } else if (!argument->is_converted) {
        (void)fprintf(text, "%s%s", is_by_value ? "*" : "", name);
    } else if (!argument->is_cxx) {
        (void)fprintf(text, is_by_value ? "*(%s_type *)%s" : "(void *)%.0s%s", name, name);
    } else if (ks_is_struct(given)) {
        (void)fprintf(text, "%s_type{%s}", name, name);
    } else if (is_by_value) {
        (void)fprintf(text, "ks_number<%s>{*%s}", native_type_of(given), name);
    } else if (is_bytes) {
        (void)fprintf(text, "ks_bytes{%s}", name);
    } else {
        (void)fprintf(text, "ks_buffer_of<%s>{%s}", element_of(given), name);
    }
}

void native_write_probe(const struct native_argument *argument, const char *complaint)
{
    (void)fprintf(
        argument->text,
        "if (!KS_IS_MADE_OF(%s_type, %s) && !KS_IS_MADE_OF(%s_type, %s)) return \"%s\";\n",
        argument->name, native_type_of(argument->given), argument->name,
        element_of(argument->given), complaint);
}

/* ---- A result ------------------------------------------------------------------------------ */

struct ks_message native_misfit_of_result(const struct native_argument *result,
                                          const char *function)
{
    struct ks_message complaint;

    (void)ks_say(&complaint, KS_OK,
                 "what %.200s returns is not made of %s, as %s is; u8 takes anything", function,
                 ks_dtype_describe(result->given->dtype).name, result->given->text);
    return complaint;
}

static void write_bytes(const struct native_argument *result, uint64_t bytes, const char *function)
{
    (void)fprintf(result->text,
                  "_Static_assert(sizeof " NATIVE_RESULT " == %" PRIu64
                  ", \"what %.200s returns does not fill the %" PRIu64
                  " bytes of %s\"); __builtin_memcpy(ks_buffers[ks_words[%zu]], &" NATIVE_RESULT
                  ", sizeof " NATIVE_RESULT ");",
                  bytes, function, bytes, result->given->text, result->word);
    if (result->is_converted && result->is_cxx) {
        (void)fprintf(result->text,
                      "_Static_assert((ks_fits<decltype(" NATIVE_RESULT "), %s>::ks_is), \"%s\");",
                      element_of(result->given), native_misfit_of_result(result, function).text);
    }
}

/* A wider integer, as size_t often is, must have a value that fits with a sign or without. */
static void write_number(const struct native_argument *result, const char *function)
{
    const struct ks_dtype_info type = ks_dtype_describe(result->given->dtype);
    const bool is_real = type.kind == 'f' && result->given->dtype != KS_BF16;
    const char *name = result->given->text;

    (void)fprintf(result->text,
                  "_Static_assert(__builtin_classify_type(" NATIVE_RESULT
                  ") < %d || __builtin_classify_type(" NATIVE_RESULT
                  ") == %d, \"%.200s does not return %s, and %s is one %s\");",
                  POINTER_CLASS, is_real ? REAL_CLASS : 0, function,
                  is_real ? "one real number" : "an integer", name, type.name);
    if (!is_real && type.bytes < sizeof(int64_t)) {
        (void)fprintf(
            result->text,
            "if ((unsigned long long)(((long long)" NATIVE_RESULT " >> %u) + 1) > 2) { ks_print(2, "
            "\"%%s returned %%lld, which %s cannot hold\\n\", \"%.200s\", (long long)" NATIVE_RESULT
            "); __builtin_abort(); }",
            8 * type.bytes - 1, name, function);
    }
    (void)fprintf(result->text, "*(%s *)ks_buffers[ks_words[%zu]] = (%s)" NATIVE_RESULT ";",
                  native_type_of(result->given), result->word, native_type_of(result->given));
}

void native_write_result(const struct native_argument *result, uint64_t bytes, const char *function)
{
    (void)fprintf(result->text, "#line 1 \"the result of %.200s\"\n", function);
    if (bytes > result->value.bytes) {
        write_bytes(result, bytes, function);
    } else {
        write_number(result, function);
    }
    (void)fputc('\n', result->text);
}
