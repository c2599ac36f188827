// The training, validation and test rows of raw data, with each target moved to the row of inputs
// from which it is predicted. Nothing is copied: the series point into the data.
#ifndef MERE_DATA_SPLIT_H
#define MERE_DATA_SPLIT_H

#include "model/model.h"

#include <math.h>

// Each series is run from rest, and its rows count from first[s] on.
typedef struct {
    mere_series *series;
    size_t *first;
    size_t count;
} mere_rows;

typedef struct {
    mere_rows training;    // all that precede the test rows; `first` is the warm-up
    mere_rows early;       // the same, less the last fifth
    mere_rows validation;  // that fifth
    mere_rows test;        // the training rows again, if none are held out
    size_t horizon, warmup;
    mere_scored scored;  // what `test` is
} mere_split;

// Refuses absent arrays and infinite values.
mere_status mere_data_check(const mere_data *data);

// The targets of a series, which may be its inputs.
static inline const double *mere_data_targets(const mere_data *data, size_t series) {
    const mere_series *s = &data->series[series];
    return s->targets ? s->targets : s->inputs;
}

// Two missing values count as the same.
static inline bool mere_same_values(const double *a, const double *b, size_t count) {
    for (size_t k = 0; a != b && k < count; k++) {
        if (a[k] != b[k] && !(isnan(a[k]) && isnan(b[k]))) {
            return false;
        }
    }
    return true;
}

// Splits checked data, with no warm-up. Release the split even after a failure.
mere_status mere_split_init(mere_split *split, const mere_data *data, size_t horizon,
                            double test_fraction);
void mere_split_set_warmup(mere_split *split, size_t warmup);
void mere_split_release(mere_split *split);

// Checks the data against the model, and splits it as the model's task says if it is the data that
// was fitted. Any other has no test rows of its own: `test` is all of it after the warm-up.
mere_status mere_split_for(mere_split *split, const mere_model *model, const mere_data *data);

// Refuses data whose inputs, or whose targets if they are needed, are not as wide as the model's.
mere_status mere_data_check_widths(const mere_model *model, const mere_data *data, bool targets);

// The rows that count, with or without a target.
size_t mere_rows_total(const mere_rows *rows);

typedef struct {
    char text[17];
} mere_checksum;
mere_checksum mere_data_checksum(const mere_data *data);

// Carries a hash on over more values.
uint64_t mere_hash_values(const double *values, size_t count, uint64_t hash);

#endif
