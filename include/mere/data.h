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
} mere_data;

#endif
