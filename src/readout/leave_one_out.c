#include "readout/leave_one_out.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/dense.h"
#include "readout/equations.h"
#include "readout/path.h"

#include <string.h>

// As shares of a row's part of the trace: a usual penalty, and the least that a kernel can carry.
static const double usual_penalty = 0.1;
static const double least_penalty[] = {[MERE_F64] = 1e-10, [MERE_F32] = 1e-4};

void mere_design_row(const mere_design *design, size_t row, double *out) {
    const mere_table_view *table = &design->features;
    const double root = sqrt(design->weights[row]);
    const double *values = table->values + row * table->stride;
    for (size_t j = 0; j < table->width; j++) {
        out[j] = root * values[table->columns[j]] * table->factors[table->columns[j]];
    }
    out[table->width] = root;
    for (size_t m = 0; m < design->outputs; m++) {
        out[table->width + 1 + m] = root * design->targets[row * design->outputs + m];
    }
}

// Writes up to a batch of rows from `first` on, and counts them.
static size_t write_rows(const mere_design *design, size_t first, double *out) {
    const size_t width = design->features.width + 1 + design->outputs;
    const size_t count = mere_min(design->features.rows - first, MERE_GRAM_BATCH);
#pragma omp parallel for num_threads(mere_workers_for(4.0 * (double)(count * width)))
    for (size_t r = 0; r < count; r++) {
        mere_design_row(design, first + r, out + r * width);
    }
    return count;
}

mere_status mere_design_sum(const mere_design *design, mere_gram_sums *sums) {
    const size_t rows = design->features.rows;
    double *batch =
        mere_alloc_aligned(mere_min(rows, MERE_GRAM_BATCH), sums->width * sizeof *batch);
    MERE_TRY(batch ? MERE_OK : MERE_ENOMEM);
    for (size_t first = 0; first < rows; first += MERE_GRAM_BATCH) {
        mere_gram_sums_add_rows(sums, write_rows(design, first, batch), batch);
    }
    free(batch);
    return MERE_OK;
}

// The weighted root mean square error, for quantities over their deviations. The estimates of
// successive rows are `stride` apart.
static double error_of(mere_leave_one_out *fit, const double *estimates, size_t stride) {
    const mere_design *design = &fit->design;
    const size_t rows = design->features.rows;
    mere_tally_clear(&fit->tally);
    for (size_t r = 0; r < rows; r++) {
        const double *targets = design->targets + r * design->outputs;
        const double root = sqrt(design->weights[r] / fit->total * (double)rows);
        for (size_t m = 0; m < design->outputs; m++) {
            const double miss = estimates[r * stride + m] - targets[m];
            const bool beyond = design->classifies && (miss > 0) == (targets[m] > 0);
            fit->work[m] = targets[m] + (beyond ? 0 : root * miss);
        }
        mere_tally_add(&fit->tally, targets, fit->work);
    }
    const mere_score score = mere_tally_score(&fit->tally);
    return design->classifies ? score.rmse : mere_error_of(score);
}

// ---- With the kernel

// Centres it on the weighted mean row, and weighs its rows and columns by their roots.
static mere_status prepare_kernel(mere_leave_one_out *fit) {
    const size_t n = fit->design.features.rows;
    const double *weights = fit->design.weights;
    double *kernel = fit->kernel = mere_alloc_aligned(n * n, sizeof(double));
    double *means = fit->kernel_means = mere_alloc(n, sizeof(double));
    MERE_TRY(kernel && means ? mere_kernel_of(&fit->design.features, fit->design.precision, kernel)
                             : MERE_ENOMEM);
    double *roots = fit->work;
    double grand = 0;
    for (size_t i = 0; i < n; i++) {
        double sum = means[i] + weights[i] * kernel[i * n + i];
#pragma omp simd reduction(+ : sum)
        for (size_t j = i + 1; j < n; j++) {
            sum += weights[j] * kernel[i * n + j];
            means[j] += weights[i] * kernel[i * n + j];
        }
        means[i] = sum / fit->total;
        grand += weights[i] / fit->total * means[i];
        roots[i] = sqrt(weights[i]);
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i; j < n; j++) {
            kernel[i * n + j] =
                roots[i] * roots[j] * (kernel[i * n + j] - means[i] - means[j] + grand);
        }
        fit->trace += kernel[i * n + i];
    }
    return MERE_OK;
}

static void copy_penalised(size_t n, size_t stride, const double *matrix, double penalty,
                           double *copy) {
    for (size_t i = 0; i < n; i++) {
        memcpy(copy + i * n + i, matrix + i * stride + i, (n - i) * sizeof *copy);
        copy[i * n + i] += penalty;
    }
}

