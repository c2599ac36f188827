// Rows of results as CSV, each after the id and the time that it is for.
#ifndef CLI_SHARED_RESULTS_H
#define CLI_SHARED_RESULTS_H

#include "shared/dataset.h"

// The values are row-major, and `names` ends with NULL. A path of NULL is standard output.

// `values` has a row for each row of the data, which is for the time `lead` rows later. Rows that
// the table lacked are left out, unless `with_absent`.
bool write_rows(const char *path, const dataset *data, const char *const *names, double *values,
                size_t lead, bool with_absent);

// `values` has `steps` rows for each of the data's latest series.
bool write_following(const char *path, const dataset *data, const char *const *names,
                     const double *values, size_t steps);

#endif
