// Files that appear whole or not at all: each is written under another name, then renamed.
#ifndef MERE_BASE_FILE_H
#define MERE_BASE_FILE_H

#include "base/error.h"
#include "internal/files.h"

typedef struct {
    const void *data;
    size_t size;
} mere_bytes;

typedef struct {
    const char *path;
    const mere_bytes *pieces;
    size_t piece_count;
} mere_file;

// Writes each as a mere_output, and replaces none until all are on the disk.
mere_status mere_write_files(const mere_file *files, size_t count);

// Whether the bytes wait in a file of their own, which can be read back.
static inline bool mere_output_is_staged(const mere_output *output) {
    return output->unnamed || output->partial;
}

// Closes an output and leaves its path as it was.
void mere_output_discard(mere_output *output);

// Fails with MERE_EIO and the system's reason: "cannot VERB PATH: ...".
mere_status mere_file_failure(const char *verb, const char *path, int error);

#endif
