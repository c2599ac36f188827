// What the layers around kernels/predictors/ share. Each only states its options and makes a plan.
#ifndef MERE_LAYERS_PREDICTORS_PREDICTOR_H
#define MERE_LAYERS_PREDICTORS_PREDICTOR_H

#include "kernels/predictors.h"
#include "layers/layer.h"

enum { MERE_LONGEST_SEASON = 100000, MERE_MOST_OWN_LAGS = 100 };

typedef struct {
    uint32_t shape[MERE_MOST_OWN_LAGS + 24];
    size_t shape_count;
    double *constants;  // which the plan owns
    size_t constant_count;
    size_t arrays, scratch;  // in reals
    size_t multiply_adds;
} mere_predictor_plan;

typedef struct {
    mere_layer_ops layer;
    mere_predictor predictor;

    // Builds the layers inside, which all get the same input, and draws weights. May be NULL.
    mere_status (*build)(mere_layer *layer, mere_builder *builder);
    mere_status (*plan)(const mere_layer *layer, mere_predictor_plan *plan);
} mere_predictor_ops;

// The slots of a predictor's mere_layer_ops.
#define MERE_PREDICTOR_SLOTS                                                                       \
    .takes_gaps = true, .width = mere_predictor_width, .build = mere_predictor_build,              \
    .pack = mere_predictor_pack, .release = mere_predictor_release,                                \
    .forward = mere_predictor_forward, .lower = mere_predictor_lower
double mere_predictor_width(const mere_spec *spec, double inputs, mere_totals *totals);
mere_status mere_predictor_build(mere_layer *layer, mere_builder *builder);
mere_status mere_predictor_pack(const mere_layer *layer, void **packed, size_t *multiply_adds);
void mere_predictor_release(void *packed);
void mere_predictor_forward(const mere_layer *layer, const mere_block *block);
void mere_predictor_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                          mere_slice out);

#define MERE_SEASON_OPTION(kind, field, text)                                                      \
    {                                                                                              \
        MERE_OPTION(kind, field, MERE_COUNT), .fallback = 1, .min = 1, .max = MERE_LONGEST_SEASON, \
                                              .help = text " in rows; 1 for none"                  \
    }

// Builds a child that must be a predictor itself.
mere_status mere_predictor_add(mere_layer *layer, mere_spec *spec, size_t inputs,
                               mere_builder *builder);

// Appends to a plan's shape.
#define mere_plan_shape(plan, ...)                                                                 \
    mere_plan_sizes(plan, (const size_t[]){__VA_ARGS__}, MERE_LENGTH(((size_t[]){__VA_ARGS__})))
void mere_plan_sizes(mere_predictor_plan *plan, const size_t *sizes, size_t count);

// Appends to its constants.
mere_status mere_plan_constants(mere_predictor_plan *plan, const double *values, size_t count);

// Sees that the spec holds a dense rows x cols matrix for an option.
mere_status mere_predictor_draw(mere_layer *layer, const char *name, size_t rows, size_t cols);

// The first predictor of a kind, in or inside a layer; NULL if there is none.
mere_layer *mere_predictor_find(const mere_layer *layer, mere_predictor predictor);

// Fills in the parts of the view that belong to a layer and those inside it.
void mere_predictor_inspect(const mere_layer *layer, const mere_memory *memory,
                            mere_predictor_view *view);

// ---- each_target

extern const mere_layer_ops mere_each_target_ops;

// The features of a direct readout.
size_t mere_direct_features(const mere_layer *direct);

#endif
