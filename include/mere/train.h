// Fitting a model's readout to targets. Row t of a series' targets is what the model should put out
// for row t of its inputs. A missing target (NaN) is left out, for that output alone.
#ifndef MERE_TRAIN_H
#define MERE_TRAIN_H

#include "model.h"

typedef struct {
    size_t warmup;   // rows at the start of each series that drive the model but are not fitted
    bool last_only;  // fit each series' last row alone; `targets` then holds only that row
    const mere_progress *progress;
    bool skip_short;  // pass over a series that ends within the warm-up, instead of refusing it
} mere_fit_options;

// Runs each series from rest and trains the readout, in memory that does not grow with the rows. If
// the network has `standardise`, it first takes its scaling from these series. A state, if given,
// is left at the end of the last series with the last target as its last output, ready to forecast.
// `options` may be NULL. A ridge readout without a penalty chooses one by forward validation,
// free-running if the model has feedback, and mere_model_weights shows it as "chosen_penalty".
MERE_API mere_status mere_fit(mere_model *model, mere_state *state, const mere_series *series,
                              size_t count, const mere_fit_options *options);

// Refuses a description whose readout could not be fitted to so many rows in the memory that there
// is, without the wait for building it. mere_task_fit and the like do this themselves.
MERE_API mere_status mere_fit_check(const mere_spec *network, size_t rows);

// Does what mere_fit does before it trains the readout: takes the scaling of a network that has
// `standardise` and the limits of a readout that is `bounded`, and teaches any plastic cells. Such
// a model needs it before it is fitted in parts.
MERE_API mere_status mere_fit_scaling(mere_model *model, const mere_series *series, size_t count,
                                      const mere_fit_options *options);

// Teaches each plastic cell in turn, as mere_fit does first; it needs neither targets nor a
// readout. A cell starts from its weights before any learning, and takes `epochs` passes over the
// series. The warm-up rows are passed over, and the state runs on through all; `state`, if given,
// receives it.
MERE_API mere_status mere_fit_plasticity(mere_model *model, mere_state *state,
                                         const mere_series *series, size_t count,
                                         const mere_fit_options *options);

// ---- Learning online, with an rls or lms readout. mere_fit starts those from zero weights; these
// go on from the present ones. A row that lacks any of its targets is not learned from. Unless
// `predictions` is NULL, it receives each row's outputs from before its target was learned.

// Runs a series from `state`, or from rest if that is NULL. A model with feedback hears its own
// outputs, not the targets. `options` may be NULL.
MERE_API mere_status mere_learn(mere_model *model, mere_state *state, const mere_series *series,
                                const mere_fit_options *options, double *predictions);

// Runs nothing: the series' `inputs` are rows of features, as mere_features gives them.
MERE_API mere_status mere_learn_features(mere_model *model, const mere_series *features,
                                         double *predictions);

// ---- Fitting a ridge readout in parts: as data arrives, or on several machines.

// All that ridge regression needs to know of some rows. Sums belong to the layers and scaling of
// the model that they were made for, and are refused by any other.
typedef struct mere_sums mere_sums;

// Creates the sums of no rows. On failure *sums is NULL.
MERE_API mere_status mere_sums_new(const mere_model *model, mere_sums **sums);
MERE_API void mere_sums_free(mere_sums *sums);

// Adds the rows of some series. Each starts from `state`, which is left as mere_fit leaves it, or
// from rest if that is NULL. On failure the sums are unchanged.
MERE_API mere_status mere_sums_add(mere_sums *sums, const mere_model *model, mere_state *state,
                                   const mere_series *series, size_t count,
                                   const mere_fit_options *options);

// Adds the rows of `other`.
MERE_API mere_status mere_sums_merge(mere_sums *sums, const mere_sums *other);

// The number of rows so far that had a target.
MERE_API size_t mere_sums_rows(const mere_sums *sums);

// Sets the readout's weights to those that fit all the rows so far. Sums have no order in time, so
// a readout without a penalty chooses one by generalised cross-validation.
MERE_API mere_status mere_sums_solve(const mere_sums *sums, mere_model *model);

// Writes the sums as bytes, which the caller releases with free(), and reads them back. Bytes that
// were cut short or altered are refused.
MERE_API mere_status mere_sums_to_bytes(const mere_sums *sums, void **bytes, size_t *size);
MERE_API mere_status mere_sums_from_bytes(const void *bytes, size_t size, mere_sums **sums);

#endif
