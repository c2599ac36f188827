#include "forecast/shared_readout.h"

#include "forecast/walk.h"
#include "linalg/dense.h"
#include "readout/penalty.h"
#include "readout/solutions.h"

#include <string.h>

enum { MOST_ROWS = 40000, MOST_CELLS = 24000000, LEAST_ROWS = 8, JUDGED_LEADS = 8 };

// Features count as having this much noise. A closer fit to clean data has weights that magnify any
// flaw in it, such as a value that stands in for a glitch.
static const double least_noise = 0.003;

// The penalty is chosen on the second part, from the first. The third has targets in both, and the
// last has some past the cut.
enum { TRAINING, VALIDATION, BETWEEN, LATE, PARTS };

typedef struct {
    const mere_panel *panel;
    const mere_direct_options *options;
    size_t features, leads, width;  // a row is [features; 1; targets]
    double share;                   // of the origins that give a row
    size_t *starts;                 // of each series' rows, and their count
    float *rows;
    unsigned char *parts;
    double *weights;  // of the rows
} problem;

static bool is_origin(const problem *p, size_t series, size_t row) {
    return row >= p->options->season + 2 && row + p->leads < p->panel->series[series].rows &&
           mere_even_place(row + 7919 * series) < p->share;
}

static size_t count_rows(problem *p) {
    const mere_data *data = &p->panel->data;
    for (size_t s = 0; s < data->count; s++) {
        p->starts[s + 1] = p->starts[s];
        for (size_t row = 0; row < data->series[s].rows; row++) {
            p->starts[s + 1] += is_origin(p, s, row) ? data->targets : 0;
        }
    }
    return p->starts[data->count];
}

static mere_status sort_rows(const problem *p) {
    const mere_data *data = &p->panel->data;
    mere_series *early = mere_alloc(data->count, sizeof *early);
    MERE_TRY(early ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s < data->count; s++) {
        const size_t cut = p->panel->cuts[s];
        early[s] = (mere_series){cut - mere_min(cut, p->leads), NULL, mere_data_targets(data, s)};
    }
    const mere_fold_plan plan = {{early, data->count, data->targets, 0, false}, 1, 0.3, NULL, true};
    for (size_t s = 0; s < data->count; s++) {
        size_t border = 0;
        mere_fold_borders(&plan, s, &border);
        unsigned char *part = p->parts + p->starts[s];
        for (size_t row = 0; row < data->series[s].rows; row++) {
            const bool apart = row + p->leads <= border || border >= early[s].rows;
            const int own = row >= early[s].rows ? LATE
                            : row >= border      ? VALIDATION
                            : apart              ? TRAINING
                                                 : BETWEEN;
            if (is_origin(p, s, row)) {
                memset(part, own, data->targets);
                part += data->targets;
            }
        }
    }
    free(early);
    return MERE_OK;
}

// What the direct layer had at one row of one target.
typedef struct {
    double heard, base, unit;
} moment;

static void finish_row(const problem *p, size_t index, const moment *now) {
    const double most = 1000;
    float *targets = p->rows + index * p->width + p->features + 1;
    double size = 0;
    for (size_t lead = 0; now->unit > 0 && lead < p->leads; lead++) {
        const double target = (now[lead + 1].heard - now->base) / now->unit;
        targets[lead] = (float)fmax(fmin(target, most), -most);
        size += fabs((double)targets[lead]) / (double)p->leads;
    }
    p->weights[index] = now->unit > 0 ? 1 / (size + 0.5) : 0;
}

static mere_status gather_series(mere_walker *w, void *context) {
    const problem *p = context;
    const size_t rows = w->data->series[w->series].rows;
    const size_t targets = w->data->targets;
    const size_t first = p->starts[w->series] + w->target;
    moment *moments = mere_alloc(rows, sizeof *moments);
    mere_status status = moments ? MERE_OK : MERE_ENOMEM;
    for (size_t row = 0, index = first; status == MERE_OK && row < rows; row++) {
        status = mere_walk_to(w, row + 1);
        const mere_predictor_view view = mere_walk_view(w, w->state);
        moments[row] = (moment){view.heard, view.base, view.silent ? 0 : view.unit};
        if (is_origin(p, w->series, row)) {
            for (size_t i = 0; i < p->features; i++) {
                p->rows[index * p->width + i] =
                    (float)mere_real_get(w->model->target, view.features, i);
            }
            index += targets;
        }
    }
    for (size_t row = 0, index = first; status == MERE_OK && row < rows; row++) {
        if (is_origin(p, w->series, row)) {
            finish_row(p, index, moments + row);
            index += targets;
        }
    }
    free(moments);
    return status;
}

