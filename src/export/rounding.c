#include "export/rounding.h"

#include "base/random.h"
#include "export/machine.h"

enum { PROBE_ROWS = 600, PROBE_WARMUP = 100 };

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

// Only a sequence's last row has a target.
static mere_status echo_answers(const mere_echo *echo, const mere_model *model,
                                const mere_progress *progress) {
    const size_t width = model->outputs;
    double *answers = mere_alloc(echo->rows.count, width * sizeof *answers);
    MERE_TRY(answers ? MERE_OK : MERE_ENOMEM);
    const mere_status status =
        mere_run_batch(model, echo->rows.series, echo->rows.count,
                       &(mere_batch_options){.last_only = true, .progress = progress}, answers);
    double *next = echo->outputs;
    for (size_t s = 0; s < echo->rows.count; s++) {
        for (size_t left = echo->rows.series[s].rows * width; left > 0; left--) {
            *next++ = left > width ? NAN : answers[(s + 1) * width - left];
        }
    }
    free(answers);
    return status;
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
    if (mere_takes_sequences(model)) {
        return echo_answers(echo, model, progress);
    }
    return mere_run_batch(model, rows->series, rows->count,
                          &(mere_batch_options){.progress = progress}, echo->outputs);
}

void mere_echo_release(mere_echo *echo) {
    free(echo->rows.series);
    free(echo->outputs);
}

static void tally_row(void *tally, const mere_machine *machine, const double *targets,
                      const double *outputs) {
    (void)machine;
    double sum = 0;
    for (size_t m = 0; m < ((mere_tally *)tally)->width; m++) {
        sum += outputs[m];
    }
    mere_tally_add(tally, targets, outputs);
    // a tally passes over NaN, which here means that the code diverged
    ((mere_tally *)tally)->columns[0].loss += isnan(sum) ? INFINITY : 0;
}

// The caller frees the tally's columns, even after a failure.
static mere_status tally_code(const mere_code *code, const mere_rows *rows,
                              const mere_progress *progress, mere_tally *tally) {
    MERE_TRY(mere_tally_init(tally, code->model->outputs));
    return mere_code_run(code, rows, &(mere_watcher){tally_row, NULL, tally, progress, 0});
}

mere_status mere_code_score(const mere_code *code, const mere_rows *rows,
                            const mere_progress *progress, mere_score *score) {
    if (code->program.precision == MERE_F64) {
        return mere_rows_score(code->model, rows, progress, score);
    }
    mere_tally tally;
    const mere_status status = tally_code(code, rows, progress, &tally);
    if (status == MERE_OK) {
        *score = mere_tally_score_of(&tally, code->model);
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

mere_status mere_estimate_rounding(const mere_model *original, const mere_code *code,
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
        status = tally_code(code, &echo.rows, NULL, &tally);
    }
    mere_echo_release(&echo);
    free(inputs);
    *rounding = status == MERE_OK ? relative_error(original, &tally) : INFINITY;
    free(tally.columns);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}
