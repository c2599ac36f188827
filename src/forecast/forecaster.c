#include "forecast/forecaster.h"

#include "evaluate/significance.h"
#include "forecast/choose.h"
#include "forecast/glitches.h"
#include "forecast/intervals.h"
#include "forecast/seasons.h"
#include "forecast/stabilise.h"

#include <string.h>

enum { MOST_PERIODS = 8, SEASON_TRIAL_VALUES = 30000, LONG_SERIES = 200, FEW_SERIES = 8 };
enum { MOST_COUPLED = 400 };  // columns; a network's work grows with their square

static bool targets_come_first(const mere_data *data) {
    bool same = data->targets + data->known <= data->inputs;
    for (size_t s = 0; same && s < data->count; s++) {
        const mere_series *one = &data->series[s];
        for (size_t row = 0; same && one->targets && row < one->rows; row++) {
            same = mere_same_values(one->inputs + row * data->inputs,
                                    one->targets + row * data->targets, data->targets);
        }
    }
    return same;
}

bool mere_job_forecasts(const mere_job *job) {
    const mere_task_settings *settings = job->settings;
    if (settings->description) {
        return mere_describes_predictors(settings->description);
    }
    if (settings->horizon != 1 || job->needs_network) {
        return false;
    }
    // a stated size asks for a reservoir that can be shrunk, unless only the ensemble will do
    if (job->autoregressive) {
        return !settings->neurons || (settings->steps && job->data->count > 1);
    }
    return job->data->known || (settings->steps > 1 && targets_come_first(job->data));
}

// ---- Seasons

typedef struct {
    size_t season, long_season;
} seasons;

// Backtests the members that need no fitting.
static mere_status try_seasons(const mere_job *job, mere_paths *paths, seasons tried,
                               double *loss) {
    const mere_design design = {.season = tried.season, .long_season = tried.long_season};
    mere_model *model = NULL;
    mere_status status = mere_job_build(job, mere_design_network(&design, job->data), &model);
    if (status == MERE_OK) {
        status =
            mere_paths_run(paths, model, (mere_paths_options){.progress = job->settings->progress});
    }
    *loss = status == MERE_OK ? mere_paths_loss(paths) : NAN;
    mere_model_free(model);
    return status;
}

// Lists each period alone and each pair, the likeliest first.
static size_t list_seasons(const size_t *periods, size_t count, bool stated, seasons *list) {
    size_t listed = 0;
    // a week of hours is seen often enough to be trusted, and a year of days is not
    if (count > 1 && periods[1] % periods[0] == 0 && periods[1] <= 7 * periods[0]) {
        list[listed++] = (seasons){periods[0], periods[1]};
    }
    const size_t paired = listed;
    for (size_t i = 0; i < count; i++) {
        list[listed++] = (seasons){periods[i], 1};
        for (size_t j = i + 1 + (i == 0 ? paired : 0); j < count; j++) {
            list[listed++] = (seasons){periods[i], periods[j]};
        }
    }
    if (!stated || count == 0) {
        list[listed++] = (seasons){1, 1};
    }
    return listed;
}

static mere_status find_candidates(const mere_job *job, const mere_panel *panel, size_t *periods,
                                   size_t *count) {
    const mere_task_settings *settings = job->settings;
    *count = 0;
    if (settings->season_count == 0) {
        return mere_find_periods(panel, periods, count);
    }
    for (size_t k = 0; k < settings->season_count; k++) {
        const size_t period = settings->seasons ? settings->seasons[k] : 0;
        if (period == 0 || period > MERE_LONGEST_SEASON ||
            (k && period <= settings->seasons[k - 1])) {
            return mere_fail(MERE_EINVAL, "seasons must rise, from 1 to %d rows; one is %zu",
                             MERE_LONGEST_SEASON, period);
        }
        // a second season needs two whole cycles before the backtest
        const bool seen = panel->length >= (*count ? 5 * period / 2 : period + 2);
        if (period > 1 && seen && *count < MERE_FOUND_PERIODS) {
            periods[(*count)++] = period;
        }
    }
    return MERE_OK;
}

// Also cuts the panel.
static mere_status choose_seasons(const mere_job *job, mere_panel *panel, seasons *best) {
    size_t periods[MERE_FOUND_PERIODS];
    size_t count = 0;
    MERE_TRY(find_candidates(job, panel, periods, &count));
    seasons list[MOST_PERIODS];
    const size_t listed = list_seasons(periods, count, job->settings->season_count > 0, list);
    *best = list[0];
    mere_panel_cut(panel, mere_steps_for(job->settings->steps, panel, best->season), best->season);
    if (listed == 1) {
        return MERE_OK;
    }
    const mere_panel part = mere_panel_part(panel, SEASON_TRIAL_VALUES);
    mere_paths paths;
    mere_status status = mere_paths_within(&paths, &part.data, part.steps, part.cuts, best->season);
    double least = INFINITY;
    for (size_t k = 0; status == MERE_OK && k < listed; k++) {
        double loss = NAN;
        status = try_seasons(job, &paths, list[k], &loss);
        loss += k ? 0.02 : 0;
        *best = loss < least ? list[k] : *best;
        least = fmin(least, loss);
    }
    mere_paths_release(&paths);
    mere_panel_cut(panel, mere_steps_for(job->settings->steps, panel, best->season), best->season);
    return status;
}

