/* An experiment file, through planning: it is refused with a reason, or gives distinct cases.
 * This file takes the place of supervisor/worker.c, so no backend is ever loaded. */
#include "core/input/experiment/ini.h"
#include "core/input/experiment/quantity.h"
#include "core/measure/memory.h"
#include "core/sweep/plan/case.h"
#include "tests/fuzz/fuzz.h"
#include "workloads/recipe.h"

/* Long ranges and plans cost time and reach no further code. */
enum { MOST_VALUES = 100, MOST_CHECKED_CASES = 200 };

/* ---- Made-up backends ---------------------------------------------------------------------- */

static void describe(const char *path, struct ks_reply *reply)
{
    static const struct ks_description cpu = {
        .is_loaded = true,
        .name = "cpu-omp",
        .options = {{"threads", "auto", 1, 64, "auto", ""},
                    {"bind", "spread none", 0, 0, "none", ""}},
        .option_count = 2,
        .devices = {{.kind = KS_DEVICE_CPU, .cache_bytes = 1 << 20}},
        .device_count = 1,
    };
    static const struct ks_description gpu = {
        .is_loaded = true,
        .name = "opencl",
        .options = {{"tuning", "auto cpu gpu", 0, 0, "auto", ""}},
        .option_count = 1,
        .devices = {{.kind = KS_DEVICE_GPU, .cache_bytes = 1 << 20}, {.kind = KS_DEVICE_OTHER}},
        .device_count = 2,
    };

    if (strstr(path, "cpu") != NULL) {
        reply->description = cpu;
    } else if (strstr(path, "gpu") != NULL) {
        reply->description = gpu;
    } else {
        reply->result.outcome = strstr(path, "crash") ? KS_OUTCOME_CRASHED : KS_OUTCOME_ERROR;
        ks_say(&reply->result.message, KS_OK, "it does not load");
    }
}

enum ks_status ks_worker_start(struct ks_worker *worker, bool is_local, int cache,
                               struct ks_worker_setup setup, struct ks_message *error)
{
    (void)is_local, (void)setup, (void)cache;
    (void)error;
    *worker = (struct ks_worker){.is_running = true};
    return KS_OK;
}

enum ks_status ks_worker_ask(struct ks_worker *worker, const struct ks_order *order, double timeout,
                             struct ks_reply *reply, struct ks_message *error)
{
    (void)worker;
    (void)error;
    EXPECT(timeout > 0 && (order->tasks == KS_DESCRIBE || order->tasks == KS_OPEN));

    memset(reply, 0, sizeof *reply);
    if (order->tasks == KS_DESCRIBE) {
        describe(order->path, reply);
    }
    return KS_OK;
}

void ks_worker_suspend(const struct ks_worker *worker)
{
    (void)worker;
}

void ks_worker_stop(struct ks_worker *worker)
{
    worker->is_running = false;
}

void ks_worker_stop_if_unsound(struct ks_worker *worker, const struct ks_result *result)
{
    (void)worker;
    (void)result;
}

/* ---- The target ---------------------------------------------------------------------------- */

static bool has_long_range(const struct ks_section *section)
{
    for (const struct ks_entry *entry = section->entries;
         entry != NULL && entry < section->entries + section->entry_count; entry++) {
        const enum ks_quantity unit = strcmp(entry->key, "size") == 0 ? KS_BYTES : KS_COUNTS;
        struct ks_range range;

        for (size_t index = 0; index < entry->value_count; index++) {
            if (ks_parse_range(entry->values[index].text, unit, &range) == NULL &&
                range.count > MOST_VALUES && range.count <= KS_MAX_ROWS) {
                return true;
            }
        }
    }
    return false;
}

static void check_plan(struct ks_arena *arena, const struct ks_plan *plan)
{
    struct ks_recipe *recipe = KS_NEW(arena, struct ks_recipe, 1);
    struct ks_map seen = {0};
    struct ks_order order;

    EXPECT(plan->case_count > 0 && plan->case_count <= plan->row_count);
    EXPECT(plan->row_count <= KS_MAX_ROWS);

    for (size_t index = 0; index < plan->case_count && index < MOST_CHECKED_CASES; index++) {
        const struct ks_case *subject = &plan->cases[index];
        const struct ks_point *point = subject->point;

        ks_map_slot(
            arena, &seen,
            ks_arena_format(arena, "%s\n%s", point->study->experiment, ks_case_text(subject).text));
        EXPECT(seen.count == index + 1);
        EXPECT(point->problem.elements > 0 && point->size_bytes > 0);

        ks_case_order(subject, &order);
        ks_recipe_plan(recipe, &point->problem);
        EXPECT(recipe->step_count > 0 && recipe->step_count <= KS_MAX_STEPS);
        EXPECT(ks_memory_need(recipe, subject->variant->target->info, point->is_cold, 1).device >=
               ks_recipe_bytes(recipe));
    }
}

static enum ks_status read_and_plan(struct ks_arena *arena, const char *text, size_t bytes,
                                    struct ks_message *error)
{
    struct ks_found found[] = {
        {"cpu-omp", "cpu.so", true}, {"opencl", "gpu.so", true}, {"cuda", NULL, true}};
    struct ks_supervisor supervisor = {
        .arena = arena, .found = found, .found_count = KS_COUNT(found)};
    struct ks_ini ini = {.arena = arena, .file = "fuzz.ini"};
    const struct ks_plan_request request = {0};
    struct ks_plan plan;

    KS_TRY(ks_ini_parse(&ini, text, bytes, error));

    bool is_slow = has_long_range(&ini.defaults);

    for (size_t index = 0; index < ini.section_count; index++) {
        is_slow |= has_long_range(&ini.sections[index]);
    }
    if (!is_slow) {
        KS_TRY(ks_plan_make(&ini, &supervisor, &request, &plan, error));
        check_plan(arena, &plan);
    }
    return KS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct ks_arena arena;
    struct ks_message error = {""};

    ks_arena_init(&arena);
    if (read_and_plan(&arena, (const char *)data, bytes, &error) != KS_OK) {
        EXPECT(error.text[0] != '\0');

        /* The message must blame the file, since there was no command line. */
        EXPECT(strncmp(error.text, "--set", strlen("--set")) != 0);
    }
    ks_arena_free(&arena);
    return 0;
}
