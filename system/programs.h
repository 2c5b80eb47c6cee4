/* The programs in PATH. */
#ifndef KS_SYSTEM_PROGRAMS_H
#define KS_SYSTEM_PROGRAMS_H

#include <stdint.h>

/* A number that changes when the program that starts this command does, or 0 if there is none. */
uint64_t system_program_stamp(const char *command);

#endif
