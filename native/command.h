/* A command line for the system's compiler, and the process that runs it. */
#ifndef KS_NATIVE_COMMAND_H
#define KS_NATIVE_COMMAND_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

#include <ksweep/backend.h>

enum { NATIVE_MOST_WORDS = 2048 };

struct native_command {
    const char *words[NATIVE_MOST_WORDS + 1];
    size_t count;
    bool is_cxx;
    const char *hidden_variables; /* of the environment, with spaces between them; or NULL */
    char fixed[2 * PATH_MAX];     /* the first words point into this text */

    pid_t child;
    int outputs[2];
    int cause;  /* the errno of a command that did not start, or 0 */
    int status; /* as from waitpid, or -1 */

    /* What it printed, from native_command_wait to native_command_close. Neither is NULL. */
    char *out;
    char *err;
};

/* $CC or $CXX, or else the system's compiler. */
const char *native_compiler(bool is_cxx);

/* Starts the command with `program` and then `words`. Spaces separate the words of both. */
void native_command_init(struct native_command *command, const char *program, bool is_cxx,
                         const char *words);

/* The same, with the flags that every C or C++ program is compiled with before `words`. */
void native_command_init_tuned(struct native_command *command, const char *program, bool is_cxx,
                               const char *words);

/* The word must outlive the command. NULL adds nothing. */
void native_command_add(struct native_command *command, const char *word);

/* Adds one word of a kernel file's flags.c. */
void native_command_add_flag(struct native_command *command, const char *flag);

/* `input` is what the command reads from stdin. Several commands may run at once. */
void native_command_start(struct native_command *command, const char *input);

/* Returns whether the command succeeded. */
bool native_command_wait(struct native_command *command);
void native_command_close(struct native_command *command);

#endif
