// What the cells must do beyond the reference vectors: closed forms, limits and refusals.
#include "support/models.h"
#include "support/reference.h"

#include <math.h>

static mere_status status_of(mere_spec *layer, size_t width) {
    mere_model *model = NULL;
    const mere_status status =
        mere_model_new(mere_network(.layers = mere_list(layer), .inputs = width), &model);
    mere_model_free(model);
    return status;
}

// dx/dt = 0.8 (-0.5 x + 1 - x) from 0, over a time of 1
static double solver_error(mere_ode_method method, size_t substeps) {
    double *x =
        applied(mere_continuous_esn(1, .weights = mere_constant(-0.5),
                                    .input_weights = mere_constant(1), .bias = mere_constant(0),
                                    .leak = mere_constant(0.8), .activation = MERE_IDENTITY,
                                    .dt = 0.5, .substeps = substeps, .method = method),
                2, 1, (double[]){1, 1});
    const double error = fabs(x[1] - (1 - exp(-1.2)) / 1.5);
    free(x);
    return error;
}

static void each_solver_converges_at_its_order(void **unused) {
    (void)unused;
    const double orders[] = {[MERE_RK4] = 4, [MERE_HEUN] = 2, [MERE_EULER] = 1};
    for (mere_ode_method method = MERE_RK4; method <= MERE_EULER; method++) {
        assert_close(log2(solver_error(method, 16) / solver_error(method, 32)), orders[method],
                     0.02);
    }
}

static void a_long_time_step_stays_accurate_by_default(void **unused) {
    (void)unused;
    double *u = noise(20, 1);
    double *got = applied(mere_continuous_esn(30, .dt = 8), 20, 1, u);
    double *fine = applied(mere_continuous_esn(30, .dt = 8, .substeps = 500), 20, 1, u);
    assert_all_close(got, fine, 600, 1e-5);
    free(fine);
    free(got);
    free(u);
}

static void each_neuron_has_its_own_proximity(void **unused) {
    (void)unused;
    double *x =
        applied(mere_es2n(2, .weights = mere_constant(0), .bias = mere_constant(0),
                          .input_weights = mere_constant(1), .activation = MERE_IDENTITY,
                          .initial_state = mere_values(1, 2, ((double[]){3, 5})),
                          .proximity = mere_values(1, 2, ((double[]){0.25, 0.5})),
                          .orthogonal_weights = mere_values(2, 2, ((double[]){0, 1, 1, 0}))),
                1, 1, (double[]){8});
    assert_all_close(x, ((double[]){0.75 * 5 + 2, 0.5 * 3 + 4}), 2, 1e-15);
    free(x);
}

static void a_sparse_euler_network_equals_its_dense_form(void **unused) {
    (void)unused;
    enum { N = 300, ROWS = 30 };
    mere_model *model = built(mere_network(.layers = mere_list(mere_eusn(N)), .inputs = 1));
    mere_array w;
    assert_ok(mere_model_weights(model, 0, "weights", &w));
    double *dense = zeros((size_t)N * N);
    for (size_t i = 0; i < N; i++) {
        for (size_t k = w.starts[i]; k < w.starts[i + 1]; k++) {
            dense[i * N + w.columns[k]] = w.values[k];
        }
    }
    double *u = noise(ROWS, 2);
    double *got = outputs_of(model, NULL, ROWS, u);
    double *wanted = applied(mere_eusn(N, .weights = mere_values(N, N, dense)), ROWS, 1, u);
    assert_all_close(got, wanted, (size_t)ROWS * N, 1e-13);
    assert_that(mere_model_about(model).multiply_adds <= (size_t)N * (2 * 10 + 3));
    free(wanted);
    free(got);
    free(u);
    free(dense);
    mere_model_free(model);
}

static void a_linear_memory_passes_its_input_round_a_cycle(void **unused) {
    (void)unused;
    mere_spec *first_only = mere_values(3, 1, ((double[]){1, 0, 0}));
    double *m =
        applied(mere_linear_memory(3, .input_weights = first_only), 4, 1, (double[]){1, 2, 3, 10});
    assert_all_close(m + 6, ((double[]){3, 1.8, 0.81, 10.729, 2.7, 1.62}), 6, 1e-15);
    free(m);
}

