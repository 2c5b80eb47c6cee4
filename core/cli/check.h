/* The two kinds of `runner check`. Each finds its one operand in the invocation. */
#ifndef KS_CLI_CHECK_H
#define KS_CLI_CHECK_H

#include "core/cli/supervised.h"

ks_supervised_work ks_check_backend;
ks_supervised_work ks_check_kernel;

#endif
