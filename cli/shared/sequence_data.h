// A DATA operand that holds whole sequences, and their values as the library takes them.
#ifndef CLI_SHARED_SEQUENCE_DATA_H
#define CLI_SHARED_SEQUENCE_DATA_H

#include "support/options.h"
#include "table/sequences.h"

// Free it whether or not it was read.
typedef struct {
    const char *name;  // for messages
    sequence_set set;
    mere_data data;
} sequence_data;

// Whether a file to fit holds sequences: by --sequences, or else by its looks unless options for
// tables are given. A file that cannot be opened does not.
bool holds_sequences(const arguments *given, const char *path);

// Reads sequences for a new model, or for a fitted one. They need labels if `labelled`.
bool read_sequences(const arguments *given, const char *path, const sequence_options *options,
                    bool labelled, sequence_data *read);
void sequence_data_free(sequence_data *read);

extern const option sequences_option[];

// Reads the first operand, as --sequences says, and a test file unless its path is NULL.
bool read_sequences_to_fit(const arguments *given, const char *test_path, sequence_data *training,
                           sequence_data *test);

// How files for a fitted model are read.
sequence_options sequence_options_of(const mere_model *model);

static inline bool takes_sequences(const mere_model *model) {
    return mere_model_task(model) && mere_model_task(model)->sequences;
}

#endif
