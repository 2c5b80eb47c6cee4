#include "core/measure/supervisor/supervisor.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/input/kernel/languages.h"
#include "core/util/text.h"

void ks_supervisor_discover(struct ks_supervisor *supervisor)
{
    if (supervisor->found == NULL) {
        supervisor->found = ks_discover(supervisor->arena, &supervisor->found_count);
    }
}

const struct ks_found *ks_supervisor_find(struct ks_supervisor *supervisor, const char *name)
{
    ks_supervisor_discover(supervisor);
    for (size_t index = 0; index < supervisor->found_count; index++) {
        if (strcmp(supervisor->found[index].name, name) == 0) {
            return &supervisor->found[index];
        }
    }
    return NULL;
}

/* Starts a worker and gives it its first order. */
static enum ks_status introduce(struct ks_supervisor *supervisor, struct ks_worker *worker,
                                struct ks_order *order, const char *path, double timeout,
                                struct ks_reply *reply, struct ks_message *error)
{
    struct ks_result *result = &reply->result;

    if (!supervisor->in_process && !supervisor->has_had_workers) {
        ks_strays_adopt(&supervisor->strays, supervisor->arena);
        supervisor->has_had_workers = true;
    }

    if (!supervisor->has_cache) {
        supervisor->cache = memfd_create("ksweep reference cache", MFD_CLOEXEC);
        supervisor->has_cache = supervisor->cache >= 0;
    }
    if (!supervisor->has_cache) {
        return ks_fail(error, "cannot start a worker: %s", strerror(errno));
    }

    snprintf(order->path, sizeof order->path, "%s", path);
    KS_TRY(ks_worker_start(worker, supervisor->in_process, supervisor->cache, supervisor->setup,
                           error));
    KS_TRY(ks_worker_ask(worker, order, timeout, reply, error));

    if (result->outcome == KS_OUTCOME_CRASHED || result->outcome == KS_OUTCOME_TIMEOUT) {
        ks_append(result->message.text, sizeof result->message.text, ", while %s",
                  order->tasks == KS_OPEN ? "opening the device" : "loading the backend");
    }
    return KS_OK;
}

static enum ks_status describe(struct ks_supervisor *supervisor, struct ks_library *library,
                               double timeout, struct ks_message *error)
{
    struct ks_description *description = &library->description;
    struct ks_order order = {.tasks = KS_DESCRIBE};
    struct ks_worker worker;
    struct ks_reply reply;

    KS_TRY(introduce(supervisor, &worker, &order, library->path, timeout, &reply, error));
    ks_worker_stop(&worker);

    library->verdict = reply.result;
    *description = reply.description;
    library->name = description->is_loaded ? description->name : library->name;
    library->language = description->is_loaded ? description->language : library->language;
    for (size_t index = 0; index < description->option_count; index++) {
        library->options[index] = (struct ks_option){
            description->options[index].name,          description->options[index].words,
            description->options[index].minimum,       description->options[index].maximum,
            description->options[index].default_value, description->options[index].help,
        };
    }
    return KS_OK;
}

enum ks_status ks_supervisor_library(struct ks_supervisor *supervisor, const struct ks_found *file,
                                     double timeout, const struct ks_library **library,
                                     struct ks_message *error)
{
    char real[PATH_MAX];
    const char *path = file->path != NULL && realpath(file->path, real) != NULL ? real : file->path;
    void **slot =
        ks_map_slot(supervisor->arena, &supervisor->libraries, path != NULL ? path : file->name);

    *library = *slot;
    if (*slot != NULL) {
        return KS_OK;
    }

    struct ks_library *added = KS_NEW(supervisor->arena, struct ks_library, 1);

    *library = *slot = added;
    added->name = file->name;

    /* A bundled backend's language is known by name, so a machine without that backend plans the
     * same rows. */
    added->language = ks_language_of_backend(file->name);
    if (path == NULL) {
        added->verdict.outcome = KS_OUTCOME_SKIPPED;
        return ks_say(&added->verdict.message, KS_OK, "%s was not built or installed here",
                      file->name);
    }
    added->path = ks_arena_copy(supervisor->arena, path);
    return describe(supervisor, added, timeout, error);
}

struct ks_target *ks_supervisor_target(struct ks_supervisor *supervisor,
                                       const struct ks_library *library, const char *label,
                                       uint32_t index)
{
    static const struct ks_device_info no_device;
    const uint32_t device_count = library->description.device_count;

    label = label != NULL ? label : library->name;
    for (size_t known = 0; known < supervisor->target_count; known++) {
        struct ks_target *target = supervisor->targets[known];

        if (target->library == library && target->index == index &&
            strcmp(target->label, label) == 0) {
            return target;
        }
    }

    struct ks_target *target = KS_NEW(supervisor->arena, struct ks_target, 1);

    *KS_APPEND(supervisor->arena, supervisor->targets, supervisor->target_count) = target;
    *target = (struct ks_target){
        .library = library,
        .label = label,
        .title = index == 0 ? label : ks_arena_format(supervisor->arena, "%s:%u", label, index),
        .index = index,
        .number = supervisor->target_count,
        .info = index < device_count ? &library->description.devices[index] : &no_device,
        .verdict = library->verdict,
    };
    if (target->verdict.outcome == KS_OUTCOME_OK && index >= device_count) {
        target->verdict.outcome = KS_OUTCOME_SKIPPED;
        ks_say(&target->verdict.message, KS_OK, "%s has no device %u here; its last is %u",
               library->name, index, device_count - 1);
    }
    return target;
}

