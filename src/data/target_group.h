// Some target columns that are known on mostly the same rows, so that one fit serves them all. They
// stand for the rest where settings are compared.
#ifndef MERE_DATA_TARGET_GROUP_H
#define MERE_DATA_TARGET_GROUP_H

#include "mere.h"

enum { MERE_MOST_SAMPLED_COLUMNS = 32 };

typedef struct {
    size_t columns[MERE_MOST_SAMPLED_COLUMNS];
    size_t count, width;
} mere_targets;

// Of columns spread over all, takes the best known, and others while half its rows stay complete.
mere_targets mere_targets_choose(const mere_series *series, size_t count, size_t width);

// Whether a row has them all, and how many rows do.
bool mere_targets_known(const mere_targets *chosen, const mere_series *series, size_t row);
size_t mere_targets_complete(const mere_targets *chosen, const mere_series *series, size_t count);

#endif
