// Gives the surviving neurons weights that imitate the drive that they had.
#include "finetune/probe.h"
#include "linalg/greedy.h"
#include "linalg/recursive.h"
#include "linalg/symmetric.h"
#include "shrink/covariance.h"
#include "shrink/cut.h"

#include <string.h>

// The parts of a drive, in the order of the columns that it is regressed on.
enum { INPUT, FEEDBACK, RECURRENT, PARTS };
static const char *const part_names[PARTS] = {"input_weights", "feedback_weights", "weights"};

typedef struct {
    const mere_subset *subset;
    const mere_layer *large, *small;
    const mere_survivors *survivors;
    const mere_matrix *before[PARTS];  // the large layer's; NULL for a part that it lacks
    const double *bias;
    double input_gain;
    size_t starts[PARTS + 1];  // of each part's columns
    double *inputs;            // the small layer's at each scored row, if they are not the same
    mere_covariance *sums;

    size_t degree;
    double pull;
    double *weights;  // survivors x columns: the present ones, then the new
    size_t *sources;  // survivors x degree: the neurons that reach each
} refit;

static void see_small(void *context, const mere_probed_step *moment) {
    const refit *r = context;
    if (moment->scored != SIZE_MAX) {
        memcpy(r->inputs + moment->scored * r->small->inputs, moment->layers->in,
               r->small->inputs * sizeof *r->inputs);
    }
}

static double row_times(const mere_matrix *matrix, size_t row, const double *values) {
    const size_t start = mere_row_start(matrix, row);
    double sum = 0;
    if (!matrix->starts) {
        mere_add_product(1, matrix->cols, 1, matrix->values + start, values, &sum);
        return sum;
    }
#pragma omp simd reduction(+ : sum) simdlen(4)
    for (size_t k = start; k < matrix->starts[row + 1]; k++) {
        sum += matrix->values[k] * values[matrix->columns[k]];
    }
    return sum;
}

static void see_large(void *context, const mere_probed_step *moment) {
    refit *r = context;
    if (moment->scored == SIZE_MAX) {
        return;
    }
    const mere_glimpse *large = moment->layers;
    const double *in = r->inputs ? r->inputs + moment->scored * r->small->inputs : large->in;
    double *row = mere_covariance_features(r->sums);
    double *drives = mere_covariance_targets(r->sums);
    for (size_t j = 0; j < r->starts[FEEDBACK]; j++) {
        row[j] = r->input_gain * in[j];
    }
    memcpy(row + r->starts[FEEDBACK], moment->feedback,
           (r->starts[RECURRENT] - r->starts[FEEDBACK]) * sizeof *row);
    for (size_t i = 0; i < r->survivors->count; i++) {
        const size_t neuron = r->survivors->neurons[i];
        row[r->starts[RECURRENT] + i] = large->sent[neuron];
        drives[i] = r->bias[neuron] + row_times(r->before[RECURRENT], neuron, large->sent) +
                    r->input_gain * row_times(r->before[INPUT], neuron, large->in);
        if (r->before[FEEDBACK]) {
            drives[i] += row_times(r->before[FEEDBACK], neuron, moment->feedback);
        }
    }
    mere_covariance_add(r->sums);
}

static mere_status observe(refit *r, const mere_reservoir *reservoir, const mere_model *large,
                           const mere_model *small) {
    const mere_neuron_ops *ops = r->large->ops->neuron_ops;
    r->input_gain = ops->input_gain ? ops->input_gain(r->large) : 1;
    r->bias = mere_spec_held(r->large->spec, "bias")->values;
    for (size_t part = 0; part < PARTS; part++) {
        r->before[part] = mere_spec_held(r->large->spec, part_names[part]);
        const mere_matrix *now = mere_spec_held(r->small->spec, part_names[part]);
        r->starts[part + 1] = r->starts[part] + (now ? now->cols : 0);
    }
    if (r->sums->finished && !reservoir->fed_by_neurons) {
        return MERE_OK;
    }
    mere_covariance_release(r->sums);
    const mere_segments *runs = &r->subset->runs;
    if (reservoir->fed_by_neurons) {
        r->inputs = mere_alloc(r->subset->count * r->small->inputs, sizeof *r->inputs);
        const mere_watcher watcher = {&reservoir->layer, 1, see_small, r};
        MERE_TRY(r->inputs ? mere_probe(small, r->subset, runs, &watcher) : MERE_ENOMEM);
    }
    MERE_TRY(mere_covariance_init(r->sums, r->starts[PARTS], r->survivors->count));
    MERE_TRY(
        mere_probe(large, r->subset, runs, &(mere_watcher){&reservoir->layer, 1, see_large, r}));
    return mere_covariance_finish(r->sums);
}

static void read_present_weights(const refit *r, bool redrawn_inputs) {
    for (size_t part = redrawn_inputs && r->input_gain != 0 ? FEEDBACK : INPUT; part < PARTS;
         part++) {
        const mere_matrix *now = mere_spec_held(r->small->spec, part_names[part]);
        for (size_t i = 0; now && i < now->rows; i++) {
            double *row = r->weights + i * r->starts[PARTS] + r->starts[part];
            for (size_t k = mere_row_start(now, i); k < mere_row_start(now, i + 1); k++) {
                row[mere_column_of(now, i, k)] = now->values[k];
            }
        }
    }
}

