#include "native/entry.h"

#include <inttypes.h>

#include "native/calls.h"

__asm__(".pushsection .rodata\n"
        "made_of_text: .incbin \"native/fit/made_of.h\"\n.byte 0\n"
        "conversions_text: .incbin \"native/fit/conversions.hpp\"\n.byte 0\n"
        ".popsection");
extern __attribute__((visibility("hidden"))) const char made_of_text[];
extern __attribute__((visibility("hidden"))) const char conversions_text[];

/* Conversions of sign are allowed, since `i32 n` is fine for a size_t. */
static const char *const HEAD = "#pragma GCC diagnostic error \"-Wconversion\"\n"
                                "#pragma GCC diagnostic error \"-Wfloat-conversion\"\n"
                                "#pragma GCC diagnostic ignored \"-Wsign-conversion\"\n"
                                "#ifdef __cplusplus\n"
                                "#define KS_EXTERN extern \"C\"\n"
                                "#define KS_ASSERT static_assert\n"
                                "#define KS_AUTO auto\n"
                                "#else\n"
                                "#define KS_EXTERN extern\n"
                                "#define KS_ASSERT __extension__ _Static_assert\n"
                                "#define KS_AUTO __auto_type\n"
                                "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
                                "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
                                "#pragma GCC diagnostic error \"-Wint-conversion\"\n"
                                "#endif\n";

#define PARAMETERS "(const __UINT64_TYPE__ *ks_words, void *const *ks_buffers)"
#define EXPORTED   "KS_EXTERN __attribute__((visibility(\"default\")))"
#define WRONG_SIZE "\"%s has %" PRIu64 " bytes, which is not the size of its parameter\""

/* One argument, while its text is written. */
struct argument {
    FILE *text;
    const struct ks_argument *given;
    const struct native_conversion *conversion;
    bool is_cxx;
    bool is_converted;
    struct ks_struct value;
    size_t word;
    struct ks_message place;
    char name[32];
};

struct ks_message native_place_of_call(const struct ks_launch *launch)
{
    const size_t count = launch->argument_count;
    struct ks_message place;

    (void)ks_say(&place, KS_OK, "the call of %.200s with %zu arguments", launch->function,
                 count - (count > 0 && launch->arguments[count - 1].kind == KS_ARGUMENT_RESULT));
    return place;
}

struct ks_message native_place_of_argument(const struct ks_launch *launch, size_t index)
{
    struct ks_message place;

    (void)ks_say(&place, KS_OK, "argument %zu of %.200s (%.200s)", index + 1, launch->function,
                 launch->arguments[index].text);
    return place;
}

static const char *type_of(const struct ks_argument *argument)
{
    return ks_dtype_describe(argument->dtype).in[KS_LANGUAGE_C];
}

/* Fills `arguments`, and returns the number of those that are parameters. */
static size_t list_arguments(FILE *text, const struct ks_source_request *request,
                             const struct native_wiring *wiring, size_t number,
                             struct argument *arguments)
{
    const struct ks_launch *launch = &request->launches[number];
    const bool is_declared = (wiring->undeclared >> number & 1) == 0;
    size_t count = 0;

    for (size_t index = 0, word = 0; index < launch->argument_count; index++) {
        const struct ks_argument *given = &launch->arguments[index];
        const struct native_conversion *conversion = &wiring->conversions[number][index];

        arguments[index] = (struct argument){
            text,
            given,
            conversion,
            wiring->is_cxx,
            is_declared && (conversion->is_needed || (wiring->is_cxx && ks_is_struct(given))),
            ks_value_of(request, given),
            word,
            native_place_of_argument(launch, index),
            ""};
        (void)snprintf(arguments[index].name, sizeof arguments->name, "ks_%zu_%zu", number, index);
        word += native_words_of(request, given);
        count += given->kind != KS_ARGUMENT_RESULT;
    }
    return count;
}

