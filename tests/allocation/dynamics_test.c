// Fields, ensembles, rollouts and Lyapunov exponents, with each allocation failed in turn.
#include "support/each_failure.h"
#include "support/failing.h"

static mere_status fit_rows(workspace *w, size_t rows) {
    MERE_TRY(mere_fit(w->model, w->state, &(mere_series){rows, values, values + WIDTH}, 1, NULL));
    stop_failing();
    return mere_step(w->model, w->state, values, w->result);
}

static mere_status fit_short(workspace *w) {
    return fit_rows(w, SHORT);
}

static mere_status fit_long(workspace *w) {
    return fit_rows(w, LONG);
}

static mere_status spread(workspace *w) {
    return mere_forecast_spread(w->model, w->state, 3, NULL, w->result, NULL);
}

static mere_status lyapunov(workspace *w) {
    mere_lyapunov_report report;
    MERE_TRY(mere_lyapunov(w->model, 5, values, &(mere_lyapunov_options){.steps = 10}, &report));
    w->result[0] = report.exponents[0];
    return MERE_OK;
}

static void dynamics(void **unused) {
    (void)unused;
    fail_each(fitted("{\"inputs\": 2, \"standardise\": true, \"layers\": [{\"type\": \"ensemble\", "
                     "\"members\": 2, \"layers\": [{\"type\": \"ridge\", \"penalty\": 1}]}]}"),
              fit_short, spread);
    fail_each(built(mere_network(mere_list(mere_field(mere_list(mere_ridge(1)))), WIDTH)),
              fit_short);
    fail_each(built(mere_network(mere_list(mere_ridge(.solver = MERE_SOLVER_ORTHOGONAL)), WIDTH)),
              fit_long);
    fail_each(fitted(plain), lyapunov);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(dynamics)};
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
