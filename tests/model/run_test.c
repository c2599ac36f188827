// Running: missing values, failures that leave the state alone, feedback, threads and forks.
#include "base/memory.h"
#include "support/models.h"

#include <math.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

// x' = gain x + u
static mere_model *accumulator(double gain) {
    return built(mere_network(
        mere_list(mere_esn(1, .weights = mere_constant(gain), .input_weights = mere_constant(1),
                           .bias = mere_constant(0), .activation = MERE_IDENTITY)),
        .inputs = 1));
}

static void a_missing_input_takes_the_last_known_value(void **unused) {
    (void)unused;
    mere_model *model = accumulator(0);
    mere_state *state = rested(model);
    double *first = outputs_of(model, state, 4, (double[]){NAN, 3, NAN, 5});
    double *second = outputs_of(model, state, 2, (double[]){NAN, 7});
    assert_all_close(first, ((double[]){0, 3, 3, 5}), 4, 0);
    assert_all_close(second, ((double[]){5, 7}), 2, 0);
    free(first);
    free(second);
    mere_state_free(state);
    mere_model_free(model);
}

static bool refuse(void *context, const char *stage, double fraction) {
    (void)context;
    (void)stage;
    (void)fraction;
    return false;
}

static void failures_name_the_step_and_keep_the_state(void **unused) {
    (void)unused;
    mere_model *model = accumulator(1e100);
    mere_state *state = rested(model);
    double out[8];
    assert_ok(mere_step(model, state, &(double){1}, out));
    assert_refused(mere_run(model, state, 3, (double[]){0, 0, INFINITY}, out, NULL), MERE_EINVAL,
                   "input row 2, column 0, is infinite");
    assert_refused(mere_step(model, state, &(double){-INFINITY}, out), MERE_EINVAL, "infinite");
    assert_refused(mere_run(model, state, 8, (double[8]){0}, out, NULL), MERE_ENUMERIC, "step 3");
    assert_refused(mere_forecast(model, state, 8, out, NULL), MERE_ENUMERIC, "step 3");
    assert_refused(mere_run(model, state, 2, (double[2]){0}, out, &(mere_progress){refuse, NULL}),
                   MERE_ECANCELLED, "cancelled");
    assert_ok(mere_run(model, state, 3, (double[3]){0}, out, NULL));
    assert_close(out[0], 1e100, 1e-15);
    assert_refused(mere_step(model, state, &(double){0}, out), MERE_ENUMERIC, "step 4");
    assert_ok(mere_state_neurons(model, state, 0, out));
    assert_close(out[0], 1e300, 1e-15);
    mere_state_free(state);
    mere_model_free(model);
}

static void misuse_is_named(void **unused) {
    (void)unused;
    mere_model *unfitted = built(mere_network(mere_list(mere_esn(20), mere_ridge()), .inputs = 1));
    mere_model *wide = built(mere_network(mere_list(mere_pad()), .inputs = 1));
    mere_state *state = rested(wide);
    double out[40];
    assert_refused(mere_run(unfitted, NULL, 2, (double[2]){0}, out, NULL), MERE_EINVAL,
                   "not fitted");
    assert_ok(mere_features(unfitted, NULL, 2, (double[2]){0}, out, NULL));
    assert_refused(mere_features(unfitted, state, 2, (double[2]){0}, out, NULL), MERE_EINVAL,
                   "another model");
    assert_refused(mere_forecast(wide, state, 2, out, NULL), MERE_EINVAL, "2 outputs and 1 inputs");
    assert_refused(mere_run(wide, state, 2, NULL, out, NULL), MERE_EINVAL, "no inputs");
    mere_state_free(state);
    mere_model_free(wide);
    mere_model_free(unfitted);
}

