#include "base/memory.h"

#include "base/resources.h"

#include <string.h>
#include <sys/mman.h>

static const double megabyte = 1e6;

mere_status mere_require_memory(double bytes, const char *purpose) {
    // small requests are not worth reading several files for
    if (bytes < 16 * megabyte) {
        return MERE_OK;
    }
    const mere_memory_left room = mere_available_memory("");
    return bytes <= room.bytes
               ? MERE_OK
               : mere_fail(MERE_ENOMEM, "%s needs %.0f MB of memory, and %.0f MB are %s", purpose,
                           bytes / megabyte, room.bytes / megabyte, room.bound);
}

static const size_t huge_page = (size_t)2 << 20;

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

// Touching small pages for the first time takes several times as long as writing to them.
static void *on_huge_pages(char *memory, size_t bytes) {
    if (memory && bytes >= 2 * huge_page) {
        const size_t skipped = -(uintptr_t)memory % huge_page;
        madvise(memory + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    return memory;
}

void *mere_alloc_aligned(size_t count, size_t size) {
    if (!fits(count, size)) {
        return NULL;
    }
    const size_t lines = mere_divide_up(mere_max(count * size, 1), MERE_CACHE_LINE);
    const size_t bytes = lines * MERE_CACHE_LINE;
    return on_huge_pages(checked(aligned_alloc(MERE_CACHE_LINE, bytes), bytes), bytes);
}

void *mere_resize(void *items, size_t count, size_t size) {
    return fits(count, size) ? checked(realloc(items, mere_max(count * size, 1)), count * size)
                             : NULL;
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
