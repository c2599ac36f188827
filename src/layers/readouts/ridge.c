// The readout that ridge regression trains.
#include "layers/readouts/ridge.h"

#include "layers/code/program.h"
#include "layers/readouts/linear.h"

static const char *const solvers[] = {"auto", "gram", "orthogonal", NULL};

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
    {MERE_OPTION(ridge, bounded, MERE_FLAG),
     .help = "keep each output within the range of its fitted targets"},
    {MERE_OPTION(ridge, residual, MERE_FLAG),
     .help = "draw output i towards feature i, such as its own last value, instead of the mean"},
    {MERE_OPTION(ridge, residual_from, MERE_COUNT), .min = 0, .max = MERE_MOST_WIDTH,
     .help = "with residual, how many features come before that of the first output"},
    MERE_LINEAR_OPTIONS(ridge),
    {MERE_OPTION(ridge, solver, MERE_CHOICE), .choices = solvers,
     .help = "the normal equations, or a QR factorisation, which keeps twice the digits"},
    {MERE_OPTION(ridge, margin, MERE_REAL), .min = 0, .max = 1e6,
     .help = "with bounded, how many ranges the bounds lie beyond the targets, but not below 0 if "
             "those never were"},
    {0},
};

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_ridge_options *given = layer->options;
    if (given->favoured > layer->inputs) {
        return mere_fail(MERE_EINVAL, "ridge: \"favoured\" is %zu, but there are %zu features",
                         given->favoured, layer->inputs);
    }
    if (given->margin > 0 && !given->bounded) {
        return mere_fail(MERE_EINVAL, "ridge: \"margin\" needs \"bounded\"");
    }
    if (given->residual_from > 0 && !given->residual) {
        return mere_fail(MERE_EINVAL, "ridge: \"residual_from\" needs \"residual\"");
    }
    if (given->residual && given->residual_from + builder->model_outputs > layer->inputs) {
        return mere_fail(MERE_EINVAL, "ridge: \"residual\" needs %zu features, but there are %zu",
                         given->residual_from + builder->model_outputs, layer->inputs);
    }
    if (given->penalty_scale) {
        MERE_TRY(mere_layer_draw_vector(layer, "penalty_scale", layer->inputs));
    }
    if (mere_spec_held(layer->spec, "limits")) {
        MERE_TRY(mere_layer_check_held(layer, "limits", 2, builder->model_outputs));
        if (mere_spec_held(layer->spec, "limits")->starts) {
            return mere_fail(MERE_EINVAL, "ridge: \"limits\" must be dense");
        }
    }
    return mere_linear_build(layer, builder);
}

bool mere_ridge_is_bounded(const mere_layer *readout) {
    return readout->ops == &mere_ridge_ops &&
           ((const mere_ridge_options *)readout->options)->bounded;
}

const double *mere_ridge_limits(const mere_layer *readout) {
    const mere_matrix *limits =
        mere_ridge_is_bounded(readout) ? mere_spec_held(readout->spec, "limits") : NULL;
    return limits ? limits->values : NULL;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    mere_linear_forward(layer, block);
    const double *limits = mere_ridge_limits(layer);
    for (size_t t = 0; limits && t < block->in.steps; t++) {
        void *out = mere_view_step(&block->out, t);
        for (size_t m = 0, k = 0; m < layer->outputs; m++) {
            for (size_t lane = 0; lane < block->in.lanes; lane++, k++) {
                const double value = mere_real_get(layer->target, out, k);
                // divergence must still be seen
                if (isfinite(value)) {
                    mere_real_set(layer->target, out, k,
                                  fmin(fmax(value, limits[m]), limits[layer->outputs + m]));
                }
            }
        }
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    mere_linear_lower(layer, program, in, out);
    const double *limits = mere_ridge_limits(layer);
    double *pairs = limits ? mere_lower_doubles(program, 2 * out.count) : NULL;
    for (size_t k = 0; pairs && k < 2 * out.count; k++) {
        pairs[k] = limits[k % 2 * out.count + k / 2];
    }
    if (pairs) {
        mere_lower_call(program, "clamp", 0, out, mere_whole(out.count),
                        mere_lower_reals(program, "limits", pairs, 2 * out.count));
    }
    free(pairs);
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
    .readout = true,
    .pack = mere_linear_pack,
    .release = mere_linear_release,
    .forward = forward,
    .lower = lower,
};
