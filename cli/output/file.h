// Output files, which appear whole or not at all.
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "internal/files.h"

// A path of NULL or "-" is standard output. One file may be open at a time.
bool output_open(const char *path, mere_output *opened);

// Puts the file in place, if every write to it succeeded and no user's file would be lost.
bool output_close(mere_output *opened);

// Fails with the system's reason.
bool cannot_write(const char *name, int error);

#endif
