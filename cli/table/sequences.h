// Sets of labelled sequences, as the UEA (.ts) and UCR (.tsv) archives publish them.
#ifndef CLI_TABLE_SEQUENCES_H
#define CLI_TABLE_SEQUENCES_H

#include "mere.h"
#include "support/text.h"

typedef struct {
    size_t count, channels;
    mere_series *series;  // inputs are rows x channels, with NaN where missing; no targets
    char **labels;        // printable, one for each sequence; NULL if the file has none
    bool regression;      // the labels are numbers to estimate, not classes

    double *values;  // what the series point into
    size_t capacity, value_count, value_capacity;
} sequence_set;

// Whether the text starts with the @ lines of a .ts file.
bool is_ts(span text);

// Whether the text looks like a UCR file rather than a table: no header, and tabs between a whole
// number of few distinct values and a dozen or more further numbers.
bool is_ucr(span text);

// Reads .ts, or else a sequence a line with its label first. Free the set even if this fails.
bool sequences_parse(span bytes, sequence_set *parsed);
void sequences_free(sequence_set *parsed);

#endif
