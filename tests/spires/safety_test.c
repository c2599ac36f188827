// Bad arguments, failures and large sizes, which Spires meets with a crash or with silence.
#include "spires/configs.h"

#include <pthread.h>
#include <string.h>

#define assert_refuses(field, value)                                                               \
    do {                                                                                           \
        spires_reservoir_config changed = usual();                                                 \
        changed.field = (value);                                                                   \
        refused(changed);                                                                          \
    } while (0)

static void parameters_are_copied_and_can_be_counted(void **unused) {
    (void)unused;
    double *params = zeros(4);
    memcpy(params, usual().neuron_params, 4 * sizeof *params);
    spires_reservoir *r = created(with_neuron(SPIRES_NEURON_LIF_DISCRETE, params));
    params[1] = -5;
    free(params);
    spires_reservoir *kept = created(usual());
    assert_done(spires_train_ridge(r, series(), series() + 1, ROWS, 0.1));
    assert_done(spires_train_ridge(kept, series(), series() + 1, ROWS, 0.1));
    assert_run_alike(r, kept, 0);
    spires_reservoir_destroy(r);
    spires_reservoir_destroy(kept);

    const spires_reservoir_config config =
        with_neuron(SPIRES_NEURON_FLIF_GL, (double[]){1, 0, 0, 12, 0.7, 20, 0.1});
    assert_invalid(spires_reservoir_create_sized(&config, 7, 0, 0, &r));
    assert_non_null(strstr(spires_last_error(), "8 values"));
}

static void failed_training_says_so_and_changes_nothing(void **unused) {
    (void)unused;
    spires_reservoir_config config = usual();
    config.use_washout = 1;
    config.washout = 10;
    spires_reservoir *r = created(config);
    spires_reservoir *untouched = created(config);
    assert_run_alike(r, untouched, 0);
    const double gappy[ROWS] = {[20] = NAN};
    assert_invalid(spires_train_ridge(r, series(), gappy, ROWS, 1));
    assert_invalid(spires_train_ridge(r, gappy, series(), ROWS, 1));
    assert_invalid(spires_train_ridge(r, series(), series(), 0, 1));
    assert_invalid(spires_train_ridge(r, series(), series(), 10, 1));
    assert_invalid(spires_train_ridge(r, series(), series(), ROWS, -1));
    assert_invalid(spires_train_rls(r, series(), series(), ROWS, 0, 1));
    assert_invalid(spires_train_rls(r, series(), series(), ROWS, 1, 0));
    assert_invalid(spires_train_online(r, gappy + 20, 0.1));
    assert_invalid(spires_train_online(r, gappy, -0.1));
    assert_int_not_equal(spires_train_online(r, (double[]){1e300}, 1e300), SPIRES_OK);
    assert_run_alike(r, untouched, 0);

    // with fewer rows than neurons and no penalty, the system is singular, but it has solutions
    double outputs[20];
    assert_done(spires_train_ridge(r, series(), series() + 1, 20, 0));
    assert_done(spires_reservoir_reset(r));
    assert_done(spires_run_into(r, series(), 20, outputs));
    assert_all_close(outputs + 10, series() + 11, 10, 1e-6);
    spires_reservoir_destroy(r);
    spires_reservoir_destroy(untouched);
}

static void forgetting_on_a_weak_input_stays_finite(void **unused) {
    (void)unused;
    enum { LONG = 20000 };
    double *inputs = zeros(LONG);
    for (size_t t = 0; t < LONG; t++) {
        inputs[t] = 0.01 * sin(0.5 * (double)t);
    }
    spires_reservoir *r = created(usual());
    double output = 0;
    assert_done(spires_train_rls(r, inputs, inputs, LONG, 1, 0.95));
    assert_done(spires_compute_output(r, &output));
    assert_close(output, inputs[LONG - 1], 0.01);
    spires_reservoir_destroy(r);
    free(inputs);
}

