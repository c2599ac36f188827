// Plots of a model's outputs beside the data, a panel for each of the first few series and targets.
#ifndef CLI_SHARED_PICTURES_H
#define CLI_SHARED_PICTURES_H

#include "shared/dataset.h"

// These do nothing if the path is NULL.

// Draws the targets, if the data has any, and what the model made of them: from `first_row` on in
// the first series, and from as far into the others. `outputs` are those of predict_rows, or NULL
// to have them computed.
bool plot_predictions(const char *path, const mere_model *model, const dataset *data,
                      const double *outputs, size_t first_row);

// Draws the end of each of the latest series, and the forecast that follows it, in its intervals.
bool plot_forecast(const char *path, const mere_model *model, const dataset *data,
                   const mere_forecasts *made, const double *levels, size_t level_count);

// Draws each input.
bool plot_columns(const char *path, const dataset *data);

// Draws each column of a row-major matrix.
bool plot_matrix(const char *path, const char *const *names, size_t width, const double *values,
                 size_t rows);

#endif
