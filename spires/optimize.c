// spires_optimize, on mere's search.
#include "reservoir.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RADIUS, STRENGTH, CONNECTIVITY, EI_RATIO, RIDGE, SIZE, TOPOLOGY, ALPHA, SETTINGS };
enum { TRIALS = 48, LEAST_ROWS = 8, MOST_NEURON_PARAMS = 9 };

static const double sizes[] = {200, 400, 800, 1200};
static const double topologies[] = {SPIRES_CONN_RANDOM, SPIRES_CONN_SMALL_WORLD,
                                    SPIRES_CONN_SCALE_FREE};
static const mere_range ranges[SETTINGS] = {
    [RADIUS] = {"spectral_radius", 0.75, .high = 1.05},
    [STRENGTH] = {"input_strength", 0.2, .high = 1.5},
    [CONNECTIVITY] = {"connectivity", 0.08, .high = 0.35},
    [EI_RATIO] = {"ei_ratio", 0.7, .high = 1},
    [RIDGE] = {"log10_ridge", -5, .high = -1},
    [SIZE] = {"num_neurons", .choices = sizes, .choice_count = 4},
    [TOPOLOGY] = {"connectivity_type", .choices = topologies, .choice_count = 3},
    [ALPHA] = {"alpha", 0.05, .high = 1, .spacing = MERE_SPACING_LINEAR},
};

// The neuron_params of the fractional types: how many there are, and which is alpha.
static const struct {
    size_t count, alpha;
} fractional[] = {[SPIRES_NEURON_FLIF_CAPUTO] = {9, 6},
                  [SPIRES_NEURON_FLIF_GL] = {8, 4},
                  [SPIRES_NEURON_FLIF_DIFFUSIVE] = {7, 4}};

typedef struct {
    const spires_reservoir_config *base;
    const struct spires_opt_score *score;
    mere_series series;
    size_t training_rows, seeds;
} problem;

static bool has_alpha(const spires_reservoir_config *config) {
    return fractional[config->neuron_type].count > 0;
}

static spires_reservoir_config configured(const problem *p, const double *values) {
    spires_reservoir_config config = *p->base;
    config.spectral_radius = values[RADIUS];
    config.input_strength = values[STRENGTH];
    config.connectivity = values[CONNECTIVITY];
    config.ei_ratio = values[EI_RATIO];
    config.num_neurons = (size_t)values[SIZE];
    config.connectivity_type = (spires_connectivity_type)values[TOPOLOGY];
    return config;
}

static spires_status validate(const problem *p, spires_reservoir *r, double ridge, double *metric) {
    const size_t first = p->training_rows;
    const size_t rows = p->series.rows - first;
    TRY(spires_train_ridge(r, p->series.inputs, p->series.targets, first, ridge));
    TRY(spires_reservoir_reset(r));
    double *outputs = spires_doubles(rows, r->outputs);
    spires_status status =
        outputs ? spires_run_into(r, p->series.inputs + first * r->inputs, rows, outputs)
                : SPIRES_ERR_ALLOC;
    double error = 0;
    if (status == SPIRES_OK) {
        status =
            spires_status_of(mere_measure(MERE_METRIC_MSE, MERE_COLUMNS_POOLED, rows, r->outputs,
                                          p->series.targets + first * r->outputs, outputs, &error));
    }
    *metric = 1 / (1 + error);
    free(outputs);
    return status;
}

static spires_status evaluate(const problem *p, const double *values,
                              struct spires_opt_result *result) {
    spires_reservoir_config config = configured(p, values);
    *result = (struct spires_opt_result){config, .best_log10_ridge = values[RIDGE]};
    double params[MOST_NEURON_PARAMS];
    if (has_alpha(&config)) {
        memcpy(params, config.neuron_params, fractional[config.neuron_type].count * sizeof *params);
        params[fractional[config.neuron_type].alpha] = values[ALPHA];
        config.neuron_params = params;
    }
    double squares = 0;
    for (size_t k = 0; k < p->seeds; k++, config.seed++) {
        spires_reservoir *reservoir = NULL;
        double metric = 0;
        TRY(spires_reservoir_create(&config, &reservoir));
        const spires_status status = validate(p, reservoir, pow(10, values[RIDGE]), &metric);
        spires_reservoir_destroy(reservoir);
        TRY(status);
        const double change = metric - result->metric_mean;
        result->metric_mean += change / (double)(k + 1);
        squares += change * (metric - result->metric_mean);
    }
    result->metric_std = sqrt(squares / (double)p->seeds);
    const double cost = 1e-7 * values[SIZE] * values[SIZE] * values[CONNECTIVITY];
    result->best_score = result->metric_mean - p->score->lambda_var * result->metric_std -
                         p->score->lambda_cost * cost;
    return SPIRES_OK;
}

