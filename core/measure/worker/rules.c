/* The rules of the ABI that `runner check` tries. */
#include <ctype.h>

#include "core/measure/worker/tasks.h"

enum { UNKNOWN_DTYPE = 31 };

static enum ks_status expect_declined(const struct ks_instance *instance,
                                      const struct ks_request *request, const char *what,
                                      const char *name)
{
    struct ks_message reason = {""};
    struct ks_kernel *kernel = NULL;
    const enum ks_status status =
        instance->backend->prepare(instance->device, request, &kernel, &reason);

    if (status == KS_OK) {
        instance->backend->discard(instance->device, kernel);
        return ks_fail(instance->error, "prepare accepted %s%s; it must decline", what, name);
    }
    if (status != KS_DECLINED) {
        return ks_fail(instance->error, "prepare failed on %s%s; it must decline", what, name);
    }
    if (reason.text[0] == '\0') {
        return ks_fail(instance->error, "prepare declined %s%s without a reason", what, name);
    }
    return KS_OK;
}

static enum ks_status check_step(const struct ks_instance *instance, const struct ks_step *step)
{
    struct ks_bound_request bound;
    struct ks_request *request = &bound.request;

    ks_instance_bind(instance, step, &bound);
    request->kernel = "kernel_of_the_future";
    KS_TRY(expect_declined(instance, request, "an unknown kernel", ""));

    ks_instance_bind(instance, step, &bound);
    request->dtype = (enum ks_dtype)UNKNOWN_DTYPE;
    KS_TRY(expect_declined(instance, request, "an unknown dtype for ", step->kernel));

    ks_instance_bind(instance, step, &bound);
    bound.parameters[request->parameter_count++] =
        (struct ks_setting){"parameter_of_the_future", "1"};
    KS_TRY(expect_declined(instance, request, "an unknown parameter of ", step->kernel));

    for (size_t index = 0; index < step->parameter_count; index++) {
        if (isalpha((unsigned char)step->parameters[index].value[0])) {
            ks_instance_bind(instance, step, &bound);
            bound.parameters[index].value = "word_of_the_future";
            KS_TRY(expect_declined(instance, request, "an unknown value of ",
                                   step->parameters[index].name));
        }
    }
    return KS_OK;
}

enum ks_status ks_check_rules(const struct ks_instance *instance)
{
    for (size_t index = 0; index < instance->recipe.step_count; index++) {
        KS_TRY(check_step(instance, &instance->recipe.steps[index]));
    }
    return KS_OK;
}
