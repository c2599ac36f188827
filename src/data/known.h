// Inputs that are known ahead. Data has them in the row that they belong to, and a model takes them
// with the row before, from which it forecasts that one.
#ifndef MERE_DATA_KNOWN_H
#define MERE_DATA_KNOWN_H

#include "data/data.h"

// Overwrites the end of a row of inputs with the known ones of `row`, which may lie in the series'
// future. Past that they are missing.
void mere_copy_known(const mere_data *data, size_t series, size_t row, double *inputs);

// Points `data` at a copy whose rows are as the model takes them, unless they are already. The
// caller releases it with free(*copy).
mere_status mere_align_known(const mere_model *model, const mere_data **data, void **copy);

#endif
