#include "support/memory.h"

#include "support/failure.h"
#include "support/terminal.h"

#include <stdarg.h>
#include <stdio.h>

void out_of_memory(double bytes) {
    leave_tidy();
    fprintf(stderr, "mere: out of memory: another %.3g MB are needed\n", bytes / 1e6);
    _Exit(STATUS_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *items = calloc(larger(count, 1), larger(size, 1));
    if (!items) {
        out_of_memory((double)count * (double)size);
    }
    return items;
}

void *resize(void *items, size_t count, size_t size) {
    size_t bytes = 0;
    void *moved =
        __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(items, larger(bytes, 1));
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