// ---- The candidates

typedef struct {
    mere_model *model;
    char *line;
    mere_recipe recipe;  // of a network
    size_t warmup;
    double loss;
    mere_calibration calibration;
} candidate;

static void release(candidate *c) {
    mere_model_free(c->model);
    free(c->line);
    mere_calibration_release(&c->calibration);
}

static mere_status train_predictors(const mere_job *job, const mere_panel *panel, mere_paths *paths,
                                    candidate *c) {
    MERE_TRY(mere_train_predictors(panel, c->model, paths));
    c->loss = mere_paths_loss(paths);
    c->warmup = mere_job_warmup(job, 2 * mere_predictors_season(c->model));
    MERE_TRY(mere_calibrate(paths, true, &c->calibration));
    return job->settings->description ? MERE_OK : mere_describe_predictors(c->model, &c->line);
}

static mere_status build_predictors(const mere_job *job, mere_panel *panel, mere_model **model) {
    const mere_spec *description = job->settings->description;
    if (!description) {
        seasons chosen;
        MERE_TRY(choose_seasons(job, panel, &chosen));
        mere_design design = mere_usual_design(panel, chosen.season, chosen.long_season);
        design.neurons = job->settings->neurons ? job->settings->neurons : design.neurons;
        return mere_job_build(job, mere_design_network(&design, job->data), model);
    }
    mere_spec *network = mere_spec_copy(description);
    const mere_status status = mere_spec_set_flag(network, "standardise", false);
    MERE_TRY(mere_job_build(job, status == MERE_OK ? network : mere_spec_failed(network, status),
                            model));
    mere_cut_for(*model, job->settings->steps, panel);
    return MERE_OK;
}

// Chooses and fits a network to some series, or with `like` fits the same one as that.
static mere_status fit_network(const mere_job *job, const mere_data *data, const mere_model *like,
                               candidate *c) {
    mere_task_settings settings = *job->settings;
    settings.test_fraction = 0;
    settings.test = NULL;
    mere_data *clean = NULL;
    MERE_TRY(mere_cut_at_glitches(data, &clean));
    mere_job own;
    mere_status status = mere_job_init(&own, clean ? clean : data, &settings);
    if (status == MERE_OK && like) {
        status = mere_job_fit(&own, mere_spec_copy(like->spec), &c->model);
    } else if (status == MERE_OK) {
        status = mere_choose_and_fit(&own, &c->recipe, &c->model);
        status = status == MERE_OK ? mere_recipe_describe(&c->recipe, c->model, &c->line) : status;
    }
    c->warmup = own.split.warmup;
    mere_job_release(&own);
    free(clean);
    return status;
}

// Whether one of a series' last rows surprises a network far more than any held-out row before, as
// a glitch or a new level would. Its forecast would start from them.
static mere_status check_end(const mere_model *model, const mere_series *one, size_t cut,
                             bool *surprised) {
    const size_t last = 100;
    const double factor = 5;
    const size_t width = model->outputs;
    if (one->rows <= cut + 2) {
        return MERE_OK;
    }
    const size_t border = one->rows - mere_min(last, (one->rows - cut) / 3 + 1);
    double *estimates = mere_alloc(one->rows, width * sizeof *estimates);
    const mere_status status =
        estimates ? mere_run(model, NULL, one->rows, one->inputs, estimates, NULL) : MERE_ENOMEM;
    for (size_t m = 0; status == MERE_OK && m < width; m++) {
        double largest[2] = {0};
        for (size_t row = cut; row < one->rows; row++) {
            const double error = one->inputs[row * width + m] - estimates[(row - 1) * width + m];
            largest[row >= border] = fmax(largest[row >= border], fabs(error));
        }
        // on an exact model, a rare part of the attractor has many times the usual error
        const double slight = 0.01 * model->output_scaling[width + m];
        *surprised |= largest[1] > fmax(factor * largest[0], slight);
    }
    free(estimates);
    return status;
}

