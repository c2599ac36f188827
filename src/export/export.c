// Exports a model, after seeing what the precision does to it and repairing that where it can.
#include "export/export.h"
#include "evaluate/closed_loop.h"
#include "export/arduino.h"
#include "export/calibrate.h"
#include "export/footprint.h"
#include "export/rounding.h"
#include "export/source.h"
#include "layers/readouts/linear.h"
#include "layers/readouts/ridge.h"
#include "model/missing.h"
#include "readout/training.h"

#include <stdio.h>
#include <string.h>

// Errors as multiples of the model's own.
static const double worth_refitting = 1.01;
static const double tolerated = 1.05;

// Rounding as a share of the outputs' deviation, for a model whose own error is not known.
static const double negligible = 1e-3;

// An NRMSE of a few roundings of a float, which is all that one who asks for floats can expect.
static const double float_limit = 16 * 0x1p-24;

// The same for 16-bit values, which span a few times their deviation.
static const double integer_limit = 16 * 0x1p-15;

static const double held_out = 0.2;
enum { LEAST_ROWS = 10 };

// Rounding acts on the features as noise, for which the best penalty is its variance in each row.
// These powers of ten lie on both sides of that.
enum { LEAST_POWER = -16, GREATEST_POWER = -6 };

static mere_status set_mark(mere_spec *network, const char *missing) {
    if (!((const mere_network_options *)network->options)->task) {
        MERE_TRY(mere_spec_set_spec(network, "task", mere_spec_of_kind(&mere_task_kind)));
    }
    return mere_spec_set_text(((const mere_network_options *)network->options)->task, "missing",
                              missing);
}

static mere_status copy_in(const mere_model *model, mere_precision precision, const char *missing,
                           mere_model **copy) {
    mere_spec *spec = mere_spec_copy(model->spec);
    mere_status status =
        mere_spec_set_text(spec, "precision", precision == MERE_F32 ? "f32" : "f64");
    if (status == MERE_OK && !isnan(mere_mark_of(missing))) {
        status = set_mark(spec, missing);
    }
    return mere_model_new(status == MERE_OK ? spec : mere_spec_failed(spec, status), copy);
}

// A class is chosen by comparing outputs, so as integers they need one unit and no offsets.
static mere_status fold_output_scaling(mere_model *model) {
    const double *scaling = model->output_scaling;
    const size_t outputs = model->outputs;
    if (!model->readout || model->readout->ops->pack != mere_linear_pack || model->feedback ||
        mere_ridge_limits(model->readout)) {
        return mere_fail(MERE_EINVAL, "in integers, a classifier needs a linear readout, with no "
                                      "feedback and no bounds");
    }
    mere_spec *spec = model->readout->spec;
    mere_matrix *weights = mere_matrix_copy_dense(mere_layer_matrix(model->readout, "weights"));
    mere_matrix *bias = mere_matrix_dense(outputs, 1);
    const mere_matrix *old = mere_spec_held(spec, "bias");
    for (size_t m = 0; weights && bias && m < outputs; m++) {
        bias->values[m] = scaling[m] + (old ? old->values[m] * scaling[outputs + m] : 0);
        for (size_t j = 0; j < weights->cols; j++) {
            weights->values[m * weights->cols + j] *= scaling[outputs + m];
        }
    }
    const mere_status held = mere_spec_hold(spec, "weights", weights);
    MERE_TRY(mere_spec_hold(spec, "bias", bias));
    MERE_TRY(held);
    mere_spec_drop(model->spec, "output_scaling");
    model->output_scaling = NULL;
    return mere_layer_repack(model->readout);
}

// ---- With data

typedef struct {
    const mere_model *original;
    mere_model *exported;
    mere_code *code;  // of that
    const mere_progress *progress;
    mere_split split;
    mere_echo echo;  // of the test rows, whose series begin with all the others
} check;

static mere_spec *with_ridge(const mere_model *model, double penalty) {
    const bool bounded = mere_ridge_limits(model->readout) != NULL;
    mere_spec *readout =
        mere_ridge(.penalty = penalty, .outputs = model->outputs, .bounded = bounded);
    if (!readout->kind) {
        return readout;
    }
    mere_spec *network = mere_spec_copy(model->spec);
    if (!network->kind) {
        mere_spec_free(readout);
        return network;
    }
    mere_spec **layers = (mere_spec **)((mere_network_options *)network->options)->layers;
    mere_spec_free(layers[model->body->child_count]);
    layers[model->body->child_count] = readout;
    return network;
}