static size_t row_count(const problem *p) {
    return p->starts[p->panel->data.count];
}

// `batch` has room for MERE_GRAM_BATCH rows.
static void add_part(const problem *p, size_t part, double *batch, mere_gram_sums *sums) {
    double mean = 1e-300;
    for (size_t r = 0; r < row_count(p); r++) {
        mean += p->weights[r] / (double)row_count(p);
    }
    size_t held = 0;
    mere_gram_sums_clear(sums);
    for (size_t r = 0; r < row_count(p); r++) {
        if (p->parts[r] == part && p->weights[r] > 0) {
            double *row = batch + held++ * p->width;
            const double root = sqrt(p->weights[r] / mean);
            for (size_t i = 0; i < p->width; i++) {
                row[i] = root * p->rows[r * p->width + i];
            }
            row[p->features] = 1;
        }
        if (held == MERE_GRAM_BATCH || (held > 0 && r + 1 == row_count(p))) {
            mere_gram_sums_add_rows(sums, held, batch);
            held = 0;
        }
    }
}

// Iteratively reweighted least squares: a row counts as the inverse of its mean absolute error.
static void reweigh(const problem *p, const double *solution, double *batch) {
    double *fitted = batch + MERE_GRAM_BATCH * p->features;
    for (size_t first = 0; first < row_count(p); first += MERE_GRAM_BATCH) {
        const size_t count = mere_min(MERE_GRAM_BATCH, row_count(p) - first);
        for (size_t r = 0; r < count; r++) {
            for (size_t i = 0; i < p->features; i++) {
                batch[r * p->features + i] = p->rows[(first + r) * p->width + i];
            }
        }
        mere_dense_product(MERE_A_BT, count, p->leads, p->features, batch, solution, fitted);
        for (size_t r = 0; r < count; r++) {
            const float *targets = p->rows + (first + r) * p->width + p->features + 1;
            double error = 0.05;
            for (size_t lead = 0; lead < p->leads; lead++) {
                error += fabs(targets[lead] - fitted[r * p->leads + lead]) / (double)p->leads;
            }
            p->weights[first + r] = p->weights[first + r] > 0 ? 1 / error : 0;
        }
    }
}

typedef struct {
    mere_gram_sums sums[2];
    double *batch, *penalties;
    size_t *outputs;
    double (*errors)[MERE_MOST_FOLDS];
} workspace;

// Leaves the sums of both parts in the first. Each of some leads gets its own penalty, and lends it
// to those up to the next.
static mere_status choose_penalties(const problem *p, const workspace *w, mere_gram_sums *sums) {
    const bool enough =
        mere_gram_sums_rows(&sums[0]) >= LEAST_ROWS && mere_gram_sums_rows(&sums[1]) >= LEAST_ROWS;
    if (!enough || p->options->penalty > 0) {
        mere_gram_sums_merge(&sums[0], &sums[1]);
        for (size_t lead = 0; lead < p->leads; lead++) {
            w->penalties[lead] = p->options->penalty > 0 ? p->options->penalty : 100;
        }
        return MERE_OK;
    }
    size_t judged[JUDGED_LEADS];
    const size_t count = mere_min(JUDGED_LEADS, p->leads);
    for (size_t k = 0; k < count; k++) {
        judged[k] = k * p->leads / count;
    }
    MERE_TRY(mere_penalty_by_folds(&(mere_regression){.outputs = judged, .count = count}, sums, 1,
                                   NULL, (mere_choices){w->penalties, w->errors}));
    const double least = least_noise * least_noise * mere_gram_sums_rows(&sums[0]);
    for (size_t lead = 0, k = 0; lead < p->leads; lead++) {
        k += k + 1 < count && lead == judged[k + 1];
        w->penalties[lead] = fmax(w->penalties[judged[k]], least);
    }
    return MERE_OK;
}

// Adds one more part to the first sums, and solves them.
static mere_status solve_with(const problem *p, workspace *w, size_t part, mere_matrix *solution) {
    add_part(p, part, w->batch, &w->sums[1]);
    mere_gram_sums_merge(&w->sums[0], &w->sums[1]);
    if (mere_gram_sums_rows(&w->sums[0]) < 1) {
        return MERE_OK;
    }
    return mere_regression_solve(&(mere_regression){.outputs = w->outputs, .count = p->leads},
                                 &w->sums[0], w->penalties, solution->values);
}

