// Runs a model while its readout learns online.
#include "layers/readouts/online.h"
#include "model/advance.h"
#include "model/missing.h"
#include "readout/learner.h"
#include "readout/training.h"
#include "readout/viability.h"

typedef struct {
    mere_learner learner;
    const mere_training *training;
    mere_state *state;
    size_t chunk;  // rows whose features are computed at once
    double *features, *output;
    size_t rows_done, rows_in_all;
} learning_job;

static mere_status find_features(const learning_job *l, const mere_series *series, size_t row,
                                 size_t count) {
    const mere_model *model = l->learner.model;
    mere_fault fault;
    if (count > 1) {
        const mere_series part = {count, series->inputs + row * model->inputs, series->targets};
        const mere_status status = mere_stream_run(model, &(mere_stream){.series = &part,
                                                                         .count = 1,
                                                                         .features = true,
                                                                         .training = true,
                                                                         .start = l->state,
                                                                         .end = l->state,
                                                                         .out = l->features});
        return status == MERE_OK || row == 0
                   ? status
                   : mere_fail(status, "counting from row %zu, %s", row, mere_last_error());
    }
    const mere_memory *memory = &l->state->memory;
    const mere_pass pass = {.training = true};
    if (mere_feed(model, memory, 0, series, row, 1, pass, &fault)) {
        mere_advance(model, memory, 1, pass);
        if (mere_collect(model, memory, 0, true, row, 0, 1, l->features, &fault)) {
            return MERE_OK;
        }
    }
    return mere_fault_status(&fault, SIZE_MAX);
}

static mere_status learn_chunk(learning_job *l, size_t s, size_t row, size_t count,
                               double *predictions) {
    const mere_model *model = l->learner.model;
    const size_t first = mere_max(row, mere_training_first(l->training, s));
    MERE_TRY(find_features(l, &l->training->series[s], row, count));
    for (size_t t = row; predictions && t < mere_min(first, row + count); t++) {
        mere_learner_predict(&l->learner, l->features + (t - row) * model->features,
                             predictions + t * model->outputs);
    }
    if (first < row + count) {
        MERE_TRY(mere_learner_take(
            &l->learner, row + count - first, l->features + (first - row) * model->features,
            mere_training_targets(l->training, model->outputs, s, first),
            predictions ? predictions + first * model->outputs : NULL, first));
    }
    // FORCE (Sussillo and Abbott 2009): the model hears its own output, once that is corrected
    mere_learner_predict(&l->learner, l->features + (count - 1) * model->features, l->output);
    return mere_state_set_output(model, l->state, l->output);
}

static mere_status learn_series(learning_job *l, size_t s, double *predictions) {
    const mere_training *training = l->training;
    MERE_TRY(training->start ? mere_state_copy(l->state, training->start)
                             : mere_reset(l->learner.model, l->state));
    const size_t rows = training->series[s].rows;
    for (size_t row = 0; row < rows; row += l->chunk) {
        const size_t count = mere_min(l->chunk, rows - row);
        MERE_TRY(learn_chunk(l, s, row, count, predictions));
        l->rows_done += count;
        MERE_TRY(mere_report(training->options.progress, "learning",
                             (double)l->rows_done / (double)l->rows_in_all));
    }
    return MERE_OK;
}

// Goes on from the readout's present weights. If there is just one row, a failure changes nothing.
static mere_status learn(mere_model *model, const mere_training *training, double *predictions) {
    learning_job l = {.training = training};
    for (size_t s = 0; s < training->count; s++) {
        l.rows_in_all += training->series[s].rows;
    }
    const size_t most_values = (size_t)1 << 20;
    l.chunk = model->feedback ? 1 : mere_min(l.rows_in_all, most_values / model->features + 1);
    mere_status status = mere_learner_init(&l.learner, model, l.chunk);
    status = status == MERE_OK ? mere_state_new(model, &l.state) : status;
    if (status == MERE_OK) {
        l.output = mere_alloc(model->outputs + l.chunk * model->features, sizeof(double));
        l.features = l.output ? l.output + model->outputs : NULL;
        status = l.output ? MERE_OK : MERE_ENOMEM;
    }
    for (size_t s = 0; status == MERE_OK && s < training->count; s++) {
        status = training->series[s].rows ? learn_series(&l, s, predictions) : MERE_OK;
    }
    status = status == MERE_OK ? mere_learner_finish(&l.learner) : status;
    status = status == MERE_OK && training->end ? mere_state_copy(training->end, l.state) : status;
    mere_learner_release(&l.learner);
    mere_state_free(l.state);
    free(l.output);
    return status;
}

mere_status mere_train_online(mere_model *model, const mere_training *training) {
    mere_spec *spec = model->readout->spec;
    mere_spec_drop(spec, MERE_RLS_ROOT);
    MERE_TRY(mere_spec_hold(spec, "weights", mere_matrix_dense(model->outputs, model->features)));
    MERE_TRY(mere_spec_hold(spec, "bias", mere_matrix_dense(model->outputs, 1)));
    return learn(model, training, NULL);
}

// Many rows are learned by a copy, so that a failure among them changes nothing.
static mere_status choose_pupil(mere_model *model, size_t rows, mere_model **pupil) {
    *pupil = model;
    if (((const mere_network_options *)model->spec->options)->standardise &&
        !model->output_scaling) {
        return mere_fail(MERE_EINVAL, "a model that standardises must take its scaling from some "
                                      "data, or be fitted, before it learns online");
    }
    return rows > 1 ? mere_model_copy(model, pupil) : MERE_OK;
}

static mere_status adopt(mere_model *model, mere_model *pupil, mere_status status) {
    if (pupil != model) {
        if (status == MERE_OK) {
            mere_model_swap(model, pupil);
        }
        mere_model_free(pupil);
    }
    return status;
}

mere_status mere_learn(mere_model *model, mere_state *state, const mere_series *series,
                       const mere_fit_options *options, double *predictions) {
    mere_training training = {.series = series,
                              .count = 1,
                              .options = options ? *options : (mere_fit_options){0},
                              .start = state,
                              .end = state};
    MERE_TRY(mere_training_check(model, &training));
    MERE_TRY(state ? mere_state_check(model, state) : MERE_OK);
    mere_model *pupil = NULL;
    MERE_TRY(choose_pupil(model, series->rows, &pupil));
    void *unmarked = NULL;
    mere_status status =
        mere_unmark_series(model, training.options.last_only, &training.series, 1, &unmarked);
    status = status == MERE_OK ? mere_check_viable(model, &training) : status;
    status = status == MERE_OK ? learn(pupil, &training, predictions) : status;
    free(unmarked);
    return adopt(model, pupil, status);
}

mere_status mere_learn_features(mere_model *model, const mere_series *features,
                                double *predictions) {
    MERE_TRY(mere_training_check(model, &(mere_training){.series = features, .count = 1}));
    mere_model *pupil = NULL;
    MERE_TRY(choose_pupil(model, features->rows, &pupil));
    mere_learner learner;
    mere_status status = mere_learner_init(&learner, pupil, features->rows);
    if (status == MERE_OK) {
        status = mere_learner_take(&learner, features->rows, features->inputs, features->targets,
                                   predictions, 0);
    }
    status = status == MERE_OK ? mere_learner_finish(&learner) : status;
    mere_learner_release(&learner);
    return adopt(model, pupil, status);
}
