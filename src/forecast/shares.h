// Weighs the members of a combination by a backtest.
#ifndef MERE_FORECAST_SHARES_H
#define MERE_FORECAST_SHARES_H

#include "forecast/origins.h"

// Sets the shares and the sharpness of the model's combination from paths that have their members'
// values, and changes the paths' values to what it would now forecast. The length is that of a
// typical series.
mere_status mere_choose_shares(mere_paths *paths, size_t length, mere_model *model);

#endif
