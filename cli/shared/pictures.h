// Plots of a model's outputs beside the data, a panel for each of the first few targets.
#ifndef CLI_SHARED_PICTURES_H
#define CLI_SHARED_PICTURES_H

#include "shared/dataset.h"

// These do nothing if the path is NULL.

// Draws the targets from `first_row` on, if the data has any, and what the model made of them.
// `outputs` are those of predict_rows, or NULL to have them computed.
bool plot_predictions(const char *path, const mere_model *model, const dataset *data,
                      const double *outputs, size_t first_row);

// Draws the end of the data and the forecast that follows it.
bool plot_forecast(const char *path, const mere_model *model, const dataset *data,
                   const double *forecast, size_t steps);

// Draws each column of a row-major matrix.
bool plot_columns(const char *path, const char *const *names, size_t width, const double *values,
                  size_t rows);

#endif
