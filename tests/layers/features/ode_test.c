#include "support/models.h"

#include <math.h>

enum { ROWS = 40 };

static const char *relax(void *context, const mere_custom_row *row) {
    (void)context;
    row->output[0] = row->input[0] - row->state[0];
    row->output[1] = 1;
    return row->input[0] > 9 ? "too hot" : NULL;
}

static const mere_callback callback = {.step = relax};

static double error_of(mere_ode_method method, size_t substeps) {
    double *inputs = noise(ROWS, 0);
    mere_spec *layer = mere_ode(&callback, 2, .dt = 0.5, .substeps = substeps, .method = method,
                                .initial_state = mere_constant(2));
    mere_model *model = built(mere_network(mere_list(layer), 1));
    double *got = outputs_of(model, NULL, ROWS, inputs);
    double exact = 2;
    double worst = 0;
    for (size_t t = 0; t < ROWS; t++) {
        exact = inputs[t] + (exact - inputs[t]) * exp(-0.5);
        worst = fmax(worst, fabs(got[2 * t] - exact));
        assert_close(got[2 * t + 1], 2.5 + 0.5 * (double)t, 1e-12);
    }
    assert_refused(mere_run(model, NULL, 2, (double[]){0, 10}, got, NULL), MERE_EINVAL, "too hot");
    mere_model_free(model);
    free(got);
    free(inputs);
    return worst;
}

static void each_method_converges_at_its_order(void **unused) {
    (void)unused;
    const double orders[] = {[MERE_RK4] = 4, [MERE_HEUN] = 2, [MERE_EULER] = 1};
    for (mere_ode_method method = MERE_RK4; method <= MERE_EULER; method++) {
        assert_close(log2(error_of(method, 8) / error_of(method, 16)), orders[method], 0.05);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_method_converges_at_its_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
