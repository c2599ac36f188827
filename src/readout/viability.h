// Refuses to fit a reservoir that cannot work on its data.
#ifndef MERE_READOUT_VIABILITY_H
#define MERE_READOUT_VIABILITY_H

#include "readout/training.h"

// Takes a model whose scaling is set, and series that have passed mere_training_check. States that
// explode give MERE_ENUMERIC. Neurons that saturate, or that the input never reaches, give
// MERE_EINVAL unless the network has `standardise` given as false.
mere_status mere_check_viable(const mere_model *model, const mere_training *training);

#endif
