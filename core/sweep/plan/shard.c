#include "core/sweep/plan/shard.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_SHARDS = 1000000000 };

/* SLURM_NTASKS is no sign of srun: a batch script sees it too. */
static const struct launcher {
    const char *name;
    const char *rank; /* from 0 */
    const char *size;
} launchers[] = {
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MPI (PMI)", "PMI_RANK", "PMI_SIZE"},
    {"MVAPICH", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
};

/* Reads digits with spaces around them, and moves past them. */
static bool read_whole(const char **text, uint64_t *number)
{
    char *end = NULL;

    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text)) {
        return false;
    }
    *number = strtoull(*text, &end, 10);
    *text = end + strspn(end, " ");
    return *number <= MOST_SHARDS;
}

static enum ks_status read_variable(const char *name, uint64_t *number, struct ks_message *error)
{
    const char *text = getenv(name);

    if (text == NULL || !read_whole(&text, number) || *text != '\0') {
        return ks_fail(error, "--shard auto: %s is not set to a number", name);
    }
    return KS_OK;
}

static enum ks_status read_array(struct ks_shard *shard, struct ks_message *error)
{
    uint64_t task = 0;
    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t step = 1;

    KS_TRY(read_variable("SLURM_ARRAY_TASK_ID", &task, error));
    KS_TRY(read_variable("SLURM_ARRAY_TASK_MIN", &first, error));
    KS_TRY(read_variable("SLURM_ARRAY_TASK_MAX", &last, error));
    KS_TRY(read_variable("SLURM_ARRAY_TASK_COUNT", &shard->count, error));
    if (getenv("SLURM_ARRAY_TASK_STEP") != NULL) {
        KS_TRY(read_variable("SLURM_ARRAY_TASK_STEP", &step, error));
    }

    /* Ids that start later or leave gaps are, as a rule, a few tasks of a larger array that were
     * submitted again. Counting them would deal out a different plan. */
    if (step == 0 || first > 1 || task < first || task > last || (task - first) % step != 0 ||
        shard->count != (last - first) / step + 1) {
        return ks_fail(error, "--shard auto: the array's ids do not run evenly from 0 or 1; to "
                              "redo some of its tasks, give --shard K/N");
    }
    shard->number = (task - first) / step + 1;
    return KS_OK;
}

/* Launchers nest, and a launcher with a single task is ignored. So mpirun under srun is not
 * ambiguous, unless the two split the job differently. */
static enum ks_status take_part(struct ks_shard *shard, const char **splitter,
                                const struct ks_shard *part, const char *name,
                                struct ks_message *error)
{
    if (part->number > part->count) {
        return ks_fail(error, "--shard auto: %s gives a rank beyond its number of tasks", name);
    }
    if (shard->count > 1 && part->count > 1 &&
        (shard->count != part->count || shard->number != part->number ||
         strcmp(*splitter, "a Slurm array") == 0)) {
        return ks_fail(error,
                       "--shard auto is ambiguous: both %s and %s split this job; give "
                       "--shard K/N",
                       *splitter, name);
    }
    if (part->count > shard->count) {
        *shard = *part;
        *splitter = name;
    }
    return KS_OK;
}

static enum ks_status read_environment(struct ks_shard *shard, struct ks_message *error)
{
    const char *splitter = "a Slurm array";

    if (getenv("SLURM_ARRAY_TASK_ID") != NULL) {
        KS_TRY(read_array(shard, error));
    }
    for (size_t index = 0; index < KS_COUNT(launchers); index++) {
        struct ks_shard part;

        if (getenv(launchers[index].size) != NULL) {
            KS_TRY(read_variable(launchers[index].size, &part.count, error));
            KS_TRY(read_variable(launchers[index].rank, &part.number, error));
            part.number++;
            KS_TRY(take_part(shard, &splitter, &part, launchers[index].name, error));
        }
    }

    if (shard->count == 0) {
        return ks_fail(error, "--shard auto: this is no Slurm array task, and was started by "
                              "neither srun nor an MPI launcher; give --shard K/N");
    }
    return KS_OK;
}

enum ks_status ks_shard_parse(const char *text, struct ks_shard *shard, struct ks_message *error)
{
    const char *rest = text;

    *shard = (struct ks_shard){0, 0};
    if (strcasecmp(text, "auto") == 0) {
        return read_environment(shard, error);
    }
    if (!read_whole(&rest, &shard->number) || *rest++ != '/' || !read_whole(&rest, &shard->count) ||
        *rest != '\0' || shard->number < 1 || shard->number > shard->count) {
        return ks_fail(error, "--shard takes K/N with K from 1 to N, or auto, not '%s'", text);
    }
    return KS_OK;
}

bool ks_shard_takes(const struct ks_shard *shard, uint64_t group)
{
    /* Each pass over the shards starts one shard further on. Otherwise N sizes on N shards would
     * give one shard all the large sizes. */
    return shard->count == 0 || (group + group / shard->count) % shard->count + 1 == shard->number;
}