static void a_forecast_follows_the_last_output(void **unused) {
    (void)unused;
    // y = 2 u + 1
    mere_model *model = built(mere_network(
        mere_list(mere_ridge(.weights = mere_constant(2), .bias = mere_constant(1))), .inputs = 1));
    mere_state *state = rested(model);
    double out[3];
    assert_ok(mere_features(model, state, 3, (double[]){9, 9, 1}, out, NULL));
    assert_ok(mere_forecast(model, state, 2, out, NULL));
    assert_ok(mere_forecast(model, state, 1, out + 2, NULL));
    assert_all_close(out, ((double[]){7, 15, 31}), 3, 0);
    mere_state_free(state);
    mere_model_free(model);
}

static void feedback_is_the_output_of_the_step_before(void **unused) {
    (void)unused;
    // y = 2 (u + y' / 4)
    mere_model *model = built(mere_network(
        mere_list(mere_esn(1, .weights = mere_constant(0), .input_weights = mere_constant(1),
                           .feedback_weights = mere_constant(0.25), .bias = mere_constant(0),
                           .activation = MERE_IDENTITY),
                  mere_ridge(.weights = mere_constant(2))),
        .inputs = 1));
    double *out = outputs_of(model, NULL, 4, (double[]){4, 0, 0, 1});
    assert_all_close(out, ((double[]){8, 4, 2, 3}), 4, 0);
    free(out);
    mere_model_free(model);
}

enum { SHARED_ROWS = 3000 };

typedef struct {
    const mere_model *model;
    const double *inputs;
    double outputs[SHARED_ROWS];
    mere_status status;
} errand;

static void *run_errand(void *context) {
    errand *job = context;
    job->status = mere_run(job->model, NULL, SHARED_ROWS, job->inputs, job->outputs, NULL);
    return NULL;
}

static void threads_and_forks_share_a_model(void **unused) {
    (void)unused;
    mere_model *model = built(
        mere_network(mere_list(mere_esn(100), mere_ridge(.weights = mere_uniform())), .inputs = 1));
    double *inputs = noise(SHARED_ROWS, 1);
    double *wanted = outputs_of(model, NULL, SHARED_ROWS, inputs);
    static errand errands[8];
    pthread_t threads[MERE_LENGTH(errands)];
    for (size_t i = 0; i < MERE_LENGTH(errands); i++) {
        errands[i] = (errand){.model = model, .inputs = inputs};
        assert_int_equal(pthread_create(&threads[i], NULL, run_errand, &errands[i]), 0);
    }
    for (size_t i = 0; i < MERE_LENGTH(errands); i++) {
        pthread_join(threads[i], NULL);
        assert_ok(errands[i].status);
        assert_all_close(errands[i].outputs, wanted, SHARED_ROWS, 0);
    }
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        errands[0].outputs[SHARED_ROWS - 1] = 0;
        run_errand(&errands[0]);
        _exit(errands[0].outputs[SHARED_ROWS - 1] != wanted[SHARED_ROWS - 1]);
    }
    int outcome = -1;
    waitpid(child, &outcome, 0);
    assert_int_equal(outcome, 0);
    free(inputs);
    free(wanted);
    mere_model_free(model);
}

static void a_large_cell_shares_a_step_among_threads(void **unused) {
    (void)unused;
    mere_model *model =
        built(mere_network(mere_list(mere_esn(600, .weights = mere_uniform(0.05))), .inputs = 1));
    double *inputs = noise(5, 1);
    mere_set_threads(1);
    double *wanted = stepped_outputs_of(model, NULL, 5, inputs);
    mere_set_threads(3);
    double *got = stepped_outputs_of(model, NULL, 5, inputs);
    mere_set_threads(0);
    assert_all_close(got, wanted, (size_t)5 * 600, 0);
    free(inputs);
    free(wanted);
    free(got);
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_input_takes_the_last_known_value),
        cmocka_unit_test(failures_name_the_step_and_keep_the_state),
        cmocka_unit_test(misuse_is_named),
        cmocka_unit_test(a_forecast_follows_the_last_output),
        cmocka_unit_test(feedback_is_the_output_of_the_step_before),
        cmocka_unit_test(threads_and_forks_share_a_model),
        cmocka_unit_test(a_large_cell_shares_a_step_among_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
