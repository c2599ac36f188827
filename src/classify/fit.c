// Fits a model to sequences: settles its layers, then its penalty, and then trains its readout.
#include "classify/fit.h"

#include "classify/family.h"
#include "layers/readouts/ridge.h"

// The penalty states how large the weights are expected to be, so a sample's serves for all.
enum { LARGEST_SAMPLE = 1024, SAMPLE_STEPS = 1000000 };

typedef struct {
    mere_trial trial;
    double *features, *scales, *kernel, *room;
} calibration;

// What cross-validation found. The score is 0 unless the readout is the ridge that was validated.
typedef struct {
    size_t count;
    double penalty, sharpness, nrmse, accuracy, score;
} findings;

static bool is_ridge(const mere_model *model) {
    return model->readout->ops == &mere_ridge_ops;
}

static mere_status balance(const calibration *c, const mere_ensemble *ensemble, mere_model *model) {
    size_t votes = 0;
    for (size_t b = 0; b < (size_t)MERE_RESERVOIRS * MERE_POOLINGS; b++) {
        votes += ensemble->votes[b / MERE_POOLINGS][b % MERE_POOLINGS];
    }
    size_t first = 0;
    for (size_t r = 0; r < MERE_RESERVOIRS; r++) {
        for (size_t p = 0; p < MERE_POOLINGS; p++) {
            const size_t width = mere_ensemble_width(ensemble, r, p);
            if (width > 0) {
                mere_trial_balance(&c->trial, c->features + first, width, model->features,
                                   (double)ensemble->votes[r][p] / (double)votes,
                                   c->scales + first);
            }
            first += width;
        }
    }
    const mere_array column = {.rows = model->features, .cols = 1, .values = c->scales};
    return mere_spec_set_spec(model->readout->spec, "penalty_scale",
                              mere_spec_of_matrix(mere_matrix_copy(column)));
}

// The features' total variance, near which the search for a penalty starts.
static double spread_of(const calibration *c) {
    const size_t n = c->trial.count;
    double spread = 0;
    for (size_t i = 0; i < n; i++) {
        spread += c->kernel[i * n + i] / (double)n;
    }
    return spread > 0 ? spread : 1;
}

// Other readouts than a ridge borrow the sharpness that a ridge would have.
static mere_status validate(const calibration *c, mere_model *model, findings *found) {
    for (size_t j = 0; j < model->features; j++) {
        c->scales[j] = is_ridge(model) ? mere_ridge_penalty_scale(model->readout, j) : 1;
    }
    mere_trial_kernel(&c->trial, c->features, model->features, model->features, c->scales,
                      c->kernel);
    const mere_ridge_options *given = is_ridge(model) ? model->readout->options : NULL;
    const bool stated = given && mere_spec_has(model->readout->spec, "penalty");
    const mere_mixture kernel = {.added = c->kernel, .factor = 1};
    const double spread = spread_of(c);
    const double penalty =
        stated ? fmax(given->penalty, 1e-8 * spread)
               : mere_trial_descend(&c->trial, kernel, 0.1 * spread, sqrt(10), c->room).penalty;
    *found = (findings){.count = c->trial.count, .penalty = penalty, .sharpness = 1};
    if (isfinite(mere_trial_judge(&c->trial, kernel, penalty, c->room).loss)) {
        found->sharpness = c->trial.classifies ? mere_trial_sharpness(&c->trial, c->room) : 0;
        const bool exact = given && given->intercept && (!stated || penalty == given->penalty);
        found->nrmse = mere_trial_nrmse(&c->trial, c->room);
        found->accuracy = c->trial.classifies ? mere_trial_accuracy(&c->trial, c->room) : NAN;
        found->score = !exact ? 0 : c->trial.classifies ? found->accuracy : found->nrmse;
    }
    return given && !stated ? mere_spec_set_real(model->readout->spec, "penalty", penalty)
                            : MERE_OK;
}