static void null_is_zeros_or_is_refused(void **unused) {
    (void)unused;
    spires_reservoir *a = created(usual());
    spires_reservoir *b = created(usual());
    assert_done(spires_step(a, NULL));
    assert_done(spires_step(b, (double[]){0}));
    assert_run_alike(a, b, 0);
    assert_refuses(neuron_params, NULL);
    assert_invalid(spires_reservoir_create(NULL, &(spires_reservoir *){NULL}));
    assert_invalid(spires_step(NULL, NULL));
    assert_invalid(spires_compute_output(a, NULL));
    assert_invalid(spires_read_spike_state(a, NULL));
    assert_null(spires_run(a, NULL, 3));
    assert_null(spires_copy_weights(NULL));
    assert_int_equal(spires_num_neurons(NULL) + spires_num_inputs(NULL), 0);
    spires_reservoir_destroy(NULL);
    spires_reservoir_destroy(a);
    spires_reservoir_destroy(b);
}

static void *step_once(void *reservoir) {
    return spires_step(reservoir, series()) == SPIRES_OK ? reservoir : NULL;
}

static void large_reservoirs_need_little_memory_and_stack(void **unused) {
    (void)unused;
    spires_reservoir_config config = usual();
    config.num_neurons = 20000;
    config.connectivity = 3.0 / 20000;
    config.ei_ratio = 1;
    spires_reservoir *r = created(config);
    pthread_attr_t small_stack;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, (size_t)128 * 1024);
    assert_int_equal(pthread_create(&thread, &small_stack, step_once, r), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&small_stack);
    assert_ptr_equal(result, r);
    assert_null(spires_run(r, series(), SIZE_MAX / 4));
    spires_reservoir_destroy(r);

    config.num_neurons = (size_t)1 << 61;
    assert_int_equal(spires_reservoir_create(&config, &r), SPIRES_ERR_ALLOC);
    config.num_neurons = 100000000;
    config.connectivity = 0.5;
    assert_int_equal(spires_reservoir_create(&config, &r), SPIRES_ERR_ALLOC);
}

static void everything_is_validated(void **unused) {
    (void)unused;
    assert_refuses(num_neurons, 0);
    assert_refuses(num_inputs, 0);
    assert_refuses(num_outputs, 0);
    assert_refuses(connectivity_type, 3);
    assert_refuses(synapse_type, -1);
    assert_refuses(neuron_type, 5);
    assert_refuses(spectral_radius, NAN);
    assert_refuses(input_strength, INFINITY);
    assert_refuses(connectivity, 7);
    assert_refuses(ei_ratio, 1.1);
    assert_refuses(dt, 0);
    assert_refuses(dt, 0.3);
    assert_refuses(dt, 2);
    assert_refuses(plasticity_type, SPIRES_PLASTICITY_STDP);
    refused(with_neuron(SPIRES_NEURON_LIF_BIO, (double[]){0, 1, 0, 0}));
    refused(with_neuron(SPIRES_NEURON_LIF_BIO, (double[]){0, 1, 0.4, 0}));
    refused(with_neuron(SPIRES_NEURON_FLIF_GL, (double[]){1, 0, 0, 12, 0.7, 1e300, 0, 0}));
    spires_reservoir_config config = with_stdp();
    config.ei_mode = SPIRES_EI_PER_SYNAPSE;
    refused(config);

    spires_reservoir_destroy(unconnected(usual(), 1e-5));
    spires_reservoir *a = created(usual());
    spires_reservoir *b = created(usual());
    assert_invalid(spires_step(a, (double[]){NAN}));
    assert_null(spires_run(a, (double[]){1, 1, NAN}, 3));
    assert_run_alike(a, b, 0);
    spires_reservoir_destroy(a);
    spires_reservoir_destroy(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_are_copied_and_can_be_counted),
        cmocka_unit_test(failed_training_says_so_and_changes_nothing),
        cmocka_unit_test(forgetting_on_a_weak_input_stays_finite),
        cmocka_unit_test(null_is_zeros_or_is_refused),
        cmocka_unit_test(large_reservoirs_need_little_memory_and_stack),
        cmocka_unit_test(everything_is_validated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