/* Returns whether any worker was stopped. */
static bool stop_other_workers(struct ks_supervisor *supervisor, const struct ks_target *target)
{
    bool has_stopped = false;

    for (size_t index = 0; index < supervisor->target_count; index++) {
        struct ks_target *other = supervisor->targets[index];

        if (other != target && other->worker.is_running) {
            ks_worker_stop(&other->worker);
            has_stopped = true;
        }
    }
    return has_stopped;
}

enum ks_status ks_supervisor_open(struct ks_supervisor *supervisor, const struct ks_target *target,
                                  struct ks_worker *worker, double timeout,
                                  struct ks_result *verdict, struct ks_message *error)
{
    struct ks_order order = {.tasks = KS_OPEN, .device = target->index, .target = target->number};
    struct ks_reply reply;
    bool was_refused = false;

    /* A GPU in exclusive mode serves one process, which may be an idle worker of ours. Drivers
     * report that in different ways, so any refusal leads to a retry; a crash or a hang does
     * not. */
    do {
        KS_TRY(
            introduce(supervisor, worker, &order, target->library->path, timeout, &reply, error));
        *verdict = reply.result;
        was_refused = verdict->outcome != KS_OUTCOME_OK && worker->is_running;
        if (was_refused) {
            ks_worker_stop(worker);
        }
    } while (was_refused && stop_other_workers(supervisor, target));
    return KS_OK;
}

enum ks_status ks_supervisor_activate(struct ks_supervisor *supervisor, struct ks_target *target,
                                      double timeout, struct ks_message *error)
{
    if (supervisor->active != NULL && supervisor->active != target) {
        ks_worker_suspend(&supervisor->active->worker);
    }
    supervisor->active = target;

    /* A new worker loads the backend's file as it is now, but with --in-process the first load
     * stays. */
    if (target->library->path != NULL && !target->worker.is_running &&
        !(supervisor->in_process && target->was_opened)) {
        ks_build_digest_update(&target->build, target->library->path);
    }
    if (target->verdict.outcome != KS_OUTCOME_OK || target->worker.is_running) {
        return KS_OK;
    }
    target->was_opened = true;
    return ks_supervisor_open(supervisor, target, &target->worker, timeout, &target->verdict,
                              error);
}

enum ks_status ks_supervisor_try(struct ks_supervisor *supervisor, struct ks_target *target,
                                 double timeout, struct ks_message *error)
{
    return target->was_opened ? KS_OK : ks_supervisor_activate(supervisor, target, timeout, error);
}

enum ks_status ks_supervisor_order(struct ks_supervisor *supervisor, struct ks_worker *worker,
                                   struct ks_order *order, double timeout, struct ks_reply *reply,
                                   struct ks_message *error)
{
    const struct ks_result *result = &reply->result;

    memcpy(order->shown_errors, supervisor->shown_errors, sizeof order->shown_errors);
    KS_TRY(ks_worker_ask(worker, order, timeout, reply, error));
    if (result->outcome == KS_OUTCOME_ERROR) {
        supervisor->shown_errors[supervisor->error_count++ % KS_SHOWN_ERRORS] =
            ks_identity_of_error(&result->message);
    }
    ks_worker_stop_if_unsound(worker, result);
    return KS_OK;
}

bool ks_wants_retry(struct ks_order *order, const struct ks_reply *reply)
{
    struct ks_job *job = &order->job;
    const enum ks_pattern lost = reply->result.lost_pattern;

    if (lost != KS_RANDOM && (job->lost_patterns >> lost & 1) == 0) {
        job->lost_patterns |= 1U << lost;
        order->tasks |= KS_PREPARE | KS_VERIFY;
        return true;
    }
    if (reply->result.outcome == KS_OUTCOME_OK || !reply->next.is_reusing || job->needs_new_data) {
        return false;
    }
    order->tasks |= KS_PREPARE | KS_VERIFY;
    job->needs_new_data = true;
    return true;
}

enum ks_status ks_supervisor_run(struct ks_supervisor *supervisor, struct ks_target *target,
                                 struct ks_order *order, double timeout, struct ks_reply *reply,
                                 struct ks_message *error)
{
    do {
        KS_TRY(ks_supervisor_activate(supervisor, target, timeout, error));
        if (target->verdict.outcome != KS_OUTCOME_OK) {
            reply->result = target->verdict;
            return KS_OK;
        }
        KS_TRY(ks_supervisor_order(supervisor, &target->worker, order, timeout, reply, error));
    } while (ks_wants_retry(order, reply));
    return KS_OK;
}

void ks_supervisor_stop_workers(struct ks_supervisor *supervisor)
{
    for (size_t index = 0; index < supervisor->target_count; index++) {
        ks_worker_stop(&supervisor->targets[index]->worker);
    }
    supervisor->active = NULL;
    if (supervisor->has_had_workers) {
        ks_strays_end(&supervisor->strays, supervisor->arena);
    }
}

void ks_supervisor_dismiss(struct ks_supervisor *supervisor)
{
    ks_supervisor_stop_workers(supervisor);
    if (supervisor->has_cache) {
        close(supervisor->cache);
        supervisor->has_cache = false;
    }
}