static mere_spec *layers_with_every_kind_of_state(void) {
    return mere_chain(mere_delay(2), mere_esn(5, .initial_state = mere_constant(0.5)),
                      mere_eusn(3, .modifiers = mere_list(mere_extend())));
}

static void local_flow_is_a_fresh_run_over_the_horizon(void **unused) {
    (void)unused;
    enum { HORIZON = 70, ROWS = 80, WIDTH = 8 };  // longer than a block
    double *u = noise(ROWS, 3);
    double *got =
        applied(mere_local_flow(layers_with_every_kind_of_state(), .horizon = HORIZON), ROWS, 1, u);
    for (size_t end = HORIZON; end <= ROWS; end++) {
        double *fresh = applied(layers_with_every_kind_of_state(), HORIZON, 1, u + end - HORIZON);
        assert_all_close(got + (end - 1) * WIDTH, fresh + (size_t)(HORIZON - 1) * WIDTH, WIDTH, 0);
        free(fresh);
    }
    free(got);
    free(u);
}

static void automata_follow_wolframs_numbering(void **unused) {
    (void)unused;
    double *rule_30 = applied(mere_automaton(30, .blocks = 1, .block_size = 7, .generations = 2,
                                             .positions = mere_constant(3), .threshold = 0),
                              1, 1, (double[]){0.2});
    assert_all_close(rule_30, ((double[]){0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 0, 0, 1, 0}), 14, 0);
    free(rule_30);

    // in base 3, neighbourhood 002 gives 1, 020 gives 2 and 200 gives 1
    const size_t rule = 9 + 2 * 729 + 387420489;
    double *three = applied(mere_automaton(rule, .blocks = 1, .block_size = 4, .generations = 1,
                                           .colours = 3, .positions = mere_constant(0)),
                            1, 1, (double[]){2});
    assert_all_close(three, ((double[]){2, 1, 0, 1}), 4, 0);
    free(three);

    // only 00001 gives 1, so a lone cell moves two places left
    double *wide = applied(mere_automaton(2, .blocks = 1, .block_size = 6, .generations = 1,
                                          .radius = 2, .positions = mere_constant(1)),
                           1, 1, (double[]){1});
    assert_all_close(wide, ((double[]){0, 0, 0, 0, 0, 1}), 6, 0);
    free(wide);
}

static void automata_refuse_what_they_cannot_run(void **unused) {
    (void)unused;
    assert_refused(status_of(mere_automaton(256), 1), MERE_EINVAL, "the last rule is 255");
    assert_refused(status_of(mere_automaton(.colours = 9, .radius = 3), 1), MERE_EINVAL, "limit");
    assert_refused(status_of(mere_automaton(.block_size = 3), 4), MERE_EINVAL, "block_size");
    assert_refused(status_of(mere_automaton(.positions = mere_constant(1)), 2), MERE_EINVAL,
                   "different whole numbers");
    assert_refused(status_of(mere_automaton(.positions = mere_constant(40)), 1), MERE_EINVAL,
                   "from 0 to 39");
    assert_refused(status_of(mere_automaton(.blocks = 1000000, .block_size = 1000000), 1),
                   MERE_EINVAL, "limit");
    assert_ok(status_of(mere_automaton(.block_size = 5), 5));

    double *out = NULL;
    size_t width = 0;
    assert_refused(mere_apply(mere_local_flow(mere_automaton(90), .horizon = 9), 3, 2,
                              (double[]){0, 1, 1, 1, 0, 0.5}, &out, &width),
                   MERE_EINVAL, "at row 2, automaton: input 1 is 0.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_solver_converges_at_its_order),
        cmocka_unit_test(a_long_time_step_stays_accurate_by_default),
        cmocka_unit_test(each_neuron_has_its_own_proximity),
        cmocka_unit_test(a_sparse_euler_network_equals_its_dense_form),
        cmocka_unit_test(a_linear_memory_passes_its_input_round_a_cycle),
        cmocka_unit_test(local_flow_is_a_fresh_run_over_the_horizon),
        cmocka_unit_test(automata_follow_wolframs_numbering),
        cmocka_unit_test(automata_refuse_what_they_cannot_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
