// Chooses the layers of an automatic model of sequences.
#ifndef MERE_CLASSIFY_CHOOSE_H
#define MERE_CLASSIFY_CHOOSE_H

#include "classify/blocks.h"
#include "classify/table.h"
#include "task/job.h"

typedef struct {
    mere_mixture mixture;
    mere_model *model;  // with its scaling, thresholds and penalty scales, but no readout weights
    mere_feature_table
        table;       // whose design has the model's features; empty if it is still to make
    double penalty;  // near which the best will be
} mere_choice_of_blocks;

// Chooses from the job's distinct training examples. The caller frees the model and releases the
// table, even after a failure.
mere_status mere_choose_blocks(const mere_job *job, const mere_examples *examples,
                               mere_choice_of_blocks *choice);

// The median number of steps, over the first examples.
size_t mere_typical_length(const mere_examples *examples);

#endif
