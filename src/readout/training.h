// What every trainer is given, and what it must do.
#ifndef MERE_READOUT_TRAINING_H
#define MERE_READOUT_TRAINING_H

#include "data/targets.h"
#include "model/stream.h"

typedef struct {
    const mere_series *series;
    size_t count;
    mere_fit_options options;
    const mere_state *start;  // of every series; NULL for rest
    mere_state *end;          // receives the state after the last series; may be NULL

    // NULL, or zeros. A trainer that validates puts each fold's share of the mean square NRMSE
    // here.
    double *validation;

    // May be NULL. For each output of a residual readout, a feature other than that of its number.
    const size_t *sources;
} mere_training;

// Trains the readout of a model whose scaling is set, on series that have passed
// mere_training_check. The model is a copy, which is thrown away after a failure.
typedef mere_status mere_trainer(mere_model *model, const mere_training *training);
mere_trainer mere_train_ridge, mere_train_online, mere_train_svr, mere_train_parts;

// Refits a model with feedback, whose ridge readout has just chosen its penalty while it was fed
// the targets, with the penalty that does best while it hears its own outputs.
mere_trainer mere_penalty_by_free_run;

// Refuses absent arrays, infinite targets and a warm-up that leaves no rows.
mere_status mere_training_check(const mere_model *model, const mere_training *training);

// Refuses a series among several that ends within the warm-up, unless the options allow it.
mere_status mere_training_check_each(const mere_training *training);

// Whether each row's targets are the first inputs of the next, as a closed loop would feed them.
bool mere_training_loops(const mere_model *model, const mere_training *training);

// Checks, scales and trains as mere_fit does, but in place: a failure may leave the model changed.
mere_status mere_train(mere_model *model, const mere_training *training);

// All of that but the readout's own training.
mere_trainer mere_train_up_to_readout;

// After a fit to other rows, those that a model's task held out can no longer be called unseen.
mere_status mere_forget_split(const mere_model *model);

mere_status mere_refuse_empty_target(size_t output);

// Takes the model's scaling, and its readout's limits, from the series if it asks for them.
mere_status mere_train_scaling(mere_model *model, const mere_training *training);

// Teaches the plastic cells, if there are any, and then leaves their last state in `end` unless
// that is NULL.
mere_status mere_train_plasticity(mere_model *model, const mere_training *training,
                                  mere_state *end);

// Sets the thresholds of the pools that were given none.
mere_trainer mere_train_thresholds;

// As mere_train_plasticity, on series that have not been checked, and that need no targets.
mere_trainer mere_train_plasticity_alone;

// Makes the last known targets the last output of the end state, if there is one.
mere_status mere_training_finish(const mere_model *model, const mere_training *training);

// The stream of the features to fit, which lacks only its consumer.
mere_stream mere_training_stream(const mere_training *training);

static inline mere_target_rows mere_training_rows(const mere_training *training, size_t outputs) {
    return (mere_target_rows){training->series, training->count, outputs, training->options.warmup,
                              training->options.last_only};
}

// The rows of a series that are fitted go from this one to its end.
static inline size_t mere_training_first(const mere_training *training, size_t series) {
    const mere_target_rows rows = mere_training_rows(training, 0);
    return mere_first_row(&rows, series);
}

// The targets of a fitted row, in the data's units.
static inline const double *mere_training_targets(const mere_training *training, size_t outputs,
                                                  size_t series, size_t row) {
    const mere_target_rows rows = mere_training_rows(training, outputs);
    return mere_targets_at(&rows, series, row);
}

#endif