static int compare_sizes(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static mere_status choose_sources(const refit *r, size_t neuron) {
    const size_t width = r->starts[PARTS];
    const mere_equations *equations = &r->sums->equations;
    size_t *sources = r->sources + neuron * r->degree;
    if (r->degree == r->survivors->count) {
        for (size_t j = 0; j < r->degree; j++) {
            sources[j] = j;
        }
        return MERE_OK;
    }
    const mere_selection selection = {
        width,  1, equations->gram, equations->cross + neuron * width, r->starts[RECURRENT],
        r->pull};
    MERE_TRY(mere_select_columns(&selection, r->degree, sources));
    qsort(sources, r->degree, sizeof *sources, compare_sizes);
    return MERE_OK;
}

// The k-th of the columns that reach a neuron.
static size_t column_at(const refit *r, size_t neuron, size_t k) {
    const size_t outside = r->starts[RECURRENT];
    return k < outside ? k : outside + r->sources[neuron * r->degree + k - outside];
}

// Solves for `count` neurons that have the same sources.
static mere_status solve(const refit *r, size_t first, size_t count) {
    const size_t width = r->starts[PARTS];
    const size_t n = r->starts[RECURRENT] + r->degree;
    const mere_equations *equations = &r->sums->equations;
    double *gram = mere_alloc((n + count) * n, sizeof *gram);
    if (!gram) {
        return MERE_ENOMEM;
    }
    double *solutions = gram + n * n;
    for (size_t a = 0; a < n; a++) {
        const size_t column = column_at(r, first, a);
        for (size_t b = a; b < n; b++) {
            gram[a * n + b] = equations->gram[column * width + column_at(r, first, b)];
        }
        for (size_t i = 0; i < count; i++) {
            const size_t at = (first + i) * width + column;
            solutions[i * n + a] = equations->cross[at] + r->pull * r->weights[at];
        }
    }
    const mere_status status = mere_symmetric_solve(n, gram, r->pull, count, solutions);
    memset(r->weights + first * width, 0, count * width * sizeof *r->weights);
    for (size_t k = 0; k < count * n; k++) {
        r->weights[(first + k / n) * width + column_at(r, first, k % n)] = solutions[k];
    }
    free(gram);
    return status;
}

static mere_matrix *new_weights(const refit *r, size_t part) {
    const size_t rows = r->survivors->count;
    const size_t cols = r->starts[part + 1] - r->starts[part];
    const size_t length = part == RECURRENT ? r->degree : cols;
    mere_matrix *matrix = length < cols ? mere_matrix_sparse(rows, cols, rows * length)
                                        : mere_matrix_dense(rows, cols);
    for (size_t k = 0; matrix && k < rows * length; k++) {
        const size_t column = matrix->starts ? r->sources[k] : k % length;
        matrix->values[k] = r->weights[k / length * r->starts[PARTS] + r->starts[part] + column];
        if (matrix->starts) {
            matrix->columns[k] = (uint32_t)column;
            matrix->starts[k / length + 1] = k + 1;
        }
    }
    return matrix;
}

static mere_matrix *new_bias(const refit *r) {
    const size_t width = r->starts[PARTS];
    mere_matrix *bias = mere_matrix_dense(r->survivors->count, 1);
    for (size_t i = 0; bias && i < bias->rows; i++) {
        bias->values[i] = mere_covariance_mean(r->sums, width + 1 + i);
        for (size_t j = 0; j < width; j++) {
            bias->values[i] -= r->weights[i * width + j] * mere_covariance_mean(r->sums, j);
        }
    }
    return bias;
}

static mere_status regress(refit *r, const mere_reservoir *reservoir, mere_refitting how) {
    const size_t count = r->survivors->count;
    r->degree = mere_degree_within(reservoir, how.least_degree, how.most_degree, count);
    r->pull = how.pull * mere_covariance_scale(r->sums, r->starts[RECURRENT]);
    r->weights = mere_alloc(count * r->starts[PARTS], sizeof *r->weights);
    r->sources = mere_alloc(count * r->degree, sizeof *r->sources);
    if (!r->weights || !r->sources) {
        return MERE_ENOMEM;
    }
    read_present_weights(r, reservoir->fed_by_neurons);
    for (size_t i = 0; i < count; i++) {
        MERE_TRY(choose_sources(r, i));
    }
    const size_t together = r->degree == count ? count : 1;
    for (size_t i = 0; i < count; i += together) {
        MERE_TRY(solve(r, i, together));
    }
    for (size_t part = 0; part < PARTS; part++) {
        if (r->starts[part + 1] > r->starts[part]) {
            MERE_TRY(mere_spec_set_spec(r->small->spec, part_names[part],
                                        mere_spec_of_matrix(new_weights(r, part))));
        }
    }
    return mere_spec_set_spec(r->small->spec, "bias", mere_spec_of_matrix(new_bias(r)));
}

mere_status mere_refit(const mere_problem *problem, const mere_model *model,
                       const mere_survivors *survivors, mere_refitting how, mere_covariance *seen,
                       mere_model *cut) {
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < problem->reservoir_count; i++) {
        const mere_reservoir *reservoir = &problem->reservoirs[i];
        refit r = {.subset = &problem->reference.holdout.training,
                   .large = mere_model_find_layer(model, reservoir->layer),
                   .small = mere_model_find_layer(cut, reservoir->layer),
                   .survivors = &survivors[i],
                   .sums = &seen[i]};
        status = observe(&r, reservoir, model, cut);
        status = status == MERE_OK ? regress(&r, reservoir, how) : status;
        status = status == MERE_OK ? mere_rebuild(cut) : status;
        free(r.inputs);
        free(r.weights);
        free(r.sources);
    }
    return status;
}
