#include "readout/gather.h"

#include "base/threads.h"
#include "layers/readouts/ridge.h"

#include <string.h>

typedef struct {
    const mere_model *model;
    const mere_training *training;
    mere_sorter sorter;
    size_t width;
    double *factors, *shift;
    bool shift_is_given, has_shift;

    // this batch's rows, in order of their parts
    mere_row *sorted;
    size_t *sorted_parts, *unsorted_parts;
    size_t room;

    // where the rows go: to one of these
    mere_gram_sums *sums;
    const mere_row_taker *taker;
    mere_kept_rows *kept;
    double *rows;  // one batch, or all that are kept
} gatherer;

// Single precision has no more digits to give, and feedback needs a far greater penalty to be
// stable.
bool mere_may_go_orthogonal(const mere_model *model) {
    const mere_ridge_options *ridge = model->readout->options;
    return ridge->solver == MERE_SOLVER_AUTO && model->target.precision == MERE_F64 &&
           !model->feedback;
}

bool mere_starts_orthogonal(const mere_model *model) {
    // with features of about 1, a smaller penalty is lost in the rounding of the Gram matrix
    const double least_for_gram = 1e-12;
    const mere_ridge_options *ridge = model->readout->options;
    return ridge->solver == MERE_SOLVER_ORTHOGONAL ||
           (mere_may_go_orthogonal(model) && ridge->penalty > 0 && ridge->penalty < least_for_gram);
}

double mere_feature_factor(const mere_model *model, size_t feature) {
    return 1 / sqrt(mere_ridge_penalty_scale(model->readout, feature));
}

mere_prior mere_prior_of(const mere_model *model, size_t output, size_t place) {
    const mere_ridge_options *ridge = model->readout->options;
    if (!ridge->residual) {
        return (mere_prior){0};
    }
    const size_t feature = ridge->residual_from + place;
    const bool scaled = model->input_scaling && model->output_scaling && feature < model->inputs;
    return (mere_prior){feature, scaled ? model->input_scaling[model->inputs + feature] /
                                              model->output_scaling[model->outputs + output]
                                        : 1};
}

static double target_of(const gatherer *g, const mere_row *row, size_t output) {
    const size_t outputs = g->model->outputs;
    const double *scaling = g->model->output_scaling;
    const double raw = mere_training_targets(g->training, outputs, row->series, row->row)[output];
    const double target = scaling ? (raw - scaling[output]) / scaling[outputs + output] : raw;
    const size_t place = g->training->sources ? g->training->sources[output] : output;
    const mere_prior prior = mere_prior_of(g->model, output, place);
    return prior.weight == 0 ? target : target - prior.weight * row->values[prior.feature];
}

// The mean of some rows from all over the first batch is near enough to that of all.
static void choose_shift(gatherer *g, size_t count) {
    const size_t features = g->model->features;
    const size_t stride = count / 64 + 1;
    const double share = 1 / (double)mere_divide_up(count, stride);
    for (size_t r = 0; r < count; r += stride) {
        for (size_t i = 0; i < features; i++) {
            g->shift[i] += share * g->factors[i] * g->sorted[r].values[i];
        }
    }
    for (size_t m = 0; m < g->model->outputs; m++) {
        double *mean = &g->shift[features + 1 + m];
        size_t known = 0;
        for (size_t r = 0; r < count; r++) {
            const double target = target_of(g, &g->sorted[r], m);
            *mean += isnan(target) ? 0 : (target - *mean) / (double)++known;
        }
    }
}

static void write_row(const gatherer *g, const mere_row *row, double *restrict out) {
    const size_t features = g->model->features;
    for (size_t i = 0; i < features; i++) {
        out[i] = row->values[i] * g->factors[i] - g->shift[i];
    }
    out[features] = 1;
    for (size_t j = features + 1; j < g->width; j++) {
        const double target = target_of(g, row, j - features - 1);
        out[j] = isnan(target) ? 0 : target - g->shift[j];
    }
}

static mere_status make_room(gatherer *g, size_t count) {
    if (count <= g->room) {
        return MERE_OK;
    }
    free(g->sorted);
    free(g->sorted_parts);
    g->sorted = mere_alloc(count, sizeof *g->sorted);
    g->sorted_parts = mere_alloc(2 * count, sizeof *g->sorted_parts);
    if (!g->kept) {
        free(g->rows);
        g->rows = mere_alloc_aligned(count * g->width, sizeof *g->rows);
    }
    if (!g->sorted || !g->sorted_parts || !g->rows) {
        return MERE_ENOMEM;
    }
    g->unsorted_parts = g->sorted_parts + count;
    g->room = count;
    return MERE_OK;
}

static size_t sort_rows(const gatherer *g, const mere_row *rows, size_t count) {
    for (size_t r = 0; r < count; r++) {
        g->unsorted_parts[r] = g->sorter.part_of(g->sorter.context, rows[r].series, rows[r].row);
    }
    size_t used = 0;
    for (size_t part = 0; part < g->sorter.parts; part++) {
        for (size_t r = 0; r < count; r++) {
            if (g->unsorted_parts[r] == part) {
                g->sorted[used] = rows[r];
                g->sorted_parts[used++] = part;
            }
        }
    }
    return used;
}

