// The candidates go from cheap to dear: lags alone, then small reservoirs beside the best lags,
// then a large one. A later candidate wins only if its gain is more than noise.
#include "forecast/choose.h"

#include "evaluate/score.h"
#include "evaluate/significance.h"
#include "forecast/dynamics.h"
#include "forecast/sample.h"
#include "forecast/stabilise.h"

enum {
    USUAL_TAPS = 24,
    MOST_TAPPED = 400,  // features from taps
    PROBE_NEURONS = 100,
    FULL_NEURONS = 500,
    USUAL_TRIALS = 24,  // for progress reports
};

typedef struct {
    const mere_job *job;
    mere_sample sample;
    size_t warmup, trials;
    bool sees_targets;  // they are among the inputs, side by side and in order
} search;

size_t mere_usual_taps(const mere_job *job) {
    const size_t most = mere_min(mere_job_length(job) / 3, MOST_TAPPED / job->data->inputs);
    return mere_max(mere_min(USUAL_TAPS, most), 1);
}

// The trials' own stages would flash by, so they report as one.
static bool report_search(void *context, const char *stage, double fraction) {
    (void)stage;
    (void)fraction;
    const search *s = context;
    const mere_progress *progress = s->job->settings->progress;
    const double done = fmin((double)s->trials / USUAL_TRIALS, 0.95);
    return !progress || !progress->report ||
           progress->report(progress->context, "choosing settings", done);
}

static mere_status validate(search *s, mere_scored_recipe *candidate) {
    s->trials++;
    return mere_sample_validate(&s->sample, s->warmup, &(mere_progress){report_search, s},
                                candidate);
}

static double error_ratio(const mere_scored_recipe *next, const mere_scored_recipe *best) {
    if (isinf(next->error) || isinf(best->error)) {
        return isinf(next->error) ? INFINITY : 0;
    }
    return mere_error_ratio(next->folds, best->folds);
}

static bool beats(const search *s, const mere_scored_recipe *next, const mere_scored_recipe *best) {
    return error_ratio(next, best) < 1 - mere_noise_share(s->sample.rows);
}

// Makes a recipe the best if it beats that.
static mere_status challenge(search *s, mere_scored_recipe *best, mere_recipe recipe) {
    mere_scored_recipe next = {.recipe = recipe};
    MERE_TRY(validate(s, &next));
    *best = beats(s, &next, best) ? next : *best;
    return MERE_OK;
}

// ---- Delay taps

// The long ones reach just past the usual seasons: weeks in a year, hours in a week, days in a
// year.
static const size_t tap_counts[] = {8, 4, 2, 1, 54, 170, 368};

// Validates a recipe anew, with just the warm-up that it needs itself.
static mere_status settle_warmup(search *s, const mere_recipe *recipe, mere_scored_recipe *best) {
    const size_t warmup = mere_job_warmup(s->job, recipe->taps - 1 + recipe->season);
    const bool changed = warmup != s->warmup;
    s->warmup = warmup;
    return changed ? validate(s, best) : MERE_OK;
}

static bool targets_begin_at(const mere_job *job, size_t input) {
    const mere_data *data = job->data;
    for (size_t s = 0; s < data->count; s++) {
        for (size_t row = 0; row < job->split.training.series[s].rows; row++) {
            const double *inputs = data->series[s].inputs + row * data->inputs + input;
            const double *targets = mere_data_targets(data, s) + row * data->targets;
            if (!mere_same_values(inputs, targets, data->targets)) {
                return false;
            }
        }
    }
    return true;
}

static bool find_targets(const mere_job *job, size_t *input) {
    for (*input = 0; *input + job->data->targets <= job->data->inputs; ++*input) {
        if (targets_begin_at(job, *input)) {
            return true;
        }
    }
    return false;
}

static bool has_rows_for_each_tap(const search *s, size_t rows) {
    return s->sample.rows >= rows * mere_usual_taps(s->job) * s->job->data->inputs;
}

