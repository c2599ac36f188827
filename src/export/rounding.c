#include "export/rounding.h"

#include "base/random.h"
#include "layers/code/code.h"
#include "layers/readouts/linear.h"
#include "layers/readouts/ridge.h"
#include "model/stream.h"

enum { PROBE_ROWS = 600, PROBE_WARMUP = 100, BATCH_ROWS = 256 };

// Copies the list of series, and gives room for `width` values in each of their rows.
static double *copy_series(const mere_rows *rows, size_t width, mere_rows *copy) {
    *copy = *rows;
    copy->series = mere_clone(rows->series, rows->count, sizeof *rows->series);
    size_t total = 0;
    for (size_t s = 0; s < rows->count; s++) {
        total += rows->series[s].rows;
    }
    return copy->series ? mere_alloc(total, width * sizeof(double)) : NULL;
}

mere_status mere_echo_init(mere_echo *echo, const mere_model *model, const mere_rows *rows,
                           const mere_progress *progress) {
    const double *next = echo->outputs = copy_series(rows, model->outputs, &echo->rows);
    if (!next) {
        return MERE_ENOMEM;
    }
    for (size_t s = 0; s < rows->count; s++) {
        echo->rows.series[s].targets = next;
        next += rows->series[s].rows * model->outputs;
    }
    return mere_run_batch(model, rows->series, rows->count,
                          &(mere_batch_options){.progress = progress}, echo->outputs);
}

void mere_echo_release(mere_echo *echo) {
    free(echo->rows.series);
    free(echo->outputs);
}

typedef struct {
    const mere_model *model;
    const mere_rows *rows;
    const mere_matrix *weights, *bias;  // of a readout that is computed here; else NULL
    const double *limits;               // of that readout; may be NULL
    double *output;
    mere_tally *tally;
} emulation;

static void read_out(const emulation *run, const double *values) {
    const mere_model *model = run->model;
    const double *scaling = model->output_scaling;
    for (size_t m = 0; m < model->outputs; m++) {
        if (!run->weights) {
            run->output[m] = (float)values[m];
            continue;
        }
        double sum = mere_code_dense_sum(run->bias ? (float)run->bias->values[m] : 0,
                                         run->weights->values + m * model->features, values,
                                         model->features);
        if (run->limits) {
            sum = fmin(fmax(sum, run->limits[m]), run->limits[model->outputs + m]);
        }
        run->output[m] = (float)(scaling ? sum * scaling[model->outputs + m] + scaling[m] : sum);
    }
}

static mere_status take(void *context, const mere_row *rows, size_t count) {
    emulation *run = context;
    for (const mere_row *row = rows; row < rows + count; row++) {
        if (row->row >= run->rows->first[row->series]) {
            const double *targets = run->rows->series[row->series].targets;
            read_out(run, row->values);
            mere_tally_add(run->tally, targets + row->row * run->tally->width, run->output);
        }
    }
    return MERE_OK;
}

static void restart(void *context) {
    mere_tally_clear(((emulation *)context)->tally);
}

static mere_status emulate(const mere_model *model, const mere_rows *rows,
                           const mere_progress *progress, mere_tally *tally) {
    emulation run = {.model = model,
                     .rows = rows,
                     .output = mere_alloc(model->outputs, sizeof(double)),
                     .tally = tally};
    if (model->readout && model->readout->ops->pack == mere_linear_pack &&
        !mere_spec_held(model->readout->spec, "weights")->starts) {
        run.weights = mere_spec_held(model->readout->spec, "weights");
        run.limits = mere_ridge_limits(model->readout);
        run.bias = mere_spec_held(model->readout->spec, "bias");
    }
    const mere_stream stream = {.series = rows->series,
                                .count = rows->count,
                                .features = run.weights != NULL,
                                .consumer = {take, restart, &run, BATCH_ROWS},
                                .progress = progress,
                                .stage = "checking single precision"};
    const mere_status status = run.output ? mere_stream_run(model, &stream) : MERE_ENOMEM;
    free(run.output);
    return status;
}

// The caller frees the tally's columns, even after a failure.
static mere_status tally_single(const mere_model *model, const mere_rows *rows,
                                const mere_progress *progress, mere_tally *tally) {
    MERE_TRY(mere_tally_init(tally, model->outputs));
    mere_rows rounded;
    double *const inputs = copy_series(rows, model->inputs, &rounded);
    double *next = inputs;
    for (size_t s = 0; inputs && s < rows->count; s++) {
        rounded.series[s].inputs = next;
        for (size_t k = 0; k < rows->series[s].rows * model->inputs; k++) {
            *next++ = (float)rows->series[s].inputs[k];
        }
    }
    const mere_status status = inputs ? emulate(model, &rounded, progress, tally) : MERE_ENOMEM;
    free(inputs);
    free(rounded.series);
    return status;
}

mere_status mere_exported_score(const mere_model *model, const mere_rows *rows,
                                const mere_progress *progress, mere_score *score) {
    if (model->target.precision == MERE_F64) {
        return mere_rows_score(model, rows, progress, score);
    }
    mere_tally tally;
    const mere_status status = tally_single(model, rows, progress, &tally);
    if (status == MERE_OK) {
        *score = mere_tally_score_of(&tally, model);
    }
    free(tally.columns);
    return status;
}

// Away from its data a readout's weights stop cancelling and its outputs swell, so their spread on
// generated inputs is no measure of the usual one. Without scaling, that is taken to be at most 1.
static double relative_error(const mere_model *model, const mere_tally *tally) {
    double squares = 0;
    for (size_t m = 0; m < tally->width; m++) {
        const mere_score score =
            mere_tally_score(&(mere_tally){tally->columns + m, 1, .rows = tally->rows});
        const double error = model->output_scaling
                                 ? score.rmse / model->output_scaling[tally->width + m]
                                 : fmax(score.nrmse, score.rmse);
        squares += error * error;
    }
    return sqrt(squares / (double)tally->width);
}

// Slowly wandering values, with the mean and the deviation that the model expects.
static double *probe_inputs(const mere_model *model) {
    const size_t width = model->inputs;
    const double *scaling = model->input_scaling;
    const double memory = 0.9;
    double *inputs = mere_alloc(PROBE_ROWS, width * sizeof *inputs);
    mere_random random = mere_random_from(0);
    for (size_t j = 0; inputs && j < width; j++) {
        double value = 0;
        for (size_t t = 0; t < PROBE_ROWS; t++) {
            value = memory * value + sqrt(1 - memory * memory) * mere_random_normal(&random);
            inputs[t * width + j] = scaling ? scaling[j] + value * scaling[width + j] : value;
        }
    }
    return inputs;
}

mere_status mere_estimate_rounding(const mere_model *original, const mere_model *exported,
                                   double *rounding) {
    double *inputs = probe_inputs(original);
    if (!inputs) {
        return MERE_ENOMEM;
    }
    const mere_rows probe = {&(mere_series){PROBE_ROWS, inputs, NULL}, &(size_t){PROBE_WARMUP}, 1};
    mere_echo echo;
    mere_tally tally = {0};
    mere_status status = mere_echo_init(&echo, original, &probe, NULL);
    if (status == MERE_OK) {
        status = tally_single(exported, &echo.rows, NULL, &tally);
    }
    mere_echo_release(&echo);
    free(inputs);
    *rounding = status == MERE_OK ? relative_error(original, &tally) : INFINITY;
    free(tally.columns);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
