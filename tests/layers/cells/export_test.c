// Exported cells must compute what the library does.
#include "support/exported.h"
#include "support/models.h"

// Compiling is slow, so the layers run side by side in one model, which has feedback to offer.
static void check(mere_spec *layers) {
    enum { ROWS = 40, INPUTS = 3 };
    double *inputs = noise((size_t)ROWS * INPUTS, 1);
    for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
        mere_spec *readout =
            mere_ridge(.weights = mere_uniform(0.2), .bias = mere_uniform(1), .outputs = 2);
        mere_model *model = built(mere_network(mere_list(mere_spec_copy(layers), readout),
                                               .inputs = INPUTS, .precision = precision));
        assert_export_matches(model, ROWS, inputs, precision == MERE_F32 ? 1e-4 : 1e-12);
        mere_model_free(model);
    }
    mere_spec_free(layers);
    free(inputs);
}

static void the_esn_with_each_option(void **unused) {
    (void)unused;
    check(mere_parallel(
        mere_esn(40), mere_esn(5, .leak = mere_constant(0.3), .activation = MERE_SOFTMAX),
        mere_esn(6, .leak = mere_log_uniform(0.1, .high = 1), .initial_state = mere_uniform(1),
                 .modifiers = mere_list(mere_nlat2(), mere_extend())),
        mere_esn(3, .activation = MERE_SIGMOID, .state_noise = 1),
        mere_esn(3, .activation = MERE_RELU), mere_esn(3, .activation = MERE_SOFTPLUS),
        mere_esn(3, .activation = MERE_IDENTITY, .bias = mere_constant(0)),
        mere_esn(19, .feedback_weights = mere_uniform(0.3), .noise_when = MERE_ALWAYS,
                 .state_noise = 0.1, .input_noise = 0.2, .feedback_noise = 0.3)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_esn_with_each_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
