// Tells whether daily rows depend on the day of the month, as at paydays and month ends.
#ifndef MERE_DATA_MONTH_EFFECT_H
#define MERE_DATA_MONTH_EFFECT_H

#include "data/time_axis.h"

// `values` is a column of the table, and `week` the rows in a week.
bool mere_has_month_effect(const mere_time_axis *axis, const double *values, size_t week);

#endif
