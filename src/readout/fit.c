// Hands a model to its readout's trainer, and keeps the outcome only if all went well.
#include "readout/training.h"

#include "model/missing.h"
#include "model/needs.h"
#include "readout/viability.h"

#include <string.h>

static const struct {
    const char *readout;
    mere_trainer *train;
} trainers[] = {
    {"ridge", mere_train_ridge}, {"rls", mere_train_online},  {"lms", mere_train_online},
    {"svr", mere_train_svr},     {"field", mere_train_parts}, {"ensemble", mere_train_parts},
};

mere_status mere_train_up_to_readout(mere_model *model, const mere_training *training) {
    MERE_TRY(mere_training_check(model, training));
    MERE_TRY(mere_train_scaling(model, training));
    MERE_TRY(mere_train_plasticity(model, training, NULL));
    // each part is checked as it is fitted
    MERE_TRY(model->readout->parts ? MERE_OK : mere_check_viable(model, training));
    return mere_train_thresholds(model, training);
}

static mere_status keep_excerpt(mere_model *model, const mere_training *training) {
    const mere_excerpt_source source = {training->series,
                                        training->count,
                                        model->inputs,
                                        model->outputs,
                                        model->features,
                                        training->options.warmup,
                                        training->options.last_only};
    mere_excerpt *earlier = model->excerpt;  // which may hold these very series
    model->excerpt = NULL;
    const mere_status status =
        mere_model_about(model).neurons > 0 ? mere_excerpt_new(&source, &model->excerpt) : MERE_OK;
    mere_excerpt_free(earlier);
    return status;
}

mere_status mere_train(mere_model *model, const mere_training *training) {
    MERE_TRY(mere_train_up_to_readout(model, training));
    const char *name = model->readout->ops->kind.name;
    for (size_t i = 0; i < MERE_LENGTH(trainers); i++) {
        if (strcmp(trainers[i].readout, name) == 0) {
            MERE_TRY(trainers[i].train(model, training));
            MERE_TRY(keep_excerpt(model, training));
            return mere_training_finish(model, training);
        }
    }
    return mere_fail(MERE_EINVAL, "a %s readout cannot be fitted", name);
}

// A lower bound on what each trainer checks exactly, once the features are known.
static double least_reals_to_fit(const char *readout, double features, double rows) {
    const double rank = fmin(rows, features);
    return strcmp(readout, "ridge") == 0 ? rank * (features + rank)
           : strcmp(readout, "rls") == 0 ? features * features
           : strcmp(readout, "svr") == 0 ? 3 * rows * features
                                         : 0;
}

mere_status mere_fit_check(const mere_spec *network, size_t rows) {
    MERE_TRY(mere_spec_check(network));
    if (network->kind != &mere_network_kind) {
        return MERE_OK;  // building says what is wrong with it
    }
    const mere_needs least = mere_least_needs(network, 1);
    const char *readout = least.readout ? least.readout->kind->name : "";
    const double reals = least_reals_to_fit(readout, least.features, (double)rows);
    char purpose[128];
    snprintf(purpose, sizeof purpose, "fitting %s on %.0f or more features and %zu rows", readout,
             least.features, rows);
    return mere_require_memory(least.bytes + reals * sizeof(double), purpose);
}

static mere_status on_a_copy(mere_trainer *work, mere_model *model, mere_state *state,
                             const mere_series *series, size_t count,
                             const mere_fit_options *options) {
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    MERE_TRY(state ? mere_state_check(model, state) : MERE_OK);
    mere_training training = {
        .series = series, .count = count, .options = options ? *options : (mere_fit_options){0}};
    MERE_TRY(mere_training_check_each(&training));
    mere_model *copy = NULL;
    void *unmarked = NULL;
    MERE_TRY(
        mere_unmark_series(model, training.options.last_only, &training.series, count, &unmarked));
    mere_status status = mere_model_copy(model, &copy);
    status = status == MERE_OK && state ? mere_state_new(copy, &training.end) : status;
    status = status == MERE_OK ? work(copy, &training) : status;
    status = status == MERE_OK ? mere_forget_split(copy) : status;
    status = status == MERE_OK && state ? mere_state_copy(state, training.end) : status;
    if (status == MERE_OK) {
        mere_model_swap(model, copy);
    }
    mere_state_free(training.end);
    mere_model_free(copy);
    free(unmarked);
    return status;
}

mere_status mere_fit(mere_model *model, mere_state *state, const mere_series *series, size_t count,
                     const mere_fit_options *options) {
    return on_a_copy(mere_train, model, state, series, count, options);
}

mere_status mere_fit_scaling(mere_model *model, const mere_series *series, size_t count,
                             const mere_fit_options *options) {
    return on_a_copy(mere_train_up_to_readout, model, NULL, series, count, options);
}

mere_status mere_fit_plasticity(mere_model *model, mere_state *state, const mere_series *series,
                                size_t count, const mere_fit_options *options) {
    return on_a_copy(mere_train_plasticity_alone, model, state, series, count, options);
}