static double loss(void *context, const double *values) {
    struct spires_opt_result result;
    return evaluate(context, values, &result) == SPIRES_OK ? -result.best_score : NAN;
}

static spires_status take_budget(problem *p, const struct spires_opt_budget *budget) {
    const double rows = floor((double)p->series.rows * budget->data_fraction);
    if (!(rows >= LEAST_ROWS && rows < (double)p->series.rows)) {
        return refuse("a data_fraction of %g must leave %d of the %zu rows to train on, and one to "
                      "validate on",
                      budget->data_fraction, LEAST_ROWS, p->series.rows);
    }
    if (!isfinite(budget->time_limit_sec)) {
        return refuse("time_limit_sec is %g", budget->time_limit_sec);
    }
    p->training_rows = (size_t)rows;
    p->seeds = budget->num_seeds > 1 ? (size_t)budget->num_seeds : 1;
    return SPIRES_OK;
}

static spires_status check(problem *p, const struct spires_opt_budget *budgets, int count,
                           const double *start) {
    if (!isfinite(p->score->lambda_var + p->score->lambda_cost)) {
        return refuse("lambda_var and lambda_cost must be finite");
    }
    for (int b = 0; b < count; b++) {
        TRY(take_budget(p, &budgets[b]));
    }
    spires_reservoir_config config = configured(p, start);
    config.num_neurons = (size_t)sizes[0];
    spires_reservoir *reservoir = NULL;
    TRY(spires_reservoir_create(&config, &reservoir));
    spires_reservoir_destroy(reservoir);
    TRY(spires_check_finite("the input", p->series.inputs, p->series.rows, config.num_inputs));
    return spires_check_finite("the target", p->series.targets, p->series.rows, config.num_outputs);
}

static spires_status optimize(problem *p, const struct spires_opt_budget *budgets, int count,
                              struct spires_opt_result *out) {
    double values[SETTINGS] = {0.9, 1, 0.2, 0.8, -2, 400, SPIRES_CONN_RANDOM, 0.55};
    TRY(check(p, budgets, count, values));
    struct spires_opt_result result;
    for (int b = 0; b < count; b++) {
        TRY(take_budget(p, &budgets[b]));
        const mere_objective objective = {
            .loss = loss,
            .context = p,
            .ranges = ranges,
            .range_count = has_alpha(p->base) ? SETTINGS : ALPHA,
            .budget = {TRIALS, .seconds = fmax(budgets[b].time_limit_sec, 0)},
            .seed = p->base->seed + (size_t)b};
        double least = 0;
        const mere_status status = mere_minimise(&objective, values, &least);
        // the trials' reasons stayed on their threads, so the start fails again on this one
        TRY(status == MERE_ENUMERIC ? evaluate(p, values, &result) : SPIRES_OK);
        TRY(spires_status_of(status));
    }
    TRY(evaluate(p, values, &result));
    if (has_alpha(p->base)) {
        p->base->neuron_params[fractional[p->base->neuron_type].alpha] = values[ALPHA];
    }
    *out = result;
    return SPIRES_OK;
}

int spires_optimize(const spires_reservoir_config *base_config,
                    const struct spires_opt_budget *budgets, int num_budgets,
                    const struct spires_opt_score *score, struct spires_opt_result *out,
                    const double *inputs, const double *targets, size_t rows) {
    problem p = {base_config, score, .series = {rows, inputs, targets}};
    const spires_status status =
        base_config && budgets && num_budgets > 0 && score && out && inputs && targets
            ? optimize(&p, budgets, num_budgets, out)
            : refuse("an argument is NULL, or there is no budget");
    return status == SPIRES_OK ? 0 : status == SPIRES_ERR_ALLOC ? -2 : -1;
}
