#include "export/calibrate.h"

#include "export/machine.h"
#include "export/readout_rounding.h"
#include "layers/readouts/linear.h"

typedef struct {
    const mere_model *model;
    mere_precision precision;
    const mere_program *program;  // the one being run
    double **ranges;
    size_t operations;
} calibration;

static bool writes_reals(const mere_program *program, size_t k) {
    const mere_operation *operation = &program->operations[k];
    return operation->kind == MERE_CALL &&
           program->arrays[operation->arguments[0].array].type == MERE_TYPE_REAL;
}

static void note_range(void *context, size_t k, const float *written) {
    const calibration *c = context;
    double *range = c->ranges[k];
    for (size_t i = 0; range && i < c->program->operations[k].arguments[0].count; i++) {
        const double size = fabsf(written[i]);
        range[i] = size > range[i] ? size : range[i];
    }
}

static mere_status check_ranges(const calibration *c) {
    for (size_t k = 0; k < c->operations; k++) {
        for (size_t i = 0; c->ranges[k] && i < c->program->operations[k].arguments[0].count; i++) {
            MERE_TRY(c->ranges[k][i] < 1e30
                         ? MERE_OK
                         : mere_fail(MERE_ENUMERIC, "the model diverges on the check data"));
        }
    }
    return MERE_OK;
}

// Runs the same operations in single precision.
static mere_status find_ranges(calibration *c, mere_code *code, const mere_rows *rows,
                               const mere_progress *progress) {
    MERE_TRY(mere_code_lower(code, c->model, c->precision));
    MERE_TRY(mere_check_quantisable(code));
    code->program.precision = MERE_F32;
    MERE_TRY(mere_code_finish(code));
    c->program = &code->program;
    c->ranges = mere_alloc(c->program->operation_count, sizeof *c->ranges);
    MERE_TRY(c->ranges ? MERE_OK : MERE_ENOMEM);
    for (; c->operations < c->program->operation_count; c->operations++) {
        const size_t k = c->operations;
        if (writes_reals(c->program, k)) {
            c->ranges[k] = mere_alloc(c->program->operations[k].arguments[0].count, sizeof(double));
            MERE_TRY(c->ranges[k] ? MERE_OK : MERE_ENOMEM);
        }
    }
    const mere_watcher watcher = {NULL, note_range, c, progress, mere_code_sampling(code, rows)};
    MERE_TRY(mere_code_run(code, rows, &watcher));
    return check_ranges(c);
}

// Replaces whatever code there was.
static mere_status build(const calibration *c, const mere_rounded_readout *readout,
                         mere_code *code) {
    mere_code_release(code);
    MERE_TRY(mere_code_lower(code, c->model, c->precision));
    MERE_TRY(mere_quantise(code, c->ranges, readout));
    return mere_code_finish(code);
}

mere_status mere_code_of_integers(mere_code *code, const mere_model *model,
                                  mere_precision precision, const mere_rows *rows,
                                  const mere_progress *progress, bool *refit) {
    calibration c = {model, precision, NULL, NULL, 0};
    mere_status status = find_ranges(&c, code, rows, progress);
    const bool has_product = status == MERE_OK && model->readout &&
                             model->readout->ops->pack == mere_linear_pack &&
                             code->program.operations[code->readout + 1].multiply_adds > 0;
    status = status == MERE_OK ? build(&c, NULL, code) : status;

    // with feedback the features would change with the readout
    mere_rounded_readout readout = {0};
    if (status == MERE_OK && refit && has_product && !model->feedback) {
        status = mere_round_readout(code, rows, progress, &readout);
    }
    status = status == MERE_OK && readout.weights ? build(&c, &readout, code) : status;
    if (refit) {
        *refit = readout.weights != NULL;
    }
    mere_matrix_free(readout.weights);
    free(readout.bias);
    for (size_t k = 0; k < c.operations; k++) {
        free(c.ranges[k]);
    }
    free(c.ranges);
    return status;
}
