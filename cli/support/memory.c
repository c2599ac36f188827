#include "support/memory.h"

#include "internal/support.h"

#include "support/failure.h"
#include "support/terminal.h"

#include <stdarg.h>
#include <stdio.h>

static _Noreturn void give_up(const char *reason) {
    leave_tidy();
    fprintf(stderr, "mere: %s\n", reason);
    _Exit(STATUS_FAILURE);
}

void out_of_memory(double bytes) {
    char reason[64];
    snprintf(reason, sizeof reason, "out of memory: another %.3g MB are needed", bytes / 1e6);
    give_up(reason);
}

// At least 1, and no more than there is room for.
static size_t checked_bytes(size_t count, size_t size) {
    if (mere_require_memory((double)count * (double)size, "the data") != MERE_OK) {
        give_up(mere_last_error());
    }
    return larger(count * size, 1);
}

void *allocate(size_t count, size_t size) {
    void *items = calloc(checked_bytes(count, size), 1);
    if (!items) {
        out_of_memory((double)count * (double)size);
    }
    return items;
}

void *resize(void *items, size_t count, size_t size) {
    void *moved = realloc(items, checked_bytes(count, size));
    if (!moved) {
        out_of_memory((double)count * (double)size);
    }
    return moved;
}

void *reserve(void *items, size_t *capacity, size_t needed, size_t size) {
    if (items && needed <= *capacity) {
        return items;
    }
    *capacity = larger(needed, 2 * *capacity);
    return resize(items, *capacity, size);
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    va_list values;
    va_start(values, format);
    const bool written = stream && vfprintf(stream, format, values) >= 0;
    va_end(values);
    if (!written || fclose(stream) != 0 || !text) {
        out_of_memory(BUFSIZ);
    }
    return text;
}
