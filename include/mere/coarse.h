// Coarse-graining (Mastin and Teuscher 2025): merging neurons that strong weights join.
//
// The link from one group of neurons to another is the mean of the non-zero weights between them.
// The strongest link is merged for as long as it exceeds the threshold. A group takes the mean of
// its members' incoming weights, bias and state, and the sum of their outgoing weights. The readout
// is distilled: fitted to the original's outputs, which needs inputs but no targets.
#ifndef MERE_COARSE_H
#define MERE_COARSE_H

#include "shrink.h"

// Zero is a value like any other here, so start from MERE_COARSE_DEFAULTS.
typedef struct {
    double top;         // each layer's threshold is what this share of its positive weights exceed
    bool by_threshold;  // use `threshold` instead, for all layers
    double threshold;
    size_t warmup;  // with data: rows that are not fitted; MERE_AUTO_WARMUP is the model's, or 100
    size_t seed;    // decides the fresh reservoir, and generated inputs
    const mere_progress *progress;
    bool force;  // give the result even if it is broken, or its readout is untested

    // Only for mere_coarse_grain.
    bool summed;                // a group takes the sum of its members' readout weights instead
    const mere_series *inputs;  // to distil on, whose targets are not read; may be NULL
    size_t input_count;
} mere_coarse_options;
#define MERE_COARSE_DEFAULTS .top = 0.01, .warmup = MERE_AUTO_WARMUP

// One model's size and error. One that there is none of has no neurons, and a score has no rows if
// there was no data.
typedef struct {
    size_t neurons, multiply_adds, bytes;
    mere_score test;
} mere_coarse_entry;

// It owns its pointers. To keep one, set it to NULL before mere_coarse_release.
typedef struct {
    mere_model *model;
    mere_state *state;

    // For each of the original's neurons, the one that it became. Both are counted through all
    // layers in order, and groups are in the order of their first members.
    size_t *groups;
    double threshold;  // of the first layer of neurons

    mere_coarse_entry original;
    mere_coarse_entry inherited;  // merged, with the original's readout summed by group
    mere_coarse_entry distilled;  // merged, with a readout fitted to the original's outputs
    mere_coarse_entry retrained;  // merged, with a readout of its own
    mere_coarse_entry fresh;      // a random reservoir like the original, of the small size

    // The scored rows start here in the first series. If `refitted`, they are the data's last
    // fifth, and every score, the original's too, is of a readout fitted to the rows before it.
    size_t first_row;
    bool refitted;

    // From mere_coarse_grain: the NRMSE between the distilled model's outputs and the original's,
    // on rows that its readout had not seen; otherwise NaN.
    double deviation;

    bool worse;         // its error is over 5% above the original's, or is not known
    char summary[320];  // the outcome in a few sentences
} mere_coarse_result;

// Makes a smaller model, whose state is `state` carried over, or at rest if that is NULL. A fitted
// readout is distilled on the given inputs; or else on the excerpt that a model keeps in memory of
// its latest fit; or else on generated inputs, where those can be trusted. It fails with
// MERE_EWORSE if there are none, or the result is broken. `options` may be NULL. After a failure
// the result is empty.
MERE_API mere_status mere_coarse_grain(const mere_model *model, const mere_state *state,
                                       const mere_coarse_options *options,
                                       mere_coarse_result *result);

// Coarse-grains a fitted model and fits the result to all these rows, as mere_fit does. It fails
// with MERE_EWORSE if the error more than doubles, or half of the explained variance is lost.
MERE_API mere_status mere_coarse_fit(const mere_model *model, const mere_series *series,
                                     size_t count, const mere_coarse_options *options,
                                     mere_coarse_result *result);

// The same for raw data and a model from mere_task_fit. If this is the data that it was fitted to,
// its test rows are scored, and are not fitted.
MERE_API mere_status mere_task_coarse_grain(const mere_model *model, const mere_data *data,
                                            const mere_coarse_options *options,
                                            mere_coarse_result *result);

MERE_API void mere_coarse_release(mere_coarse_result *result);

#endif
