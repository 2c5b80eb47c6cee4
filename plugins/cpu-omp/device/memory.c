#include "plugins/cpu-omp/device/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "plugins/cpu-omp/device/topology.h"
#include "system/files.h"

#define PAGE_BYTES      UINT64_C(4096)
#define HUGE_PAGE_BYTES (UINT64_C(2) << 20)

/* A buffer that exceeds the first-level cache gains from being physically contiguous, because small
 * pages collide in the sets of the second-level cache. For a smaller buffer, clearing a huge page
 * would be most of a case's cost. */
#define LEAST_HUGE_BYTES (UINT64_C(64) * 1024)

/* A load waits for an earlier store whose address has the same low 12 bits. So each buffer starts
 * this much earlier in its page than the one before: outputs come last, and their stores then
 * trail the loads. */
#define STAGGER_BYTES  UINT64_C(256)
#define STAGGER_PLACES (PAGE_BYTES / STAGGER_BYTES - 1)

/* Huge pages keep an address's low 21 bits, which choose its cache set and its memory bank. So
 * buffers that are walked in step also start this many pages apart. */
#define SKEW_BYTES  (17 * PAGE_BYTES)
#define SKEW_PLACES 8

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

struct ks_buffer *buffer_create(uint64_t bytes, unsigned ordinal, enum pages pages)
{
    struct ks_buffer *buffer = bytes <= PTRDIFF_MAX ? calloc(1, sizeof *buffer) : NULL;

    if (buffer == NULL) {
        return NULL;
    }

    const bool huge = pages == PAGES_HUGE || (pages != PAGES_SMALL && bytes >= LEAST_HUGE_BYTES);
    const uint64_t page = huge ? HUGE_PAGE_BYTES : PAGE_BYTES;
    const uint64_t skew = huge ? ordinal % SKEW_PLACES * SKEW_BYTES : 0;
    const uint64_t stagger = skew + PAGE_BYTES - (1 + ordinal % STAGGER_PLACES) * STAGGER_BYTES;
    const uint64_t used = round_up(stagger + bytes + STAGGER_BYTES, page);

    /* The extra page is never touched. It leaves room to align the start. */
    buffer->mapping_bytes = used + page;
    buffer->mapping = mmap(NULL, buffer->mapping_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->mapping == MAP_FAILED) {
        free(buffer);
        return NULL;
    }

    const uintptr_t address = (uintptr_t)buffer->mapping;
    unsigned char *start = (unsigned char *)buffer->mapping + (round_up(address, page) - address);

