// The public forecasts and backtests.
#include "data/split.h"
#include "forecast/intervals.h"

#include <stdio.h>

typedef struct {
    char text[120];
} subject;

static subject series_named(const mere_data *data, size_t series) {
    subject name = {"the series"};
    if (data->ids) {
        snprintf(name.text, sizeof name.text, "series \"%.100s\"", data->ids[series]);
    } else if (data->count > 1) {
        snprintf(name.text, sizeof name.text, "series %zu", series);
    }
    return name;
}

static mere_status check_steps(const mere_model *model, size_t steps) {
    const mere_task_options *task = mere_model_task(model);
    if (mere_model_loops(model)) {
        return mere_model_predictors(model) || model->inputs == model->outputs
                   ? mere_check_loop_names(model)
                   : mere_fail(MERE_EINVAL,
                               "a closed loop feeds outputs back as inputs, but the model has %zu "
                               "outputs and %zu inputs",
                               model->outputs, model->inputs);
    }
    if (task->horizon == 0) {
        return mere_fail(MERE_EINVAL, "the model has horizon 0: it estimates the targets of the "
                                      "rows that it is given, and cannot forecast");
    }
    if (steps > task->horizon) {
        return mere_fail(MERE_EINVAL,
                         "the model forecasts at most its horizon of %zu, not %zu steps: to go on "
                         "from its own outputs, it needs %s",
                         task->horizon, steps,
                         task->autoregressive ? "a horizon of 1"
                                              : "its targets to be its inputs, or to be fitted "
                                                "for a number of steps");
    }
    return MERE_OK;
}

static mere_status check_data(const mere_model *model, const mere_data *data, bool targets) {
    return mere_takes_sequences(model)
               ? mere_fail(MERE_EINVAL, "the model answers for whole sequences, not row by row")
               : mere_data_check_for(model, data, targets);
}

// Checks a call, and completes its options and the data's widths from the model.
static mere_status settle(const mere_model *model, mere_data *data,
                          mere_forecast_options *options) {
    MERE_TRY(mere_model_check_ready(model));
    const mere_task_options *task = mere_model_task(model);
    const size_t usual = task && task->leads ? task->leads : mere_model_horizon(model);
    options->steps = options->steps ? options->steps : usual;
    MERE_TRY(check_steps(model, options->steps));
    for (size_t k = 0; k < options->level_count; k++) {
        const double level = options->levels ? options->levels[k] : NAN;
        if (!(level > 0 && level < 100)) {
            return mere_fail(MERE_EINVAL,
                             "an interval's level is a percentage above 0 and below 100, not %g",
                             level);
        }
    }
    const size_t known = task ? task->known : data->known;
    if (data->future && known && data->known != known) {
        return mere_fail(MERE_EINVAL, "the model has %zu inputs known ahead, but the data has %zu",
                         known, data->known);
    }
    data->known = known;
    data->targets = model->outputs;
    return MERE_OK;
}

static mere_status check_series(const mere_model *model, const mere_data *data, size_t s,
                                size_t steps) {
    const size_t rows = data->series[s].rows;
    const size_t ahead = data->future ? data->future[s].rows : 0;
    if (rows == 0) {
        return mere_fail(MERE_EINVAL, "a forecast needs 1 row of data or more, and %s has none",
                         series_named(data, s).text);
    }
    if (rows < mere_model_horizon(model)) {
        return mere_fail(MERE_EINVAL, "a forecast at horizon %zu needs that many rows, not %zu",
                         mere_model_horizon(model), rows);
    }
    if (data->known > 0 && ahead < steps) {
        return mere_fail(MERE_EINVAL,
                         "a forecast of %zu steps needs the inputs known ahead for as many rows, "
                         "but %s has them for %zu",
                         steps, series_named(data, s).text, ahead);
    }
    return MERE_OK;
}

static size_t season_of(const mere_model *model) {
    return mere_model_task(model) ? mere_max(mere_model_task(model)->season, 1) : 1;
}

// Forecasts from origins among the rows that a score would take.
static mere_status run_backtest(const mere_model *model, const mere_data *given,
                                const mere_data *data, const mere_forecast_options *options,
                                mere_paths *paths, mere_scored *scored) {
    mere_split split;
    mere_status status = mere_split_for(&split, model, given);
    *paths = (mere_paths){0};
    if (status == MERE_OK) {
        *scored = split.scored;
        for (size_t s = 0; s < data->count; s++) {
            // without test rows, the later half stands for what the model would face
            const size_t half = split.scored == MERE_SCORED_HELD_OUT ? 0 : data->series[s].rows / 2;
            split.test.first[s] = mere_max(split.test.first[s] + mere_model_horizon(model), half);
        }
        status = mere_paths_within(paths, data, options->steps, split.test.first, season_of(model));
    }
    mere_split_release(&split);
    MERE_TRY(status);
    return mere_paths_run(paths, model,
                          (mere_paths_options){.glitches = true, .progress = options->progress});
}

