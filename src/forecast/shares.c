// The best shares in a backtest are partly luck, so these are a posterior mean: each point of a
// grid counts by its Laplace likelihood, times a prior about half for the first member. A short
// backtest then leaves them near that prior.
#include "forecast/shares.h"

#include <string.h>

enum { PARTS = 6, MOST_POINTS = 462, MOST_BANDS = 16, LEADS_IN_A_BAND = 6 };
static const double sharpnesses[] = {0, 2, 4, 8};

// Series of one data set share their period's surprises, so more of them soon add nothing.
static const double most_evidence = 300;

typedef struct {
    size_t count;
    double shares[MERE_MOST_MEMBERS][MOST_POINTS];
    double log_priors[MOST_POINTS];
} grid;

static void fill_grid(grid *g, size_t members, size_t member, size_t left, size_t *parts) {
    if (member + 1 < members) {
        for (parts[member] = 0; parts[member] <= left; parts[member]++) {
            fill_grid(g, members, member + 1, left - parts[member], parts);
        }
        return;
    }
    parts[member] = left;
    g->log_priors[g->count] = 0;
    for (size_t k = 0; k < members; k++) {
        const double share = (double)parts[k] / PARTS;
        g->shares[k][g->count] = share;
        g->log_priors[g->count] -= 5 * pow(share - (k ? 0.5 / (double)(members - 1) : 0.5), 2);
    }
    g->count++;
}

// As the combination itself has them.
static void find_factors(const mere_path *path, size_t members, double sharpness, double *factors) {
    for (size_t k = 0; k < members; k++) {
        const double behind = log((path->errors[k] + 1e-300) / (path->errors[0] + 1e-300));
        factors[k] = exp(-sharpness * fmax(fmin(behind, 2), -2));
    }
}

static void add_losses(const grid *g, size_t members, const double *factors, const double *errors,
                       double *restrict losses) {
    double sums[MOST_POINTS];
    double totals[MOST_POINTS];
    memset(sums, 0, g->count * sizeof *sums);
    memset(totals, 0, g->count * sizeof *totals);
    for (size_t k = 0; k < members; k++) {
        for (size_t i = 0; i < g->count; i++) {
            sums[i] += g->shares[k][i] * factors[k] * errors[k];
            totals[i] += g->shares[k][i] * factors[k];
        }
    }
    for (size_t i = 0; i < g->count; i++) {
        losses[i] += fabs(sums[i]) / totals[i];
    }
}

// Writes each member's scaled error, unless there is no truth or all miss it by far and alike, as
// they do a glitch.
static bool find_errors(const mere_paths *paths, size_t p, size_t lead, double *errors) {
    const mere_path *path = &paths->paths[p];
    const double *values = paths->member_values + (p * paths->steps + lead) * paths->members;
    const double truth = mere_path_truth(paths, path, lead);
    double least = INFINITY;
    for (size_t k = 0; k < paths->members; k++) {
        errors[k] = (values[k] - truth) / mere_path_scale(paths, path);
        least = fmin(least, fabs(errors[k]));
    }
    return isfinite(errors[0]) && least < 10 * (double)(lead + 1);
}

static size_t first_lead(size_t band) {
    return band ? (size_t)2 << 2 * (band - 1) : 0;
}

// Writes a band's shares, and returns the logarithm of its marginal likelihood.
static double weigh_band(const mere_paths *paths, const grid *g, size_t band, double sharpness,
                         bool has_direct, double *shares) {
    const size_t first = first_lead(band);
    const size_t end = mere_min(first_lead(band + 1), paths->steps);
    const size_t stride = first < end ? mere_divide_up(end - first, LEADS_IN_A_BAND) | 1 : 1;
    double losses[MOST_POINTS] = {0};
    for (size_t p = 0; p < paths->count; p++) {
        double factors[MERE_MOST_MEMBERS];
        double errors[MERE_MOST_MEMBERS] = {0};
        find_factors(&paths->paths[p], paths->members, sharpness, factors);
        for (size_t lead = first + p % stride; lead < end; lead += stride) {
            if (find_errors(paths, p, lead, errors)) {
                add_losses(g, paths->members, factors, errors, losses);
            }
        }
    }
    const double evidence =
        first < end ? fmin(mere_paths_evidence(paths, first), most_evidence) : 0;
    double best = -INFINITY;
    for (size_t i = 0; i < g->count; i++) {
        // over a hundred steps a recursion's errors pile up, and those of a direct readout do not
        const double prior = has_direct && first > 100
                                 ? -20 * (1 - g->shares[paths->members - 1][i])
                                 : g->log_priors[i];
        losses[i] = prior - evidence * log(losses[i] + 1e-12);
        best = fmax(best, losses[i]);
    }
    double total = 0;
    memset(shares, 0, paths->members * sizeof *shares);
    for (size_t i = 0; i < g->count; i++) {
        const double weight = exp(losses[i] - best);
        total += weight;
        for (size_t k = 0; k < paths->members; k++) {
            shares[k] += weight * g->shares[k][i];
        }
    }
    for (size_t k = 0; k < paths->members; k++) {
        shares[k] = round(1000 * shares[k] / total) / 1000;
    }
    return best + log(total);
}

