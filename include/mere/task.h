// Whole jobs on raw data: split it, choose settings, fit, score, predict and forecast. The command
// and Python's Forecaster and Regressor are these calls.
#ifndef MERE_TASK_H
#define MERE_TASK_H

#include "data.h"
#include "model.h"

// What labels were before they became text, so that Python can give them back as such.
typedef enum {
    MERE_LABELS_UNSTATED,
    MERE_LABELS_TEXT,
    MERE_LABELS_INTEGER,
    MERE_LABELS_REAL,
    MERE_LABELS_FLAG,
} mere_label_type;

// What a model remembers of the job that it was fitted to.
typedef struct {
    const char *written;
    const char *const *input_names, *const *target_names;  // NULL if the columns had no names
    const char *const *classes;  // a classifier's labels, one for each output; otherwise NULL
    const char *missing;         // how the data's file marked a missing value; may be NULL
    size_t horizon;              // the output for row t estimates the target of row t + horizon
    size_t warmup;               // rows at the start of each series that were not fitted
    double test_fraction;        // the share at the end of each series that was held out
    bool autoregressive;         // the inputs are the targets
    const char *checksum;        // of the fitted data
    const char *chosen;          // a line on the settings, if they were chosen from the data
    double fitted_nrmse;         // on the first rows that were fitted; 0 if it is not known

    bool sequences;     // it was made by mere_sequences_fit, and answers once for each sequence
    double sharpness;   // a classifier's probabilities are the softmax of this times its outputs
    double validation;  // its cross-validated accuracy, or a regressor's NRMSE; 0 if not known
    size_t steps;       // of every fitted sequence; 0 if they differed, or it is not known
    mere_label_type label_type;

    size_t leads;   // the steps that a forecaster was fitted for; 0 for any other model
    size_t season;  // its shortest, in rows; 1 or 0 for none
    size_t known;   // the last so many inputs are known ahead, and a step takes the next row's

    // How its table was read. Each may be NULL. A known column may be several inputs, as categories
    // are.
    const char *const *id_names, *const *known_names;
    const char *time_name;  // if the user named one; "none" for the rows as they stand

    size_t window, hop;  // of a classifier of streams, as mere/devices.h says; else 0
    double threshold;
} mere_task_options;

// NULL for a model that mere_task_fit did not make. It lasts as long as the model is unchanged.
MERE_API const mere_task_options *mere_model_task(const mere_model *model);

// Zero is a value like any other here, so start from MERE_TASK_DEFAULTS.
typedef struct {
    size_t horizon;
    double test_fraction;   // the targets from row floor((1 - test_fraction) x rows) on; may be 0
    const mere_data *test;  // series to test on instead, each from rest; may be NULL

    // The network to fit, which is copied; NULL to choose one from the data. Its widths come from
    // the data, and it is standardised unless it says otherwise.
    const mere_spec *description;
    size_t neurons;  // of the chosen network; 0 to choose that too
    size_t seed;
    bool has_seed;  // `seed` overrides the description's own

    const char *const *input_names, *const *target_names;  // these lists end with NULL; may be NULL
    const char *missing;                                   // marks a missing value; may be NULL
    const mere_progress *progress;

    // For a forecaster, at horizon 1. If it has inputs beside its targets, and any are known ahead
    // or `steps` is above 1, the targets must be the first inputs.
    size_t steps;           // that it is trained and judged for; 0 to go by the season
    const size_t *seasons;  // in rows, rising; NULL to find them in the data. {1} is none.
    size_t season_count;
    bool seasons_suggested;  // as by a calendar, so that the data may overrule them

    // These are only recorded: see mere_task_options.
    const char *const *id_names, *const *known_names;
    const char *time_name;
} mere_task_settings;
#define MERE_TASK_DEFAULTS .horizon = 1, .test_fraction = 0.2

// NRMSE is RMSE over the standard deviation of the scored targets; for several targets, the root of
// the mean square of theirs. A figure that does not apply, or has no rows, is NaN.
typedef struct {
    size_t rows;  // that had a target
    double nrmse, rmse;
    double accuracy;  // of a classifier
} mere_score;

typedef enum {
    MERE_SCORED_HELD_OUT,  // the rows of the fitted data that the fit did not see
    MERE_SCORED_FITTED,    // the rows that were fitted, since none were held out
    MERE_SCORED_OTHER,     // other data, after the warm-up
} mere_scored;

typedef struct {
    mere_scored scored;
    size_t first_row;  // of the first series' scored targets, from 0; they go on to its end
    mere_score test;
    mere_score persistence;  // the last known target, `horizon` rows earlier
    mere_score linear;       // ridge on the last 24 inputs; only from mere_task_fit

    // Forecasts that feed on their own outputs, from up to 50 starts among the scored rows. They
    // need an autoregressive model with horizon 1.
    mere_score closed_loop;    // over the first closed_loop_steps steps of each
    size_t closed_loop_steps;  // 0 if there were none
    double excursion;  // the farthest that 200 steps got from the middle of the data, in its ranges

    // The share of the spiking neurons that fire in a micro step, in a run from rest over the last
    // 1000 rows of the first scored series. NaN if the model has none.
    double firing_rate;

    size_t fitted_rows;                      // only from mere_task_fit
    size_t missing_inputs, missing_targets;  // values, in all the data
} mere_task_report;

// Fits a model to the rows before the test rows, and scores that same model. Of whole sequences,
// the test fraction is held out from each class, and the horizon is not read. Nothing is fitted,
// scaled or chosen on the test rows. On failure *model is NULL. `report` may be NULL.
MERE_API mere_status mere_task_fit(const mere_data *data, const mere_task_settings *settings,
                                   mere_model **model, mere_task_report *report);

// ---- These start from rest. A model without a task counts as having horizon 0 and no warm-up,
// except that mere_task_forecast then runs its closed loop.

// Scores the held-out rows if this is the data that was fitted, and otherwise all after the
// warm-up.
MERE_API mere_status mere_task_score(const mere_model *model, const mere_data *data,
                                     const mere_progress *progress, mere_task_report *report);

// Writes a row of outputs for each row of inputs, series after series. Row t estimates the target
// of row t + horizon. The data's targets are not read. A model of whole sequences writes one row
// for each, as mere_sequences_predict does.
MERE_API mere_status mere_task_predict(const mere_model *model, const mere_data *data,
                                       const mere_progress *progress, double *outputs);

// Writes the `steps` rows of targets that follow the last row of the last series. An autoregressive
// model with horizon 1 runs a closed loop; any other gives at most `horizon` steps. For every
// series, and for intervals, see mere_forecast_series.
MERE_API mere_status mere_task_forecast(const mere_model *model, const mere_data *data,
                                        size_t steps, const mere_progress *progress,
                                        double *outputs);

#endif
