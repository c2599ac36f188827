// Takes a model through each series of a data set, on all threads, and lets it forecast on the way.
// Predictors take one target at a time, so that the columns of a wide table are shared out too.
#ifndef MERE_FORECAST_WALK_H
#define MERE_FORECAST_WALK_H

#include "data/data.h"
#include "layers/predictors/predictor.h"

typedef struct {
    const mere_model *model;  // for predictors, as if it had only the walk's target
    const mere_data *data;
    bool of_predictors;
    size_t series;
    size_t target;  // that of the model's first output
    size_t row;     // the next that `state` will take
    mere_state *state, *branch;
    double *input;                   // has room for a whole row of the data
    double *output, *branch_output;  // the last of each state
} mere_walker;

// May run on any thread. The walker starts at rest, before the series' first row.
typedef mere_status mere_visit(mere_walker *walker, void *context);

mere_status mere_walk(const mere_model *model, const mere_data *data, mere_visit *visit,
                      void *context, const mere_progress *progress);

// Feeds the series' rows up to this one, exclusive.
mere_status mere_walk_to(mere_walker *walker, size_t row);

// Leaves the forecast of a lead, from 0 on and in order, in `branch_output`. The state is
// unchanged.
mere_status mere_walk_ahead(mere_walker *walker, size_t lead);

// The layer that runs a predictor on each target, if the model is nothing else; otherwise NULL.
const mere_layer *mere_model_predictors(const mere_model *model);

// Whether the model goes on from its own outputs, and so forecasts any number of steps.
bool mere_model_loops(const mere_model *model);

// How many rows ahead of its last input the model's output lies.
size_t mere_model_horizon(const mere_model *model);

// What the predictors hold in one of the walker's states. Without any, the gain and the error
// are 1.
mere_predictor_view mere_walk_view(const mere_walker *walker, const mere_state *state);

#endif
