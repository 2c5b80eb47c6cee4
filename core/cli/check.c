/* `runner check`: its flags, and whether it is given a kernel file or a backend. */
#include "core/cli/check.h"

#include "core/input/kernel/file.h"

static const struct ks_flag flags[] = {
    {"set", 0, "KEY=VALUE", "replaces a list (dtype, elements, a parameter) or sets an option"},
    {"output", 'o', "FILE.json", "for a kernel file: also write the findings for scripts"},
    {"force", 0, NULL, "overwrite that file even if check did not write it"},
    {"budget", 0, "TIME", "for a kernel file: about how long to go on; default: 15s"},
    {"workload", 0, "GLOB", "for a backend: only these workloads; may be repeated"},
    KS_IN_PROCESS_FLAG,
    {"quiet", 'q', NULL, "no progress"},
};

static enum ks_status check(struct ks_invocation *invocation, struct ks_message *error)
{
    if (invocation->operand_count != 1) {
        return ks_fail(error,
                       "check takes one backend: a name, NAME:INDEX or a path; or one FILE.kernel");
    }

    const bool is_kernel = ks_is_kernel_file(invocation->operands[0]);

    for (size_t index = 0; index < invocation->flag_count; index++) {
        const char *name = invocation->flags[index].name;

        if (ks_word_index(is_kernel ? "workload" : "output force budget", ' ', name) >= 0) {
            return ks_fail(error, "--%s is for checking %s", name,
                           is_kernel ? "a backend" : "a kernel file");
        }
    }
    return ks_supervise(invocation, is_kernel ? ks_check_kernel : ks_check_backend, error);
}

const struct ks_command ks_check_command = {
    .name = "check",
    .usage = "FILE.kernel|BACKEND [options]",
    .summary = "Finds the bugs that one shape hides: in your kernel, or in all of a backend's.",
    .flags = flags,
    .flag_count = KS_COUNT(flags),
    .run = check,
};
