#include "bench/peers/counted/pages.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/peers/counted/turns.h"

#define SAMPLES_A_BUFFER 256
#define MOST_SAMPLES     (64 * SAMPLES_A_BUFFER)

static struct sample {
    unsigned char *page;
    int home; /* the half of the team that touched it first, or -1 */
} samples[MOST_SAMPLES];

static int sample_count;
static size_t page_bytes;
static struct page_uses *record;

static void on_fault(int number, siginfo_t *fault, void *context)
{
    const int half = turns_member() / (MEMBERS / 2);

    (void)context;
    for (struct sample *sample = samples; sample < samples + sample_count; sample++) {
        if ((uintptr_t)fault->si_addr - (uintptr_t)sample->page < page_bytes) {
            sample->home = sample->home < 0 ? half : sample->home;
            if (record != NULL) {
                record->all++;
                record->remote += half != sample->home;
            }
            (void)mprotect(sample->page, page_bytes, PROT_READ | PROT_WRITE);
            return;
        }
    }
    (void)signal(number, SIG_DFL);
}

static void protect(int first, int protection)
{
    for (int index = first; index < sample_count; index++) {
        (void)mprotect(samples[index].page, page_bytes, protection);
    }
}

void pages_watch(const struct ks_buffer *buffer)
{
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    const int first = sample_count;

    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    (void)sigaction(SIGSEGV, &action, NULL);

    /* An odd number of pages, so that the sample is in step with no kernel's blocks. */
    const uint64_t stride = (buffer->bytes / page_bytes / SAMPLES_A_BUFFER | 1) * page_bytes;

    for (uint64_t offset = -(uintptr_t)buffer->data % page_bytes;
         offset + page_bytes <= buffer->bytes && sample_count < MOST_SAMPLES; offset += stride) {
        samples[sample_count++] = (struct sample){buffer->data + offset, -1};
    }
    protect(first, PROT_NONE);
}

void pages_begin(struct page_uses *uses)
{
    record = uses;
    protect(0, PROT_NONE);
}

void pages_end(void)
{
    record = NULL;
    protect(0, PROT_READ | PROT_WRITE);
}
