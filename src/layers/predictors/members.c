// The predictors that forecast: smoothing, a series' own autoregression, and the direct readout
// that all series share. Their methods are in kernels/predictors/.
#include "layers/predictors/predictor.h"

// ---- Smoothing

static const mere_option smoothing_options[] = {
    MERE_SEASON_OPTION(smoothing, season, "the season"),
    MERE_SEASON_OPTION(smoothing, long_season, "a second season"),
    {MERE_OPTION(smoothing, window, MERE_COUNT), .optional = true, .min = 2, .max = 1e7,
     .help = "the rows that are decomposed; six seasons, and at least 360, if absent"},
    {0},
};

// For each seasonal rate: a block of models that drift, and three of damped trends.
static mere_status plan_smoothing(const mere_layer *layer, mere_predictor_plan *plan) {
    enum { DRIFTING = 8, MODELS = 32, RATES = 5, SEASON_RATES = 3 };
    static const double drifting[DRIFTING] = {0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1};
    static const double damped[] = {0.05, 0.15, 0.3, 0.55, 0.8, 1};
    static const double seasonal[SEASON_RATES] = {0, 0.1, 0.5};
    const mere_smoothing_options *given = layer->options;
    const size_t n = given->season > 1 ? SEASON_RATES * MODELS : MODELS;
    double rates[RATES * SEASON_RATES * MODELS];
    for (size_t j = 0; j < n; j++) {
        const size_t k = j % MODELS;
        const bool drifts = k < DRIFTING;
        const double level = drifts ? drifting[k] : damped[(k - DRIFTING) / 4];
        rates[j] = level;
        rates[n + j] = drifts ? 0 : level * (k & 1 ? 0.03 : 0.4);
        rates[2 * n + j] = k & 2 ? 0.8 : 0.97;
        rates[3 * n + j] = seasonal[j / MODELS] * (1 - 0.8 * level);
        rates[4 * n + j] = drifts;
    }
    const size_t longest = mere_max(given->season, given->long_season);
    const size_t window = given->window ? given->window : mere_max(6 * longest, 360);
    mere_plan_shape(plan, given->season, given->long_season, window, n);
    plan->arrays = 2 * window + 2 * ((4 + given->season) * n + given->season + given->long_season);
    plan->scratch = mere_max(window + 2 * longest, n);
    plan->multiply_adds = 200 * n;  // with the replays
    return mere_plan_constants(plan, rates, RATES * n);
}

const mere_predictor_ops mere_smoothing_ops = {
    {.kind = {MERE_KIND(smoothing, MERE_FAMILY_LAYER, smoothing_options),
              .help = "forecasts by a bank of exponential smoothers"},
     MERE_PREDICTOR_SLOTS},
    MERE_SMOOTHING,
    .plan = plan_smoothing,
};

// ---- Autoregression

static const mere_option autoregression_options[] = {
    {MERE_OPTION(autoregression, lags, MERE_COUNT), .fallback = 3, .min = 1,
     .max = MERE_MOST_OWN_LAGS, .help = "how many of the latest values it sees"},
    MERE_SEASON_OPTION(autoregression, season, "it also sees the values about one and two seasons"),
    MERE_SEASON_OPTION(autoregression, long_season, "and about one of a second season"),
    {MERE_OPTION(autoregression, penalty, MERE_REAL), .fallback = 30, .min = 0, .max = 1e30,
     .above_min = true, .help = "on squared weights, for rows in units of the error"},
    {0},
};

// Adds the ages from first to last that are older than all so far. The present is age 0.
static void add_ages(mere_predictor_plan *plan, size_t *oldest, size_t first, size_t last) {
    for (size_t age = mere_max(first, *oldest + 1); age <= last; age++) {
        mere_plan_shape(plan, age);
        *oldest = age;
    }
}

static mere_status plan_autoregression(const mere_layer *layer, mere_predictor_plan *plan) {
    enum { WINDOW = 1, LAGS = 2, FIRST_LAG = 3 };
    const mere_autoregression_options *given = layer->options;
    const size_t season = given->season;
    const size_t longer = given->long_season;
    size_t oldest = 0;
    mere_plan_shape(plan, season, 0, 0);
    add_ages(plan, &oldest, 1, given->lags - 1);
    if (season > 1) {
        add_ages(plan, &oldest, season - 2, season + 1);
        add_ages(plan, &oldest, 2 * season - 2, 2 * season + 1);
    }
    if (longer > 1) {
        add_ages(plan, &oldest, longer - 2, longer + 1);
        add_ages(plan, &oldest, longer + season - 1, longer + season);
    }
    const size_t n = plan->shape_count - FIRST_LAG + 1;
    plan->shape[WINDOW] = (uint32_t)oldest + 1;
    plan->shape[LAGS] = (uint32_t)n - 1;
    plan->scratch = n * (n + 1);
    plan->arrays = oldest + 1 + 2 * n + n * (n + 1);
    plan->multiply_adds = 3 * n * n;
    return mere_plan_constants(plan, &given->penalty, 1);
}

