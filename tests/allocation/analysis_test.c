// Criticality, capacity, conceptors and metrics, with each allocation failed in turn.
#include "support/each_failure.h"

static mere_status criticality(workspace *w) {
    const mere_criticality_options options = {MERE_ONLY_SPIKING_LAYER, .trials = 30, .longest = 5};
    mere_criticality_report report;
    mere_strength_report strengths;
    MERE_TRY(mere_criticality(w->model, SHORT, values, &options, &report));
    mere_criticality_release(&report);
    MERE_TRY(mere_tune_input_strength(w->model, SHORT, values, &options, &w->made, &strengths));
    w->result[0] = strengths.input_strength;
    return mere_firing_rate(w->model, 0, SHORT, values, w->result + 1);
}

static mere_status capacity(workspace *w) {
    return mere_memory_capacity(w->model, &(mere_capacity_options){.lags = 4}, NULL, w->result);
}

static mere_status conceptors(workspace *w) {
    double *first = w->result + 8;
    double *second = first + 36;
    const mere_patterns_options options = {10, NULL, 2, 1e-4, 1e-2, NULL, NULL};
    size_t best = 0;
    MERE_TRY(mere_store_patterns(w->model, pieces, 2, &options, &w->made, first));
    MERE_TRY(mere_compare_apertures(w->made, 2, 5, 2, (double[]){1, 2}, w->result, &best));
    MERE_TRY(mere_conceptor_or(6, first, second, 0, first));
    MERE_TRY(mere_conceptor_morph(6, 2, first, (double[]){0.5, 0.5}, first));
    MERE_TRY(mere_set_conceptor(w->made, first));
    return mere_attenuation(w->made, 2, 5, w->result);
}

static mere_status fit_filtered(workspace *w) {
    return mere_fit_filtered(w->model, pieces, 2, 10, NULL, w->result);
}

static mere_status small_things(workspace *w) {
    size_t width = 0;
    MERE_TRY(mere_apply(mere_polynomial(2), 2, 2, values, (double **)&w->bytes, &width));
    return mere_measure(MERE_METRIC_NRMSE_QUARTILES, MERE_COLUMNS_AVERAGED, 9, 2, values,
                        values + 1, w->result);
}

static void analysis(void **unused) {
    (void)unused;
    fail_each(fitted(spiking), criticality);
    fail_each(built(mere_network(mere_list(mere_esn(5)), .inputs = 1)), capacity);
    fail_each(fitted(plain), conceptors, fit_filtered);
    fail_each(NULL, small_things);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(analysis),
    };
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
