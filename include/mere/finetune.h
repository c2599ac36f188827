// Fine-tuning: fits the weights and leaks of a model's neurons to its task, by backpropagation
// through time. The result is an ordinary model of the same shape.
#ifndef MERE_FINETUNE_H
#define MERE_FINETUNE_H

#include "task.h"

typedef enum {
    MERE_SQUARED_ERROR,      // of each row's outputs; its figures are NRMSEs
    MERE_CLOSED_LOOP_ERROR,  // the same over forecasts that feed on their own outputs
    MERE_CROSS_ENTROPY,      // of a classifier, in nats, with all classes counting alike
} mere_loss;

typedef enum {
    MERE_ANY_OPTIMISER,        // chosen by the loss and the number of weights
    MERE_LEVENBERG_MARQUARDT,  // for the squared error and few weights
    MERE_LBFGS,                // for the squared error and many
    MERE_ADAM,                 // for the other losses
} mere_optimiser;

// The warm-up that the model remembers, or else one as long as its memory.
#define MERE_AUTO_WARMUP SIZE_MAX

// Zero is a value like any other here, so start from MERE_FINETUNE_DEFAULTS.
typedef struct {
    size_t steps;   // above 1, the loss is over closed-loop forecasts of this length
    size_t epochs;  // the most passes over the training rows; 0 to choose them
    mere_optimiser optimiser;
    size_t warmup;  // rows at the start of each series that are not scored, or MERE_AUTO_WARMUP
    size_t seed;
    const mere_progress *progress;
    bool force;  // keep a result that is worse on the test rows
} mere_finetune_options;
#define MERE_FINETUNE_DEFAULTS .warmup = MERE_AUTO_WARMUP

typedef struct {
    double validation;  // the loss on the validation rows, with a readout not fitted to them
    mere_score test;    // of single rows or of forecasts; only from mere_task_finetune
} mere_finetune_entry;

typedef struct {
    bool improved;  // by more than chance; otherwise the model is unchanged
    mere_finetune_entry before, after;
    mere_loss loss;
    mere_optimiser optimiser;
    size_t weights, epochs;  // of the neurons, and the passes that were made
    size_t training_rows, validation_rows;
    mere_scored scored;  // which rows `test` covers, as in mere_task_report
    size_t first_row;
    bool worse;  // on held-out test rows, by more than chance
    char summary[320];
} mere_finetune_report;

// Fine-tunes a fitted model in place, on series as mere_fit takes them. About the last fifth of the
// rows validates, and the model changes only if it gains there, still forgets its start and keeps a
// stable closed loop. A state, if given, is left as mere_fit leaves it. A model with neurons that
// derivatives do not reach is refused. `options` and `report` may be NULL.
MERE_API mere_status mere_finetune(mere_model *model, mere_state *state, const mere_series *series,
                                   size_t count, const mere_finetune_options *options,
                                   mere_finetune_report *report);

// The same for raw data, which may be labelled sequences, and a model from mere_task_fit. The test
// rows are only scored. A result that is `worse` fails with MERE_EWORSE, but fills the report.
MERE_API mere_status mere_task_finetune(mere_model *model, const mere_data *data,
                                        const mere_finetune_options *options,
                                        mere_finetune_report *report);

#endif
