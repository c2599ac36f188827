// Whole weights for a linear readout, fitted to the features that integer code computes.
#ifndef MERE_EXPORT_READOUT_ROUNDING_H
#define MERE_EXPORT_READOUT_ROUNDING_H

#include "data/split.h"
#include "export/quantise.h"

// The rows' targets are the outputs to imitate. The caller frees the weights and the bias, which
// stay NULL if there are too many features or too few rows.
mere_status mere_round_readout(const mere_code *code, const mere_rows *rows,
                               const mere_progress *progress, mere_rounded_readout *readout);

#endif
