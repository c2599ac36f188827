// Sequences from a long table: a row for each step, with an id, a time, channels and a label.
#ifndef CLI_SHARED_LONG_TABLE_H
#define CLI_SHARED_LONG_TABLE_H

#include "support/options.h"
#include "table/sequence_set.h"

// Free the set even if this fails.
bool read_long_table(const arguments *given, const char *path, const sequence_options *options,
                     sequence_set *set);

#endif