static void add_to_sums(const gatherer *g, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && g->sorted_parts[end] == g->sorted_parts[first]) {
            end++;
        }
        mere_gram_sums_add_rows(&g->sums[g->sorted_parts[first]], end - first,
                                g->rows + first * g->width);
    }
}

static mere_status take(void *context, const mere_row *rows, size_t count) {
    gatherer *g = context;
    MERE_TRY(make_room(g, count));
    const size_t used = sort_rows(g, rows, count);
    if (used > 0 && !g->has_shift) {
        choose_shift(g, used);
        g->has_shift = true;
    }
    double *out = g->rows + (g->kept ? g->kept->count * g->width : 0);
#pragma omp parallel for num_threads(mere_workers_for((double)used *(double)g->width))
    for (size_t r = 0; r < used; r++) {
        write_row(g, &g->sorted[r], out + r * g->width);
    }
    if (g->taker && used > 0) {
        return g->taker->take(g->taker->context, used, g->rows);
    }
    if (g->sums) {
        add_to_sums(g, used);
    }
    for (size_t r = 0; g->kept && r < used; r++) {
        g->kept->places[g->kept->count++] = (mere_place){g->sorted[r].series, g->sorted[r].row};
    }
    return MERE_OK;
}

static void restart(void *context) {
    gatherer *g = context;
    if (g->kept) {
        g->kept->count = 0;
    }
    if (g->taker && g->room > 0) {
        g->taker->restart(g->taker->context);
    }
    if (g->shift_is_given) {
        g->has_shift = true;
        return;
    }
    memset(g->shift, 0, g->width * sizeof *g->shift);
    // without an intercept nothing is centred, so nothing may be shifted
    g->has_shift = !((const mere_ridge_options *)g->model->readout->options)->intercept;
    for (size_t part = 0; g->sums && g->room > 0 && part < g->sorter.parts; part++) {
        mere_gram_sums_clear(&g->sums[part]);
    }
}

// Enough rows for each part's products to run at full speed, in a bounded number of bytes.
static size_t batch_rows(const gatherer *g) {
    const size_t most_values = (size_t)1 << 22;
    const size_t for_sums = g->sorter.parts > 1 ? 2 * MERE_GRAM_BATCH : MERE_GRAM_BATCH;
    return mere_min(g->taker ? g->taker->batch_rows : for_sums, most_values / g->width + 1);
}

static mere_status gather(gatherer *g) {
    const mere_model *model = g->model;
    g->width = model->features + 1 + model->outputs;
    g->factors = mere_alloc(model->features, sizeof *g->factors);
    if (!g->factors) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < model->features; i++) {
        g->factors[i] = mere_feature_factor(model, i);
    }
    restart(g);
    mere_stream stream = mere_training_stream(g->training);
    stream.consumer = (mere_consumer){take, restart, g, batch_rows(g)};
    const mere_status status = mere_stream_run(model, &stream);
    free(g->factors);
    free(g->sorted);
    free(g->sorted_parts);
    return status;
}

mere_status mere_gather_sums(const mere_model *model, const mere_training *training,
                             mere_sorter sorter, mere_gram_sums *parts) {
    return mere_gather_sums_as(model, training, sorter, false, parts);
}

mere_status mere_gather_sums_as(const mere_model *model, const mere_training *training,
                                mere_sorter sorter, bool factored, mere_gram_sums *parts) {
    for (size_t part = 0; part < sorter.parts; part++) {
        MERE_TRY(mere_gram_sums_init_as(&parts[part], model->features, model->outputs, factored));
    }
    gatherer g = {model, training, sorter, .shift = parts->shift, .sums = parts};
    const mere_status status = gather(&g);
    free(g.rows);
    for (size_t part = 1; part < sorter.parts; part++) {
        memcpy(parts[part].shift, parts->shift, parts->width * sizeof *parts->shift);
    }
    return status;
}

mere_status mere_gather_into(const mere_model *model, const mere_training *training,
                             mere_sorter sorter, mere_row_taker taker) {
    gatherer g = {model,
                  training,
                  sorter,
                  .shift = taker.shift,
                  .shift_is_given = taker.shift_is_given,
                  .taker = &taker};
    const mere_status status = gather(&g);
    free(g.rows);
    return status;
}

mere_status mere_gather_rows(const mere_model *model, const mere_training *training,
                             mere_sorter sorter, mere_kept_rows *kept) {
    gatherer g = {model,
                  training,
                  sorter,
                  .shift = kept->shift,
                  .shift_is_given = kept->shift_is_given,
                  .rows = kept->rows,
                  .kept = kept};
    return gather(&g);
}

mere_status mere_ridge_folds(mere_folds *folds, const mere_training *training, size_t outputs,
                             const size_t *output, size_t count) {
    const double share = count == 1 ? 0.25 : 0.15 * (double)count;
    return mere_folds_init(folds, (mere_fold_plan){mere_training_rows(training, outputs), count,
                                                   share, output, false});
}

static size_t fold_of(const void *folds, size_t series, size_t row) {
    return mere_part_of(folds, series, row);
}

mere_sorter mere_folds_sorter(const mere_folds *folds) {
    return (mere_sorter){fold_of, folds, folds->plan.folds + 1};
}
