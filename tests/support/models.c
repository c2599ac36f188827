#include "support/models.h"

mere_model *built(mere_spec *network) {
    mere_model *model = NULL;
    assert_ok(mere_model_new(network, &model));
    return model;
}

mere_state *rested(const mere_model *model) {
    mere_state *state = NULL;
    assert_ok(mere_state_new(model, &state));
    return state;
}

double *outputs_of(const mere_model *model, mere_state *state, size_t rows, const double *inputs) {
    double *outputs = zeros(rows * mere_model_about(model).outputs);
    assert_ok(mere_run(model, state, rows, inputs, outputs, NULL));
    return outputs;
}

double *stepped_outputs_of(const mere_model *model, mere_state *state, size_t rows,
                           const double *inputs) {
    const mere_model_info info = mere_model_about(model);
    mere_state *own = state ? NULL : rested(model);
    double *outputs = zeros(rows * info.outputs);
    for (size_t t = 0; t < rows; t++) {
        assert_ok(mere_step(model, own ? own : state, inputs + t * info.inputs,
                            outputs + t * info.outputs));
    }
    mere_state_free(own);
    return outputs;
}
