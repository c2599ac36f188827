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

static void every_other_cell(void **unused) {
    (void)unused;
    check(mere_parallel(
        mere_es2n(17, .proximity = mere_log_uniform(0.1, .high = 1)), mere_res_esn(6, .alpha = 0),
        mere_res_esn(5, .alpha = 1, .beta = 0.2), mere_eusn(30), mere_eusn(4, .leaky = true),
        mere_eusn(4, .step_size = mere_log_uniform(0.1, .high = 1)),
        mere_eiesn(7, .feedback_weights = mere_uniform(0.1), .inhibitory_activation = MERE_RELU),
        mere_additive_eiesn(7, .excitatory_scale = 0.7), mere_linear_memory(9),
        mere_continuous_esn(8, .leak = mere_log_uniform(0.1, .high = 1)),
        mere_continuous_esn(3, .method = MERE_EULER, .dt = 0.2),
        mere_intrinsic_plasticity(6, .leak = mere_constant(0.4), .gain = mere_uniform(2),
                                  .shift = mere_uniform(1)),
        mere_local_plasticity(6, .leak = mere_constant(0.4))));
}

static void replays_automata_and_monomials(void **unused) {
    (void)unused;
    mere_spec *noisy = mere_esn(5, .initial_state = mere_uniform(1), .state_noise = 0.1,
                                .noise_when = MERE_ALWAYS, .feedback_weights = mere_uniform(0.1));
    mere_spec *bits =
        mere_automaton(30, .blocks = 1, .block_size = 4, .generations = 1, .threshold = 0);
    check(mere_parallel(
        mere_local_flow(mere_chain(mere_delay(1, .stride = 2), noisy), .horizon = 3),
        mere_local_flow(mere_local_flow(mere_esn(2), .horizon = 1)),
        mere_chain(bits, mere_automaton(5000000000, .colours = 3, .blocks = 2, .block_size = 6)),
        mere_polynomial(3, .min_degree = 0), mere_polynomial(4, .min_degree = 4),
        mere_chebyshev(4, .min_degree = 2), mere_chebyshev(1, .min_degree = 0)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_esn_with_each_option),
        cmocka_unit_test(every_other_cell),
        cmocka_unit_test(replays_automata_and_monomials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
