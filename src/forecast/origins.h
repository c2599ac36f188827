// Forecasts from chosen origins in each series: what forecasting, backtests and the fit all use.
#ifndef MERE_FORECAST_ORIGINS_H
#define MERE_FORECAST_ORIGINS_H

#include "forecast/walk.h"

// One target's forecast from one origin.
typedef struct {
    size_t series, row, target;  // the row is the first that is forecast
    double error, persistence;   // as in mere_predictor_view, but in the data's units
    bool floored;
    double errors[MERE_MOST_MEMBERS];
} mere_path;

// Paths go by series, then origin, then target. Release it even after a failure.
typedef struct {
    const mere_data *data;
    size_t steps, count;
    size_t *starts;  // of each series' paths, and the count
    mere_path *paths;
    double *values;  // paths x steps
    size_t members;
    double *member_values;    // paths x steps x members, if they were asked for
    double *scales;           // series x targets: the denominators of MASE, once they are measured
    mere_glitches *glitches;  // series x targets, if they were asked for
} mere_paths;

// Plans one origin for each series, at its end.
mere_status mere_paths_at_ends(mere_paths *paths, const mere_data *data, size_t steps);

// Plans a bounded number of origins from each series' row `first` on, and measures the error of
// seasonal naive before that row.
mere_status mere_paths_within(mere_paths *paths, const mere_data *data, size_t steps,
                              const size_t *first, size_t season);

typedef struct {
    bool members, glitches;
    const mere_progress *progress;
} mere_paths_options;

// Makes the forecasts, in place of any earlier ones.
mere_status mere_paths_run(mere_paths *paths, const mere_model *model, mere_paths_options options);
void mere_paths_release(mere_paths *paths);

// NaN if it is missing, or past the end of the series.
double mere_path_truth(const mere_paths *paths, const mere_path *path, size_t lead);

static inline double mere_path_scale(const mere_paths *paths, const mere_path *path) {
    return paths->scales[path->series * paths->data->targets + path->target];
}

// About how many independent errors the paths have at a lead, from 0.
double mere_paths_evidence(const mere_paths *paths, size_t lead);

// The leads that count as one: 1 and 2, then about 4, about 16, and so on.
size_t mere_band_of(size_t lead);

// The mean over the bands of the logarithm of the mean scaled error, so that the first steps count
// as much as the many later ones. NaN if there is nothing to score.
double mere_paths_part_loss(const mere_paths *paths, size_t part, size_t parts);

static inline double mere_paths_loss(const mere_paths *paths) {
    return mere_paths_part_loss(paths, 0, 1);
}

mere_glitches mere_paths_glitches(const mere_paths *paths);

#endif
