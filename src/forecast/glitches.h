// Sets bad cells aside before a plain network is fitted, since least squares has no defence against
// them.
#ifndef MERE_FORECAST_GLITCHES_H
#define MERE_FORECAST_GLITCHES_H

#include "data/data.h"

// Cuts the series of an autoregressive data set at each row that has a glitch, and leaves that row
// out. The pieces point into the data. *clean is NULL if there is no glitch, and is
// otherwise released with free().
mere_status mere_cut_at_glitches(const mere_data *data, mere_data **clean);

#endif
