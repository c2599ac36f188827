// Sequences with their labels, as each reader builds them up.
#ifndef CLI_TABLE_SEQUENCE_SET_H
#define CLI_TABLE_SEQUENCE_SET_H

#include "mere.h"
#include "support/text.h"

// All may be left zero.
typedef struct {
    const char *missing;  // a further spelling of a missing value
    enum { LABELS_AS_STATED, LABELS_CLASSES, LABELS_VALUES } labels;
    bool labelled;             // every sequence must have a label; otherwise none is read
    const char *label_column;  // a column, or "none"

    // Of the model that they are for.
    const char *const *classes;
    const char *const *names;  // of the channels, if they came from a long table
    size_t steps, channels;
    double sample_rate;  // of sound; 0 to choose it
    bool fitted;         // there is one
} sequence_options;

typedef struct {
    size_t count, channels;
    mere_series *series;   // inputs are rows x channels, with NaN where missing; no targets
    char **labels;         // printable, one for each sequence; NULL unless `labelled`
    bool regression;       // the labels are numbers to estimate, not classes
    char **names;          // of a long table's channels, ending with NULL; else NULL
    char **ids, *id_name;  // printable; NULL unless the sequences have names
    double sample_rate;    // 0 unless they are sound

    sequence_options options;
    double marker;   // the missing value as a number, or NaN
    double *values;  // what the series point into
    size_t capacity, value_count, value_capacity, label_count, label_capacity, id_count,
        id_capacity;
} sequence_set;

// A reader starts a set, sets its channels, adds sequences and their labels, and finishes it.
sequence_set sequences_start(const sequence_options *options);
bool sequences_finish(sequence_set *set);
void sequences_free(sequence_set *set);

// Returns the place for its values, which lasts until the next is added.
double *add_sequence(sequence_set *set, size_t rows);

// Drops the rows of missing values that end the latest sequence. False if none is left.
bool trim_padding(sequence_set *set);

// These are for the latest sequence.
bool add_label(sequence_set *set, span text);
void add_id(sequence_set *set, span text);

// As values are read, so that a typeset minus sign counts.
bool read_label_number(span text, double *value);

bool read_sequence_value(const sequence_set *set, span text, double *value);

#endif
