// A DATA operand: its table, the columns in use, and their values as the library takes them.
#ifndef CLI_SHARED_DATASET_H
#define CLI_SHARED_DATASET_H

#include "mere.h"
#include "support/options.h"
#include "table/selection.h"

// It points into itself, so it must not be copied. Free it whether or not it was read.
typedef struct {
    const char *name;           // for messages
    table table;                // names and kinds; the values have moved to `series`
    selection inputs, targets;  // no targets if none were needed or found
    mere_series series;         // its targets are NULL if they are the inputs, or there are none
    mere_data data;
} dataset;

// The columns that a model works on. Names are NULL for a model that has none.
typedef struct {
    const char *const *input_names, *const *target_names;
    size_t inputs, targets;
    bool autoregressive;
    bool names_only;  // --inputs and --target are about another file
    const char *missing;
} column_needs;

typedef enum { WITHOUT_TARGETS, WITH_ANY_TARGETS, WITH_TARGETS } target_need;

// Reads a table as the reading options say, and notes any change to the order of its rows.
// `missing` stands in for --missing, and may be NULL.
bool read_table(const arguments *given, const char *path, const char *missing, table *read);

// Reads the columns that --target and --inputs choose for a new model.
bool dataset_choose(const arguments *given, const char *path, size_t horizon, dataset *read);

// Reads the columns that a model needs: by --target and --inputs, else by name, else in order.
bool dataset_match(const arguments *given, const char *path, const column_needs *needs,
                   target_need need, dataset *read);

void dataset_free(dataset *read);

// For commands whose standard output has no room for the count.
void note_missing_inputs(const dataset *read);

// The targets, row-major, wherever they are kept.
static inline const double *target_values(const dataset *read) {
    return read->series.targets ? read->series.targets : read->series.inputs;
}

#endif
