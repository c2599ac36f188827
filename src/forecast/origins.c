#include "forecast/origins.h"

#include "model/state.h"

enum { MOST_ORIGINS = 100, ENOUGH_PATHS = 3000, ENOUGH_STEPS = 400000, MOST_BANDS = 32 };

static mere_status make_room(mere_paths *paths) {
    paths->count = paths->starts[paths->data->count];
    paths->paths = mere_alloc(paths->count, sizeof *paths->paths);
    paths->values =
        paths->paths ? mere_alloc(mere_times(paths->count, paths->steps), sizeof(double)) : NULL;
    return paths->values ? MERE_OK : MERE_ENOMEM;
}

static void place(mere_paths *paths, size_t series, size_t origin, size_t row) {
    const size_t targets = paths->data->targets;
    for (size_t m = 0; m < targets; m++) {
        paths->paths[paths->starts[series] + origin * targets + m] =
            (mere_path){.series = series, .row = row, .target = m};
    }
}

mere_status mere_paths_at_ends(mere_paths *paths, const mere_data *data, size_t steps) {
    *paths = (mere_paths){.data = data, .steps = steps};
    paths->starts = mere_alloc(data->count + 1, sizeof *paths->starts);
    MERE_TRY(paths->starts ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s <= data->count; s++) {
        paths->starts[s] = s * data->targets;
    }
    MERE_TRY(make_room(paths));
    for (size_t s = 0; s < data->count; s++) {
        place(paths, s, 0, data->series[s].rows);
    }
    return MERE_OK;
}

// A series with less than a season before its origins is measured against its last value.
static double naive_error(const double *values, size_t stride, size_t rows, size_t season) {
    const size_t lag = rows > season + 1 ? season : 1;
    double mean = 0;
    double count = 0;
    for (size_t row = lag; row < rows; row++) {
        const double error = fabs(values[row * stride] - values[(row - lag) * stride]);
        mean += isfinite(error) ? (error - mean) / ++count : 0;
    }
    return mean;
}

mere_status mere_paths_within(mere_paths *paths, const mere_data *data, size_t steps,
                              const size_t *first, size_t season) {
    const size_t targets = data->targets;
    const size_t wanted = mere_min(ENOUGH_PATHS, ENOUGH_STEPS / steps) / (data->count * targets);
    const size_t most = mere_min(mere_max(wanted, data->count < 8 ? 8 : 1), MOST_ORIGINS);
    *paths = (mere_paths){.data = data, .steps = steps};
    paths->starts = mere_alloc(data->count + 1, sizeof *paths->starts);
    paths->scales = paths->starts ? mere_alloc(data->count * targets, sizeof(double)) : NULL;
    MERE_TRY(paths->scales ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s < data->count; s++) {
        const size_t rows = data->series[s].rows;
        const size_t origins = first[s] > 0 && first[s] < rows ? rows - first[s] : 0;
        paths->starts[s + 1] = paths->starts[s] + mere_min(origins, most) * targets;
    }
    MERE_TRY(make_room(paths));
    for (size_t s = 0; s < data->count; s++) {
        const size_t count = (paths->starts[s + 1] - paths->starts[s]) / targets;
        if (count == 0) {
            continue;
        }
        // origins with all their steps ahead, unless those are too few
        const size_t room = data->series[s].rows - first[s];
        const size_t span = mere_max(room - mere_min(room, steps), count - 1);
        for (size_t k = 0; k < count; k++) {
            place(paths, s, k, first[s] + (count > 1 ? span * k / (count - 1) : span));
        }
        for (size_t m = 0; m < targets; m++) {
            paths->scales[s * targets + m] =
                naive_error(mere_data_targets(data, s) + m, targets, first[s], season);
        }
    }
    return MERE_OK;
}

void mere_paths_release(mere_paths *paths) {
    free(paths->starts);
    free(paths->paths);
    free(paths->values);
    free(paths->member_values);
    free(paths->scales);
    free(paths->glitches);
    *paths = (mere_paths){0};
}

// ---- Running

static bool is_never_negative(const mere_walker *w, size_t target) {
    const mere_series *one = &w->data->series[w->series];
    const double *values =
        w->data->inputs == w->data->targets ? mere_data_targets(w->data, w->series) : one->targets;
    bool never = values != NULL;
    for (size_t row = 0; never && row < w->row; row++) {
        never = !(values[row * w->data->targets + target] < 0);
    }
    return never;
}

static void note_origin(const mere_walker *w, mere_path *path) {
    const mere_predictor_view view = mere_walk_view(w, w->state);
    path->error = view.error * view.gain;
    path->persistence = view.persistence;
    path->floored = w->of_predictors ? view.floored : is_never_negative(w, path->target);
    for (size_t k = 0; k < view.members; k++) {
        path->errors[k] = view.errors[k];
    }
}

static void note_lead(const mere_walker *w, mere_paths *paths, size_t index, size_t lead) {
    const size_t target = paths->paths[index].target;
    const size_t at = index * paths->steps + lead;
    paths->values[at] = w->branch_output[target - w->target];
    if (paths->member_values) {
        const mere_predictor_view view = mere_walk_view(w, w->branch);
        for (size_t k = 0; k < paths->members; k++) {
            paths->member_values[at * paths->members + k] =
                paths->values[at] + view.gain * (view.forecasts[k] - view.combined);
        }
    }
}

static void add_glitch(mere_glitches *to, size_t *listed, mere_glitch glitch) {
    if (*listed < MERE_LISTED_GLITCHES) {
        to->first[(*listed)++] = glitch;
    }
}

