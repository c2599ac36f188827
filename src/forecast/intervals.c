#include "forecast/intervals.h"

#include "base/order.h"

enum { KNOTS = 9 };
static const double knots[KNOTS] = {0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99};

// Where a backtest is short, errors are taken to follow Student's t with 5 degrees of freedom.
// These are the quantiles of its size, and its spread as measured below.
static const double student[KNOTS] = {0.267, 0.559, 0.920, 1.156, 1.476,
                                      2.015, 2.571, 3.365, 4.032};
static const double student_spread = 0.78;

// The error of simple exponential smoothing grows so with the lead.
static double scale_of(const mere_path *path, size_t lead) {
    return path->error * sqrt(1 + (double)lead * path->persistence * path->persistence);
}

static double scaled_error(const mere_paths *paths, size_t p, size_t lead) {
    const mere_path *path = &paths->paths[p];
    const double error =
        mere_path_truth(paths, path, lead) - paths->values[p * paths->steps + lead];
    return path->error > 0 ? fabs(error) / scale_of(path, lead) : NAN;
}

// The spread is the squared mean root of the errors, which one glitch hardly moves. `sums` has
// those roots and their counts for each lead and column.
static double spread_at(const mere_paths *paths, const double *sums, size_t columns, size_t column,
                        size_t lead) {
    double roots = 0;
    double count = 0;
    for (size_t near = lead - lead / 4; near <= lead + lead / 4 && near < paths->steps; near++) {
        roots += sums[2 * (near * columns + column)];
        count += sums[2 * (near * columns + column) + 1];
    }
    return count > 0 ? pow(roots / count, 2) : NAN;
}

static mere_status find_spread(const mere_paths *paths, bool scaled, mere_matrix *spread) {
    const size_t targets = spread->cols;
    const size_t columns = scaled ? 1 : targets;
    double *sums = mere_alloc(paths->steps * columns, 2 * sizeof *sums);
    MERE_TRY(sums ? MERE_OK : MERE_ENOMEM);
    for (size_t p = 0; p < paths->count; p++) {
        for (size_t lead = 0; lead < paths->steps; lead++) {
            const double root = sqrt(scaled_error(paths, p, lead));
            double *at = sums + 2 * (lead * columns + paths->paths[p].target % columns);
            at[0] += isnan(root) ? 0 : scaled ? fmin(root, 6) : root;
            at[1] += !isnan(root);
        }
    }
    for (size_t lead = 0; lead < paths->steps; lead++) {
        const double evidence = mere_paths_evidence(paths, lead);
        for (size_t m = 0; m < targets; m++) {
            double *value = spread->values + lead * targets + m;
            const double found = spread_at(paths, sums, columns, m % columns, lead);
            const double growth = scaled ? 1 : sqrt((double)(lead + 1) / fmax((double)lead, 1));
            const double before = lead > 0 ? *(value - targets) * growth : scaled ? 0.85 : 0;
            // a few errors say less than the series' own scale does
            const double trust = scaled ? evidence / (evidence + 3) : 1;
            *value =
                isnan(found) ? before : trust * found + (1 - trust) * fmax(before, 0.85 * scaled);
        }
    }
    free(sums);
    return MERE_OK;
}

