/* What the commands that start workers have in common. */
#ifndef KS_CLI_SUPERVISED_H
#define KS_CLI_SUPERVISED_H

#include "core/cli/command.h"
#include "core/input/experiment/ini.h"
#include "core/measure/supervisor/supervisor.h"
#include "core/sweep/run/command_line.h"
#include "core/sweep/run/tally.h"

#define KS_IN_PROCESS_FLAG                                                                         \
    {                                                                                              \
        "in-process", 0, NULL, "no workers: for gdb, perf and ncu"                                 \
    }

typedef enum ks_status ks_supervised_work(struct ks_invocation *invocation,
                                          struct ks_supervisor *supervisor,
                                          struct ks_message *error);

/* Calls `work`, then stops every worker. A stop signal becomes the exit code. */
enum ks_status ks_supervise(struct ks_invocation *invocation, ks_supervised_work *work,
                            struct ks_message *error);

/* Returns an enum ks_exit. */
int ks_exit_code_of(const struct ks_tally *tally);

/* Puts each `--set` into `ini`. */
enum ks_status ks_apply_overrides(const struct ks_invocation *invocation, struct ks_ini *ini,
                                  struct ks_message *error);

#endif