// Validation on few rows seldom overrules the first recipe, and rightly so. That one must then be
// safe: drawn towards the last value unless the mean does clearly better, and without needless
// taps.
static mere_status first_guess(search *s, mere_recipe *recipe) {
    const mere_job *job = s->job;
    *recipe = (mere_recipe){.taps = has_rows_for_each_tap(s, 4) ? mere_usual_taps(job) : 1};
    s->sees_targets = find_targets(job, &recipe->first_own);
    if (!s->sees_targets || has_rows_for_each_tap(s, 40)) {
        return MERE_OK;
    }
    mere_score last_value;
    MERE_TRY(mere_rows_score_persistence(&job->split.training, job->data->targets,
                                         job->split.horizon, &last_value));
    recipe->residual = last_value.nrmse < 1.2;
    return MERE_OK;
}

static mere_status try_taps(search *s, size_t taps, mere_scored_recipe *best) {
    mere_recipe recipe = best->recipe;
    recipe.taps = taps;
    return challenge(s, best, recipe);
}

static mere_status choose_taps(search *s, mere_scored_recipe *best) {
    const size_t usual = mere_usual_taps(s->job);
    const size_t room = mere_min(mere_job_length(s->job) / 5, MOST_TAPPED / s->job->data->inputs);
    size_t longest = usual;
    for (size_t k = 0; k < MERE_LENGTH(tap_counts); k++) {
        longest = tap_counts[k] <= room ? mere_max(longest, tap_counts[k]) : longest;
    }
    s->warmup = mere_job_warmup(s->job, longest - 1);
    MERE_TRY(first_guess(s, &best->recipe));
    const size_t first = best->recipe.taps;
    MERE_TRY(validate(s, best));
    MERE_TRY(first != usual ? try_taps(s, usual, best) : MERE_OK);
    for (size_t k = 0; k < MERE_LENGTH(tap_counts); k++) {
        if (tap_counts[k] <= longest && tap_counts[k] != usual && tap_counts[k] != first) {
            MERE_TRY(try_taps(s, tap_counts[k], best));
        }
    }
    // data that drifts is better drawn towards its last value than towards its mean
    if (s->sees_targets) {
        mere_recipe other = best->recipe;
        other.residual = !other.residual;
        MERE_TRY(challenge(s, best, other));
    }
    return settle_warmup(s, &best->recipe, best);
}

// A season beyond the taps gets taps of its own, which begin one season before the target.
static mere_status choose_season(search *s, mere_scored_recipe *best) {
    const size_t horizon = s->job->split.horizon;
    const size_t inputs = s->job->data->inputs;
    const size_t taps = mere_min(mere_min(best->recipe.taps, USUAL_TAPS), MOST_TAPPED / 2 / inputs);
    if (!s->sees_targets || taps == 0) {
        return MERE_OK;
    }
    size_t period = 0;
    MERE_TRY(mere_sample_period(&s->sample, best->recipe.taps + horizon, &period));
    // the longer warm-up must leave ten rows for each weight
    if (period == 0 || s->sample.rows < period + 20 * taps * inputs) {
        return MERE_OK;
    }
    mere_recipe seasonal = best->recipe;
    seasonal.taps = taps;
    seasonal.season = period - horizon;
    MERE_TRY(settle_warmup(s, &seasonal, best));
    MERE_TRY(challenge(s, best, seasonal));
    return settle_warmup(s, &best->recipe, best);
}

// ---- Reservoirs

// The first is the usual one. Input scales are for one input.
static const struct {
    double input_scale, radius, slowest_leak, fastest_leak;
} reservoirs[] = {
    {0.3, 0.9, 0.5, 1}, {0.1, 0.9, 0.5, 1},  {1, 0.9, 0.5, 1},  {0.3, 0.5, 0.8, 1},
    {0.1, 0.9, 1, 1},   {0.1, 0.1, 1, 1},    {1, 0.1, 1, 1},    {0.03, 0.9, 0.8, 1},
    {0.3, 1.1, 0.5, 1}, {0.3, 0.9, 0.05, 1}, {1, 1.1, 0.05, 1}, {1, 0.9, 0.01, 0.2},
};

static mere_recipe with_reservoir(mere_recipe recipe, size_t index, size_t inputs) {
    recipe.input_scale = mere_input_scale_for(reservoirs[index].input_scale, inputs);
    recipe.radius = reservoirs[index].radius;
    recipe.slowest_leak = reservoirs[index].slowest_leak;
    recipe.fastest_leak = reservoirs[index].fastest_leak;
    return recipe;
}

