// A data set: the one form in which fitting, scoring, tuning and shrinking take raw data.
#ifndef MERE_DATA_H
#define MERE_DATA_H

#include "base.h"

// Columns of one or several series as they were recorded: the inputs and the targets of a row are
// of the same moment, and the horizon has not been applied. NaN marks a missing value. A series
// whose `targets` is NULL has its inputs as targets.
typedef struct {
    const mere_series *series;
    size_t count;
    size_t inputs, targets;  // the numbers of columns

    // The rest may be left zero. The lists have an item for each series.
    size_t known;                // the last so many inputs are known ahead
    const mere_series *future;   // their rows after each series' last: inputs are rows x known
    const char *const *ids;      // names for messages
    const double *const *times;  // of each row; dates are seconds from 1970 on the local clock

    // With one of these, each series is a sequence that has one answer, and its `targets` are not
    // read. Rows of NaN at its end are padding.
    const char *const *labels;  // a class for each, in UTF-8
    const double *values;       // count x targets
    double sample_rate;         // if not 0, the sequences are sound: see mere/sound.h

    // How much each sequence counts in a fit: 2 is as two alike, and 0 as none. A rare class still
    // counts for more than its weights, unless they are exact.
    const double *weights;
    bool exact_weights;
} mere_data;

#endif
