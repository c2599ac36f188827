// Runs a model over the training series, and turns its features and the targets into rows for sums.
//
// Each feature is divided by the root of its penalty_scale, after which all are penalised alike.
// Targets are in the model's scaled units, and a missing one is 0 after the shift.
#ifndef MERE_READOUT_GATHER_H
#define MERE_READOUT_GATHER_H

#include "data/folds.h"
#include "readout/gram.h"
#include "readout/training.h"

// Says which part a row belongs to, or MERE_NO_PART to leave it out.
typedef struct {
    size_t (*part_of)(const void *context, size_t series, size_t row);
    const void *context;
    size_t parts;
} mere_sorter;

// The folds on which a ridge readout chooses its penalty. `output` is as in mere_fold_plan.
mere_status mere_ridge_folds(mere_folds *folds, const mere_training *training, size_t outputs,
                             const size_t *output, size_t count);
mere_sorter mere_folds_sorter(const mere_folds *folds);

// Makes the sums of each part, all with one shift. Release them even after a failure.
mere_status mere_gather_sums(const mere_model *model, const mere_training *training,
                             mere_sorter sorter, mere_gram_sums *parts);
mere_status mere_gather_sums_as(const mere_model *model, const mere_training *training,
                                mere_sorter sorter, bool factored, mere_gram_sums *parts);

// Takes the shifted rows a batch at a time, and may destroy them.
typedef struct {
    mere_status (*take)(void *context, size_t count, double *rows);
    void (*restart)(void *context);  // as a mere_consumer's
    void *context;
    size_t batch_rows;
    double *shift;  // receives it, unless it is given
    bool shift_is_given;
} mere_row_taker;

// Hands over the rows of a sorter's single part.
mere_status mere_gather_into(const mere_model *model, const mere_training *training,
                             mere_sorter sorter, mere_row_taker taker);

typedef struct {
    size_t series, row;
} mere_place;

// The caller makes room for all.
typedef struct {
    double *rows;
    mere_place *places;
    size_t count;
    double *shift;
    bool shift_is_given;
} mere_kept_rows;

// Keeps the shifted rows themselves.
mere_status mere_gather_rows(const mere_model *model, const mere_training *training,
                             mere_sorter sorter, mere_kept_rows *kept);

// What a residual readout's output is drawn towards, and gathered targets are less of. `place` is
// that of its feature among those of the outputs. The weight is 0 for any other readout.
typedef struct {
    size_t feature;
    double weight;
} mere_prior;
mere_prior mere_prior_of(const mere_model *model, size_t output, size_t place);

// Whether the readout's options call for factored sums from the start, and whether they allow them.
bool mere_starts_orthogonal(const mere_model *model);
bool mere_may_go_orthogonal(const mere_model *model);

// What a feature is multiplied by.
double mere_feature_factor(const mere_model *model, size_t feature);

#endif
