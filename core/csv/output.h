/* A file that results go to. It is locked against other runners, never one of the inputs, and
 * holds only whole records. If another program deletes, replaces or resizes it, the next write or
 * the close fails. */
#ifndef KS_CSV_OUTPUT_H
#define KS_CSV_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "core/util/arena.h"
#include "core/util/error.h"

enum ks_existing {
    KS_EXISTING_REFUSE,
    KS_EXISTING_REPLACE, /* emptied on opening */
    KS_EXISTING_KEEP     /* added to */
};

struct ks_output {
    const char *path; /* borrowed; "-" is stdout */
    int descriptor;
    bool is_file;    /* a regular file, as opposed to stdout, a pipe or a device */
    bool is_new;     /* opening created it */
    FILE *copy;      /* gets every record too; opening leaves it NULL, and closing leaves it open */
    off_t bytes;     /* the size that a file must have */
    bool can_resume; /* whether a message may recommend --resume */
};

/* Creates missing folders. On failure there is nothing to close, and no file has changed. */
enum ks_status ks_output_open(struct ks_output *output, const char *path, enum ks_existing existing,
                              char *const *inputs, size_t input_count, struct ks_message *error);

/* Fails if `path` is one of the inputs, under any name. Opening checks this. */
enum ks_status ks_output_refuse_input(const char *path, char *const *inputs, size_t input_count,
                                      struct ks_message *error);

/* An output that writes only to its `copy`, and to no file. It needs no closing. */
static inline struct ks_output ks_output_into(FILE *copy)
{
    return (struct ks_output){.path = "", .descriptor = -1, .copy = copy};
}

/* Writes all of `record`, or takes back the part that reached a file and names the cause. */
enum ks_status ks_output_write(struct ks_output *output, const char *record, size_t bytes,
                               struct ks_message *error);

/* Shortens a file. */
enum ks_status ks_output_cut(struct ks_output *output, off_t bytes, struct ks_message *error);

/* A new version of an output's file, beside it. The old one stands until the new one is whole, and a
 * link to it stays a link. */
struct ks_draft {
    struct ks_output output;
    char target[PATH_MAX]; /* the old file's real path */
};

/* The draft's name is the target's with `ending` added. On failure there is nothing to finish. */
enum ks_status ks_draft_open(struct ks_draft *draft, const struct ks_output *output,
                             const char *ending, struct ks_arena *arena, struct ks_message *error);

/* If `status` is KS_OK, gives the draft the mode and the name of the output's file, and the output
 * then writes to it. Any failure removes the draft, and leaves the output as it was. */
enum ks_status ks_draft_finish(struct ks_draft *draft, struct ks_output *output,
                               enum ks_status status, struct ks_message *error);

/* Closes, and returns `status` unless that is KS_OK and the file is lost or closing fails. */
enum ks_status ks_output_close(struct ks_output *output, enum ks_status status,
                               struct ks_message *error);

#endif
