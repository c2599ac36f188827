// Checks a data set, and tells whether it is the one that a model was fitted to.
#ifndef MERE_DATA_DATA_H
#define MERE_DATA_DATA_H

#include "model/model.h"

#include <math.h>

// Whether each series has one answer, and not a row of targets for each of its rows.
static inline bool mere_has_answers(const mere_data *data) {
    return data && (data->labels || data->values);
}

static inline bool mere_takes_sequences(const mere_model *model) {
    return model && mere_model_task(model) && mere_model_task(model)->sequences;
}

// The targets of a series, which may be its inputs.
static inline const double *mere_data_targets(const mere_data *data, size_t series) {
    const mere_series *s = &data->series[series];
    return s->targets ? s->targets : s->inputs;
}

// A sequence without the rows of missing values that pad it to the length of others.
static inline mere_series mere_sequence(const mere_data *data, size_t index) {
    mere_series series = data->series[index];
    size_t values = series.inputs ? series.rows * data->inputs : 0;
    while (values > 0 && isnan(series.inputs[values - 1])) {
        values--;
    }
    series.rows = values > 0 ? (values - 1) / data->inputs + 1 : 0;
    return series;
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

// Refuses absent arrays and infinite values.
mere_status mere_data_check(const mere_data *data);

// Refuses data that is not of the model's kind and widths. Unless `targets`, it needs only inputs.
mere_status mere_data_check_for(const mere_model *model, const mere_data *data, bool targets);

mere_status mere_check_test_fraction(double fraction);

uint64_t mere_hash_values(const double *values, size_t count, uint64_t hash);

typedef struct {
    char text[17];
} mere_checksum;
mere_checksum mere_data_checksum(const mere_data *data);

// Whether this is the data that the model was fitted to, so that its split still holds.
bool mere_was_fitted_to(const mere_model *model, const mere_data *data);

#endif