// A model that no backtest has calibrated gets one on the data at hand.
static mere_status calibration_for(const mere_model *model, const mere_data *given,
                                   const mere_data *data, const mere_forecast_options *options,
                                   mere_calibration *calibration) {
    if (mere_calibration_of(model, calibration) || options->level_count == 0) {
        return MERE_OK;
    }
    mere_paths paths;
    mere_scored scored;
    mere_status status = run_backtest(model, given, data, options, &paths, &scored);
    if (status == MERE_OK && paths.count == 0) {
        status = mere_fail(MERE_EINVAL, "too few rows: intervals need some to backtest on");
    }
    if (status == MERE_OK) {
        status = mere_calibrate(&paths, mere_model_predictors(model) != NULL, calibration);
    }
    mere_paths_release(&paths);
    return status;
}

// ---- Forecasts

static bool has_values(const mere_data *data, size_t series, size_t column) {
    for (size_t row = data->series[series].rows; row-- > 0;) {
        if (!isnan(data->series[series].inputs[row * data->inputs + column])) {
            return true;
        }
    }
    return false;
}

static mere_status lay_out(const mere_model *model, const mere_paths *paths,
                           const mere_calibration *calibration,
                           const mere_forecast_options *options, mere_forecasts *out) {
    const size_t targets = paths->data->targets;
    const size_t levels = options->level_count;
    const size_t count = paths->count * paths->steps;
    out->values = mere_alloc(count, sizeof(double));
    out->lower = levels ? mere_alloc(mere_times(count, levels), sizeof(double)) : NULL;
    out->upper = levels ? mere_alloc(mere_times(count, levels), sizeof(double)) : NULL;
    MERE_TRY(out->values && (!levels || (out->lower && out->upper)) ? MERE_OK : MERE_ENOMEM);
    for (size_t p = 0; p < paths->count; p++) {
        // predictors know nothing of a target that never had a value
        const bool blank =
            mere_model_predictors(model) && !has_values(paths->data, p / targets, p % targets);
        const size_t first = p / targets * paths->steps * targets + p % targets;
        for (size_t lead = 0; lead < paths->steps; lead++) {
            out->values[first + lead * targets] =
                blank ? NAN : paths->values[p * paths->steps + lead];
        }
        for (size_t k = 0; k < levels; k++) {
            const double quantile = mere_level_quantile(calibration, options->levels[k]);
            for (size_t lead = 0; lead < paths->steps; lead++) {
                double bounds[2];
                mere_interval(calibration, paths, p, lead, quantile, bounds);
                out->lower[(first + lead * targets) * levels + k] = blank ? NAN : bounds[0];
                out->upper[(first + lead * targets) * levels + k] = blank ? NAN : bounds[1];
            }
        }
    }
    out->steps = paths->steps;
    out->glitches = mere_paths_glitches(paths);
    return MERE_OK;
}

mere_status mere_forecast_series(const mere_model *model, const mere_data *data,
                                 const mere_forecast_options *options, mere_forecasts *forecasts) {
    *forecasts = (mere_forecasts){0};
    MERE_TRY(check_data(model, data, false));
    mere_forecast_options asked = options ? *options : (mere_forecast_options){0};
    mere_data own = *data;
    MERE_TRY(settle(model, &own, &asked));
    for (size_t s = 0; s < own.count; s++) {
        MERE_TRY(check_series(model, &own, s, asked.steps));
    }
    mere_calibration calibration;
    mere_paths paths = {0};
    mere_status status = calibration_for(model, data, &own, &asked, &calibration);
    status = status == MERE_OK ? mere_paths_at_ends(&paths, &own, asked.steps) : status;
    if (status == MERE_OK) {
        status = mere_paths_run(&paths, model,
                                (mere_paths_options){.glitches = true, .progress = asked.progress});
    }
    status = status == MERE_OK ? lay_out(model, &paths, &calibration, &asked, forecasts) : status;
    mere_paths_release(&paths);
    mere_calibration_release(&calibration);
    return status;
}

void mere_forecasts_release(mere_forecasts *forecasts) {
    free(forecasts->values);
    free(forecasts->lower);
    free(forecasts->upper);
    *forecasts = (mere_forecasts){0};
}

