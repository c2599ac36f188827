// Prediction intervals from the errors of a backtest, as in split conformal prediction.
#ifndef MERE_FORECAST_INTERVALS_H
#define MERE_FORECAST_INTERVALS_H

#include "forecast/origins.h"

// An interval's half width is the series' own scale, times the spread of its lead and target, times
// the quantile of its level.
typedef struct {
    mere_matrix *spread;     // leads x targets
    mere_matrix *quantiles;  // one row, at fixed levels
} mere_calibration;

// Release it even after a failure. `scaled` says that the paths know their series' own errors.
mere_status mere_calibrate(const mere_paths *paths, bool scaled, mere_calibration *calibration);
void mere_calibration_release(mere_calibration *calibration);

// The model's task holds it from then on.
mere_status mere_calibration_store(const mere_calibration *calibration, mere_model *model);

// Shares the one that a model holds; false if it has none.
bool mere_calibration_of(const mere_model *model, mere_calibration *calibration);

double mere_level_quantile(const mere_calibration *calibration, double level);

// Writes the lower bound and the upper one, for a quantile from above.
void mere_interval(const mere_calibration *calibration, const mere_paths *paths, size_t path,
                   size_t lead, double quantile, double bounds[2]);

#endif
