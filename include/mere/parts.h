// Models of several parts: fields and ensembles. Each part is a chain of `layers` that ends with a
// readout. A field or an ensemble is its model's only layer, and mere_fit fits each part.
#ifndef MERE_PARTS_H
#define MERE_PARTS_H

#include "model.h"

// clang-format off
// Local reservoirs over a line or a grid (Pathak et al. 2018). An output row lists the points, row
// by row of the grid, with `channels` values for each. An input row is the same, followed by any
// inputs that all sites hear. A site predicts `size` points along each axis, and its layers get
// those, then the points within `overlap` of them, then the common inputs.
#define MERE_FIELDS_field(X)                                                                       \
    X(mere_spec *const *, layers) X(size_t, size) X(size_t, overlap) X(size_t, grid_width)         \
    X(size_t, channels) X(bool, periodic) X(bool, shared)
typedef MERE_STRUCT(field) mere_field_options;
#define mere_field(...) MERE_SPEC(field, __VA_ARGS__)

// The mean output of `members` copies of the layers. Member k is drawn with the model's seed + k.
#define MERE_FIELDS_ensemble(X) X(mere_spec *const *, layers) X(size_t, members)
typedef MERE_STRUCT(ensemble) mere_ensemble_options;
#define mere_ensemble(...) MERE_SPEC(ensemble, __VA_ARGS__)

// An ensemble's members, or a field's sites; 0 for any other model.
MERE_API size_t mere_model_parts(const mere_model *model);

// Makes one part a model of its own. Unless `state` is NULL, *part_state receives the part's share
// of it. On failure both results are NULL.
MERE_API mere_status mere_model_part(const mere_model *model, const mere_state *state, size_t index,
                                     mere_model **part, mere_state **part_state);

// The standard deviation over an ensemble's members, rows x outputs, as mere_run would drive them
// from `state`. The state does not move.
MERE_API mere_status mere_run_spread(const mere_model *model, const mere_state *state, size_t rows,
                                     const double *inputs, double *spread,
                                     const mere_progress *progress);

// The same for mere_forecast_known, with each member feeding on its own outputs. From the step at
// which one diverges, it is infinite.
MERE_API mere_status mere_forecast_spread(const mere_model *model, const mere_state *state,
                                          size_t steps, const double *known, double *spread,
                                          const mere_progress *progress);

#endif