static mere_status find_quantiles(const mere_paths *paths, const mere_calibration *calibration) {
    const mere_matrix *spread = calibration->spread;
    double *errors = mere_alloc(paths->count * paths->steps, sizeof *errors);
    MERE_TRY(errors ? MERE_OK : MERE_ENOMEM);
    size_t count = 0;
    for (size_t p = 0; p < paths->count; p++) {
        for (size_t lead = 0; lead < paths->steps; lead++) {
            errors[count] = scaled_error(paths, p, lead) /
                            spread->values[lead * spread->cols + paths->paths[p].target];
            count += isfinite(errors[count]) != 0;
        }
    }
    qsort(errors, count, sizeof *errors, mere_ascending);
    const double evidence = count ? mere_paths_evidence(paths, paths->steps / 4) : 0;
    double *quantiles = calibration->quantiles->values;
    for (size_t k = 0; k < KNOTS; k++) {
        const double prior = student[k] / student_spread;
        const double trust = evidence / (evidence + 4 / (1 - knots[k]));
        const double found = count ? errors[(size_t)(knots[k] * (double)count)] : 0;
        // glitches among the truth must not pass for a heavy tail
        const double mixed = trust * fmin(found, 3 * prior) + (1 - trust) * prior;
        quantiles[k] = fmax(mixed, k ? 1.01 * quantiles[k - 1] : 0);
    }
    free(errors);
    return MERE_OK;
}

mere_status mere_calibrate(const mere_paths *paths, bool scaled, mere_calibration *calibration) {
    *calibration = (mere_calibration){mere_matrix_dense(paths->steps, paths->data->targets),
                                      mere_matrix_dense(1, KNOTS)};
    MERE_TRY(calibration->spread && calibration->quantiles ? MERE_OK : MERE_ENOMEM);
    MERE_TRY(find_spread(paths, scaled, calibration->spread));
    return find_quantiles(paths, calibration);
}

void mere_calibration_release(mere_calibration *calibration) {
    mere_matrix_free(calibration->spread);
    mere_matrix_free(calibration->quantiles);
    *calibration = (mere_calibration){0};
}

static mere_spec *task_of(const mere_model *model) {
    return ((const mere_network_options *)model->spec->options)->task;
}

mere_status mere_calibration_store(const mere_calibration *calibration, mere_model *model) {
    MERE_TRY(mere_spec_hold(task_of(model), "spread", mere_matrix_share(calibration->spread)));
    return mere_spec_hold(task_of(model), "quantiles", mere_matrix_share(calibration->quantiles));
}

bool mere_calibration_of(const mere_model *model, mere_calibration *calibration) {
    mere_matrix *spread = task_of(model) ? mere_spec_held(task_of(model), "spread") : NULL;
    mere_matrix *quantiles = spread ? mere_spec_held(task_of(model), "quantiles") : NULL;
    const bool sound = quantiles && !quantiles->starts && mere_matrix_entries(quantiles) == KNOTS &&
                       !spread->starts && spread->rows > 0 && spread->cols == model->outputs;
    *calibration = sound
                       ? (mere_calibration){mere_matrix_share(spread), mere_matrix_share(quantiles)}
                       : (mere_calibration){0};
    return sound;
}

// Quantiles are about linear in the logarithm of the share outside, in the tail too.
double mere_level_quantile(const mere_calibration *calibration, double level) {
    const double *quantiles = calibration->quantiles->values;
    size_t k = 0;
    while (k + 1 < KNOTS && knots[k] < level / 100) {
        k++;
    }
    const double from = k ? log1p(-knots[k - 1]) : 0;
    const double below = k ? quantiles[k - 1] : 0;
    return below +
           (quantiles[k] - below) * (log1p(-level / 100) - from) / (log1p(-knots[k]) - from);
}

void mere_interval(const mere_calibration *calibration, const mere_paths *paths, size_t path,
                   size_t lead, double quantile, double bounds[2]) {
    const mere_matrix *spread = calibration->spread;
    const mere_path *own = &paths->paths[path];
    const size_t last = mere_min(lead, spread->rows - 1);
    // past the backtest's leads, errors are taken to grow at least as the fourth root
    const double beyond = pow((double)(lead + 1) / (double)(last + 1), 0.25);
    const double half = quantile * spread->values[last * spread->cols + own->target] *
                        fmax(scale_of(own, lead), scale_of(own, last) * beyond);
    const double value = paths->values[path * paths->steps + lead];
    bounds[0] = own->floored ? fmax(value - half, fmin(value, 0)) : value - half;
    bounds[1] = value + half;
}