// ---- Backtests

// The latest known value of the same phase, or else the latest of any.
static double seasonal_naive(const mere_paths *paths, const mere_path *path, size_t lead,
                             size_t season) {
    const double *values = mere_data_targets(paths->data, path->series) + path->target;
    for (size_t back = season - lead % season; back <= path->row; back += season) {
        if (!isnan(values[(path->row - back) * paths->data->targets])) {
            return values[(path->row - back) * paths->data->targets];
        }
    }
    return season > 1 ? seasonal_naive(paths, path, 0, 1) : NAN;
}

typedef struct {
    double count, absolute, norm, scaled_count, scaled;
} error_sums;

static void add_error(error_sums *sums, double error, double scale) {
    sums->count++;
    sums->absolute += fabs(error);
    sums->norm = hypot(sums->norm, error);
    sums->scaled_count += scale > 0;
    sums->scaled += scale > 0 ? fabs(error) / scale : 0;
}

static mere_forecast_score score_of(const error_sums *sums) {
    return (mere_forecast_score){(size_t)sums->count, sums->absolute / sums->count,
                                 sums->norm / sqrt(sums->count), sums->scaled / sums->scaled_count};
}

static void score_leads(const mere_paths *paths, mere_backtest *out) {
    error_sums all[2] = {0};
    for (size_t lead = 0; lead < paths->steps; lead++) {
        error_sums own[2] = {0};
        for (size_t p = 0; p < paths->count; p++) {
            const mere_path *path = &paths->paths[p];
            const double truth = mere_path_truth(paths, path, lead);
            const double errors[2] = {truth - paths->values[p * paths->steps + lead],
                                      truth - seasonal_naive(paths, path, lead, out->season)};
            for (size_t k = 0; !isnan(errors[1]) && k < 2; k++) {
                add_error(&own[k], errors[k], mere_path_scale(paths, path));
                add_error(&all[k], errors[k], mere_path_scale(paths, path));
            }
        }
        out->leads[lead] = (mere_lead_score){score_of(&own[0]), score_of(&own[1])};
    }
    out->all = (mere_lead_score){score_of(&all[0]), score_of(&all[1])};
}

static double coverage_of(const mere_paths *paths, const mere_calibration *calibration,
                          double level) {
    const double quantile = mere_level_quantile(calibration, level);
    double within = 0;
    double count = 0;
    for (size_t p = 0; p < paths->count; p++) {
        for (size_t lead = 0; lead < paths->steps; lead++) {
            const double truth = mere_path_truth(paths, &paths->paths[p], lead);
            double bounds[2];
            mere_interval(calibration, paths, p, lead, quantile, bounds);
            within += truth >= bounds[0] && truth <= bounds[1];
            count += !isnan(truth);
        }
    }
    return 100 * within / count;
}

static mere_status summarise(const mere_model *model, const mere_paths *paths,
                             const mere_forecast_options *options, mere_backtest *out) {
    out->steps = paths->steps;
    out->season = season_of(model);
    out->origins = paths->count / paths->data->targets;
    out->glitches = mere_paths_glitches(paths);
    out->leads = mere_alloc(paths->steps, sizeof *out->leads);
    out->coverage = out->leads ? mere_alloc(options->level_count, sizeof *out->coverage) : NULL;
    MERE_TRY(out->coverage ? MERE_OK : MERE_ENOMEM);
    score_leads(paths, out);
    // intervals that were made from these very errors would prove nothing
    mere_calibration calibration;
    const bool calibrated = mere_calibration_of(model, &calibration);
    for (size_t k = 0; k < options->level_count; k++) {
        out->coverage[k] = calibrated ? coverage_of(paths, &calibration, options->levels[k]) : NAN;
    }
    mere_calibration_release(&calibration);
    return MERE_OK;
}

mere_status mere_backtest_series(const mere_model *model, const mere_data *data,
                                 const mere_forecast_options *options, mere_backtest *backtest) {
    *backtest = (mere_backtest){0};
    MERE_TRY(check_data(model, data, true));
    mere_forecast_options asked = options ? *options : (mere_forecast_options){0};
    mere_data own = *data;
    MERE_TRY(settle(model, &own, &asked));
    mere_paths paths;
    mere_status status = run_backtest(model, data, &own, &asked, &paths, &backtest->scored);
    status = status == MERE_OK ? summarise(model, &paths, &asked, backtest) : status;
    mere_paths_release(&paths);
    return status;
}

void mere_backtest_release(mere_backtest *backtest) {
    free(backtest->leads);
    free(backtest->coverage);
    *backtest = (mere_backtest){0};
}
