#include "support/failing.h"

#include "base/random.h"

#include <errno.h>
#include <execinfo.h>
#include <string.h>

enum { DEEPEST = 64, ROOM = 1 << 16 };

// Only one thread may allocate, so that the order is the same every time.
static size_t made, first_failing, last_failing;
static bool failing, surveying;
static uint64_t seen[ROOM];
static size_t novel[ROOM], novel_count;

static bool is_new(uint64_t key) {
    size_t slot = key % ROOM;
    while (seen[slot] && seen[slot] != key) {
        slot = (slot + 1) % ROOM;
    }
    const bool absent = !seen[slot];
    seen[slot] = key;
    return absent;
}

static void survey(void) {
    void *callers[DEEPEST];
    const int depth = backtrace(callers, DEEPEST);
    bool any = false;
    for (int i = 1; i < depth; i++) {
        any |= is_new(mere_seed_at((uintptr_t)callers[i], (uintptr_t)callers[i - 1]));
    }
    novel[novel_count] = made;
    novel_count += any;
}

static bool fails(void) {
    if (surveying) {
        survey();
    }
    const bool now = failing && made >= first_failing && made <= last_failing;
    made += failing || surveying;
    errno = now ? ENOMEM : errno;
    return now;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return fails() ? NULL : __real_##name arguments;                                           \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *memory, size_t size), (memory, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

void start_failing(size_t index, bool lasting) {
    made = 0;
    first_failing = index;
    last_failing = lasting ? SIZE_MAX : index;
    failing = true;
}

void stop_failing(void) {
    failing = false;
}

void start_survey(void) {
    memset(seen, 0, sizeof seen);
    made = novel_count = 0;
    surveying = true;
}

size_t finish_survey(const size_t **indices) {
    surveying = false;
    *indices = novel;
    return novel_count;
}
