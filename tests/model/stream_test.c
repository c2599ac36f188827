// Cutting a series into pieces must never change a result: single steps are the truth.
#include "model/plan.h"
#include "model/stream.h"
#include "support/models.h"

#include <string.h>

enum { ROWS = 12000 };

static mere_model *reservoir(double radius, double leak, double bias) {
    return built(
        mere_network(mere_list(mere_esn(40, .weights = mere_sparse(.radius = radius),
                                        .input_weights = mere_uniform(1),
                                        .bias = mere_uniform(bias), .leak = mere_constant(leak)),
                               mere_ridge(.weights = mere_uniform(1))),
                     .inputs = 1));
}

static size_t lead_of(const mere_model *model, const double *inputs) {
    const mere_stream stream = {.series = &(mere_series){ROWS, inputs, NULL}, .count = 1};
    mere_state *state = rested(model);
    size_t lead = 0;
    assert_ok(mere_measure_lead(model, &stream, state, (mere_pass){0}, &lead));
    mere_state_free(state);
    return lead;
}

static void check_like_steps(const mere_model *model, const double *inputs) {
    double *wanted = stepped_outputs_of(model, NULL, ROWS, inputs);
    for (size_t threads = 1; threads <= 5; threads += 2) {
        mere_set_threads(threads);
        mere_state *state = rested(model);
        double *most = outputs_of(model, state, ROWS - 9, inputs);
        double *rest = outputs_of(model, state, 9, inputs + ROWS - 9);
        assert_all_close(most, wanted, ROWS - 9, 1e-11);
        assert_all_close(rest, wanted + ROWS - 9, 9, 1e-11);
        free(most);
        free(rest);
        mere_state_free(state);
    }
    mere_set_threads(0);
    free(wanted);
}

static void a_forgetful_model_is_cut(void **unused) {
    (void)unused;
    double *inputs = noise(ROWS, 1);
    mere_model *model = reservoir(0.9, 0.7, 0.5);
    assert_in_range(lead_of(model, inputs), 30, 600);
    check_like_steps(model, inputs);

    // the last known input has to be carried across seams too
    for (size_t t = 500; t < ROWS - 500; t++) {
        inputs[t] = NAN;
    }
    check_like_steps(model, inputs);
    mere_model_free(model);
    free(inputs);
}

static void a_model_that_does_not_forget_runs_in_order(void **unused) {
    (void)unused;
    double *inputs = noise(ROWS, 2);
    mere_model *model = reservoir(0.9, 1e-4, 0.5);
    assert_that(lead_of(model, inputs) == MERE_NEVER);
    check_like_steps(model, inputs);
    mere_model_free(model);
    free(inputs);
}

static void stops_give_the_states_that_steps_reach(void **unused) {
    (void)unused;
    enum { STOPS = 240, APART = 2 * ROWS / STOPS };
    double *inputs = noise(ROWS + 1, 3);
    mere_model *model = reservoir(0.9, 0.7, 0.5);
    double *wanted = stepped_outputs_of(model, NULL, ROWS + 1, inputs);
    double *outputs = zeros(2 * (size_t)ROWS);
    mere_stop stops[STOPS];
    for (size_t k = 0; k < STOPS; k++) {
        const size_t place = k * APART + (k % 2 ? APART - 1 : 0);
        stops[k] = (mere_stop){place / ROWS, place % ROWS, rested(model)};
    }
    const mere_series series[] = {{ROWS, inputs, NULL}, {ROWS, inputs, NULL}};
    assert_ok(mere_stream_run(
        model, &(mere_stream){series, 2, .out = outputs, .stops = stops, .stop_count = STOPS}));
    for (const mere_stop *stop = stops; stop < stops + STOPS; stop++) {
        double next = 0;
        assert_ok(mere_step(model, stop->state, inputs + stop->row + 1, &next));
        assert_close(next, wanted[stop->row + 1], 1e-11);
        mere_state_free(stop->state);
    }
    mere_model_free(model);
    free(inputs);
    free(wanted);
    free(outputs);
}

static void a_fed_back_output_near_zero_spoils_no_seam(void **unused) {
    (void)unused;
    mere_model *model =
        built(mere_network(mere_list(mere_esn(5, .feedback_weights = mere_uniform(1)),
                                     mere_ridge(.weights = mere_uniform(1))),
                           .inputs = 1));
    mere_state *a = rested(model);
    mere_state *b = rested(model);
    assert_ok(mere_state_set_output(model, a, &(double){1e-4}));
    assert_ok(mere_state_set_output(model, b, &(double){1e-4 + 1e-16}));
    assert_that(mere_state_distance(model, a, b) <= mere_seam_tolerance(model));
    assert_ok(mere_state_set_output(model, b, &(double){1e-4 + 1e-12}));
    assert_that(mere_state_distance(model, a, b) > mere_seam_tolerance(model));
    mere_state_free(a);
    mere_state_free(b);
    mere_model_free(model);
}

