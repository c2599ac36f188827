#include "base/memory.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const double megabyte = 1e6;

mere_status mere_require_memory(double bytes, const char *purpose) {
    // small requests are not worth two system calls
    if (bytes < 64 * megabyte) {
        return MERE_OK;
    }
    double available = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && (double)limit.rlim_cur < available) {
        available = (double)limit.rlim_cur;
    }
    if (bytes > available) {
        return mere_fail(MERE_ENOMEM, "%s needs %.0f MB of memory, and there are %.0f MB", purpose,
                         bytes / megabyte, available / megabyte);
    }
    return MERE_OK;
}

static bool fits(size_t count, size_t size) {
    return mere_require_memory((double)count * (double)size, "an array") == MERE_OK;
}

static void *checked(void *memory, size_t bytes) {
    if (!memory) {
        mere_set_error("out of memory: %.3g MB more were needed", (double)bytes / megabyte);
    }
    return memory;
}

void *mere_alloc(size_t count, size_t size) {
    return fits(count, size) ? checked(calloc(mere_max(count * size, 1), 1), count * size) : NULL;
}

void *mere_alloc_aligned(size_t count, size_t size) {
    if (!fits(count, size)) {
        return NULL;
    }
    const size_t bytes = mere_round_up(mere_max(count * size, 1), MERE_CACHE_LINE);
    return checked(aligned_alloc(MERE_CACHE_LINE, bytes), bytes);
}

void *mere_clone(const void *items, size_t count, size_t size) {
    void *clone = mere_alloc(count, size);
    if (clone && count > 0) {
        memcpy(clone, items, count * size);
    }
    return clone;
}

char *mere_clone_text(const char *text) {
    return mere_clone(text, strlen(text) + 1, 1);
}