static mere_status backtest_network(const mere_job *job, const mere_panel *panel, mere_paths *paths,
                                    candidate *c) {
    mere_data data = panel->data;
    mere_series *early = mere_clone(data.series, data.count, sizeof *early);
    MERE_TRY(early ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s < data.count; s++) {
        early[s].rows = panel->cuts[s];
    }
    data.series = early;
    candidate twin = {0};
    mere_status status = fit_network(job, &data, c->model, &twin);
    if (status == MERE_OK) {
        status =
            mere_paths_run(paths, twin.model, (mere_paths_options){.progress = panel->progress});
    }
    bool surprised = false;
    for (size_t s = 0; status == MERE_OK && s < mere_min(data.count, FEW_SERIES); s++) {
        status = check_end(twin.model, &panel->series[s], panel->cuts[s], &surprised);
    }
    release(&twin);
    free(early);
    MERE_TRY(status);
    c->loss = surprised ? INFINITY : mere_paths_loss(paths);
    return mere_calibrate(paths, false, &c->calibration);
}

// The ensemble has linear models of its own, which lack only the other targets. So a network
// without a reservoir must cut its error by far, and that error must matter: the least one does
// where the data grows, since it compounds.
static mere_status find_needed_of_linear(const mere_job *job, double loss, double *needed) {
    const double negligible = 0.01;  // as a share of the naive forecast's
    bool settled = false;
    MERE_TRY(mere_keeps_to_its_range(job, &settled));
    const bool matters = loss > log(negligible) || !settled;
    *needed = matters ? fmin(*needed, loss + log(job->data->targets > 1 ? 0.5 : 0.1)) : -INFINITY;
    return MERE_OK;
}

// A network does not adapt to a new level or a glitch, so it must win clearly.
static mere_status challenge(const mere_job *job, const mere_data *whole, const mere_panel *panel,
                             mere_paths *paths, candidate *best) {
    const double evidence = mere_paths_evidence(paths, 0);
    double needed = best->loss + log(fmin(0.85, sqrt(mere_real_gain_ratio((size_t)evidence + 1))));
    candidate network = {.loss = INFINITY};
    mere_status status = fit_network(job, whole, NULL, &network);
    if (status == MERE_OK) {
        status =
            mere_paths_run(paths, network.model, (mere_paths_options){.progress = panel->progress});
    }
    if (status == MERE_OK && network.recipe.neurons == 0) {
        status = find_needed_of_linear(job, best->loss, &needed);
    }
    // one that loses even on rows that it has seen needs no fair trial
    if (status == MERE_OK && mere_paths_loss(paths) < needed) {
        status = backtest_network(job, panel, paths, &network);
    }
    if (status == MERE_OK && network.loss < needed) {
        const candidate beaten = *best;
        *best = network;
        network = beaten;
    }
    release(&network);
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

static mere_status record(mere_job *job, const mere_panel *panel, size_t season, candidate *best) {
    mere_split_set_warmup(&job->split, best->warmup);
    MERE_TRY(mere_job_record(job, best->line, best->model));
    mere_spec *task = ((const mere_network_options *)best->model->spec->options)->task;
    MERE_TRY(mere_spec_set_count(task, "leads", panel->steps));
    MERE_TRY(mere_spec_set_count(task, "season", season));
    MERE_TRY(mere_spec_set_count(task, "known", job->data->known));
    return mere_calibration_store(&best->calibration, best->model);
}

static mere_status choose(mere_job *job, mere_panel *panel, mere_paths *paths, candidate *best) {
    // cutting drops the early rows of a very long series, from which a network still gains
    mere_data whole = panel->data;
    mere_series *uncut = mere_clone(whole.series, whole.count, sizeof *uncut);
    whole.series = uncut;
    mere_status status = uncut ? build_predictors(job, panel, &best->model) : MERE_ENOMEM;
    status = status == MERE_OK ? train_predictors(job, panel, paths, best) : status;
    const size_t season = status == MERE_OK ? mere_predictors_season(best->model) : 1;
    if (status == MERE_OK && job->autoregressive && !job->settings->description &&
        whole.inputs <= MOST_COUPLED &&
        (panel->length >= LONG_SERIES || whole.count <= FEW_SERIES)) {
        status = challenge(job, &whole, panel, paths, best);
    }
    free(uncut);
    return status == MERE_OK ? record(job, panel, season, best) : status;
}

mere_status mere_fit_forecaster(mere_job *job, mere_recipe *recipe, mere_model **model) {
    if (job->settings->horizon != 1 || !targets_come_first(job->data)) {
        return mere_fail(MERE_EINVAL, "this forecaster needs a horizon of 1, and its targets as "
                                      "the first inputs, before any that are known ahead");
    }
    mere_panel panel;
    mere_paths paths = {0};
    candidate best = {0};
    mere_status status = mere_panel_init(&panel, job, MERE_PANEL_ROWS);
    status = status == MERE_OK ? choose(job, &panel, &paths, &best) : status;
    *model = best.model;
    *recipe = best.recipe;
    best.model = NULL;
    release(&best);
    mere_paths_release(&paths);
    mere_panel_release(&panel);
    return status;
}
