// What analyses share that give a model's layers a new readout.
#ifndef MERE_ANALYSIS_REFIT_H
#define MERE_ANALYSIS_REFIT_H

#include "model/model.h"

// The model's readout as described, less its weights and width; a ridge if it has none.
mere_spec *mere_fresh_readout(const mere_model *model);

// Describes the model's layers, weights and all, before another readout, which it owns.
mere_spec *mere_with_readout(const mere_model *model, mere_spec *readout, size_t outputs);

// Fits a readout, which it owns, to series whose inputs are features. The caller frees *fitted,
// even after a failure.
mere_status mere_fit_alone(mere_spec *readout, size_t features, size_t outputs,
                           const mere_series *series, size_t count, const mere_fit_options *options,
                           mere_model **fitted);

#endif
