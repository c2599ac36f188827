// A DATA operand: its table, the columns in use, and their values as the library takes them.
#ifndef CLI_SHARED_DATASET_H
#define CLI_SHARED_DATASET_H

#include "mere.h"
#include "shared/reading.h"

// Free it whether or not it was read.
typedef struct {
    const char *name;                // for messages
    table table;                     // names, kinds and roles; the values have moved to `data`
    selection inputs, targets, ids;  // no targets if none were needed or found
    selection known;                 // the columns known ahead, which follow the inputs
    mere_arranged *arranged;         // where each row came from, and its time
    char **id_cells;                 // for each series, its ids as CSV with a comma after each
    mere_data data;                  // its targets are NULL if they are the inputs, or are none
    mere_series series;              // the first, for what takes only one
} dataset;

// The columns that a model works on. Names are NULL for a model that has none.
typedef struct {
    const char *const *input_names, *const *target_names;
    size_t inputs, targets;
    bool autoregressive;
    bool names_only;  // --inputs and --target are about another file
    reading_habits habits;
    size_t known;                    // of the inputs
    const char *const *known_names;  // the columns that they come from
    size_t steps;                    // that are forecast unless --steps is given
} column_needs;

typedef enum { WITHOUT_TARGETS, WITH_ANY_TARGETS, WITH_TARGETS } target_need;

// Reads the columns that --target, --inputs and --known choose for a new model.
bool dataset_choose(const arguments *given, const char *path, size_t horizon, dataset *read);

// Reads the columns that a model needs: by --target and --inputs, else by name, else in order.
bool dataset_match(const arguments *given, const char *path, const column_needs *needs,
                   target_need need, dataset *read);

// Reads a list of columns, or all the numeric ones for NULL, as inputs.
bool dataset_list(const arguments *given, const char *path, const char *list, dataset *read);

void dataset_free(dataset *read);

// The names of the known columns and the calendar, as a model records them. Free only the list.
const char **known_names(const dataset *read);

size_t total_rows(const mere_data *data);
size_t count_missing(const dataset *read, bool targets);

// For commands whose standard output has no room for the count.
void note_missing_inputs(const dataset *read);

// The targets, row-major, wherever they are kept.
static inline const double *target_values(const mere_series *series) {
    return series->targets ? series->targets : series->inputs;
}

#endif