// Fits a new readout to the original's own outputs, which keeps what that learned from other data.
// The caller frees the model, even after a failure.
static mere_status refit(const check *c, const mere_rows *rows, int power, mere_model **refitted) {
    const double penalty = (double)mere_rows_total(rows) * pow(10, power);
    MERE_TRY(mere_model_new(with_ridge(c->exported, penalty), refitted));
    const mere_matrix *limits = mere_spec_held(c->exported->readout->spec, "limits");
    if (limits) {
        MERE_TRY(mere_spec_hold((*refitted)->readout->spec, "limits",
                                mere_matrix_copy_dense(mere_matrix_view(limits))));
    }
    mere_series *series = mere_clone(c->echo.rows.series, rows->count, sizeof *series);
    if (!series) {
        return MERE_ENOMEM;
    }
    for (size_t s = 0; s < rows->count; s++) {
        series[s].rows = rows->series[s].rows;
    }
    const mere_training training = {
        .series = series,
        .count = rows->count,
        .options = {.warmup = c->split.warmup, .progress = c->progress}};
    const mere_status status = mere_train_ridge(*refitted, &training);
    free(series);
    return status;
}

static mere_status score_as_floats(const check *c, const mere_model *model, const mere_rows *rows,
                                   mere_score *score) {
    mere_code code;
    mere_status status = mere_code_of_reals(&code, model, MERE_F32);
    status = status == MERE_OK ? mere_code_score(&code, rows, c->progress, score) : status;
    mere_code_release(&code);
    return status;
}

// A refit that cannot be made, or that diverges, has an infinite error.
static mere_status try_power(const check *c, int power, double *error) {
    mere_model *candidate = NULL;
    mere_score score = MERE_NO_SCORE;
    mere_status status = refit(c, &c->split.early, power, &candidate);
    if (status == MERE_OK) {
        status = score_as_floats(c, candidate, &c->split.validation, &score);
    }
    mere_model_free(candidate);
    *error = status == MERE_OK ? mere_error_of(score) : INFINITY;
    return status == MERE_EINVAL || status == MERE_ENUMERIC ? MERE_OK : status;
}

// A good next step does not make a stable closed loop, so a refit must not stray much farther.
static mere_status loops_as_well(const check *c, const mere_model *candidate, bool *stable) {
    const mere_model *const models[] = {c->original, candidate};
    mere_loop_outcome outcomes[2] = {0};
    for (size_t i = 0; i < 2 && mere_task_loops(c->original); i++) {
        MERE_TRY(mere_try_loop(models[i], &c->split.validation, MERE_LOOP_STARTS, MERE_LOOP_STEPS,
                               c->progress, &outcomes[i]));
    }
    *stable = !(outcomes[1].excursion > 2 * outcomes[0].excursion);
    return MERE_OK;
}

static mere_status adopt_if_better(const check *c, mere_model *candidate,
                                   mere_export_report *report) {
    mere_score score;
    bool stable = false;
    MERE_TRY(score_as_floats(c, candidate, &c->split.test, &score));
    MERE_TRY(loops_as_well(c, candidate, &stable));
    if (stable && mere_error_of(score) < mere_error_of(report->exported)) {
        mere_model_swap(c->exported, candidate);
        mere_code_release(c->code);
        MERE_TRY(mere_code_of_reals(c->code, c->exported, MERE_F32));
        report->exported = score;
        report->refitted = true;
    }
    return MERE_OK;
}

// Refits with the penalty that has the least validation error.
static mere_status repair(const check *c, mere_export_report *report) {
    double least = INFINITY;
    int best = LEAST_POWER;
    for (int power = LEAST_POWER; power <= GREATEST_POWER; power++) {
        double error = 0;
        MERE_TRY(try_power(c, power, &error));
        if (error < least) {
            least = error;
            best = power;
        } else if (error > tolerated * least && power > best + 1) {
            break;
        }
    }
    if (isinf(least)) {
        return MERE_OK;
    }
    mere_model *candidate = NULL;
    mere_status status = refit(c, &c->split.training, best, &candidate);
    if (status == MERE_OK) {
        status = adopt_if_better(c, candidate, report);
    }
    mere_model_free(candidate);
    return status == MERE_ENUMERIC ? MERE_OK : status;
}

// Unless the model remembers a split of this data, its last rows are held out from any refit.
static mere_status divide(check *c, const mere_data *data, size_t asked_warmup) {
    MERE_TRY(mere_split_for(&c->split, c->original, data));
    if (c->split.scored == MERE_SCORED_HELD_OUT || mere_takes_sequences(c->original)) {
        return MERE_OK;
    }
    const size_t horizon = c->split.horizon;
    const size_t warmup = mere_model_task(c->original) ? c->split.warmup : asked_warmup;
    mere_split_release(&c->split);
    MERE_TRY(mere_split_init(&c->split, data, horizon, held_out));
    mere_split_set_warmup(&c->split, warmup);

    // the large errors of the warm-up would hide any rounding
    const mere_rows *test = &c->split.test;
    for (size_t s = 0; s < test->count; s++) {
        test->first[s] = mere_max(test->first[s], mere_min(warmup, test->series[s].rows));
    }
    if (mere_rows_total(test) < LEAST_ROWS) {
        return mere_fail(MERE_EINVAL,
                         "the check data is too short: its last fifth must hold %d rows beyond the "
                         "warm-up of %zu",
                         LEAST_ROWS, warmup);
    }
    return MERE_OK;
}