static mere_status solve_early(const problem *p, workspace *w, mere_matrix *solution) {
    add_part(p, TRAINING, w->batch, &w->sums[0]);
    add_part(p, VALIDATION, w->batch, &w->sums[1]);
    MERE_TRY(choose_penalties(p, w, w->sums));
    return solve_with(p, w, BETWEEN, solution);
}

static mere_status solve(const problem *p, mere_matrix *early, mere_matrix *final) {
    workspace w = {.batch = mere_alloc(MERE_GRAM_BATCH, p->width * sizeof(double)),
                   .penalties = mere_alloc(p->leads, sizeof(double)),
                   .outputs = mere_alloc(p->leads, sizeof(size_t)),
                   .errors = mere_alloc(p->leads, sizeof *w.errors)};
    mere_status status = w.batch && w.penalties && w.outputs && w.errors ? MERE_OK : MERE_ENOMEM;
    for (size_t k = 0; status == MERE_OK && k < 2; k++) {
        status = mere_gram_sums_init(&w.sums[k], p->features, p->leads);
    }
    for (size_t lead = 0; status == MERE_OK && lead < p->leads; lead++) {
        w.outputs[lead] = lead;
    }
    status = status == MERE_OK ? solve_early(p, &w, early) : status;
    status = status == MERE_OK ? mere_report(p->panel->progress, "fitting", 0.5) : status;
    if (status == MERE_OK) {
        reweigh(p, early->values, w.batch);
        status = solve_early(p, &w, early);
    }
    status = status == MERE_OK ? solve_with(p, &w, LATE, final) : status;
    mere_gram_sums_release(&w.sums[0]);
    mere_gram_sums_release(&w.sums[1]);
    free(w.batch);
    free(w.penalties);
    free(w.outputs);
    free(w.errors);
    return status;
}

static mere_status gather(problem *p, const mere_model *model) {
    const mere_data *data = &p->panel->data;
    MERE_TRY(mere_gram_sums_require(3, p->features, p->leads));
    p->starts = mere_alloc(data->count + 1, sizeof *p->starts);
    MERE_TRY(p->starts ? MERE_OK : MERE_ENOMEM);
    const size_t most = mere_max(mere_min(MOST_ROWS, MOST_CELLS / p->width), 4 * p->features);
    p->share = 1;
    p->share = fmin((double)most / (double)mere_max(count_rows(p), 1), 1);
    const size_t count = count_rows(p);
    p->rows = mere_alloc(mere_times(count, p->width), sizeof *p->rows);
    p->parts = mere_alloc(count, sizeof *p->parts);
    p->weights = mere_alloc(count, sizeof *p->weights);
    MERE_TRY(p->rows && p->parts && p->weights ? sort_rows(p) : MERE_ENOMEM);
    return mere_walk(model, data, gather_series, p, p->panel->progress);
}

mere_status mere_set_shared_readout(mere_model *model, mere_matrix *weights) {
    mere_layer *direct = mere_predictor_find(model->body, MERE_DIRECT);
    MERE_TRY(mere_spec_unset(direct->spec, "weights"));
    MERE_TRY(mere_spec_hold(direct->spec, "weights", mere_matrix_share(weights)));
    return mere_layer_repack(direct);
}

mere_status mere_fit_shared_readout(const mere_panel *panel, mere_model *model,
                                    mere_matrix **final) {
    const mere_layer *direct = mere_predictor_find(model->body, MERE_DIRECT);
    *final = NULL;
    if (!direct) {
        return MERE_OK;
    }
    if (!mere_predictor_find(model->body, MERE_COMBINATION)) {
        return mere_fail(MERE_EINVAL, "direct is fitted only as a member of a combination");
    }
    problem p = {.panel = panel, .options = direct->options};
    p.features = mere_direct_features(direct);
    p.leads = p.options->leads;
    p.width = p.features + 1 + p.leads;
    mere_matrix *early = mere_matrix_dense(p.leads, p.features);
    *final = early ? mere_matrix_dense(p.leads, p.features) : NULL;
    mere_status status = *final ? gather(&p, model) : MERE_ENOMEM;
    status = status == MERE_OK ? solve(&p, early, *final) : status;
    status = status == MERE_OK ? mere_set_shared_readout(model, early) : status;
    mere_matrix_free(early);
    free(p.starts);
    free(p.rows);
    free(p.parts);
    free(p.weights);
    return status;
}