/* ---- An argument --------------------------------------------------------------------------- */

/* Declares NAME_type, which is that of the argument's copy, or the one that it is converted to. */
static void write_type(const struct argument *argument)
{
    FILE *text = argument->text;
    const struct ks_argument *given = argument->given;

    (void)fprintf(text, "#line 1 \"%s\"\n", argument->place.text);
    if (argument->is_converted && !argument->is_cxx) {
        (void)fprintf(text, "typedef %s %s_type;", argument->conversion->type, argument->name);
        if (ks_is_struct(given)) {
            (void)fprintf(text, "KS_ASSERT(sizeof(%s_type) == %" PRIu64 ", " WRONG_SIZE ");",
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
            (void)fprintf(text, "%s ks_%zu;", type_of(&argument->value.members[index]), index);
        }
        (void)fprintf(text, "} %s_type;", argument->name);
    }
    (void)fputc('\n', text);
}

/* Each call has a copy of its own, which the function may change. */
static void write_copy(const struct argument *argument)
{
    FILE *text = argument->text;
    const char *name = argument->name;

    if (argument->given->kind == KS_ARGUMENT_BUFFER) {
        (void)fprintf(text, "void *const %s = ks_buffers[ks_words[%zu]];\n", name, argument->word);
        return;
    }
    if (!ks_is_struct(argument->given)) {
        (void)fprintf(text, "%s %s[1];", type_of(argument->given), name);
    } else if (argument->is_converted) {
        (void)fprintf(text, "char %s[%" PRIu64 "] __attribute__((__aligned__(64)));", name,
                      argument->value.bytes);
    } else {
        (void)fprintf(text, "%s_type %s[1];", name, name);
    }
    (void)fprintf(text, "__builtin_memcpy(%s, ks_words + %zu, sizeof %s);\n", name, argument->word,
                  name);
}

/* A 16-bit float may be seen as its bits. */
static void write_value(const struct argument *argument)
{
    FILE *text = argument->text;
    const struct ks_argument *given = argument->given;
    const char *name = argument->name;
    const bool is_by_value = given->kind == KS_ARGUMENT_SCALAR || given->kind == KS_ARGUMENT_STRUCT;
    const bool is_bytes = given->kind == KS_ARGUMENT_BUFFER && given->dtype == KS_U8;

    if (!argument->is_converted && given->kind == KS_ARGUMENT_BUFFER) {
        (void)fprintf(text, "(%s *)%s", is_bytes && !argument->is_cxx ? "void" : type_of(given),
                      name);
    } else if (!argument->is_converted) {
        (void)fprintf(text, "%s%s", is_by_value ? "*" : "", name);
    } else if (!argument->is_cxx) {
        (void)fprintf(text, is_by_value ? "*(%s_type *)%s" : "(void *)%.0s%s", name, name);
    } else if (ks_is_struct(given)) {
        (void)fprintf(text, "%s_type{%s}", name, name);
    } else if (is_bytes) {
        (void)fprintf(text, "ks_bytes{%s}", name);
    } else {
        (void)fprintf(text, "ks_buffer_of<%s>{%s}",
                      given->dtype == KS_F16 ? "unsigned short" : type_of(given), name);
    }
}

/* ---- A launch ------------------------------------------------------------------------------ */

/* A buffer of one element takes any number, as by a cast. A longer one takes the result's bytes. */
static void write_result(const struct argument *result, uint64_t bytes, const char *function)
{
    const struct ks_dtype_info type = ks_dtype_describe(result->given->dtype);
    FILE *text = result->text;

    (void)fprintf(text, "#line 1 \"the result of %.200s\"\n", function);
    if (bytes != type.bytes) {
        (void)fprintf(text,
                      "KS_ASSERT(sizeof ks_result == %" PRIu64 ", \"it does not fill the %" PRIu64
                      " bytes of %s\"); __builtin_memcpy(ks_buffers[ks_words[%zu]], &ks_result, "
                      "sizeof ks_result);\n",
                      bytes, bytes, result->given->text, result->word);
        return;
    }
    if (type.kind != 'f' || result->given->dtype == KS_BF16) {
        (void)fprintf(
            text,
            "KS_ASSERT(__builtin_classify_type(ks_result) != __builtin_classify_type(.0), "
            "\"it is a float, and %s is %s\");",
            result->given->text, type.name);
    }
    (void)fprintf(text, "*(%s *)ks_buffers[ks_words[%zu]] = (%s)ks_result;\n",
                  type_of(result->given), result->word, type_of(result->given));
}

static void write_declaration(FILE *text, const struct ks_launch *launch, size_t number,
                              const struct argument *arguments, size_t count, uint64_t result_bytes)
{
    const struct ks_argument *result = &launch->arguments[count];
    const uint64_t elements =
        result_bytes > 0 ? result_bytes / ks_dtype_describe(result->dtype).bytes : 0;

    if (elements > 1) {
        (void)fprintf(text, "typedef struct { %s ks_parts[%" PRIu64 "]; }", type_of(result),
                      elements);
    } else {
        (void)fprintf(text, "typedef %s", elements == 1 ? type_of(result) : "void");
    }
    (void)fprintf(text, " ks_%zu_result; KS_EXTERN ks_%zu_result ks_%zu_function(%s", number,
                  number, number, count == 0 ? "void" : "");
    for (size_t index = 0; index < count; index++) {
        const struct ks_argument *given = arguments[index].given;

        (void)fprintf(text, "%s%s%s", index > 0 ? ", " : "",
                      given->kind == KS_ARGUMENT_SCALAR   ? type_of(given)
                      : given->kind == KS_ARGUMENT_STRUCT ? arguments[index].name
                                                          : "void *",
                      given->kind == KS_ARGUMENT_STRUCT ? "_type" : "");
    }
    (void)fprintf(text, ") __asm__(\"%s\");\n", launch->function);
}

/* #line names each line after its call or argument, so that the compiler's errors carry that
 * name. */
static void write_launch(FILE *text, const struct ks_source_request *request,
                         const struct native_wiring *wiring, size_t number)
{
    const struct ks_launch *launch = &request->launches[number];
    const struct ks_message place = native_place_of_call(launch);
    struct argument arguments[NATIVE_MOST_ARGUMENTS];
    const size_t count = list_arguments(text, request, wiring, number, arguments);
    const bool returns = count < launch->argument_count;
    const uint64_t result_bytes =
        returns ? request->views[launch->arguments[count].value].bytes : 0;
    struct ks_message function;

    (void)ks_say(&function, KS_OK, "%s", launch->function);
    for (size_t index = 0; index < count; index++) {
        write_type(&arguments[index]);
    }
    if ((wiring->undeclared >> number & 1) != 0) {
        write_declaration(text, launch, number, arguments, count, result_bytes);
        (void)ks_say(&function, KS_OK, "ks_%zu_function", number);
    }
    (void)fprintf(text, "%s void ks_launch_%zu" PARAMETERS "\n{\n",
                  wiring->has_entry ? "static" : "KS_EXTERN", number);
    for (size_t index = 0; index < count; index++) {
        write_copy(&arguments[index]);
    }

    (void)fprintf(text, "(void)ks_words, (void)ks_buffers;\n#line 1 \"%s\"\n%s%s(\n", place.text,
                  returns ? "const KS_AUTO ks_result = " : "", function.text);
    for (size_t index = 0; index < count; index++) {
        (void)fprintf(text, "#line 1 \"%s\"\n", arguments[index].place.text);
        write_value(&arguments[index]);
        (void)fputs(index + 1 < count ? ",\n" : "\n", text);
    }
    (void)fprintf(text, "#line 1 \"%s\"\n);\n", place.text);
    if (returns) {
        write_result(&arguments[count], result_bytes, launch->function);
    }
    (void)fputs("}\n", text);
}

/* ---- The whole unit ------------------------------------------------------------------------ */

static void write_dispatch(FILE *text, const struct ks_source_request *request,
                           const struct native_wiring *wiring)
{
    (void)fputs("#line 1 \"the launches\"\n", text);
    for (size_t number = 0; number < request->launch_count; number++) {
        if ((wiring->launches >> number & 1) == 0) {
            (void)fprintf(text, "KS_EXTERN void ks_launch_%zu" PARAMETERS ";\n", number);
        }
    }
    (void)fputs(EXPORTED " void " NATIVE_ENTRY PARAMETERS "\n{\nfor (;;) switch (*ks_words++) {\n",
                text);
    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_launch *launch = &request->launches[number];
        size_t words = 0;

        for (size_t index = 0; index < launch->argument_count; index++) {
            words += native_words_of(request, &launch->arguments[index]);
        }
        (void)fprintf(text,
                      "case %zu: ks_launch_%zu(ks_words, ks_buffers); ks_words += %zu; break;\n",
                      number, number, words);
    }
    (void)fputs("default: return;\n}\n}\n", text);
}