// With G the inverse of kernel + penalty I, a weighted residual is (G y)[i] / (G[i][i] - share /
// penalty), where the row's share of the weights allows for the intercept.
static bool solve_kernel(const mere_leave_one_out *fit, const mere_left_out *out) {
    const mere_design *design = &fit->design;
    const size_t n = design->features.rows;
    const size_t outputs = design->outputs;
    copy_penalised(n, n, fit->kernel, out->penalty, fit->factor);
    for (size_t r = 0; r < n; r++) {
        for (size_t m = 0; m < outputs; m++) {
            out->coefficients[m * n + r] =
                sqrt(design->weights[r]) * (design->targets[r * outputs + m] - fit->means[m]);
        }
    }
    bool sound = mere_factor_and_solve(n, fit->factor, outputs, out->coefficients) &&
                 mere_inverse_diagonal(n, fit->factor, fit->work);
    for (size_t r = 0; sound && r < n; r++) {
        const double root = sqrt(design->weights[r]);
        const double unexplained = fit->work[r] - design->weights[r] / fit->total / out->penalty;
        sound = unexplained > 0;
        for (size_t m = 0; m < outputs; m++) {
            out->estimates[r * outputs + m] = design->targets[r * outputs + m] -
                                              out->coefficients[m * n + r] / unexplained / root;
            out->coefficients[m * n + r] *= root;
        }
    }
    return sound;
}

static mere_status kernel_weights(const mere_leave_one_out *fit, double *weights) {
    const mere_table_view *table = &fit->design.features;
    const size_t outputs = fit->design.outputs;
    double *all = mere_alloc_aligned(outputs * table->stride, sizeof *all);
    MERE_TRY(all ? MERE_OK : MERE_ENOMEM);
    mere_dense_product(MERE_A_B, outputs, table->stride, table->rows, fit->best.coefficients,
                       table->values, all);
    for (size_t m = 0; m < outputs; m++) {
        for (size_t j = 0; j < table->width; j++) {
            weights[m * table->width + j] =
                all[m * table->stride + table->columns[j]] * table->factors[table->columns[j]];
        }
        double *bias = &weights[outputs * table->width + m];
        *bias = fit->means[m];
        for (size_t r = 0; r < table->rows; r++) {
            *bias -= fit->kernel_means[r] * fit->best.coefficients[m * table->rows + r];
        }
    }
    free(all);
    return MERE_OK;
}

// ---- With the Gram matrix, whose last column is the intercept's

static mere_status prepare_sums(mere_leave_one_out *fit) {
    const mere_design *design = &fit->design;
    fit->sums = design->others ? design->others : &fit->own;
    MERE_TRY(design->others
                 ? MERE_OK
                 : mere_gram_sums_init(&fit->own, design->features.width, design->outputs));
    MERE_TRY(mere_design_sum(design, fit->sums));
    for (size_t j = 0; j < design->features.width; j++) {
        fit->trace += mere_spread(fit->sums, j, true);
    }
    return MERE_OK;
}

// A residual grows by 1 / (1 - leverage) when its row is left out.
static bool solve_sums(const mere_leave_one_out *fit, const mere_left_out *out) {
    const mere_design *design = &fit->design;
    const size_t n = design->features.width + 1;
    const size_t width = fit->sums->width;
    const size_t outputs = design->outputs;
    copy_penalised(n, width, fit->sums->gram, out->penalty, fit->factor);
    fit->factor[n * n - 1] = mere_gram_sums_rows(fit->sums);
    for (size_t k = 0; k < outputs * n; k++) {
        out->coefficients[k] = fit->sums->gram[k % n * width + n + k / n];
    }
    bool sound = mere_factor_and_solve(n, fit->factor, outputs, out->coefficients);
    double leverages[MERE_GRAM_BATCH];
    for (size_t first = 0; sound && first < design->features.rows; first += MERE_GRAM_BATCH) {
        const size_t count = write_rows(design, first, fit->work);
        for (size_t k = 0; k < count * outputs; k++) {
            double *row = fit->work + k / outputs * width;
            const double *weights = out->coefficients + k % outputs * n;
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t j = 0; j < n; j++) {
                sum += weights[j] * row[j];
            }
            row[n + k % outputs] = (row[n + k % outputs] - sum) / row[n - 1];
        }
        mere_leverages(n, fit->factor, count, width, fit->work, leverages);
        for (size_t k = 0; k < count * outputs; k++) {
            const size_t r = k / outputs;
            sound &= leverages[r] < 1;
            out->estimates[first * outputs + k] =
                design->targets[first * outputs + k] -
                fit->work[r * width + n + k % outputs] / (1 - leverages[r]);
        }
    }
    return sound;
}

// ---- Either

