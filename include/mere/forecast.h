// Forecasts of every series in a data set, with intervals, and backtests of them. The model comes
// from mere_task_fit; any other that can run a closed loop will do.
#ifndef MERE_FORECAST_H
#define MERE_FORECAST_H

#include "task.h"

// A value that the model took for a glitch, and did not learn from.
typedef struct {
    size_t series, row, target;
    double value;
} mere_glitch;

enum { MERE_LISTED_GLITCHES = 8 };

typedef struct {
    size_t count;
    mere_glitch first[MERE_LISTED_GLITCHES];
} mere_glitches;

typedef struct {
    size_t steps;          // 0 for as many as the model was fitted for
    const double *levels;  // of the intervals, in percent: above 0 and below 100
    size_t level_count;
    const mere_progress *progress;
} mere_forecast_options;

// Release it with mere_forecasts_release, even after a failure.
typedef struct {
    size_t steps;
    double *values;         // series x steps x targets
    double *lower, *upper;  // series x steps x targets x levels; NULL without levels
    mere_glitches glitches;
} mere_forecasts;

// Forecasts the rows after the last of each series, which need not be one that was fitted. If some
// inputs are known ahead, each series' future must hold them for every step.
MERE_API mere_status mere_forecast_series(const mere_model *model, const mere_data *data,
                                          const mere_forecast_options *options,
                                          mere_forecasts *forecasts);
MERE_API void mere_forecasts_release(mere_forecasts *forecasts);

// MASE is the mean absolute error over that of seasonal naive, one step ahead, on the rows of that
// series and target before the first origin. A figure with no forecasts to score is NaN.
typedef struct {
    size_t count;  // of scored values
    double mae, rmse, mase;
} mere_forecast_score;

typedef struct {
    mere_forecast_score model, naive;  // naive repeats the last season, or the last row
} mere_lead_score;

// Release it with mere_backtest_release, even after a failure.
typedef struct {
    size_t steps, season;    // the season is that of seasonal naive; 1 if there is none
    size_t origins;          // forecasts made, over all series
    mere_scored scored;      // whether the fit had seen those rows
    mere_lead_score all;     // over all leads
    mere_lead_score *leads;  // for each step
    double *coverage;        // for each level, the percentage of values within its interval
    mere_glitches glitches;
} mere_backtest;

// Forecasts from origins spread over the rows that mere_task_score would score, each from the rows
// before it alone.
MERE_API mere_status mere_backtest_series(const mere_model *model, const mere_data *data,
                                          const mere_forecast_options *options,
                                          mere_backtest *backtest);
MERE_API void mere_backtest_release(mere_backtest *backtest);

#endif