static void recombine(mere_paths *paths, const mere_matrix *shares, double sharpness) {
    const size_t members = paths->members;
    for (size_t lead = 0; lead < paths->steps; lead++) {
        const double place = fmin(log((double)lead + 1) / log(4), (double)shares->rows - 1);
        const double *below = shares->values + (size_t)place * members;
        const double *above = shares->values + (size_t)ceil(place) * members;
        for (size_t p = 0; p < paths->count; p++) {
            const size_t at = p * paths->steps + lead;
            double factors[MERE_MOST_MEMBERS];
            find_factors(&paths->paths[p], members, sharpness, factors);
            double sum = 0;
            double total = 0;
            for (size_t k = 0; k < members; k++) {
                const double share = below[k] + (place - floor(place)) * (above[k] - below[k]);
                sum += share * factors[k] * paths->member_values[at * members + k];
                total += share * factors[k];
            }
            paths->values[at] = paths->paths[p].floored ? fmax(sum / total, 0) : sum / total;
        }
    }
}

// Leads that the backtest did not reach keep the last shares that it gave. Regressions on a series'
// lags lose their way once the lead rivals its length, so there the first member stands alone.
static void extend(mere_matrix *shares, size_t judged, size_t length) {
    for (size_t band = 1; band < shares->rows; band++) {
        double *own = shares->values + band * shares->cols;
        const bool far = first_lead(band) > mere_max(length / 3, 32);
        for (size_t k = 0; (far || band >= judged) && k < shares->cols; k++) {
            own[k] = far ? k == 0 : *(own + k - shares->cols);
        }
    }
}

mere_status mere_choose_shares(mere_paths *paths, size_t length, mere_model *model) {
    mere_layer *combination = mere_predictor_find(model->body, MERE_COMBINATION);
    const size_t bands = ((const mere_combination_options *)combination->options)->bands;
    const size_t members = paths->members;
    const bool has_direct = mere_predictor_find(combination->children[members - 1], MERE_DIRECT);
    grid g = {0};
    fill_grid(&g, members, 0, PARTS, (size_t[MERE_MOST_MEMBERS]){0});
    mere_matrix *shares = mere_matrix_dense(bands, members);
    MERE_TRY(shares ? MERE_OK : MERE_ENOMEM);
    const size_t judged = mere_min(bands, mere_band_of(paths->steps - 1) + 1);
    double best = -INFINITY;
    double sharpness = 0;
    for (size_t k = 0; k < MERE_LENGTH(sharpnesses); k++) {
        double tried[MOST_BANDS * MERE_MOST_MEMBERS];
        // without evidence, the second is the safest
        double fit = -fabs((double)k - 1);
        for (size_t band = 0; band < judged; band++) {
            fit += weigh_band(paths, &g, band, sharpnesses[k], has_direct, tried + band * members);
        }
        if (k == 0 || fit > best) {
            best = fit;
            sharpness = sharpnesses[k];
            memcpy(shares->values, tried, judged * members * sizeof *tried);
        }
    }
    extend(shares, judged, length);
    recombine(paths, shares, sharpness);
    MERE_TRY(mere_spec_set_spec(combination->spec, "shares", mere_spec_of_matrix(shares)));
    MERE_TRY(mere_spec_set_real(combination->spec, "sharpness", sharpness));
    MERE_TRY(mere_predictor_draw(combination, "shares", bands, members));
    return mere_layer_repack(combination);
}
