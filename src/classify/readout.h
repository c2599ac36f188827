// Fits the ridge readout of a model of sequences, and finds how well it does.
#ifndef MERE_CLASSIFY_READOUT_H
#define MERE_CLASSIFY_READOUT_H

#include "classify/table.h"

typedef struct {
    double penalty, sharpness;
    mere_score score;  // of estimates by fits that did not see them
} mere_findings;

typedef struct {
    const mere_examples *examples;  // distinct
    mere_feature_table *table;      // whose design has the model's features
    double start;                   // of the search for a penalty, unless one is stated; may be 0
    const mere_progress *progress;

    // Estimates for the first examples, to take the place of leave-one-out's where the features
    // were picked for these very examples. They get the offsets. May be NULL.
    double *held_out;
    size_t held_out_count;
} mere_readout_job;

// Whether the readout is one that mere_fit_on_table fits.
bool mere_has_plain_ridge(const mere_model *model);

// Fits all the examples. The table must have them all, or be this model's own.
mere_status mere_fit_on_table(const mere_readout_job *job, mere_model *model, mere_findings *found);

// Only validates a ridge on the table's rows, whatever the model's readout is.
mere_status mere_validate_on_table(const mere_readout_job *job, const mere_model *model,
                                   mere_findings *found);

// Scores estimates for the first rows of a design.
mere_status mere_score_estimates(const mere_design *design, size_t count, const double *estimates,
                                 mere_score *score);

#endif
