/* The forms of file that the commands write, and the endings that name them. */
#ifndef KS_CLI_FORMS_H
#define KS_CLI_FORMS_H

#include "core/cli/command.h"

enum ks_form {
    KS_FORM_CSV,
    KS_FORM_HTML,
    KS_FORM_MARKDOWN,
    KS_FORM_JSON,
    KS_FORM_SVG,
    KS_FORM_PNG,
    KS_FORM_WORKBOOK,
    KS_FORM_COUNT
};

/* Sets `form` to what the ending of the file of `flag` says. It stays as it is if the flag is not
 * given, or the ending says nothing. Fails if that is not among the `offered`, a set of bits. */
enum ks_status ks_form_choose(const struct ks_invocation *invocation, const char *flag,
                              unsigned offered, enum ks_form *form, struct ks_message *error);

/* The same for a file that can only be CSV. */
enum ks_status ks_form_need_csv(const struct ks_invocation *invocation, const char *flag,
                                struct ks_message *error);

#endif
