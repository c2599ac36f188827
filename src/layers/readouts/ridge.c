// The readout that ridge regression trains.
#include "layers/readouts/ridge.h"

#include "layers/readouts/linear.h"

static const mere_option options[] = {
    {MERE_OPTION(ridge, penalty, MERE_REAL), .optional = true, .min = 0, .max = INFINITY,
     .help = "the penalty on squared weights, not scaled by the rows; chosen from the data if "
             "absent"},
    {MERE_OPTION(ridge, penalty_scale, MERE_WEIGHTS), .optional = true, .min = 0, .max = INFINITY,
     .above_min = true, .help = "a factor on the penalty for each feature; 1 if absent"},
    {MERE_OPTION(ridge, favoured, MERE_COUNT), .min = 0, .max = MERE_MOST_WIDTH,
     .help = "how many of the first features, such as delay taps, are penalised 100 times less"},
    {MERE_OPTION(ridge, intercept, MERE_FLAG), .fallback = true,
     .help = "fit a bias, which is not penalised"},
    MERE_LINEAR_OPTIONS(ridge),
    {0},
};

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_ridge_options *given = layer->options;
    if (given->favoured > layer->inputs) {
        return mere_fail(MERE_EINVAL, "ridge: \"favoured\" is %zu, but there are %zu features",
                         given->favoured, layer->inputs);
    }
    if (given->penalty_scale) {
        MERE_TRY(mere_layer_draw_vector(layer, "penalty_scale", layer->inputs));
    }
    return mere_linear_build(layer, builder);
}

double mere_ridge_penalty_scale(const mere_layer *ridge, size_t feature) {
    const mere_ridge_options *given = ridge->options;
    const mere_matrix *scale = mere_spec_held(ridge->spec, "penalty_scale");
    return (scale ? scale->values[feature] : 1) * (feature < given->favoured ? 0.01 : 1);
}

const mere_layer_ops mere_ridge_ops = {
    .kind = {MERE_KIND(ridge, MERE_FAMILY_LAYER, options),
             .help = "linear readout, fitted by ridge regression"},
    .build = build,
    MERE_LINEAR_SLOTS,
};
