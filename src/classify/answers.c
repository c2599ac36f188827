// A fitted model's answers for sequences, and their scores.
#include "internal/answers.h"

#include "data/examples.h"
#include "evaluate/score.h"

static mere_status check_model(const mere_model *model) {
    return mere_takes_sequences(model)
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the model was not fitted to whole sequences");
}

mere_status mere_predict_answers(const mere_model *model, const mere_data *data,
                                 const mere_progress *progress, double *outputs, size_t *classes) {
    MERE_TRY(check_model(model));
    MERE_TRY(mere_data_check_for(model, data, false));
    mere_series *series = mere_alloc(data->count, sizeof *series);
    MERE_TRY(series ? MERE_OK : MERE_ENOMEM);
    for (size_t s = 0; s < data->count; s++) {
        series[s] = mere_sequence(data, s);
    }
    const mere_batch_options last = {.last_only = true, .progress = progress};
    const mere_status status = mere_run_batch(model, series, data->count, &last, outputs);
    free(series);
    MERE_TRY(status);
    const mere_task_options *task = mere_model_task(model);
    for (size_t s = 0; task->classes && s < data->count; s++) {
        double *row = outputs + s * model->outputs;
        if (classes) {
            classes[s] = mere_greatest(row, model->outputs);
        }
        mere_softmax(row, model->outputs, task->sharpness);
    }
    return MERE_OK;
}

static mere_status score(const mere_model *model, const mere_series *series,
                         mere_sequences_report *report) {
    mere_tally tally;
    MERE_TRY(mere_tally_init(&tally, model->outputs));
    for (size_t s = 0; s < report->count; s++) {
        mere_tally_add(&tally, series[s].targets, report->outputs + s * model->outputs);
    }
    report->test = mere_tally_score_of(&tally, model);
    free(tally.columns);
    return MERE_OK;
}

static mere_status confuse(const mere_examples *examples, double sharpness,
                           mere_sequences_report *report) {
    const size_t classes = examples->outputs;
    report->confusion = mere_alloc(classes * classes, sizeof *report->confusion);
    if (!report->confusion) {
        return MERE_ENOMEM;
    }
    for (size_t s = 0; s < report->count; s++) {
        const double *targets = examples->series[mere_first_scored(examples) + s].targets;
        double *row = report->outputs + s * classes;
        const size_t truth = mere_greatest(targets, classes);
        report->confusion[truth * classes + mere_greatest(row, classes)] += targets[truth] > 0;
        report->unknown += targets[truth] == 0;
        mere_softmax(row, classes, sharpness);
    }
    report->commonest = 0;
    double recalls = 0;
    size_t present = report->unknown > 0;
    for (size_t truth = 0; truth < classes; truth++) {
        size_t size = 0;
        for (size_t m = 0; m < classes; m++) {
            size += report->confusion[truth * classes + m];
        }
        report->commonest = fmax(report->commonest, (double)size / (double)report->count);
        recalls += size ? (double)report->confusion[truth * classes + truth] / (double)size : 0;
        present += size > 0;
    }
    report->balanced_accuracy = recalls / (double)present;
    report->test.nrmse = report->test.rmse = NAN;
    return MERE_OK;
}

static mere_status fill_report(const mere_examples *examples, const mere_model *model,
                               const mere_progress *progress, mere_sequences_report *report) {
    const size_t first = mere_first_scored(examples);
    report->scored = examples->scored;
    report->count = examples->count - first;
    report->indices = mere_clone(examples->indices + first, report->count, sizeof(size_t));
    report->outputs = mere_alloc(mere_times(report->count, model->outputs), sizeof(double));
    MERE_TRY(report->indices && report->outputs ? MERE_OK : MERE_ENOMEM);
    MERE_TRY(mere_run_batch(model, examples->series + first, report->count,
                            &(mere_batch_options){.last_only = true, .progress = progress},
                            report->outputs));
    MERE_TRY(score(model, examples->series + first, report));
    return examples->classes ? confuse(examples, mere_model_task(model)->sharpness, report)
                             : MERE_OK;
}

mere_status mere_score_answers(const mere_model *model, const mere_data *data,
                               const mere_progress *progress, mere_sequences_report *report) {
    *report =
        (mere_sequences_report){.test = MERE_NO_SCORE, .commonest = NAN, .balanced_accuracy = NAN};
    MERE_TRY(check_model(model));
    mere_examples examples;
    mere_status status = mere_examples_for(&examples, model, data);
    status = status == MERE_OK ? fill_report(&examples, model, progress, report) : status;
    mere_examples_release(&examples);
    return status;
}

void mere_sequences_report_release(mere_sequences_report *report) {
    free(report->indices);
    free(report->outputs);
    free(report->confusion);
    *report = (mere_sequences_report){0};
}
