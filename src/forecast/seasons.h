// Finds periods that may be seasons in series that come with no calendar.
#ifndef MERE_FORECAST_SEASONS_H
#define MERE_FORECAST_SEASONS_H

#include "forecast/panel.h"

enum { MERE_FOUND_PERIODS = 3 };

// Writes some periods, shortest first, and their count.
mere_status mere_find_periods(const mere_panel *panel, size_t *periods, size_t *count);

#endif
