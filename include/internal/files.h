// Writing files safely.
#ifndef MERE_INTERNAL_FILES_H
#define MERE_INTERNAL_FILES_H

#include <mere.h>
#include <stdio.h>

// ---- A file appears whole or not at all. A link stays
// a link, an earlier file's permissions are kept, and a pipe, a device or an open descriptor such
// as /dev/fd/3 is written directly.

typedef struct {
    FILE *stream;
    const char *path;
    char *resolved;  // the path with links followed
    char *partial;   // the file that holds the bytes until then; or NULL
    bool unnamed;    // that file has no name yet, so a killed program leaves nothing behind
} mere_output;

// `path` must last until the output is closed. After a failure there is nothing to close.
mere_status mere_output_open(const char *path, mere_output *output);

// Puts the file in place if every write to the stream succeeded, and otherwise removes it.
mere_status mere_output_close(mere_output *output);

// ---- An output may replace only an empty file, or mere's own of the same kind.

typedef enum {
    MERE_FILE_TABLE,
    MERE_FILE_MODEL,
    MERE_FILE_SOURCE,
    MERE_FILE_HEADER,
    MERE_FILE_PLOT,
    MERE_FILE_DESCRIPTION,
} mere_file_kind;

// Refuses with MERE_EINVAL a path that holds something else. Whether a table is mere's own can be
// told only once the new one's columns are known, so that is left to mere_output_close_own.
mere_status mere_check_replaceable(const char *path, mere_file_kind kind);

// As mere_output_close, but with the whole check, for a file of any of those kinds.
mere_status mere_output_close_own(mere_output *output);

// Whether writing to the path puts a new file there, as it does not for a device or a descriptor.
bool mere_output_replaces(const char *path);

// Whether two paths lead to one regular file, which may be yet to be written.
bool mere_same_file(const char *a, const char *b);

#endif
