#include "core/cli/forms.h"

#include "core/input/experiment/ini.h"
#include "core/util/text.h"

/* A message names the first of a form's endings. */
static const char *const endings[KS_FORM_COUNT + 1] = {
    [KS_FORM_CSV] = ".csv .txt",
    [KS_FORM_HTML] = ".html .htm",
    [KS_FORM_MARKDOWN] = ".md .markdown",
    [KS_FORM_JSON] = ".json",
    [KS_FORM_SVG] = ".svg",
    [KS_FORM_PNG] = ".png",
    [KS_FORM_WORKBOOK] = ".xlsx",

    /* These promise what no command writes. */
    [KS_FORM_COUNT] = ".pdf .ps .eps .tex .rst .rtf .doc .docx .odt .ppt .pptx .odp .xhtml "
                      ".xls .xlsb .xlsm .ods .numbers .tsv "
                      ".jpg .jpeg .gif .bmp .tif .tiff .webp .svgz "
                      ".xml .yaml .yml .toml .jsonl .ndjson .ipynb "
                      ".parquet .feather .arrow .h5 .hdf5 .nc .npy .npz .mat .pkl .db .sqlite "
                      ".gz .bz2 .xz .zst .zip .7z .tar .tgz",
};

static enum ks_status refuse(const struct ks_invocation *invocation, const char *path,
                             unsigned offered, enum ks_form named, struct ks_message *error)
{
    struct ks_label choices = {""};

    for (enum ks_form form = 0; form < KS_FORM_COUNT; form++) {
        if ((offered >> form & 1) != 0) {
            ks_append(choices.text, sizeof choices.text, " %.*s", (int)strcspn(endings[form], " "),
                      endings[form]);
        }
    }
    return ks_fail(error, "%s: %s writes %s, and not %s%s", path, invocation->command->name,
                   ks_list_words(invocation->arena, choices.text, " or "), strrchr(path, '.'),
                   offered == 1U << KS_FORM_CSV && named != KS_FORM_COUNT
                       ? "; 'runner report' makes that from the results"
                       : "");
}

enum ks_status ks_form_choose(const struct ks_invocation *invocation, const char *flag,
                              unsigned offered, enum ks_form *form, struct ks_message *error)
{
    const char *path = ks_flag_value(invocation, flag);
    const char *ending = path != NULL ? strrchr(path, '.') : NULL;

    for (enum ks_form named = 0; ending != NULL && named <= KS_FORM_COUNT; named++) {
        if (ks_word_index(endings[named], ' ', ks_lower_copy(invocation->arena, ending)) >= 0) {
            *form = named;
            return (offered >> named & 1) != 0 ? KS_OK
                                               : refuse(invocation, path, offered, named, error);
        }
    }
    return KS_OK;
}

enum ks_status ks_form_need_csv(const struct ks_invocation *invocation, const char *flag,
                                struct ks_message *error)
{
    enum ks_form form = KS_FORM_CSV;

    return ks_form_choose(invocation, flag, 1U << KS_FORM_CSV, &form, error);
}
