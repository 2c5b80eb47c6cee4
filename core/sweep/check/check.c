/* Nothing is timed here, so each configuration gets a process with a supervisor of its own, and
 * there is one at work for each CPU. */
#include "core/sweep/check/check.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/measure/supervisor/pool.h"
#include "core/measure/supervisor/signals.h"
#include "core/sweep/check/examine.h"
#include "core/sweep/plan/case.h"
#include "core/sweep/run/progress.h"
#include "core/util/clock.h"

/* Shares of the budget: for a configuration that was asked for while optional ones wait; that an
 * optional one gets even if others wait; and that it needs to be begun. */
static const double ASKED_SHARE = 0.45;
static const double OPTIONAL_SHARE = 0.15;
static const double LEAST_SHARE = 0.08;

static const double NAP_SECONDS = 0.01;

struct slot {
    pid_t process; /* 0 if the slot is free */
    size_t rank;
    struct ks_examination *examination; /* shared with the process */
};

struct checking {
    struct ks_supervisor *supervisor;
    struct ks_examinees examinees;
    struct ks_findings *findings;
    double seconds;
    double deadline;
    size_t slot_count;
    struct ks_progress progress;
    struct ks_message *error;
    enum ks_status status;
};

static struct ks_backend_findings *backend_of(const struct checking *checking, size_t rank)
{
    const struct ks_variant *variant = checking->examinees.items[rank].subject.variant;

    return ks_findings_of(checking->findings, variant->target->title, variant->language);
}

static void collect(struct checking *checking, struct slot *slot)
{
    const struct ks_examination *examination = slot->examination;

    slot->process = 0;
    if (examination->status != KS_OK && checking->status == KS_OK) {
        checking->status = ks_fail(checking->error, "%s", examination->error.text);
    }
    backend_of(checking, slot->rank)->configurations++;
    for (enum ks_check check = 0; check < KS_CHECK_COUNT; check++) {
        ks_findings_add(checking->findings, &checking->examinees.items[slot->rank].subject,
                        slot->rank, check, &examination->coverage[check],
                        &examination->faults[check]);
    }
}

static double seconds_for(const struct checking *checking, size_t rank)
{
    const struct ks_examinees *all = &checking->examinees;
    const double left = checking->deadline - ks_now();
    const double turns = ceil((double)(all->count - rank) / (double)checking->slot_count);

    if (all->items[rank].is_optional) {
        return fmin(left, fmax(left / turns, OPTIONAL_SHARE * checking->seconds));
    }
    return checking->seconds *
           (all->items[all->count - 1].is_optional ? fmax(ASKED_SHARE, 1 / turns) : 1);
}

static void start(struct checking *checking, struct slot *slot, size_t rank)
{
    const struct ks_examinee *examinee = &checking->examinees.items[rank];
    const double seconds = seconds_for(checking, rank);
    const pid_t parent = getpid();

    if (seconds < LEAST_SHARE * checking->seconds) {
        backend_of(checking, rank)->unreached++;
        return;
    }
    ks_progress_step(&checking->progress, ks_case_text(&examinee->subject).text);
    memset(slot->examination, 0, sizeof *slot->examination);
    slot->examination->status = ks_fail(&slot->examination->error, "a check ended before its time");
    slot->rank = rank;
    fflush(NULL);
    if (checking->supervisor->in_process) {
        ks_examine(checking->supervisor, examinee, seconds, slot->examination);
        collect(checking, slot);
    } else if ((slot->process = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        checking->supervisor->has_had_workers = false;
        if (getppid() == parent) {
            ks_examine(checking->supervisor, examinee, seconds, slot->examination);
        }
        _exit(EXIT_SUCCESS);
    } else if (slot->process < 0) {
        slot->process = 0;
        checking->status = ks_fail(checking->error, "cannot start a check: %s", strerror(errno));
    }
}

/* Returns whether the slot is busy. */
static bool tend(struct checking *checking, struct slot *slot, size_t *next)
{
    const bool is_stopping = checking->status != KS_OK || ks_stop_signal() != 0;

    if (slot->process != 0 && is_stopping) {
        kill(slot->process, SIGTERM);
    }
    if (slot->process != 0 && waitpid(slot->process, NULL, is_stopping ? 0 : WNOHANG) != 0) {
        collect(checking, slot);
    }
    while (slot->process == 0 && *next < checking->examinees.count && !is_stopping &&
           checking->status == KS_OK) {
        start(checking, slot, (*next)++);
    }
    return slot->process != 0;
}

enum ks_status ks_check_examinees(struct ks_supervisor *supervisor, struct ks_examinees examinees,
                                  double seconds, bool is_quiet, struct ks_findings *findings,
                                  struct ks_message *error)
{
    const size_t count = (size_t)fmin((double)ks_count_cpus(), KS_MOST_SLOTS);
    const size_t bytes = count * sizeof(struct ks_examination);
    struct ks_examination *shared =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct checking checking = {supervisor,         examinees, findings,      seconds,
                                ks_now() + seconds, count,     .error = error};
    struct slot slots[KS_MOST_SLOTS] = {0};
    size_t next = 0;

    if (shared == MAP_FAILED) {
        ks_out_of_memory();
    }

    /* The processes must share no worker and no cache. They do share the lists of the sources'
     * files. */
    ks_supervisor_dismiss(supervisor);
    for (size_t rank = 0; rank < examinees.count; rank++) {
        ks_case_source(&examinees.items[rank].subject, false);
        backend_of(&checking, rank);
    }

    /* Otherwise each process would bind its threads to the same cores, and spin there. */
    setenv("OMP_WAIT_POLICY", "passive", 0);
    setenv("OMP_PROC_BIND", "false", 0);
    setenv("POCL_AFFINITY", "0", 0);

    ks_progress_start(&checking.progress, examinees.count, is_quiet);
    for (bool is_busy = true; is_busy; ks_poll(NULL, 0, is_busy ? NAP_SECONDS : 0)) {
        is_busy = false;
        for (size_t index = 0; index < count; index++) {
            slots[index].examination = &shared[index];
            is_busy |= tend(&checking, &slots[index], &next);
        }
    }
    ks_progress_clear(&checking.progress);
    munmap(shared, bytes);
    KS_TRY(ks_stop_signal() != 0 ? ks_fail(error, "stopped by a signal") : checking.status);
    ks_findings_finish(findings, supervisor);
    return KS_OK;
}
