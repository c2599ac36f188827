// The series that the automatic forecaster learns from, and where their backtests begin.
#ifndef MERE_FORECAST_PANEL_H
#define MERE_FORECAST_PANEL_H

#include "task/job.h"

typedef struct {
    mere_data data;  // the training rows of a sample of the series, in the order of their hashes
    mere_series *series;  // of that data
    size_t *cuts;         // for each, the first row that is kept for the backtest
    size_t length;        // of a typical series
    size_t steps;
    size_t rows;  // the bound on its size
    const mere_progress *progress;
} mere_panel;

// More values than these no longer improve a readout of some hundred features.
enum { MERE_PANEL_ROWS = 32000, MERE_PANEL_VALUES = 12 * MERE_PANEL_ROWS };

// Its size is in proportion to `rows`, which only a quick trial lowers from MERE_PANEL_ROWS.
// Release it even after a failure.
mere_status mere_panel_init(mere_panel *panel, const mere_job *job, size_t rows);
void mere_panel_release(mere_panel *panel);

// Sets the steps and the cuts, and drops the early rows of a series that is longer than is useful.
void mere_panel_cut(mere_panel *panel, size_t steps, size_t season);

// The first series of a panel, with about so many values. It shares the panel's memory.
mere_panel mere_panel_part(const mere_panel *panel, size_t values);

#endif