// Calibrates on the training rows, with the original's outputs in place of the targets that exist.
static mere_status make_integers(const check *c, mere_export_report *report) {
    mere_echo echo;
    mere_status status = mere_echo_init(&echo, c->original, &c->split.training, c->progress);
    if (status == MERE_OK) {
        status = mere_code_of_integers(c->code, c->exported, report->precision, &echo.rows,
                                       c->progress, &report->refitted);
    }
    mere_echo_release(&echo);
    return status;
}

static bool is_worse(const mere_export_report *report) {
    const mere_score before = report->original;
    const mere_score after = report->exported;
    if (mere_is_integer(report->precision) && !isnan(before.accuracy)) {
        return before.accuracy - after.accuracy > fmax(0.01, 1 / (double)before.rows) + 1e-9;
    }
    const double limit = mere_is_integer(report->precision) ? integer_limit : float_limit;
    return !(mere_error_of(after) <= tolerated * mere_error_of(before)) && !(after.nrmse <= limit);
}

static mere_status measure(check *c, mere_export_report *report) {
    const mere_rows *test = &c->split.test;
    MERE_TRY(mere_rows_score(c->original, test, c->progress, &report->original));
    if (report->original.rows == 0) {
        return mere_fail(MERE_EINVAL, "the check data has no targets among its last rows");
    }
    MERE_TRY(mere_echo_init(&c->echo, c->original, test, c->progress));
    MERE_TRY(mere_is_integer(report->precision) ? make_integers(c, report) : MERE_OK);
    MERE_TRY(mere_code_score(c->code, test, c->progress, &report->exported));
    MERE_TRY(mere_overall_firing_rate(c->exported, &test->series[0], &report->firing_rate));
    if (report->precision == MERE_F64) {
        return MERE_OK;
    }
    const double original = mere_error_of(report->original);
    if (report->precision == MERE_F32 && c->exported->readout &&
        !mere_takes_sequences(c->original) &&
        mere_error_of(report->exported) > worth_refitting * original) {
        MERE_TRY(repair(c, report));
    }
    mere_score apart;
    MERE_TRY(mere_code_score(c->code, &c->echo.rows, c->progress, &apart));
    report->rounding = mere_error_of(apart);
    report->worse = is_worse(report);
    return MERE_OK;
}

// ---- Reports

// Whether a float resolves a column no better than to a tenth of the rounding that was seen.
static bool is_coarse(const double *scaling, size_t width, double rounding) {
    for (size_t j = 0; scaling && j < width; j++) {
        const double offset = fabs(scaling[j]) / scaling[width + j];
        if (offset > 100 && offset * 0x1p-24 > rounding / 10) {
            return true;
        }
    }
    return false;
}

static const char *offset_advice(const mere_model *model, double rounding) {
    return is_coarse(model->input_scaling, model->inputs, rounding) ||
                   is_coarse(model->output_scaling, model->outputs, rounding)
               ? " The data varies too little beside its mean for a float to hold it."
               : "";
}

static mere_status check_on_data(const mere_model *model, mere_model *exported, mere_code *code,
                                 const mere_export_options *options, mere_export_report *report) {
    check c = {
        .original = model, .exported = exported, .code = code, .progress = options->progress};
    const mere_data *data = options->check;
    void *unmarked = NULL;
    mere_status status = mere_data_check_for(model, data, true);
    status = status == MERE_OK ? mere_unmark(mere_model_mark(exported), &data, &unmarked) : status;
    status = status == MERE_OK ? divide(&c, data, options->warmup) : status;
    status = status == MERE_OK ? measure(&c, report) : status;
    mere_echo_release(&c.echo);
    mere_split_release(&c.split);
    free(unmarked);
    const mere_score before = report->original;
    const bool integers = mere_is_integer(report->precision);
    const bool classifies = !isnan(before.accuracy);
    snprintf(report->summary, sizeof report->summary,
             "%sOn %zu %s, the code%s has %s %.3g, and the model %.3g.%s",
             !report->worse ? ""
             : integers     ? "Integers are less accurate than the model. "
                            : "Single precision is less accurate than the model. ",
             before.rows, mere_takes_sequences(model) ? "sequences" : "rows",
             report->refitted ? ", with its readout refitted," : "",
             classifies            ? "accuracy"
             : isnan(before.nrmse) ? "RMSE"
                                   : "NRMSE",
             classifies ? report->exported.accuracy : mere_error_of(report->exported),
             classifies ? before.accuracy : mere_error_of(before),
             report->worse && !integers ? offset_advice(model, report->rounding) : "");
    return status == MERE_OK && report->worse && !options->force ? mere_fail_worse(report->summary)
                                                                 : status;
}