const mere_predictor_ops mere_autoregression_ops = {
    {.kind = {MERE_KIND(autoregression, MERE_FAMILY_LAYER, autoregression_options),
              .help = "forecasts by a regression on lags that it learns as the series goes by"},
     MERE_PREDICTOR_SLOTS},
    MERE_AUTOREGRESSION,
    .plan = plan_autoregression,
};

// ---- The direct readout

static mere_spec *zeros(void) {
    return mere_constant(0);
}

static const mere_option direct_options[] = {
    {MERE_OPTION(direct, leads, MERE_COUNT), .fallback = 1, .min = 1, .max = 1e5,
     .help = "how many rows ahead it forecasts before it goes on from its own forecasts"},
    {MERE_OPTION(direct, lags, MERE_COUNT), .fallback = 8, .min = 1, .max = 1e5,
     .help = "how many values it sees before the latest"},
    MERE_SEASON_OPTION(direct, season, "the season"),
    {MERE_OPTION(direct, other_lags, MERE_COUNT), .fallback = 1, .min = 1, .max = 1000,
     .help = "how many values it sees of each other input"},
    {MERE_OPTION(direct, layer, MERE_LAYER), .optional = true,
     .help = "a reservoir that hears three departures from the season; none if absent"},
    {MERE_OPTION(direct, penalty, MERE_REAL), .optional = true, .min = 0, .max = INFINITY,
     .help = "on squared weights when fitting; chosen from the data if absent"},
    {MERE_OPTION(direct, weights, MERE_WEIGHTS), .fallback_spec = zeros,
     .help = "leads x features; fitting replaces them"},
    {0},
};

static size_t neurons_of(const mere_layer *direct) {
    return direct->child_count ? direct->children[0]->outputs : 0;
}

size_t mere_direct_features(const mere_layer *direct) {
    const mere_direct_options *given = direct->options;
    const size_t summaries = 3;
    return given->lags + summaries + (direct->inputs - 1) * given->other_lags + neurons_of(direct);
}

static bool rests_at_zero(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    (void)context;
    return !mere_spec_has(layer->spec, "initial_state") && !mere_spec_has(layer->spec, "rest");
}

static mere_status build_direct(mere_layer *layer, mere_builder *builder) {
    const mere_direct_options *given = layer->options;
    const size_t drives = 3;
    if (given->layer) {
        MERE_TRY(mere_layer_add(layer, given->layer, drives, builder));
        if (!mere_layer_walk(layer->children[0], 0, rests_at_zero, NULL)) {
            return mere_fail(MERE_EINVAL, "direct: its reservoir must start from a state of zeros");
        }
    }
    if (mere_direct_features(layer) > MERE_MOST_WIDTH) {
        return mere_fail(MERE_EINVAL, "direct would see %zu features; the limit is %d",
                         mere_direct_features(layer), MERE_MOST_WIDTH);
    }
    return mere_predictor_draw(layer, "weights", given->leads, mere_direct_features(layer));
}

static mere_status plan_direct(const mere_layer *layer, mere_predictor_plan *plan) {
    const mere_direct_options *given = layer->options;
    const size_t features = mere_direct_features(layer);
    const size_t window = mere_max(given->lags + 1, given->season + 2);
    mere_plan_shape(plan, given->season, given->lags, layer->inputs - 1, given->other_lags,
                    neurons_of(layer), given->leads, features, window);
    plan->arrays = features + window + (layer->inputs - 1) * (3 + given->other_lags);
    plan->multiply_adds = 2 * features;
    return mere_plan_constants(plan, mere_layer_matrix(layer, "weights").values,
                               given->leads * features);
}

const mere_predictor_ops mere_direct_ops = {
    {.kind = {MERE_KIND(direct, MERE_FAMILY_LAYER, direct_options),
              .help = "forecasts each lead by its own readout of lags and a reservoir"},
     MERE_PREDICTOR_SLOTS},
    MERE_DIRECT,
    build_direct,
    plan_direct,
};
