// Tuning: a search for the settings that validate best. It never sees the test rows.
//
// A tuner goes through mere_tuner_new, mere_tuner_search and mere_tuner_finish. Most trials run on
// a quarter or half of the neurons and on fewer rows, and what they show guides those at full
// size. Trials run one to a thread, in generations, so that a budget of trials gives the same
// result on any number of threads.
#ifndef MERE_TUNE_H
#define MERE_TUNE_H

#include "sequences.h"

enum { MERE_MOST_RANGES = 16, MERE_TRIAL_FOLDS = 3, MERE_TRIAL_STAGES = 3 };

typedef enum {
    MERE_SPACING_USUAL,  // logarithmic if `low` is above 0 and `high` at least 20 times as much
    MERE_SPACING_LINEAR,
    MERE_SPACING_LOG,
} mere_spacing;

// The values that one setting may take. Its name is a path of options from any layer that has them,
// such as "leak", "weights.radius" or "layers.1.neurons"; a type, as in "spiking.leak", narrows it.
// There are also "radius", "density", "degree", "input_scale", "bias_scale", "leak_spread" (the
// largest leak over the least) and "modifier" (0 for none, or 1 to 3 for nlat1 to nlat3).
typedef struct {
    const char *name;
    double low, high;
    mere_spacing spacing;
    const double *choices;  // unless NULL, the only values, and the three above are not read
    size_t choice_count;
} mere_range;

// With both limits, the first to be reached ends the search. With neither, there are 100 trials.
typedef struct {
    size_t trials;
    double seconds;
    size_t generation;  // the most trials side by side; 0 for 4 to 32 by the number of trials, or
                        // for a multiple of the threads if only seconds are limited
} mere_budget;

typedef enum {
    MERE_GOAL_NRMSE,
    MERE_GOAL_VALID_TIME,  // the mean steps for which a closed loop's error stays below 0.4
    MERE_GOAL_ACCURACY,    // of a classifier of sequences
} mere_goal;

// The search starts from the task's description, or else from the automatic settings. That start is
// kept unless a trial beats it by more than noise, or it lies outside the given ranges.
typedef struct {
    mere_task_settings task;
    const mere_range *ranges;  // NULL for the usual ones
    size_t range_count;
    mere_goal goal;
    mere_budget budget;
} mere_tune_settings;

typedef struct mere_tuner mere_tuner;

// The data, and all that the settings point to but for `progress`, must outlive the tuner. On
// failure *tuner is NULL.
MERE_API mere_status mere_tuner_new(const mere_data *data, const mere_tune_settings *settings,
                                    mere_tuner **tuner);
MERE_API void mere_tuner_free(mere_tuner *tuner);

// Runs trials until the budget is spent. After MERE_ECANCELLED, those that ended still count.
MERE_API mere_status mere_tuner_search(mere_tuner *tuner, const mere_progress *progress);

// Fits the best settings so far, as mere_task_fit would fit the resulting model's description. On
// failure *model is NULL. `report` may be NULL.
MERE_API mere_status mere_tuner_finish(mere_tuner *tuner, const mere_progress *progress,
                                       mere_model **model, mere_task_report *report);

typedef struct {
    size_t stage;          // from 0; the last is at full size
    size_t neurons, rows;  // that it ran on
    bool is_start;         // its values are NaN where the start has no plain number
    bool divergent;        // its forecasts left the data's range, which counted against it
    double score;          // the goal's, on validation; NaN if it could not be fitted
    double values[MERE_MOST_RANGES];
} mere_tune_trial;

typedef struct {
    const mere_range *ranges;
    size_t range_count;
    const mere_tune_trial *trials;
    size_t trial_count;
    bool backtests;  // the forecaster's ensemble is tuned, and scores are the MASE of its backtest

    // From mere_tuner_finish. A trial is NULL if there was none.
    const mere_tune_trial *best, *start;  // of the same stage
    bool kept_start;
    double importance[MERE_MOST_RANGES];  // each range's share of the variation in the score
    double test_valid_steps;              // with that goal; otherwise NaN
} mere_tuning;

// What it points to lasts until the tuner's next change.
MERE_API mere_tuning mere_tuner_about(const mere_tuner *tuner);

// ---- The same search with the trials run elsewhere: ask, run each order, and tell.

typedef struct {
    const mere_spec *description;
    size_t rows, warmup;
    size_t fitted_rows;  // unless 0, the readout is fitted once, to about so many of the rows
    bool by_running;  // validate by running a fitted model, since sums of its features will not do
    bool tries_loop;
} mere_trial_request;

typedef struct {
    mere_status status;  // MERE_ECANCELLED for a trial that was given up
    char message[256];   // why it failed
    size_t neurons, rows;
    bool divergent;
    double score, losses[MERE_TRIAL_FOLDS];
    double seconds;  // that it took, or 0; it tells how long the last fit will
} mere_tune_outcome;

// Gives the next generation, which lasts until it is told; *count is 0 once the budget is spent.
MERE_API mere_status mere_tuner_ask(mere_tuner *tuner, const mere_trial_request **orders,
                                    size_t *count);

// Runs one trial on this thread, given the tuner's data, goal and task, whose description it
// ignores.
MERE_API void mere_tune_run(const mere_data *data, mere_goal goal, const mere_task_settings *task,
                            const mere_trial_request *order, mere_tune_outcome *outcome);

// Takes an outcome for each order.
MERE_API mere_status mere_tuner_tell(mere_tuner *tuner, const mere_tune_outcome *outcomes,
                                     size_t count);

// The share of the budget that is spent, and the seconds that are left; INFINITY without a limit.
MERE_API double mere_tuner_spent(const mere_tuner *tuner, double *seconds_left);

// ---- The same method for any function of a few numbers.

// `loss` is called on several threads at once, and gives NaN for values that are not feasible.
typedef struct {
    double (*loss)(void *context, const double *values);
    void *context;
    const mere_range *ranges;
    size_t range_count;
    mere_budget budget;  // the start is tried however few the seconds
    size_t seed;
    const mere_progress *progress;
} mere_objective;

// Starts from `values`, and replaces them by the best. Gives MERE_ENUMERIC if none were feasible.
MERE_API mere_status mere_minimise(const mere_objective *objective, double *values, double *loss);

#endif
