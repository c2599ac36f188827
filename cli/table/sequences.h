// Sets of labelled sequences, as the UEA (.ts) and UCR (.tsv) archives publish them.
#ifndef CLI_TABLE_SEQUENCES_H
#define CLI_TABLE_SEQUENCES_H

#include "mere.h"
#include "support/text.h"

typedef struct {
    const char *missing;  // a further spelling of a missing value, or NULL
    enum { LABELS_AS_STATED, LABELS_CLASSES, LABELS_VALUES } labels;
} sequence_options;

typedef struct {
    size_t count, channels;
    mere_series *series;  // inputs are rows x channels, with NaN where missing; no targets
    char **labels;        // printable, one for each sequence; NULL if the file has none
    bool regression;      // the labels are numbers to estimate, not classes

    const char *missing;  // from the options
    double marker;        // that as a number, or NaN
    double *values;       // what the series point into
    size_t capacity, value_count, value_capacity;
} sequence_set;

// Whether the text starts with the @ lines of a .ts file.
bool is_ts(span text);

// Whether the text looks like a UCR file rather than a table: no header, and on each line a small
// whole number, which does not merely count the lines, and then many further values.
bool is_ucr(span text);

// Reads .ts, or else a sequence a line with its label first. Free the set even if this fails.
bool sequences_parse(span bytes, const sequence_options *options, sequence_set *parsed);
void sequences_free(sequence_set *parsed);

#endif