static mere_status calibrate(calibration *c, mere_model *model, const mere_ensemble *ensemble,
                             const mere_progress *progress, findings *found) {
    c->scales = mere_alloc(model->features, sizeof(double));
    c->kernel = mere_alloc(c->trial.count * c->trial.count, sizeof(double));
    c->room = mere_alloc(mere_trial_room(&c->trial), sizeof(double));
    if (!c->scales || !c->kernel || !c->room) {
        return MERE_ENOMEM;
    }
    MERE_TRY(mere_trial_features(&c->trial, model, progress, &c->features));
    MERE_TRY(ensemble ? balance(c, ensemble, model) : MERE_OK);
    return validate(c, model, found);
}

static mere_status examine(mere_model *model, const mere_examples *examples,
                           const mere_ensemble *ensemble, const mere_progress *progress,
                           findings *found) {
    const mere_fit_options options = {.last_only = true, .progress = progress};
    calibration c = {0};
    mere_status status = mere_trial_init(&c.trial, examples, LARGEST_SAMPLE, SAMPLE_STEPS);
    if (status == MERE_OK) {
        status = mere_fit_scaling(model, examples->series, examples->training, &options);
    }
    status = status == MERE_OK ? calibrate(&c, model, ensemble, progress, found) : status;
    mere_trial_release(&c.trial);
    free(c.features);
    free(c.scales);
    free(c.kernel);
    free(c.room);
    return status;
}

mere_status mere_sequences_validate(mere_model *model, const mere_examples *examples,
                                    const mere_progress *progress, mere_score *score) {
    findings found;
    MERE_TRY(examine(model, examples, NULL, progress, &found));
    *score = (mere_score){found.count, found.nrmse, NAN, found.accuracy};
    return found.nrmse > 0 ? MERE_OK : mere_fail(MERE_ENUMERIC, "cross-validation gave no score");
}

static mere_status record(mere_model *model, mere_task_options task, const mere_ensemble *ensemble,
                          const findings *found) {
    char *line = NULL;
    if (ensemble) {
        mere_text text = {0};
        mere_ensemble_describe(ensemble, &text);
        mere_text_add(&text, "penalty %.2g", found->penalty);
        MERE_TRY(mere_text_finish(&text, &line));
    }
    task.written = "";
    task.sequences = true;
    task.chosen = line;
    task.sharpness = found->sharpness;
    task.validation = found->score;
    task.fitted_nrmse = found->nrmse;
    const mere_status status =
        mere_spec_set_spec(model->spec, "task", mere_spec_from_options("task", &task, sizeof task));
    free(line);
    return status;
}

static size_t common_length(const mere_examples *examples) {
    for (size_t s = 1; s < examples->count; s++) {
        if (examples->series[s].rows != examples->series[0].rows) {
            return 0;
        }
    }
    return examples->series[0].rows;
}

mere_status mere_job_fit_sequences(const mere_job *job, const mere_spec *description,
                                   mere_model **model) {
    const mere_examples *examples = &job->examples;
    const mere_task_settings *settings = job->settings;
    mere_ensemble chosen;
    const mere_ensemble *ensemble = description ? NULL : &chosen;
    MERE_TRY(ensemble ? mere_ensemble_choose(job, &chosen) : MERE_OK);
    MERE_TRY(mere_job_build(
        job, ensemble ? mere_ensemble_network(ensemble) : mere_spec_copy(description), model));
    findings found;
    MERE_TRY(examine(*model, examples, ensemble, settings->progress, &found));
    MERE_TRY(mere_fit(*model, NULL, examples->series, examples->training,
                      &(mere_fit_options){.last_only = true, .progress = settings->progress}));
    const mere_checksum checksum = mere_data_checksum(job->data);
    const mere_task_options task = {.input_names = settings->input_names,
                                    .classes = examples->classes,
                                    .missing = settings->missing,
                                    .test_fraction = settings->test ? 0 : settings->test_fraction,
                                    .checksum = checksum.text,
                                    .steps = common_length(examples)};
    return record(*model, task, ensemble, &found);
}
