// The rows on which a changed model is shaped or judged: segments of the data, each run from rest,
// in which some rows are scored.
#ifndef MERE_FINETUNE_SPLIT_H
#define MERE_FINETUNE_SPLIT_H

#include "model/model.h"

typedef struct {
    size_t series;
    size_t start, end;   // the rows that are run; the last is scored
    size_t first, stop;  // its share of the subset's scored rows
} mere_segment;

typedef struct {
    mere_segment *items;
    size_t count;
} mere_segments;

typedef struct {
    const mere_series *series;
    size_t outputs;
    size_t count;  // of scored rows, each of which has at least one target
    size_t *rows;  // where each is in its series

    // Two ways to cover those rows. Fine-tuning takes short pieces, whose many restarts teach a
    // network to forget its start. All else takes runs that are as long as they can be.
    mere_segments pieces, runs;

    double *targets;  // count x outputs, standardised; NaN where missing
} mere_subset;

typedef struct {
    mere_subset training, validation;
    mere_series *early;  // each series without its validation rows
    double *scaling;     // of the targets: a row of means over a row of deviations
    double rounding;     // as in mere_shrink_options
} mere_holdout;

typedef struct {
    const mere_series *series;
    size_t count, outputs;
    size_t warmup;
    size_t lead;       // the rows that a piece runs before it is scored
    size_t most_rows;  // for training; validation gets half as many
} mere_holdout_options;

// The rows of a segment, as a series of their own.
static inline mere_series mere_segment_series(const mere_subset *subset,
                                              const mere_segment *segment, size_t inputs) {
    const mere_series *whole = &subset->series[segment->series];
    return (mere_series){segment->end - segment->start, whole->inputs + segment->start * inputs,
                         whole->targets + segment->start * subset->outputs};
}

// Holds out about a fifth of the rows for validation. Release the holdout even after a failure.
mere_status mere_holdout_init(mere_holdout *holdout, const mere_holdout_options *options);
void mere_holdout_release(mere_holdout *holdout);

// Gives the training targets mean 0 and deviation 1, and moves all else to the same units.
mere_status mere_holdout_standardise(mere_holdout *holdout);

// Puts a model's outputs in the place of missing training targets.
mere_status mere_holdout_complete(mere_holdout *holdout, const mere_model *teacher);

// Writes a model's features, with the targets as its feedback, for each scored row.
mere_status mere_subset_features(const mere_subset *subset, const mere_model *model, double *out);

// The NRMSE of standardised predictions; infinite if they are not finite.
double mere_subset_error(const mere_subset *subset, const double *predicted);

// A fitted model's NRMSE on the validation rows or, with a weight for each class, a classifier's
// mean cross-entropy. It is infinite if the model diverges.
mere_status mere_validate(const mere_holdout *holdout, const mere_model *model,
                          const double *class_weights, double *error);

// Its mean absolute error on the same rows, which a rare event sways far less.
mere_status mere_validate_absolute(const mere_holdout *holdout, const mere_model *model,
                                   double *error);

#endif
