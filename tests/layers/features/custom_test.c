// A user's own layer: its state, the order of its calls, and its failures.
#include "support/models.h"

#include <threads.h>

// Puts out the input and its running sum, and refuses an input above 100.
static const char *accumulate(void *context, const mere_custom_row *row) {
    (void)context;
    row->output[0] = row->input[0];
    row->output[1] = row->state[0] += row->input[0];
    return row->input[0] > 100 ? "too hot" : NULL;
}

static const mere_callback accumulator = {.step = accumulate};

static mere_model *accumulating(bool any_order) {
    return built(mere_network(
        mere_list(mere_custom(&accumulator, .inputs = 1, .outputs = 2, .state_size = 1,
                              .any_order = any_order, .initial_state = mere_constant(10)))));
}

static void the_model_keeps_and_resets_its_state(void **unused) {
    (void)unused;
    mere_model *model = accumulating(false);
    mere_state *state = rested(model);
    double out[4];
    assert_ok(mere_run(model, state, 2, (double[]){1, 2}, out, NULL));
    assert_all_close(out, ((double[]){1, 11, 2, 13}), 4, 0);
    assert_ok(mere_step(model, state, (double[]){4}, out));
    assert_close(out[1], 17, 0);
    assert_ok(mere_reset(model, state));
    assert_ok(mere_step(model, state, (double[]){4}, out));
    assert_close(out[1], 14, 0);
    mere_state_free(state);
    mere_model_free(model);
}

static void a_failure_is_an_error_that_leaves_the_state(void **unused) {
    (void)unused;
    mere_model *model = accumulating(false);
    mere_state *state = rested(model);
    double out[6];
    assert_refused(mere_run(model, state, 3, (double[]){1, 200, 300}, out, NULL), MERE_EINVAL,
                   "at row 1, a custom layer failed: too hot");
    assert_refused(mere_step(model, state, (double[]){200}, out), MERE_EINVAL, "too hot");
    assert_ok(mere_step(model, state, (double[]){1}, out));
    assert_close(out[1], 11, 0);
    mere_state_free(state);
    mere_model_free(model);
}

static void lanes_keep_their_own_states_and_failures(void **unused) {
    (void)unused;
    enum { COUNT = 40, ROWS = 200 };
    mere_model *model = accumulating(true);
    double *u = zeros((size_t)COUNT * ROWS);
    mere_series series[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        u[s * ROWS + s] = (double)s;
        series[s] = (mere_series){ROWS, u + s * ROWS, NULL};
    }
    double out[COUNT * 2];
    const mere_batch_options last = {.last_only = true};
    assert_ok(mere_run_batch(model, series, COUNT, &last, out));
    for (size_t s = 0; s < COUNT; s++) {
        assert_close(out[2 * s + 1], 10 + (double)s, 0);
    }
    u[17 * ROWS + 3] = 101;  // in a row that is run but not put out
    assert_refused(mere_run_batch(model, series, COUNT, &last, out), MERE_EINVAL,
                   "at row 3 of series 17");
    free(u);
    mere_model_free(model);
}

typedef struct {
    thrd_t caller;
    double calls, limit;
} witness;

static const char *observe(void *context, const mere_custom_row *row) {
    witness *seen = context;
    if (!thrd_equal(thrd_current(), seen->caller) || row->input[0] != seen->calls++) {
        return "out of order";
    }
    row->output[0] = row->input[0] + 1;
    return seen->calls > seen->limit ? "enough" : NULL;
}

// Without the custom layer, this series would be cut into pieces for the lanes and threads.
static void it_sees_each_row_once_in_order_on_the_calling_thread(void **unused) {
    (void)unused;
    enum { ROWS = 6000 };
    witness seen = {thrd_current(), 0, ROWS};
    const mere_callback callback = {.step = observe, .context = &seen};
    mere_model *model = built(
        mere_network(mere_list(mere_custom(&callback), mere_esn(100), mere_esn(1)), .inputs = 1));
    double *u = zeros(ROWS);
    for (size_t t = 0; t < ROWS; t++) {
        u[t] = (double)t;
    }
    double *out = outputs_of(model, NULL, ROWS, u);
    assert_close(seen.calls, ROWS, 0);

    seen = (witness){thrd_current(), 0, 4};
    assert_refused(mere_run(model, NULL, ROWS, u, out, NULL), MERE_EINVAL, "at row 4");
    assert_close(seen.calls, 5, 0);
    free(out);
    free(u);
    mere_model_free(model);
}

static void a_failure_ends_a_forecast_with_its_own_message(void **unused) {
    (void)unused;
    witness seen = {thrd_current(), 0, 3};
    const mere_callback callback = {.step = observe, .context = &seen};
    mere_model *model = built(mere_network(mere_list(mere_custom(&callback, .inputs = 1))));
    mere_state *state = rested(model);
    double out[9];
    assert_refused(mere_forecast(model, state, 9, out, NULL), MERE_EINVAL,
                   "at row 3, a custom layer failed: enough");
    mere_state_free(state);
    mere_model_free(model);
}

static void it_needs_a_function_and_cannot_be_saved(void **unused) {
    (void)unused;
    mere_spec *empty = mere_custom(&(mere_callback){0});
    assert_refused(mere_spec_check(empty), MERE_EINVAL, "no step function");
    mere_spec_free(empty);
    mere_model *model = accumulating(false);
    void *bytes = NULL;
    size_t size = 0;
    assert_refused(mere_save_bytes(model, NULL, &bytes, &size), MERE_EINVAL, "callback");
    mere_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_keeps_and_resets_its_state),
        cmocka_unit_test(a_failure_is_an_error_that_leaves_the_state),
        cmocka_unit_test(lanes_keep_their_own_states_and_failures),
        cmocka_unit_test(it_sees_each_row_once_in_order_on_the_calling_thread),
        cmocka_unit_test(a_failure_ends_a_forecast_with_its_own_message),
        cmocka_unit_test(it_needs_a_function_and_cannot_be_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
