// Weighted fits of sequences and the dropping of features, with each allocation failed in turn.
#include "support/each_failure.h"

enum { COUNT = 12, STEPS = 7 };

static mere_sequences weighted(void) {
    static mere_series series[COUNT];
    static const char *labels[COUNT];
    static double weights[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        series[s] = (mere_series){STEPS, values + 30 * s, NULL};
        labels[s] = s % 4 ? "common" : "rare";
        weights[s] = s % 4 ? 1 : 2;
    }
    return (mere_sequences){series, COUNT, WIDTH, labels, .weights = weights};
}

static mere_status fit(mere_model **model) {
    mere_spec *network = mere_network(
        mere_list(mere_parallel(mere_chain(mere_convolution(3, .taps = 2), mere_pool(MERE_PPV)),
                                mere_chain(mere_oscillators(2), mere_pool())),
                  mere_ridge()));
    const mere_sequences data = weighted();
    const mere_status status =
        mere_sequences_fit(&data, &(mere_sequences_settings){.description = network}, model);
    mere_spec_free(network);
    return status;
}

static mere_status fit_weighted(workspace *w) {
    MERE_TRY(fit(&w->made));
    return run_made(w);
}

static mere_status drop_features(workspace *w) {
    const mere_sequences data = weighted();
    MERE_TRY(mere_sequences_shrink(w->model, &data, &(mere_shrink_options){2, .force = true},
                                   &w->made, NULL));
    return run_made(w);
}

static void fitting_and_shrinking(void **unused) {
    (void)unused;
    mere_model *model = NULL;
    assert_ok(fit(&model));
    fail_each(model, fit_weighted, drop_features);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fitting_and_shrinking)};
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
