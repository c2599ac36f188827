// The targets of the rows that are fitted or scored.
#ifndef MERE_DATA_TARGETS_H
#define MERE_DATA_TARGETS_H

#include "data/data.h"

// `warmup` and `last_only` are those of mere_fit_options.
typedef struct {
    const mere_series *series;
    size_t count, outputs;
    size_t warmup;
    bool last_only;
} mere_target_rows;

// The rows of a series that count go from this one to its end.
static inline size_t mere_first_row(const mere_target_rows *rows, size_t series) {
    const size_t end = rows->series[series].rows;
    return rows->last_only ? end - 1 : mere_min(rows->warmup, end);
}

static inline const double *mere_targets_at(const mere_target_rows *rows, size_t series,
                                            size_t row) {
    return rows->series[series].targets + (rows->last_only ? 0 : row * rows->outputs);
}

bool mere_has_target(const mere_target_rows *rows, size_t series, size_t row);

// The rows that have any target.
size_t mere_rows_with_targets(mere_target_rows rows);

// Each target's least value over its greatest; NULL when memory is short. A target that is always
// missing has infinity over minus infinity.
mere_matrix *mere_target_range(mere_target_rows rows);

#endif
