// The exact candidates learn the change of the state, by the orthogonal solver. Where the columns
// are a system's whole state, polynomials and neurons without memory can follow it to the last
// digits. The others bring some of the past, for systems that are seen only in part.
//
// A stiff or coarsely sampled system defeats them all. There, training noise costs the first step
// some accuracy, and keeps the forecast on the attractor for far longer.
#include "forecast/dynamics.h"

#include "base/order.h"
#include "readout/rollout.h"

enum {
    NEURONS = 400,
    GROWN_NEURONS = 800,
    NOISY_NEURONS = 500,
    FEWEST_FEATURES = 100,
    MOST_MONOMIALS = 500,
    HIGHEST_DEGREE = 11,
    ROWS_PER_FEATURE = 4,
    MOST_ROWS = 8000,  // on which to choose
    FINAL_STARTS = 64,
};

// Input scales are for one input. A candidate without one is a polynomial.
static const struct {
    size_t taps;
    double input_scale, radius;
} candidates[] = {
    {1, 0, 0},     {1, 0.25, 0}, {1, 0.7, 0}, {1, 1.7, 0},
    {1, 0.7, 0.3}, {1, 2, 0.3},  {1, 1, 0.7}, {2, 0, 0},
};

static const struct {
    size_t taps;
    double radius, slowest_leak, noise;
} noisy_candidates[] = {
    {24, 0.1, 0.5, 0.04}, {24, 0.9, 0.5, 0.04}, {1, 0.1, 1, 0.01}, {4, 0.5, 1, 0.1}};

typedef struct {
    mere_recipe recipe;
    double horizon;
} scored;

typedef struct {
    const mere_job *job;
    mere_training sample;
    size_t most_features;
    scored best;
} search;

mere_status mere_median_step_error(const mere_job *job, const mere_model *model, double *median) {
    const size_t width = model->outputs;
    const mere_series *last = &job->split.training.series[job->split.training.count - 1];
    const size_t rows = mere_min(last->rows, job->split.warmup + MOST_ROWS / 4);
    const size_t skipped = (last->rows - rows) * width;
    double *outputs = mere_alloc(rows * width, sizeof *outputs);
    const mere_status status =
        outputs ? mere_run(model, NULL, rows, last->inputs + skipped, outputs, NULL) : MERE_ENOMEM;
    size_t count = 0;
    for (size_t k = job->split.warmup * width; status == MERE_OK && k < rows * width; k++) {
        const double error = fabs(outputs[k] - last->targets[skipped + k]);
        outputs[count++] =
            isnan(error) ? INFINITY : error / model->output_scaling[width + k % width];
    }
    *median = INFINITY;
    if (count > 0) {
        qsort(outputs, count, sizeof *outputs, mere_ascending);
        *median = outputs[count / 2];
    }
    free(outputs);
    return status;
}

// The highest whose monomials are no more than `most`.
static size_t degree_for(size_t variables, size_t most) {
    size_t degree = 0;
    for (double count = (double)variables + 1; degree < HIGHEST_DEGREE && count <= (double)most;) {
        degree++;
        count *= (double)(variables + degree + 1) / (double)(degree + 1);
    }
    return degree;
}

static mere_recipe recipe_of(const search *s, size_t index) {
    const size_t inputs = s->job->data->inputs;
    const double scale = candidates[index].input_scale;
    // a forecast that has lost its way is kept finite, and a sound one never meets these bounds
    mere_recipe recipe = {.taps = candidates[index].taps,
                          .bounded = true,
                          .margin = 0.25,
                          .residual = true,
                          .solver = MERE_SOLVER_ORTHOGONAL};
    if (scale == 0) {
        recipe.degree =
            degree_for(recipe.taps * inputs, mere_min(MOST_MONOMIALS, s->most_features));
        return recipe;
    }
    recipe.neurons = mere_min(NEURONS, s->most_features);
    recipe.input_scale = mere_input_scale_for(scale, inputs);
    recipe.radius = candidates[index].radius;
    recipe.bias = 1 + scale / 2;
    recipe.slowest_leak = recipe.fastest_leak = 1;
    return recipe;
}

