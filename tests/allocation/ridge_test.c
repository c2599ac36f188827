// The ways of fitting ridge that only wide models, gappy targets or clean data take.
#include "readout/fast/mixed_precision.h"
#include "readout/gather.h"
#include "support/each_failure.h"
#include "support/failing.h"

#include <math.h>

enum { MANY = 9 };

static mere_model *network(size_t neurons, mere_spec *readout, size_t outputs) {
    return built(
        mere_network(mere_list(mere_esn(neurons), readout), .inputs = WIDTH, .outputs = outputs));
}

static mere_status fit_mixed(workspace *w) {
    const mere_training training = {&(mere_series){LONG, values, values + WIDTH}, .count = 1};
    const mere_regression regression = {(size_t[]){0, 1}, WIDTH, true, false};
    mere_folds folds = {0};
    mere_solution solution;
    bool solved = false;
    mere_status status = mere_solution_init(&solution, w->model);
    status = status ? status : mere_ridge_folds(&folds, &training, WIDTH, NULL, 0);
    const mere_mixed_fit fit = {w->model, &training,   mere_folds_sorter(&folds),
                                LONG,     &regression, 1};
    status = status ? status : mere_fit_mixed(&fit, &solution, &solved);
    assert_int_equal(solved, status == MERE_OK);
    w->result[0] = solved ? solution.bias->values[0] : 0;
    mere_solution_release(&solution);
    free(folds.borders);
    return status;
}

static void rounded_sums(void **unused) {
    (void)unused;
    fail_each(network(70, mere_ridge(1), WIDTH), fit_mixed);
}

static mere_status fit_around_gaps(workspace *w) {
    double targets[SHORT * MANY];
    for (size_t k = 0; k < MERE_LENGTH(targets); k++) {
        targets[k] = k % (MANY + 1) ? values[k] : NAN;
    }
    MERE_TRY(mere_fit(w->model, w->state, &(mere_series){SHORT, values, targets}, 1, NULL));
    stop_failing();
    return mere_step(w->model, w->state, values, w->result);
}

static void targets_that_lack_different_rows(void **unused) {
    (void)unused;
    fail_each(network(4, mere_ridge(), MANY), fit_around_gaps);
}

static mere_status fit_and_step(workspace *w) {
    MERE_TRY(mere_fit(w->model, w->state, &(mere_series){SHORT, values, values + WIDTH}, 1, NULL));
    stop_failing();
    return mere_step(w->model, w->state, values, w->result);
}

static void the_orthogonal_solver(void **unused) {
    (void)unused;
    fail_each(network(4, mere_ridge(.solver = MERE_SOLVER_ORTHOGONAL), WIDTH), fit_and_step);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounded_sums),
        cmocka_unit_test(targets_that_lack_different_rows),
        cmocka_unit_test(the_orthogonal_solver),
    };
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
