// What the commands that forecast share: levels of intervals, backtests, and the note of glitches.
#ifndef CLI_SHARED_FORECASTS_H
#define CLI_SHARED_FORECASTS_H

#include "output/report.h"
#include "shared/dataset.h"

enum { MOST_LEVELS = 99 };

extern const option level_option[];

typedef struct {
    double values[MOST_LEVELS];
    size_t count;
} levels;

// Reads --level, or else the list `usual`, which may be NULL.
bool read_levels(const arguments *given, const char *usual, levels *read);

// `series` maps the numbers in the glitches to the data's, unless it is NULL.
bool note_glitches(const dataset *data, const size_t *series, const mere_glitches *glitches);

// Release the result even after a failure. It has no steps if there was nothing to backtest.
typedef struct {
    levels levels;
    mere_backtest result;
} backtest;

// Backtests for --steps or, if the model is a forecaster, for the steps that it was fitted for.
bool run_backtest(const arguments *given, const mere_model *model, const dataset *data,
                  backtest *done);
void print_backtest(const backtest *done);
void put_backtest(json_t *object, const backtest *done);

#endif
