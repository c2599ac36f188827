#include "analysis/refit.h"

mere_spec *mere_fresh_readout(const mere_model *model) {
    if (!model->readout) {
        return mere_spec_new("ridge");
    }
    static const char *const learned[] = {"weights", "bias", "support_vectors", "outputs"};
    mere_spec *readout = mere_spec_copy(model->readout->spec);
    for (size_t i = 0; readout->kind && i < MERE_LENGTH(learned); i++) {
        const mere_status status = mere_spec_unset(readout, learned[i]);
        if (status != MERE_OK) {
            return mere_spec_failed(readout, status);
        }
    }
    if (readout->kind) {
        mere_spec_forget(readout);
    }
    return readout;
}

mere_spec *mere_with_readout(const mere_model *model, mere_spec *readout, size_t outputs) {
    const mere_network_options *given = model->spec->options;
    const size_t count = model->body->child_count;
    mere_spec **layers = (mere_spec **)mere_alloc(count + 2, sizeof(mere_spec *));
    if (!layers) {
        return mere_spec_failed(readout, MERE_ENOMEM);
    }
    for (size_t i = 0; i < count; i++) {
        layers[i] = mere_spec_copy(given->layers[i]);
    }
    layers[count] = readout;
    // the real layers come last, since setting a seed drops all that they hold
    mere_spec *network = mere_network(
        mere_list(mere_identity()), .inputs = model->inputs, .outputs = outputs,
        .seed = given->seed, .precision = given->precision, .standardise = given->standardise);
    const mere_status status = mere_spec_set_specs(network, "layers", layers);
    free((void *)layers);
    return status == MERE_OK ? network : mere_spec_failed(network, status);
}

mere_status mere_fit_alone(mere_spec *readout, size_t features, size_t outputs,
                           const mere_series *series, size_t count, const mere_fit_options *options,
                           mere_model **fitted) {
    MERE_TRY(mere_model_new(
        mere_network(mere_list(readout), .inputs = features, .outputs = outputs), fitted));
    return mere_fit(*fitted, NULL, series, count, options);
}
