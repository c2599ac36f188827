// Conceptors between a model's features and its readout.
#include "analysis/refit.h"
#include "layers/readouts/linear.h"
#include "linalg/dense.h"
#include "readout/training.h"

static mere_status check_model(const mere_model *model) {
    if (!model || !model->readout || model->readout->ops->pack != mere_linear_pack) {
        return mere_fail(MERE_EINVAL, "filtering needs a model with a linear readout");
    }
    return model->feedback || ((const mere_network_options *)model->spec->options)->standardise
               ? mere_fail(MERE_EINVAL, "filtering needs a model without feedback or "
                                        "\"standardise\"")
               : MERE_OK;
}

static mere_status filter_series(const mere_model *model, const mere_series *series,
                                 double aperture, const mere_fit_options *options,
                                 double *conceptor, double *filtered) {
    const size_t n = model->features;
    if (series->rows <= options->warmup) {
        return mere_fail(MERE_EINVAL, "a warmup of %zu rows leaves none of a series of %zu",
                         options->warmup, series->rows);
    }
    double *features = mere_alloc(series->rows, n * sizeof *features);
    if (!features) {
        return MERE_ENOMEM;
    }
    mere_status status =
        mere_features(model, NULL, series->rows, series->inputs, features, options->progress);
    if (status == MERE_OK) {
        status = mere_correlation(series->rows - options->warmup, n, features + options->warmup * n,
                                  conceptor);
    }
    status = status == MERE_OK ? mere_conceptor(n, conceptor, aperture, conceptor) : status;
    if (status == MERE_OK) {
        mere_dense_product(MERE_A_BT, series->rows, n, n, features, conceptor, filtered);
    }
    free(features);
    return status;
}

static mere_status fit_readout(mere_model *model, const mere_series *filtered, size_t count,
                               const mere_fit_options *options) {
    mere_model *alone = NULL;
    mere_model *whole = NULL;
    mere_status status = mere_fit_alone(mere_fresh_readout(model), model->features, model->outputs,
                                        filtered, count, options, &alone);
    if (status == MERE_OK) {
        mere_spec *readout = mere_spec_copy(alone->readout->spec);
        status = mere_model_new(mere_with_readout(model, readout, model->outputs), &whole);
    }
    if (status == MERE_OK) {
        mere_model_swap(model, whole);
    }
    mere_model_free(whole);
    mere_model_free(alone);
    return status;
}

mere_status mere_fit_filtered(mere_model *model, const mere_series *series, size_t count,
                              double aperture, const mere_fit_options *options,
                              double *conceptors) {
    const mere_training training = {
        .series = series, .count = count, .options = options ? *options : (mere_fit_options){0}};
    MERE_TRY(check_model(model));
    MERE_TRY(mere_training_check(model, &training));
    if (!conceptors) {
        return mere_fail(MERE_EINVAL, "there is no room for the conceptors");
    }
    const size_t n = model->features;
    size_t rows = 0;
    for (size_t s = 0; s < count; s++) {
        rows += series[s].rows;
    }
    double *features = mere_alloc(rows, n * sizeof *features);
    mere_series *filtered = mere_clone(series, count, sizeof *series);
    mere_status status = features && filtered ? MERE_OK : MERE_ENOMEM;
    for (size_t s = 0, used = 0; status == MERE_OK && s < count; used += series[s++].rows) {
        filtered[s].inputs = features + used * n;
        status = filter_series(model, &series[s], aperture, &training.options,
                               conceptors + s * n * n, features + used * n);
    }
    status = status == MERE_OK ? fit_readout(model, filtered, count, options) : status;
    free(filtered);
    free(features);
    return status;
}

// The readout's weights times the conceptor, or a spec that carries an error.
static mere_spec *weights_through(const mere_model *model, const double *conceptor) {
    const size_t n = model->features;
    mere_matrix *weights = mere_matrix_copy_dense(mere_layer_matrix(model->readout, "weights"));
    double *product = mere_alloc(model->outputs, n * sizeof *product);
    mere_spec *spec = NULL;
    if (weights && product) {
        mere_dense_product(MERE_A_B, model->outputs, n, n, weights->values, conceptor, product);
        spec =
            mere_weights_from(&(mere_array){.rows = model->outputs, .cols = n, .values = product});
    }
    free(product);
    mere_matrix_free(weights);
    return spec ? spec : mere_spec_of_matrix(NULL);
}

mere_status mere_filter_features(const mere_model *model, const double *conceptor,
                                 mere_model **filtered) {
    if (!conceptor || !filtered) {
        return mere_fail(MERE_EINVAL, "the conceptor or the place for the model is NULL");
    }
    *filtered = NULL;
    MERE_TRY(check_model(model));
    MERE_TRY(mere_model_check_ready(model));
    mere_spec *readout = mere_spec_copy(model->readout->spec);
    const mere_status status =
        mere_spec_set_spec(readout, "weights", weights_through(model, conceptor));
    if (status != MERE_OK) {
        mere_spec_free(readout);
        return status;
    }
    return mere_model_new(mere_with_readout(model, readout, model->outputs), filtered);
}