static mere_status challenge(search *s, mere_recipe recipe) {
    mere_model *model = NULL;
    mere_rollout_choice choice = {0};
    mere_status status =
        mere_job_build(s->job, mere_recipe_network(&recipe, s->job->data->inputs), &model);
    if (status == MERE_OK && mere_can_roll_out(model, &s->sample)) {
        status = mere_train_up_to_readout(model, &s->sample);
        status =
            status == MERE_OK ? mere_fit_by_rollouts(model, &s->sample, INFINITY, &choice) : status;
    }
    mere_model_free(model);
    if (status == MERE_OK && choice.horizon > s->best.horizon) {
        recipe.penalty = choice.penalty;
        s->best = (scored){recipe, choice.horizon};
    }
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

static mere_status choose(search *s) {
    // past this horizon, the rows are too few to show that another candidate is any better
    const double enough = 0.8;
    for (size_t k = 0; k < MERE_LENGTH(candidates) && s->best.horizon < enough; k++) {
        const mere_recipe recipe = recipe_of(s, k);
        MERE_TRY(recipe.neurons > 0 || recipe.degree > 1 ? challenge(s, recipe) : MERE_OK);
    }
    mere_recipe grown = s->best.recipe;
    grown.neurons = GROWN_NEURONS;
    const bool may_grow = s->best.recipe.neurons > 0 && GROWN_NEURONS <= s->most_features;
    return may_grow && s->best.horizon < enough ? challenge(s, grown) : MERE_OK;
}

// The last series that make up MOST_ROWS, or the end of the very last.
static void take_sample(search *s, mere_series *tail) {
    const mere_rows *all = &s->job->split.training;
    const size_t warmup = mere_job_warmup(s->job, 1);
    size_t first = all->count;
    size_t rows = 0;
    while (first > 0 && rows < MOST_ROWS) {
        first--;
        rows += all->series[first].rows - mere_min(warmup, all->series[first].rows);
    }
    s->sample = (mere_training){all->series + first, all->count - first, .options.warmup = warmup};
    *tail = all->series[first];
    if (tail->rows > MOST_ROWS + warmup) {
        const size_t skipped = (tail->rows - MOST_ROWS - warmup) * s->job->data->inputs;
        *tail = (mere_series){MOST_ROWS + warmup, tail->inputs + skipped, tail->targets + skipped};
        s->sample = (mere_training){tail, 1, .options.warmup = warmup};
    }
    s->sample.options.progress = s->job->settings->progress;
    s->most_features = rows / ROWS_PER_FEATURE;
}

static mere_recipe noisy_recipe_of(const search *s, size_t index) {
    const size_t inputs = s->job->data->inputs;
    return (mere_recipe){.taps = mere_min(noisy_candidates[index].taps, 1 + NEURONS / inputs),
                         .neurons = mere_min(NOISY_NEURONS, s->most_features),
                         .input_scale = mere_input_scale_for(2, inputs),
                         .radius = noisy_candidates[index].radius,
                         .slowest_leak = noisy_candidates[index].slowest_leak,
                         .fastest_leak = 1,
                         .noise = noisy_candidates[index].noise,
                         .bounded = true,
                         .margin = 0.01};
}

// The finalists have all seen the rows that they forecast, since each is the model that would be
// kept.
static mere_status enter_final(const search *s, mere_job *job, mere_recipe recipe, scored *leader,
                               mere_model **model) {
    const size_t warmup = job->split.warmup;
    mere_model *entrant = NULL;
    double horizon = 0;
    mere_status status =
        mere_job_fit(job, mere_recipe_network(&recipe, job->data->inputs), &entrant);
    if (status == MERE_OK) {
        status = mere_rollout_horizon(entrant, &s->sample, FINAL_STARTS, &horizon);
    }
    if (status == MERE_OK && horizon > MERE_LONGER_HORIZON * leader->horizon) {
        *leader = (scored){recipe, horizon};
        mere_model_swap(*model, entrant);
    } else {
        mere_split_set_warmup(&job->split, warmup);
    }
    mere_model_free(entrant);
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

mere_status mere_try_dynamics(mere_job *job, mere_recipe *recipe, mere_model **model) {
    const double short_horizon = 0.1;
    search s = {.job = job};
    mere_series tail;
    take_sample(&s, &tail);
    if (s.most_features < FEWEST_FEATURES) {
        return MERE_OK;
    }
    scored leader = {*recipe, 0};
    MERE_TRY(mere_rollout_horizon(*model, &s.sample, FINAL_STARTS, &leader.horizon));
    MERE_TRY(choose(&s));
    MERE_TRY(s.best.horizon > 0 ? enter_final(&s, job, s.best.recipe, &leader, model) : MERE_OK);
    for (size_t k = 0; k < MERE_LENGTH(noisy_candidates) && leader.horizon < short_horizon; k++) {
        MERE_TRY(enter_final(&s, job, noisy_recipe_of(&s, k), &leader, model));
    }
    *recipe = leader.recipe;
    return MERE_OK;
}