// Beside the reservoir, the linear model's long taps may still pay, or none be needed.
static mere_status revisit_taps(search *s, size_t linear_taps, mere_scored_recipe *best) {
    MERE_TRY(best->recipe.taps < linear_taps ? try_taps(s, linear_taps, best) : MERE_OK);
    if (best->recipe.taps > 1) {
        mere_scored_recipe other = *best;
        other.recipe.taps = 1;
        MERE_TRY(validate(s, &other));
        *best = error_ratio(&other, best) <= 1 ? other : *best;
    }
    return MERE_OK;
}

// What suits a small reservoir need not suit a large one, so the usual settings get another chance.
static mere_status grow(search *s, bool moved, mere_scored_recipe *best) {
    const size_t asked = s->job->settings->neurons;
    mere_recipe tuned = best->recipe;
    tuned.neurons = asked ? asked : FULL_NEURONS;
    if (asked && (!moved || asked <= PROBE_NEURONS || asked > 2 * (size_t)FULL_NEURONS)) {
        best->recipe = tuned;
        return MERE_OK;
    }
    mere_scored_recipe large = {.recipe = with_reservoir(tuned, 0, s->job->data->inputs)};
    MERE_TRY(validate(s, &large));
    MERE_TRY(moved ? challenge(s, &large, tuned) : MERE_OK);
    *best = asked || beats(s, &large, best) ? large : *best;
    return MERE_OK;
}

static mere_status choose_reservoir(search *s, const mere_recipe *linear,
                                    mere_scored_recipe *best) {
    const size_t asked = s->job->settings->neurons;
    mere_recipe probe = with_reservoir(*linear, 0, s->job->data->inputs);
    probe.taps = mere_min(linear->taps, USUAL_TAPS);
    probe.neurons = asked ? mere_min(asked, PROBE_NEURONS) : PROBE_NEURONS;
    *best = (mere_scored_recipe){.recipe = probe};
    MERE_TRY(validate(s, best));
    const double usual_error = best->error;
    for (size_t k = 1; k < MERE_LENGTH(reservoirs); k++) {
        MERE_TRY(challenge(s, best, with_reservoir(probe, k, s->job->data->inputs)));
    }
    const bool moved = best->error != usual_error;
    MERE_TRY(revisit_taps(s, linear->taps, best));
    return grow(s, moved, best);
}

static mere_status choose(search *s, mere_scored_recipe *linear, mere_scored_recipe *best) {
    MERE_TRY(mere_sample_init(&s->sample, s->job));
    MERE_TRY(choose_taps(s, linear));
    MERE_TRY(choose_season(s, linear));
    MERE_TRY(choose_reservoir(s, &linear->recipe, best));
    // the best of many reservoirs is a lucky one, all the more so on few rows
    const double margins = 1 + 10 / sqrt((double)s->sample.rows);
    const double needed = pow(1 - mere_noise_share(s->sample.rows), margins);
    if (!s->job->settings->neurons && !(error_ratio(best, linear) < needed)) {
        *best = *linear;
    }
    return MERE_OK;
}

mere_status mere_choose_and_fit(mere_job *job, mere_recipe *recipe, mere_model **model) {
    search s = {.job = job};
    mere_scored_recipe linear = {0};
    mere_scored_recipe best = {0};
    const mere_status status = choose(&s, &linear, &best);
    mere_sample_release(&s.sample);
    MERE_TRY(status);
    *recipe = best.recipe;
    // a stated size asks for a reservoir that can be shrunk and exported in fewer digits
    recipe->solver = job->settings->neurons ? MERE_SOLVER_GRAM : MERE_SOLVER_AUTO;
    if (!mere_job_loops(job)) {
        return mere_job_fit(job, mere_recipe_network(recipe, job->data->inputs), model);
    }
    const bool may_be_exact = recipe->neurons > 0 && !job->settings->neurons && !job->needs_network;
    double noise = INFINITY;
    bool strayed = false;
    MERE_TRY(mere_fit_bounded(job, recipe, model));
    MERE_TRY(may_be_exact ? mere_median_step_error(job, *model, &noise) : MERE_OK);
    MERE_TRY(mere_stabilise(job, recipe, model, &strayed));
    // only a deterministic system repays the time: one that is all but exact, or the several
    // variables of one that is merely hard, and whose forecasts strayed
    const bool clean = noise < 3e-4;
    const bool hard = noise < 0.03 && job->data->inputs > 1 && strayed;
    return clean || hard ? mere_try_dynamics(job, recipe, model) : MERE_OK;
}