mere_status mere_leave_one_out_init(mere_leave_one_out *fit, const mere_design *design) {
    const size_t rows = design->features.rows;
    const size_t outputs = design->outputs;
    const size_t width = design->features.width + 1 + outputs;
    const bool by_kernel = !design->others && rows <= design->features.width;
    const size_t n = by_kernel ? rows : design->features.width + 1;
    *fit = (mere_leave_one_out){.design = *design};
    MERE_TRY(mere_require_memory(2 * (double)n * (double)n * sizeof(double), "a ridge fit"));
    MERE_TRY(mere_tally_init(&fit->tally, outputs));
    fit->best.estimates = mere_alloc((rows + n) * outputs, sizeof(double));
    fit->next.estimates = mere_alloc((rows + n) * outputs, sizeof(double));
    fit->means = mere_alloc(outputs, sizeof(double));
    fit->factor = mere_alloc_aligned(n * n, sizeof(double));
    fit->work = mere_alloc_aligned(
        by_kernel ? rows + outputs : mere_min(rows, MERE_GRAM_BATCH) * width, sizeof(double));
    if (!fit->best.estimates || !fit->next.estimates || !fit->means || !fit->factor || !fit->work) {
        return MERE_ENOMEM;
    }
    fit->best.coefficients = fit->best.estimates + rows * outputs;
    fit->next.coefficients = fit->next.estimates + rows * outputs;
    for (size_t r = 0; r < rows; r++) {
        fit->total += design->weights[r];
    }
    for (size_t k = 0; k < rows * outputs; k++) {
        fit->means[k % outputs] += design->weights[k / outputs] / fit->total * design->targets[k];
    }
    fit->baseline = error_of(fit, fit->means, 0);
    MERE_TRY(by_kernel ? prepare_kernel(fit) : prepare_sums(fit));
    return isfinite(fit->trace) ? MERE_OK
                                : mere_fail(MERE_ENUMERIC, "ridge: the features are too large to "
                                                           "square; standardise the data");
}

void mere_leave_one_out_release(mere_leave_one_out *fit) {
    free(fit->best.estimates);
    free(fit->next.estimates);
    free(fit->means);
    free(fit->kernel);
    free(fit->kernel_means);
    free(fit->factor);
    free(fit->work);
    free(fit->tally.columns);
    mere_gram_sums_release(&fit->own);
    *fit = (mere_leave_one_out){0};
}

static void try_penalty(mere_leave_one_out *fit, double penalty) {
    mere_left_out *out = &fit->next;
    out->penalty = penalty;
    out->error = INFINITY;
    if (fit->kernel ? solve_kernel(fit, out) : solve_sums(fit, out)) {
        const double error = error_of(fit, out->estimates, fit->design.outputs);
        out->error = fit->baseline > 0 ? error / fit->baseline : 0;
    }
}

static void keep_next(mere_leave_one_out *fit) {
    const mere_left_out earlier = fit->best;
    fit->best = fit->next;
    fit->next = earlier;
}

// The trace of a fit to the design's own rows, over their number.
static double trace_of_a_row(const mere_leave_one_out *fit) {
    const double all = fit->sums ? mere_gram_sums_rows(fit->sums) : fit->total;
    return (fit->trace > 0 ? fit->trace : 1) * fit->total / all / (double)fit->design.features.rows;
}

double mere_least_penalty(const mere_leave_one_out *fit) {
    return least_penalty[fit->kernel ? fit->design.precision : MERE_F64] * trace_of_a_row(fit);
}

void mere_leave_one_out_at(mere_leave_one_out *fit, double penalty) {
    try_penalty(fit, fmax(penalty, mere_least_penalty(fit)));
    while (isinf(fit->next.error) && fit->next.penalty < mere_penalty_at(fit->trace, 0)) {
        try_penalty(fit, 10 * fit->next.penalty);
    }
    keep_next(fit);
}

void mere_leave_one_out_search(mere_leave_one_out *fit, double start, size_t stride) {
    double errors[MERE_PENALTIES];
    const double least = mere_least_penalty(fit);
    start = fmax(start > 0 ? start : usual_penalty * trace_of_a_row(fit), 2 * least);
    size_t first = 0;
    for (size_t k = 0; k < MERE_PENALTIES; k++) {
        errors[k] = INFINITY;
        first = mere_penalty_at(fit->trace, k) > 0.6 * start ? k : first;
    }
    try_penalty(fit, mere_penalty_at(fit->trace, first));
    keep_next(fit);
    errors[first] = fit->best.error;
    // first towards smaller penalties, and then towards larger ones if the first step did not help
    size_t best = first;
    for (int down = 1; down >= 0 && best == first; down--) {
        for (size_t k = down ? best + stride : best - stride;
             k < MERE_PENALTIES && mere_penalty_at(fit->trace, k) >= least;
             k = down ? k + stride : k - stride) {
            try_penalty(fit, mere_penalty_at(fit->trace, k));
            errors[k] = fit->next.error;
            const bool stuck = !down && isinf(fit->best.error);
            if (!stuck && (isinf(errors[k]) || mere_best_penalty(errors, MERE_PENALTIES) != k)) {
                break;
            }
            keep_next(fit);
            best = k;
        }
    }
}

mere_status mere_leave_one_out_weights(const mere_leave_one_out *fit, double *weights) {
    if (isinf(fit->best.error)) {
        return mere_fail(MERE_ENUMERIC, "ridge: no penalty gives a solution");
    }
    if (fit->kernel) {
        return kernel_weights(fit, weights);
    }
    const size_t width = fit->design.features.width;
    for (size_t m = 0; m < fit->design.outputs; m++) {
        const double *own = fit->best.coefficients + m * (width + 1);
        memcpy(weights + m * width, own, width * sizeof *weights);
        weights[fit->design.outputs * width + m] = own[width];
    }
    return MERE_OK;
}
