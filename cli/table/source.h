// The bytes of a file, or of standard input.
#ifndef CLI_TABLE_SOURCE_H
#define CLI_TABLE_SOURCE_H

#include "support/text.h"

typedef struct {
    span bytes;
    void *memory;
    bool mapped;
} source;

// The path "-" is standard input. Close the source whether or not this succeeds.
bool source_open(const char *path, source *opened);

// Gives back the memory of a mapped file, whose bytes can still be read.
void source_set_aside(const source *opened);
void source_close(source *opened);

// Shows the bytes, and keeps them for the next source_open of that path: a pipe is read only once.
bool source_peek(const char *path, span *bytes);

// What to call the path in a message.
const char *source_name(const char *path);

// Drops a byte-order mark, and refuses what is not text by saying what it is.
bool require_text(span *bytes);

#endif
