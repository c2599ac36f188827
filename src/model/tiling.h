// Which of a model's columns each of its parts reads and writes.
#ifndef MERE_MODEL_TILING_H
#define MERE_MODEL_TILING_H

#include "spec/spec.h"

// Each part with weights of its own holds its matrices in the model's file.
enum { MERE_MOST_OWN_PARTS = 1024 };

typedef struct {
    size_t parts;
    size_t inputs, outputs;  // of each part
    bool shared;             // all parts have the same weights
    uint32_t *columns;       // for each part, those of its inputs and then those of its outputs
} mere_tiling;

extern const mere_option mere_field_table[], mere_ensemble_table[];

// For a field or an ensemble with those widths. The first leaves out `columns`, which the caller of
// the second frees, even after a failure.
mere_status mere_tiling_measure(mere_tiling *tiling, const mere_spec *spec, size_t inputs,
                                size_t outputs);
mere_status mere_tiling_init(mere_tiling *tiling, const mere_spec *spec, size_t inputs,
                             size_t outputs);

static inline const uint32_t *mere_tile_inputs(const mere_tiling *tiling, size_t part) {
    return tiling->columns + part * (tiling->inputs + tiling->outputs);
}

static inline const uint32_t *mere_tile_outputs(const mere_tiling *tiling, size_t part) {
    return mere_tile_inputs(tiling, part) + tiling->inputs;
}

// Copies some columns of rows that are `width` wide.
void mere_pick_columns(size_t rows, size_t width, const double *values, size_t count,
                       const uint32_t *columns, double *picked);

#endif