static mere_status note_glitches(mere_walker *w, mere_glitches *glitches) {
    const mere_series *series = &w->data->series[w->series];
    MERE_TRY(mere_walk_to(w, series->rows));
    const mere_predictor_view view = mere_walk_view(w, w->state);
    glitches->count = view.glitches;
    for (size_t k = 0, listed = 0; k < mere_min(view.glitches, MERE_NOTED_GLITCHES); k++) {
        const size_t row = mere_min(view.glitch_rows[k], series->rows - 1);
        const double value = series->inputs[row * w->data->inputs + w->target];
        add_glitch(glitches, &listed, (mere_glitch){w->series, row, w->target, value});
    }
    return MERE_OK;
}

static mere_status run_series(mere_walker *w, void *context) {
    mere_paths *paths = context;
    const size_t targets = paths->data->targets;
    const size_t horizon = w->of_predictors ? 1 : mere_model_horizon(w->model);
    const size_t outputs = w->model->outputs;
    for (size_t p = paths->starts[w->series] + w->target; p < paths->starts[w->series + 1];
         p += targets) {
        MERE_TRY(mere_walk_to(w, paths->paths[p].row + 1 - horizon));
        for (size_t m = 0; m < outputs; m++) {
            note_origin(w, &paths->paths[p + m]);
        }
        for (size_t lead = 0; lead < paths->steps; lead++) {
            MERE_TRY(mere_walk_ahead(w, lead));
            for (size_t m = 0; m < outputs; m++) {
                note_lead(w, paths, p + m, lead);
            }
        }
    }
    return paths->glitches ? note_glitches(w, &paths->glitches[w->series * targets + w->target])
                           : MERE_OK;
}

mere_status mere_paths_run(mere_paths *paths, const mere_model *model, mere_paths_options options) {
    const mere_layer *each = mere_model_predictors(model);
    const mere_layer *combination = each ? mere_predictor_find(each, MERE_COMBINATION) : NULL;
    free(paths->member_values);
    free(paths->glitches);
    paths->member_values = NULL;
    paths->glitches = NULL;
    paths->members = options.members && combination ? combination->child_count : 0;
    if (paths->members) {
        paths->member_values =
            mere_alloc(paths->count * paths->steps, paths->members * sizeof(double));
        MERE_TRY(paths->member_values ? MERE_OK : MERE_ENOMEM);
    }
    if (options.glitches && each) {
        paths->glitches =
            mere_alloc(paths->data->count * paths->data->targets, sizeof *paths->glitches);
        MERE_TRY(paths->glitches ? MERE_OK : MERE_ENOMEM);
    }
    return mere_walk(model, paths->data, run_series, paths, options.progress);
}

mere_glitches mere_paths_glitches(const mere_paths *paths) {
    mere_glitches all = {0};
    size_t listed = 0;
    for (size_t s = 0; paths->glitches && s < paths->data->count * paths->data->targets; s++) {
        const mere_glitches *own = &paths->glitches[s];
        all.count += own->count;
        for (size_t k = 0; k < mere_min(own->count, MERE_LISTED_GLITCHES); k++) {
            add_glitch(&all, &listed, own->first[k]);
        }
    }
    return all;
}

// ---- Scoring

double mere_path_truth(const mere_paths *paths, const mere_path *path, size_t lead) {
    const mere_data *data = paths->data;
    const size_t row = path->row + lead;
    return row < data->series[path->series].rows
               ? mere_data_targets(data, path->series)[row * data->targets + path->target]
               : NAN;
}

// Forecasts whose origins are less than a lead apart share most of their error.
double mere_paths_evidence(const mere_paths *paths, size_t lead) {
    double evidence = 0;
    for (size_t p = 0; p < paths->count; p++) {
        const mere_path *path = &paths->paths[p];
        if (!isnan(mere_path_truth(paths, path, lead))) {
            const bool first = p < paths->starts[path->series] + paths->data->targets;
            const size_t apart = first ? SIZE_MAX : path->row - (path - paths->data->targets)->row;
            evidence += fmin((double)apart / (double)(lead + 1), 1);
        }
    }
    return evidence;
}

size_t mere_band_of(size_t lead) {
    size_t band = 0;
    for (size_t border = 2; lead + 1 > border; border *= 4) {
        band++;
    }
    return band;
}

double mere_paths_part_loss(const mere_paths *paths, size_t part, size_t parts) {
    // an error beyond this many naive ones is a glitch or a divergence, and says no more
    const double most = 20;
    double sums[MOST_BANDS] = {0};
    double counts[MOST_BANDS] = {0};
    for (size_t p = paths->count * part / parts; p < paths->count * (part + 1) / parts; p++) {
        const mere_path *path = &paths->paths[p];
        for (size_t lead = 0; mere_path_scale(paths, path) > 0 && lead < paths->steps; lead++) {
            const double error =
                mere_path_truth(paths, path, lead) - paths->values[p * paths->steps + lead];
            if (!isnan(error)) {
                const double scaled = fabs(error) / mere_path_scale(paths, path);
                sums[mere_band_of(lead)] += fmin(scaled, most * (double)(lead + 1));
                counts[mere_band_of(lead)]++;
            }
        }
    }
    double loss = 0;
    double bands = 0;
    for (size_t b = 0; b < MOST_BANDS; b++) {
        loss += counts[b] > 0 ? log(sums[b] / counts[b] + 1e-9) : 0;
        bands += counts[b] > 0;
    }
    return bands > 0 ? loss / bands : NAN;
}
