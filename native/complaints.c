#include "native/complaints.h"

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

unsigned native_find_undeclared(const struct ks_source_request *request, const char *log)
{
    static const char *const signs[] = {"implicit declaration", "undeclared",   "not declared",
                                        "not been declared",    "not a member", "no member named"};
    unsigned found = 0;

    for (size_t number = 0; number < request->launch_count; number++) {
        const struct ks_message place = native_place_of_call(&request->launches[number]);
        const char *error = error_at(log, &place);

        for (size_t index = 0; error != NULL && index < COUNT(signs); index++) {
            found |= (unsigned)(after(error, strchrnul(error, '\n'), signs[index]) != NULL)
                     << number;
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
        memcpy(complex, "_C", 2);
    }
}

/* Returns false if the parameter is of another kind than the argument, or points to a pointer or to
 * a function. */
static bool find_type(const char *error, bool is_by_value, struct native_conversion *conversion)
{
    struct ks_message type = quoted_type(error);
    const bool is_pointer = strchr(type.text, '*') != NULL;
    char *name = type.text;

    *strchrnul(name, '\'') = '\0';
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

/* If C++ finds no overload, it names no argument. Then all are converted. */
static bool convert_arguments(const struct ks_launch *launch, const char *log, bool is_cxx,
                              struct native_conversion *conversions)
{
    const struct ks_message call = native_place_of_call(launch);
    const char *whole = error_at(log, &call);
    const bool lacks_overload =
        whole != NULL && after(whole, strchrnul(whole, '\n'), "no matching function") != NULL;
    bool is_changed = false;

    for (size_t index = 0; index < launch->argument_count; index++) {
        const enum ks_argument_kind kind = launch->arguments[index].kind;
        const struct ks_message place = native_place_of_argument(launch, index);
        const char *error = error_at(log, &place);

        if (conversions[index].is_needed || kind == KS_ARGUMENT_SCALAR ||
            kind == KS_ARGUMENT_RESULT) {
            continue;
        }
        conversions[index].is_needed =
            is_cxx ? error != NULL || lacks_overload
                   : error != NULL &&
                         find_type(error, kind == KS_ARGUMENT_STRUCT, &conversions[index]);
        is_changed |= conversions[index].is_needed;
    }
    return is_changed;
}

bool native_add_conversions(const struct ks_source_request *request, const char *log,
                            struct native_wiring *wiring)
{
    bool is_changed = false;

    for (size_t number = 0; number < request->launch_count; number++) {
        is_changed |= convert_arguments(&request->launches[number], log, wiring->is_cxx,
                                        wiring->conversions[number]);
    }
    return is_changed;
}
