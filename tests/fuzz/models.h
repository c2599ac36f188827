// What the fuzzers of descriptions and of model files do with a model that they have been given.
#ifndef TESTS_FUZZ_MODELS_H
#define TESTS_FUZZ_MODELS_H

#include "fuzz.h"

enum { STEPS = 3, SMALL = 10000 };

// Each call may refuse, as for a state that diverges.
static inline void drive(mere_model *model, mere_state *state) {
    static const double inputs[STEPS * SMALL] = {1, -2, 3, 0.5};
    static double outputs[STEPS * SMALL];
    const mere_model_info about = mere_model_about(model);
    const mere_series rows = {STEPS, inputs, inputs};
    mere_run(model, state, STEPS, inputs, outputs, NULL);
    mere_task_forecast(model, &(mere_data){&rows, 1, about.inputs, .targets = about.outputs}, 1,
                       NULL, outputs);
    mere_sequences_predict(model, &(mere_sequences){&rows, 1, .channels = about.inputs}, NULL,
                           outputs, NULL);
    mere_adapt(model, state, STEPS, inputs, NULL, NULL);
    if (about.features < 100) {
        mere_learn(model, state, &rows, NULL, outputs);
    }
}

// What is saved must load again.
static inline void try_model(mere_model *model, mere_state *state) {
    const mere_model_info about = mere_model_about(model);
    if (about.inputs + about.features + about.outputs + about.state_size + about.multiply_adds >=
        SMALL) {
        return;
    }
    void *bytes = NULL;
    size_t size = 0;
    mere_model *again = NULL;
    if (mere_save_bytes(model, state, &bytes, &size) == MERE_OK) {
        require(mere_load_bytes(bytes, size, &again, NULL) == MERE_OK, "loading what was saved");
    }
    drive(model, state);
    mere_model_free(again);
    free(bytes);
}

#endif
