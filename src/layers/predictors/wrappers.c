// The predictors that stand around others. Their methods are in kernels/predictors/.
#include "layers/predictors/predictor.h"

static mere_spec *zeros(void) {
    return mere_constant(0);
}

static mere_spec *ones(void) {
    return mere_constant(1);
}

// For a predictor whose first option is the one inside it, which hears all the same inputs.
static mere_status build_around(mere_layer *layer, mere_builder *builder) {
    return mere_predictor_add(layer, mere_option_child(layer->spec, layer->ops->kind.options, 0),
                              layer->inputs, builder);
}

// ---- The combination

static const mere_option combination_options[] = {
    {MERE_OPTION(combination, layers, MERE_LAYERS), .required = true, .min = 1,
     .help = "the predictors, up to 6"},
    {MERE_OPTION(combination, bands, MERE_COUNT), .fallback = 1, .min = 1, .max = 16,
     .help = "how many of the leads 1, 4, 16 and so on have shares of their own"},
    {MERE_OPTION(combination, shares, MERE_WEIGHTS), .fallback_spec = ones, .min = 0, .max = 1e6,
     .help = "bands x predictors"},
    {MERE_OPTION(combination, sharpness, MERE_REAL), .min = 0, .max = 16,
     .help = "each share is divided by its predictor's recent one-step error to this power"},
    {0},
};

static mere_status build_combination(mere_layer *layer, mere_builder *builder) {
    const mere_combination_options *given = layer->options;
    for (size_t i = 0; given->layers[i]; i++) {
        if (i == MERE_MOST_MEMBERS) {
            return mere_fail(MERE_EINVAL, "combination takes at most %d layers", MERE_MOST_MEMBERS);
        }
        MERE_TRY(mere_predictor_add(layer, given->layers[i], layer->inputs, builder));
    }
    return mere_predictor_draw(layer, "shares", given->bands, layer->child_count);
}

static mere_status plan_combination(const mere_layer *layer, mere_predictor_plan *plan) {
    const mere_combination_options *given = layer->options;
    mere_plan_shape(plan, layer->inputs, layer->child_count, given->bands);
    plan->arrays = 2 * layer->child_count;
    plan->multiply_adds = layer->child_count;
    MERE_TRY(mere_plan_constants(plan, &given->sharpness, 1));
    return mere_plan_constants(plan, mere_layer_matrix(layer, "shares").values,
                               given->bands * layer->child_count);
}

const mere_predictor_ops mere_combination_ops = {
    {.kind = {MERE_KIND(combination, MERE_FAMILY_LAYER, combination_options),
              .help = "a weighted mean of the forecasts of several predictors"},
     MERE_PREDICTOR_SLOTS},
    MERE_COMBINATION,
    build_combination,
    plan_combination,
};

// ---- Glitches and level shifts

static const mere_option robust_options[] = {
    {MERE_OPTION(robust, layer, MERE_LAYER), .required = true, .help = "the predictor to protect"},
    {MERE_OPTION(robust, threshold, MERE_REAL), .fallback = 6, .min = 1, .max = 1e6,
     .help = "how many deviations from its forecast make a value suspect"},
    MERE_SEASON_OPTION(robust, season, "a spike is data if it returns after the season"),
    MERE_SEASON_OPTION(robust, long_season, "or after a second season"),
    {0},
};

static mere_status plan_robust(const mere_layer *layer, mere_predictor_plan *plan) {
    const mere_robust_options *given = layer->options;
    mere_plan_shape(plan, layer->inputs, given->season, given->long_season);
    return mere_plan_constants(plan, &given->threshold, 1);
}

const mere_predictor_ops mere_robust_ops = {
    {.kind = {MERE_KIND(robust, MERE_FAMILY_LAYER, robust_options),
              .help = "withholds glitches from a predictor, and undoes level shifts for it"},
     MERE_PREDICTOR_SLOTS},
    MERE_ROBUST,
    build_around,
    plan_robust,
};

// ---- Inputs known ahead

static const mere_option known_options[] = {
    {MERE_OPTION(known_inputs, layer, MERE_LAYER), .required = true,
     .help = "the predictor that forecasts what they leave"},
    {MERE_OPTION(known_inputs, known, MERE_COUNT), .fallback = 1, .min = 1, .max = 1000,
     .help = "how many of the last inputs are those of the next row"},
    MERE_SEASON_OPTION(known_inputs, season, "the season"),
    {MERE_OPTION(known_inputs, scale, MERE_WEIGHTS), .fallback_spec = ones, .min = 0,
     .max = INFINITY, .above_min = true, .help = "a typical move of each"},
    {MERE_OPTION(known_inputs, effect, MERE_WEIGHTS), .fallback_spec = zeros,
     .help = "the prior mean of such a move's effect, as a share of the series' size"},
    {MERE_OPTION(known_inputs, variance, MERE_WEIGHTS), .fallback_spec = ones, .min = 0, .max = 1e6,
     .help = "its prior variance"},
    {0},
};

static const char *const priors[] = {"scale", "effect", "variance"};

static mere_status build_known(mere_layer *layer, mere_builder *builder) {
    const mere_known_inputs_options *given = layer->options;
    if (given->known >= layer->inputs) {
        return mere_fail(MERE_EINVAL,
                         "known_inputs: \"known\" is %zu, but %zu inputs follow the series",
                         given->known, layer->inputs - 1);
    }
    for (size_t k = 0; k < MERE_LENGTH(priors); k++) {
        MERE_TRY(mere_layer_draw_vector(layer, priors[k], given->known));
    }
    return mere_predictor_add(layer, given->layer, layer->inputs - given->known, builder);
}

static mere_status plan_known(const mere_layer *layer, mere_predictor_plan *plan) {
    const mere_known_inputs_options *given = layer->options;
    const size_t n = given->known + 1;
    mere_plan_shape(plan, layer->inputs - n, given->known, given->season);
    plan->arrays = (4 + n + given->season) * n;
    plan->scratch = 2 * n;
    plan->multiply_adds = 2 * n * n;
    for (size_t k = 0; k < MERE_LENGTH(priors); k++) {
        MERE_TRY(
            mere_plan_constants(plan, mere_layer_matrix(layer, priors[k]).values, given->known));
    }
    return MERE_OK;
}

const mere_predictor_ops mere_known_inputs_ops = {
    {.kind = {MERE_KIND(known_inputs, MERE_FAMILY_LAYER, known_options),
              .help = "adds the effects of inputs that are known ahead to a predictor's forecast"},
     MERE_PREDICTOR_SLOTS},
    MERE_KNOWN_INPUTS,
    build_known,
    plan_known,
};

// ---- The closed loop

static const mere_option loop_options[] = {
    {MERE_OPTION(closed_loop, layer, MERE_LAYER), .required = true, .help = "the predictor"},
    {0},
};

static mere_status plan_loop(const mere_layer *layer, mere_predictor_plan *plan) {
    mere_plan_shape(plan, layer->inputs);
    return MERE_OK;
}

const mere_predictor_ops mere_closed_loop_ops = {
    {.kind = {MERE_KIND(closed_loop, MERE_FAMILY_LAYER, loop_options),
              .help = "takes its own forecast, fed back, for no news; keeps a series that has "
                      "never been negative so"},
     MERE_PREDICTOR_SLOTS},
    MERE_CLOSED_LOOP,
    build_around,
    plan_loop,
};