// A neuron that a strong input sets, and that then keeps its sign: the probe is misled.
static mere_model *latch(void) {
    return built(mere_network(
        mere_list(mere_esn(1, .weights = mere_constant(2), .input_weights = mere_constant(1),
                           .bias = mere_constant(0.01))),
        .inputs = 1));
}

static double *setting_then_silent(void) {
    double *inputs = zeros(ROWS);
    for (size_t t = 0; t < 400; t++) {
        inputs[t] = -5;
    }
    return inputs;
}

static void seams_catch_what_the_probe_missed(void **unused) {
    (void)unused;
    double *inputs = setting_then_silent();
    mere_model *model = latch();
    assert_in_range(lead_of(model, inputs), 1, 100);
    check_like_steps(model, inputs);
    mere_model_free(model);
    free(inputs);
}

typedef struct {
    double values[ROWS];
    size_t taken, restarts;
} tally;

static mere_status take(void *context, const mere_row *rows, size_t count) {
    tally *seen = context;
    for (size_t r = 0; r < count; r++) {
        seen->values[rows[r].row] += rows[r].values[0];
    }
    seen->taken += count;
    return MERE_OK;
}

static void restart(void *context) {
    tally *seen = context;
    *seen = (tally){.restarts = seen->restarts + 1};
}

static void a_consumer_gets_each_row_once(void **unused) {
    (void)unused;
    enum { SKIP = 2000 };
    mere_model *models[] = {reservoir(0.9, 1, 0.5), latch()};
    double *series[] = {noise(ROWS, 5), setting_then_silent()};
    for (size_t m = 0; m < MERE_LENGTH(models); m++) {
        double *inputs = series[m];
        static tally seen;
        memset(&seen, 0, sizeof seen);
        assert_ok(
            mere_stream_run(models[m], &(mere_stream){.series = &(mere_series){ROWS, inputs, NULL},
                                                      .count = 1,
                                                      .skip = SKIP,
                                                      .consumer = {take, restart, &seen, 100}}));
        double *wanted = stepped_outputs_of(models[m], NULL, ROWS, inputs);
        assert_int_equal(seen.taken, ROWS - SKIP);
        assert_int_equal(seen.restarts, m);
        assert_all_close(seen.values + SKIP, wanted + SKIP, ROWS - SKIP, 1e-11);
        free(wanted);
        free(inputs);
        mere_model_free(models[m]);
    }
}

static void any_mix_of_lengths_equals_each_alone(void **unused) {
    (void)unused;
    double *inputs = noise(ROWS, 3);
    double *lengths = noise(400, 4);
    double *out = zeros((size_t)40 * ROWS);
    mere_model *model = reservoir(0.8, 1, 0.5);
    for (size_t count = 1; count <= 40; count += 3) {
        mere_set_threads(1 + count % 4);
        mere_series series[40];
        for (size_t s = 0; s < count; s++) {
            const size_t rows = (size_t)(pow(lengths[9 * count + s], 12) * 6000);
            series[s] = (mere_series){rows, inputs + 7 * s, NULL};
        }
        assert_ok(mere_run_batch(model, series, count, NULL, out));
        const double *got = out;
        for (size_t s = 0; s < count; got += series[s++].rows) {
            double *wanted = stepped_outputs_of(model, NULL, series[s].rows, series[s].inputs);
            if (series[s].rows > 0) {
                assert_all_close(got, wanted, series[s].rows, 1e-11);
            }
            free(wanted);
        }
    }
    mere_set_threads(0);
    mere_model_free(model);
    free(inputs);
    free(lengths);
    free(out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forgetful_model_is_cut),
        cmocka_unit_test(stops_give_the_states_that_steps_reach),
        cmocka_unit_test(a_model_that_does_not_forget_runs_in_order),
        cmocka_unit_test(a_fed_back_output_near_zero_spoils_no_seam),
        cmocka_unit_test(seams_catch_what_the_probe_missed),
        cmocka_unit_test(a_consumer_gets_each_row_once),
        cmocka_unit_test(any_mix_of_lengths_equals_each_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
