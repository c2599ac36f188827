// What lies behind a mere_arranged.
#ifndef MERE_DATA_ARRANGED_H
#define MERE_DATA_ARRANGED_H

#include "base/text.h"
#include "data/time_axis.h"

typedef struct {
    mere_arranged shown;
    mere_time_axis axis;
    mere_text notes;

    // The lists hold an item for each series of the data, and then for each of the latest.
    mere_series *series, *future;
    const char **ids;
    const double **times;
    mere_origin *origins;
    size_t *latest_series;

    double *inputs, *targets, *known;
    char **input_names;
    mere_text id_texts;
} mere_arrangement;

// The rows of a stretch up to the last that has a value in any of the columns; at least one.
size_t mere_rows_with_values(const mere_time_axis *axis, const mere_stretch *stretch,
                             const mere_table *table, const size_t *columns, size_t count);

// Brings shown.notes up to date.
mere_status mere_show_notes(mere_arrangement *made);

#endif
