#include "native/complaints.h"

#include "native/arguments.h"
#include "native/dialects.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* The text of the first error at that place, after the word `error`; or NULL. */
static const char *error_at(const char *log, const struct ks_message *place)
{
    for (const char *found = log; (found = strstr(found, place->text)) != NULL;) {
        int length = 0;

        found += strlen(place->text);
        (void)sscanf(found, ":1%*[:0-9] error:%n", &length);
        if (length > 0) {
            return found + length;
        }
    }
    return NULL;
}

/* What follows `words` before `end`, or NULL. */
static const char *after(const char *text, const char *end, const char *words)
{
    const char *found = memmem(text, (size_t)(end - text), words, strlen(words));

    return found != NULL ? found + strlen(words) : NULL;
}

/* Whether an error, which may be NULL, has these words in its own line. */
static bool says(const char *error, const char *words)
{
    return error != NULL && after(error, strchrnul(error, '\n'), words) != NULL;
}

unsigned native_find_undeclared(const struct ks_source_request *request, const char *log)
{
    static const char *const signs[] = {"implicit declaration", "undeclared",   "not declared",
                                        "not been declared",    "not a member", "no member named"};
    unsigned found = 0;

    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_message place = native_place_of_call(&request->launches[number]);
        const char *error = error_at(log, &place);

        for (size_t index = 0; index < COUNT(signs); index++) {
            found |= (unsigned)says(error, signs[index]) << number;
        }
    }
    return found;
}

/* ---- A parameter's type in C --------------------------------------------------------------- */

/* Clang names the type in the error, and GCC in a note. Either may add what a typedef stands for.
 * Gives the name, without its opening quotation mark, and all that. */
static struct ks_message quoted_type(const char *error)
{
    const char *next = strstr(error, " error: ");
    const char *line_end = strchrnul(error, '\n');
    const char *start = after(error, line_end, "to parameter of ");
    struct ks_message type = {""};

    start = start != NULL
                ? after(start, line_end, "'")
                : after(error, next != NULL ? next : strchr(error, '\0'), "note: expected '");
    if (start != NULL) {
        (void)ks_say(&type, KS_OK, "%.*s", (int)strcspn(start, "\n"), start);
    }

    char *given = strstr(type.text, " but argument");

    if (given != NULL) {
        *given = '\0';
    }
    return type;
}

/* GCC spells two kinds of type as C does not. A vector is made of the same elements without its
 * word. */
static void respell(char *name)
{
    char *vector = strstr(name, "__vector(");
    char *complex = strstr(name, "complex ");

    if (vector != NULL && strchr(vector, ')') != NULL) {
        memmove(vector, strchr(vector, ')') + 1, strlen(strchr(vector, ')')));
    } else if (complex != NULL && (complex == name || complex[-1] == ' ') &&
               strchr("fdl", complex[strlen("complex ")]) != NULL) {
        memmove(complex + 1, complex, strlen(complex) + 1);
        complex[0] = '_';
        complex[1] = 'C';
    }
}

/* Returns false if the parameter is of another kind than the argument, or points to a pointer or to
 * a function. */
static bool find_type(const char *error, bool is_by_value, struct native_conversion *conversion)
{
    struct ks_message type = quoted_type(error);
    const bool is_pointer = strchr(type.text, '*') != NULL;
    char *name = type.text;

    name[strcspn(name, "'[")] = '\0'; /* an array's extents may be any expression */
    if (*name == '\0' || strlen(name) + sizeof "__typeof__(*()0)" >= sizeof conversion->type ||
        is_pointer == is_by_value || strchr(name, '*') != strrchr(name, '*') ||
        strstr(name, ")(") != NULL) {
        return false;
    }
    respell(name);

    const bool is_hidden = is_pointer && strchr(name, '*') == NULL;
    size_t length = strcspn(name, "*(");

    length -= length > 0 && name[length - 1] == ' ';
    (void)snprintf(conversion->type, sizeof conversion->type,
                   is_hidden ? "__typeof__(*(%.*s)0)" : "%.*s", (int)length, name);
    return true;
}

/* ---- Conversions --------------------------------------------------------------------------- */

/* If C++ finds no overload, it names no argument. Then all are converted: first the pointers, and
 * then the integers. */
static bool convert_arguments(const struct ks_launch *launch, const char *log, bool is_cxx,
                              bool takes_integers, struct native_conversion *conversions)
{
    const struct ks_message call = native_place_of_call(launch);
    const bool lacks_overload = says(error_at(log, &call), "no matching function");
    bool is_changed = false;

    for (size_t index = 0; index < launch->argument_count; index++) {
        const struct ks_argument *argument = &launch->arguments[index];
        const struct ks_message place = native_place_of_argument(launch, index);
        const char *error = error_at(log, &place);
        struct native_conversion *conversion = &conversions[index];

        if (conversion->is_needed || argument->kind == KS_ARGUMENT_RESULT ||
            (argument->kind == KS_ARGUMENT_SCALAR &&
             (!takes_integers || ks_dtype_describe(argument->dtype).kind == 'f' ||
              says(error, "-Werror")))) {
            continue;
        }
        conversion->is_needed =
            is_cxx ? error != NULL || lacks_overload
                   : error != NULL &&
                         find_type(error, argument->kind == KS_ARGUMENT_STRUCT, conversion);
        is_changed |= conversion->is_needed;
    }
    return is_changed;
}

bool native_add_conversions(const struct ks_source_request *request, const char *log,
                            struct native_wiring *wiring)
{
    bool is_changed = false;

    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_launch *launch = &request->launches[number];
        struct native_conversion *conversions = wiring->conversions[number];

        is_changed |= convert_arguments(launch, log, wiring->is_cxx, false, conversions) ||
                      (wiring->is_cxx && convert_arguments(launch, log, true, true, conversions));
    }
    return is_changed;
}

/* ---- Hints --------------------------------------------------------------------------------- */

void native_explain(const struct ks_source_request *request, const char *log,
                    struct ks_message *message)
{
    const bool has_fortran = native_is_fortran(request->paths[request->path_count - 1]);
    const bool lacks_symbol = strstr(log, "undefined reference") != NULL;

    if (request->path_count + has_fortran > 1 &&
        (lacks_symbol || strstr(log, "multiple definition") != NULL)) {
        (void)ks_say(message, KS_OK, "the sources did not link%s",
                     has_fortran && lacks_symbol
                         ? " (Fortran's f has the symbol f_, or __m_MOD_f in a module m)"
                         : "");
    } else if (strstr(log, "Cannot open module file") != NULL) {
        (void)ks_say(message, KS_OK,
                     "a module is missing, or is listed after a source that uses it");
    }
    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_message call = native_place_of_call(&request->launches[number]);
        const char *error = error_at(log, &call);

        if (says(error, "void") && (says(error, NATIVE_RESULT) || says(error, "incomplete type"))) {
            (void)ks_say(message, KS_OK, "%.200s must return a value",
                         request->launches[number].function);
        }
    }
}
