// Fits the direct readout that all series share, by ridge regression with about an absolute loss.
#ifndef MERE_FORECAST_SHARED_READOUT_H
#define MERE_FORECAST_SHARED_READOUT_H

#include "forecast/panel.h"

// Gives the model's direct layer the weights that the rows before the cuts imply, for a backtest.
// *final, which the caller frees, has those from all rows; it is NULL if there is no such layer.
mere_status mere_fit_shared_readout(const mere_panel *panel, mere_model *model,
                                    mere_matrix **final);

// Puts weights, which it shares, into the model's direct layer.
mere_status mere_set_shared_readout(mere_model *model, mere_matrix *weights);

#endif