static mere_status check_without_data(const mere_model *model, const mere_code *code, bool force,
                                      mere_export_report *report) {
    MERE_TRY(mere_estimate_rounding(model, code, &report->rounding));
    const mere_task_options *task = mere_model_task(model);
    const double rounding = report->rounding;
    const double error = task ? task->fitted_nrmse : 0;
    // a model that is in single precision already has as much rounding in its own error
    const double most = model->target.precision == MERE_F32 ? 2 : tolerated;
    report->worse = error > 0 ? hypot(error, rounding) > fmax(most * error, float_limit)
                              : rounding > negligible;
    char beside[64] = "";
    if (error > 0) {
        snprintf(beside, sizeof beside, ", beside the model's NRMSE of %.2g", error);
    }
    snprintf(report->summary, sizeof report->summary,
             "%sOn generated inputs, rounding moves the outputs by %.1g of their deviation%s.%s",
             report->worse ? "Single precision may be less accurate than the model. " : "",
             rounding, beside, report->worse ? offset_advice(model, rounding) : "");
    if (report->worse && !force) {
        return mere_fail(
            MERE_ENUMERIC,
            "%s It needs check data on which to refit it, or force (--force, force=True).",
            report->summary);
    }
    return MERE_OK;
}

static mere_status make(const mere_model *model, const mere_export_options *options,
                        mere_exported *made, mere_export_report *report) {
    const mere_precision precision = report->precision;
    const mere_task_options *task = mere_model_task(model);
    MERE_TRY(mere_model_check_ready(model));
    MERE_TRY(copy_in(model, precision, options->missing, &made->model));
    if (!mere_is_integer(precision)) {
        MERE_TRY(mere_code_of_reals(&made->code, made->model, precision));
    } else if (!options->check) {
        return mere_fail(MERE_EINVAL, "integers need check data (--check DATA), from which their "
                                      "ranges are taken");
    } else if (task && task->classes && model->output_scaling) {
        MERE_TRY(fold_output_scaling(made->model));
    }
    if (options->check) {
        MERE_TRY(check_on_data(model, made->model, &made->code, options, report));
    } else if (precision == MERE_F32) {
        MERE_TRY(check_without_data(model, &made->code, options->force, report));
    }
    MERE_TRY(mere_code_footprint(&made->code, options->arduino, &report->footprint));
    report->constant_bytes = report->footprint.constant_bytes;
    report->state_bytes = report->footprint.state_bytes;
    return MERE_OK;
}

mere_status mere_export_code(const mere_model *model, const mere_export_options *options,
                             mere_exported *made, mere_export_report *report) {
    *made = (mere_exported){0};
    report->original = report->exported = MERE_NO_SCORE;
    report->firing_rate = NAN;
    report->precision = options->has_precision ? options->precision : model->target.precision;
    return (unsigned)report->precision <= MERE_I8
               ? make(model, options, made, report)
               : mere_fail(MERE_EINVAL, "the precision is not known");
}

void mere_exported_release(mere_exported *made) {
    mere_code_release(&made->code);
    mere_model_free(made->model);
    made->model = NULL;
}

mere_status mere_export(const mere_model *model, const char *path,
                        const mere_export_options *options, mere_export_report *report) {
    if (!model || !path) {
        return mere_fail(MERE_EINVAL, "the model or the path is NULL");
    }
    options = options ? options : &(const mere_export_options){0};
    mere_export_report said = {0};
    MERE_TRY(mere_source_name(path, &said));
    mere_text in_library = {0};
    if (options->arduino) {
        mere_arduino_source_path(&in_library, path);
    }
    const char *source = options->arduino ? in_library.data : path;
    mere_exported made = {0};
    mere_status status = in_library.failed ? mere_fail(MERE_ENOMEM, "out of memory while writing C")
                                           : mere_source_check(source);
    status = status == MERE_OK ? mere_export_code(model, options, &made, &said) : status;
    if (status == MERE_OK && options->arduino) {
        status = mere_arduino_prepare(&made.code, path, said.name);
    }
    status = status == MERE_OK ? mere_source_write(&made.code, source, &said) : status;
    if (status == MERE_OK && report) {
        *report = said;
    }
    mere_exported_release(&made);
    free(in_library.data);
    return status;
}
