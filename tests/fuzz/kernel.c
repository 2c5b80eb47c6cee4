/* Kernel files: each is refused with a reason, or gives recipes within the limits. No code is compiled. */
#include <ftw.h>
#include <unistd.h>

#include "core/input/kernel/file.h"
#include "tests/fuzz/fuzz.h"
#include "workloads/recipe.h"

enum { MOST_FILLED = 4096 };

static char folder[] = "/tmp/ksweep-fuzz-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The files that an input may name. */
static void make_folder(struct ks_arena *arena)
{
    static const char npy[] = "\x93NUMPY\1\0\x20\0{'descr':'|u1','shape':(4,)}   \n\1\2\3\4";
    static const char source[] = "#include \"k.c\"\n#include <k.cl>\n#include NAME\n";

    EXPECT(mkdtemp(folder) != NULL);
    atexit(remove_folder);
    write_file(ks_arena_format(arena, "%s/k.npy", folder), npy, sizeof npy - 1);
    for (char *rest = ks_arena_copy(arena, "c cl cu cpp f90 py"); rest != NULL;) {
        write_file(ks_arena_format(arena, "%s/k.%s", folder, strsep(&rest, " ")), source,
                   sizeof source - 1);
    }
}

/* Unrolling may find a fault in a turn that planning only counts. */
static void check_calls(const struct ks_problem *problem, const struct ks_recipe *recipe,
                        void (*plan)(const struct ks_problem *, struct ks_recipe *))
{
    struct ks_arena arena;
    struct ks_unrolled unrolled = {.arena = &arena};

    ks_arena_init(&arena);

    struct ks_recipe *whole = KS_NEW(&arena, struct ks_recipe, 1);

    ks_recipe_clear(whole);
    whole->program.unrolled = &unrolled;
    plan(problem, whole);
    for (size_t index = 0; whole->fault.text[0] == '\0' && index < unrolled.call_count; index++) {
        const struct ks_call *call = &unrolled.calls[index];
        const struct ks_launch *origin = &whole->program.launches[call->origin];

        EXPECT(call->origin < whole->program.launch_count &&
               (index == 0 || call->when >= call[-1].when));
        EXPECT(call->launch.argument_count == origin->argument_count);
        for (size_t place = 0; place < origin->argument_count; place++) {
            const struct ks_argument *argument = &call->launch.arguments[place];

            EXPECT(argument->kind == origin->arguments[place].kind &&
                   argument->dtype == origin->arguments[place].dtype);
            EXPECT(argument->kind != KS_ARGUMENT_BUFFER ||
                   (argument->value < whole->array_count &&
                    whole->arrays[argument->value].dtype == argument->dtype));
            EXPECT(!ks_is_struct(argument) || argument->value < unrolled.struct_count);
        }
    }
    for (size_t index = 0; whole->fault.text[0] == '\0' && index < whole->array_count; index++) {
        EXPECT(whole->arrays[index].ends_in == recipe->arrays[index].ends_in);
    }
    ks_arena_free(&arena);
}

static void check_recipe(const struct ks_problem *problem, struct ks_recipe *recipe,
                         void (*plan)(const struct ks_problem *, struct ks_recipe *))
{
    const struct ks_program *program = &recipe->program;
    uint64_t elements[MOST_FILLED];
    struct ks_message error;

    ks_recipe_clear(recipe);
    plan(problem, recipe);
    if (recipe->fault.text[0] != '\0') {
        return;
    }

    EXPECT(program->launch_count <= KS_MAX_LAUNCHES &&
           strlen(program->macros) < sizeof program->macros - 1);
    EXPECT((program->code != NULL) == (program->launch_count > 0));
    EXPECT(program->call_counts[KS_WHEN_TIMED] <= KS_MAX_CALLS);
    check_calls(problem, recipe, plan);

    /* A check's arrays are only copies. */
    for (size_t index = 0; plan == problem->workload->plan && index < recipe->array_count;
         index++) {
        const struct ks_array *array = &recipe->arrays[index];

        EXPECT(array->count > 0 || array->role == KS_SCRATCH);
        EXPECT(ks_array_bytes(&recipe->arrays[array->ends_in]) == ks_array_bytes(array));
        if (array->role == KS_IN && array->count <= MOST_FILLED) {
            for (enum ks_pattern pattern = 0; pattern < KS_PATTERN_COUNT; pattern++) {
                const struct ks_filling filling = {
                    pattern, (uint32_t)(pattern == KS_WIDE && array->may_widen) << index, 0,
                    (uint32_t)(pattern > KS_WIDE && pattern % 2 == 1 && array->has_both_signs)
                        << index};

                problem->workload->sources->fill_input(problem, recipe, index, filling, elements,
                                                       &error);
            }
        }
    }
}

static void check_workload(struct ks_arena *arena, const struct ks_workload *workload)
{
    struct ks_recipe *recipe = KS_NEW(arena, struct ks_recipe, 1);
    const char *dtype = ks_arena_copy_span(arena, workload->dtypes, strcspn(workload->dtypes, " "));
    struct ks_given given[KS_MAX_PARAMETERS];

    for (enum ks_language language = 0; language < (int)KS_LANGUAGE_COUNT; language++) {
        struct ks_problem problem = {workload, ks_dtype_named(dtype), .language = language};

        ks_problem_take_defaults(&problem, given);
        problem.shape = workload->shape_for_size(&problem, 32);
        problem.shape = problem.shape.rank > 0 ? problem.shape : ks_cube(workload->rank, 4);
        problem.elements = ks_shape_elements(&problem.shape);

        check_recipe(&problem, recipe, workload->plan);
        for (enum ks_helper_kind kind = 0; kind < KS_HELPER_COUNT; kind++) {
            check_recipe(&problem, recipe, workload->sources->plan_helper[kind]);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    const struct ks_workload *workload = NULL;
    struct ks_message error = {""};
    struct ks_arena arena;

    ks_arena_init(&arena);
    if (access(folder, F_OK) != 0) {
        make_folder(&arena);
    }

    const char *path = ks_arena_format(&arena, "%s/k.kernel", folder);

    write_file(path, data, bytes);
    if (ks_kernel_file_read(&arena, path, &workload, &error) == KS_OK) {
        check_workload(&arena, workload);
    } else {
        EXPECT(strncmp(error.text, path, strlen(path)) == 0);
    }
    ks_arena_free(&arena);
    return 0;
}