/* Writes the test of a buffer that was converted in C. */
static void write_probe(const struct argument *argument)
{
    const struct ks_argument *given = argument->given;

    if (argument->is_converted && !argument->is_cxx && !ks_is_struct(given)) {
        (void)fprintf(argument->text,
                      "if (!KS_IS_MADE_OF(%s_type, %s) && !KS_IS_MADE_OF(%s_type, %s))\n"
                      "return \"%s points to %s, but its parameter points to %s, which is not made "
                      "of those\";\n",
                      argument->name, type_of(given), argument->name,
                      given->dtype == KS_F16 ? "short" : type_of(given), argument->place.text,
                      ks_dtype_describe(given->dtype).name, argument->conversion->type);
    }
}

static bool has_conversions(const struct ks_source_request *request,
                            const struct native_wiring *wiring)
{
    bool has = false;

    for (size_t number = 0; number < request->launch_count; number++) {
        struct argument arguments[NATIVE_MOST_ARGUMENTS];

        for (size_t left = list_arguments(NULL, request, wiring, number, arguments); left > 0;
             left--) {
            has |= (wiring->launches >> number & 1) != 0 && arguments[left - 1].is_converted;
        }
    }
    return has;
}

/* Its initializers are too long on purpose, so it passes for a system header, which gets no warning. */
static void write_misfit(FILE *text, const struct ks_source_request *request,
                         const struct native_wiring *wiring)
{
    (void)fprintf(text, "# 1 \"the test of the buffers' types\" 3\n%s", made_of_text);
    (void)fprintf(text, EXPORTED " const char *" NATIVE_MISFIT "_%d(void)\n{\n",
                  __builtin_ctz(wiring->launches));
    for (size_t number = 0; number < request->launch_count; number++) {
        struct argument arguments[NATIVE_MOST_ARGUMENTS];
        const size_t count = list_arguments(text, request, wiring, number, arguments);

        for (size_t index = 0; index < count && (wiring->launches >> number & 1) != 0; index++) {
            write_probe(&arguments[index]);
        }
    }
    (void)fputs("return 0;\n}\n", text);
}

void native_write_entry(FILE *text, const struct ks_source_request *request,
                        const struct native_wiring *wiring)
{
    const bool converts = has_conversions(request, wiring);

    (void)fprintf(text, "%s%s", converts && wiring->is_cxx ? conversions_text : "", HEAD);
    for (size_t number = 0; number < request->launch_count; number++) {
        if ((wiring->launches >> number & 1) != 0) {
            write_launch(text, request, wiring, number);
        }
    }
    if (wiring->has_entry) {
        write_dispatch(text, request, wiring);
    }
    if (converts && !wiring->is_cxx) {
        write_misfit(text, request, wiring);
    }
}
