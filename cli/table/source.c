#include "table/source.h"

#include "output/clashes.h"
#include "support/failure.h"
#include "support/memory.h"
#include "table/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

const char *source_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool map_file(int file, source *opened) {
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode) || lseek(file, 0, SEEK_CUR) != 0) {
        return false;
    }
    char *memory = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (memory == MAP_FAILED) {
        return false;
    }
    *opened = (source){{memory, memory + about.st_size}, memory, true};
    return true;
}

static bool read_stream(int file, source *opened) {
    const size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    size_t capacity = 0;
    for (size_t size = 0; size < limit;) {
        char *memory = opened->memory = reserve(opened->memory, &capacity, size + READ_SIZE, 1);
        const ssize_t count = read(file, memory + size, READ_SIZE);
        if (count <= 0) {
            opened->bytes = (span){memory, memory + size};
            return count == 0 || fail("%s", strerror(errno));
        }
        // a device such as /dev/zero has no end
        span start = {memory, memory + count};
        if (size == 0 && count == READ_SIZE && !is_npy(start) && !require_text(&start)) {
            return false;
        }
        size += (size_t)count;
    }
    return fail("it is longer than %zu MB, half of this machine's memory", limit / 1000000);
}

static struct {
    const char *path;
    source file;
} peeked;

bool source_peek(const char *path, span *bytes) {
    source file;
    const bool ok = source_open(path, &file);
    source_close(ok ? &peeked.file : &file);
    if (ok) {
        peeked.path = path;
        peeked.file = file;
        *bytes = file.bytes;
    }
    return ok;
}

bool source_open(const char *path, source *opened) {
    if (peeked.path && strcmp(path, peeked.path) == 0) {
        *opened = peeked.file;
        peeked.path = NULL;
        peeked.file = (source){0};
        return true;
    }
    *opened = (source){0};
    const bool standard = strcmp(path, "-") == 0;
    const int file = standard ? STDIN_FILENO : open(path, O_RDONLY);
    if (file < 0) {
        return fail("%s", strerror(errno));
    }
    const bool ok =
        map_file(file, opened) || (read_stream(file, opened) && check_piped(opened->bytes));
    if (!standard) {
        close(file);
    }
    return ok;
}

void source_set_aside(const source *opened) {
    if (opened->mapped) {
        madvise(opened->memory, span_length(opened->bytes), MADV_DONTNEED);
    }
}

void source_close(source *opened) {
    if (opened->mapped) {
        munmap(opened->memory, span_length(opened->bytes));
    } else {
        free(opened->memory);
    }
    *opened = (source){0};
}

bool require_text(span *bytes) {
    skip_prefix(bytes, "\xef\xbb\xbf");
    if (span_length(*bytes) == 0) {
        return fail("it is empty");
    }
    const size_t header = sizeof(uint64_t);
    span rest = {bytes->start + smaller(header, span_length(*bytes)), bytes->end};
    if (skip_prefix(&rest, "{\"__metadata__\"")) {
        return fail("it is a saved model, not data or a description");
    }
    rest = *bytes;
    const span first_line = next_piece(&rest, '\n');
    if (memchr(first_line.start, '\0', span_length(first_line))) {
        return fail("it is not UTF-8 text; save a workbook, an archive or UTF-16 text as CSV");
    }
    return true;
}