    (void)madvise(start, used, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    buffer->wants_huge_pages = huge;
    buffer->data = start + stagger;
    buffer->bytes = bytes;
    return buffer;
}

void buffer_destroy(struct ks_buffer *buffer)
{
    (void)munmap(buffer->mapping, buffer->mapping_bytes);
    free(buffer);
}

void memory_use_small_pages(void *start, uint64_t bytes)
{
    const uint64_t lead = (uintptr_t)start % (uint64_t)sysconf(_SC_PAGESIZE);

    (void)madvise((unsigned char *)start - lead, lead + bytes, MADV_NOHUGEPAGE);
}

struct placement {
    const struct ks_buffer *buffer;
    uint64_t round_bytes; /* the team shares out this much at a time */
};

/* Touches each page of `page` bytes whose middle lies in the member's share. */
static void touch_middles(const struct placement *placement, struct member member, uint64_t page)
{
    const struct ks_buffer *buffer = placement->buffer;
    const uint64_t lead = ((uintptr_t)buffer->data + page / 2) % page;

    for (uint64_t begin = 0; begin < buffer->bytes; begin += placement->round_bytes) {
        const struct range share =
            team_share(member, MIN(placement->round_bytes, buffer->bytes - begin), 1);

        for (uint64_t offset = round_up(lead + begin + share.begin, page) - lead;
             offset < begin + share.end; offset += page) {
            buffer->data[offset] = 0;
        }
    }
}

/* The system may not grant a huge page, so the small pages are always touched too. */
static void touch_share(const void *context, struct member member)
{
    const struct placement *placement = context;
    const struct ks_buffer *buffer = placement->buffer;

    if (buffer->wants_huge_pages) {
        touch_middles(placement, member, HUGE_PAGE_BYTES);
        team_barrier(member);
    }
    touch_middles(placement, member, PAGE_BYTES);

    /* The pages at the two ends may have their middles outside the buffer. */
    if (member.index == 0) {
        buffer->data[0] = 0;
    }
    if (member.index == member.count - 1) {
        buffer->data[buffer->bytes - 1] = 0;
    }
}

static bool is_all_zeros(const struct ks_buffer *buffer)
{
    return buffer->data[0] == 0 && memcmp(buffer->data, buffer->data + 1, buffer->bytes - 1) == 0;
}

void buffer_place(struct ks_buffer *buffer, const struct team *team)
{
    const int threads = MAX(team->size, 1);
    const int earlier = buffer->placed_by;
    const uint64_t nodes = (uint64_t)team->topology->nodes;

    buffer->placed_by = threads;
    if (earlier > 0) {
        if (earlier == threads || nodes == 1 || !is_all_zeros(buffer)) {
            return;
        }
        (void)madvise(buffer->mapping, buffer->mapping_bytes, MADV_DONTNEED);
    }

    /* With fewer pages in a round, some nodes might get none of the buffer. */
    const uint64_t least = 2 * nodes * (buffer->wants_huge_pages ? HUGE_PAGE_BYTES : PAGE_BYTES);
    const uint64_t round = (uint64_t)((double)buffer->bytes * buffer->block_fraction * threads);
    const struct placement placement = {buffer, round >= least ? round : buffer->bytes};

    (void)team_run(team, touch_share, &placement);
}

static uint64_t huge_bytes_of_process(void)
{
    return 1024 * system_number("/proc/self", "smaps_rollup", "AnonHugePages:", 0);
}

/* A request for huge pages may go unmet: the system may have them turned off, or have none free. */
void buffer_place_counting(struct ks_buffer *buffer, const struct team *team,
                           struct page_tally *tally)
{
    if (buffer->placed_by > 0) {
        return;
    }

    const uint64_t before = buffer->wants_huge_pages ? huge_bytes_of_process() : 0;

    buffer_place(buffer, team);

    const uint64_t after = buffer->wants_huge_pages ? huge_bytes_of_process() : 0;
    const uint64_t gained = after > before ? after - before : 0;

    tally->bytes += buffer->bytes;
    tally->huge_bytes += gained < buffer->bytes ? gained : buffer->bytes;
}

void describe_pages(const struct page_tally *tally, struct ks_message *message)
{
    const struct ks_message start = *message;
    const double percent = 100 * (double)tally->huge_bytes / (double)tally->bytes;

    if (percent > 5 && percent < 95) {
        (void)ks_say(message, KS_OK, "%s, %.0f%% huge pages", start.text, percent);
    } else {
        (void)ks_say(message, KS_OK, "%s, %s pages", start.text, percent > 5 ? "huge" : "small");
    }
}

/* Lines are read as well as written, because a core may send consecutive whole-line stores past its
 * caches. */
static void churn_share(const void *context, struct member member)
{
    const struct ks_buffer *buffer = context;
    const struct range share = team_share(member, buffer->bytes, PAGE_BYTES);
    unsigned char *data = buffer->data;

    for (uint64_t offset = share.begin; offset < share.end; offset++) {
        data[offset]++;
    }
}

void buffer_churn(struct ks_buffer *buffer, uint64_t bytes, const struct team *team)
{
    const struct ks_buffer part = {.data = buffer->data, .bytes = bytes};

    buffer_place(buffer, team);
    (void)team_run(team, churn_share, &part);
}
