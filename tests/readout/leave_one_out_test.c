#include "readout/leave_one_out.h"
#include "support/check.h"

#include <math.h>
#include <string.h>

enum { ROWS = 14, STRIDE = 20, OUTPUTS = 2, OTHERS = 4 };
static const double penalty = 2;

typedef struct {
    double *values, *targets;
    double weights[ROWS], factors[STRIDE];
    size_t columns[STRIDE];
    mere_design design;
} problem;

static void make_problem(problem *p, size_t width) {
    p->values = noise((size_t)ROWS * STRIDE, 1);
    p->targets = noise((size_t)ROWS * OUTPUTS, 2);
    for (size_t j = 0; j < STRIDE; j++) {
        p->columns[j] = STRIDE - 1 - j;
        p->factors[j] = 1 + 0.1 * (double)j;
        p->weights[j % ROWS] = 0.5 + (double)(j % 3);
    }
    p->design = (mere_design){{ROWS, width, STRIDE, p->values, p->columns, p->factors},
                              OUTPUTS,
                              p->targets,
                              .weights = p->weights};
}

static double feature(const problem *p, size_t row, size_t j) {
    return j < p->design.features.width
               ? p->values[row * STRIDE + p->columns[j]] * p->factors[p->columns[j]]
               : 1;
}

// Coordinate descent on all rows but one. The bias comes last.
static void plain_fit(const problem *p, size_t output, size_t without, double *weights) {
    const size_t width = p->design.features.width;
    double residuals[ROWS];
    for (size_t r = 0; r < ROWS; r++) {
        residuals[r] = p->targets[r * OUTPUTS + output];
    }
    memset(weights, 0, (width + 1) * sizeof *weights);
    for (size_t step = 0; step < 1500 * (width + 1); step++) {
        const size_t j = step % (width + 1);
        double curvature = j < width ? penalty : 0;
        double slope = curvature * weights[j];
        for (size_t r = 0; r < ROWS; r++) {
            const double weighted = r == without ? 0 : p->weights[r] * feature(p, r, j);
            slope -= weighted * residuals[r];
            curvature += weighted * feature(p, r, j);
        }
        weights[j] -= slope / curvature;
        for (size_t r = 0; r < ROWS; r++) {
            residuals[r] += slope / curvature * feature(p, r, j);
        }
    }
}

static void check_against_refits(const problem *p, const mere_design *design, double tolerance) {
    const size_t width = design->features.width;
    mere_leave_one_out fit;
    assert_ok(mere_leave_one_out_init(&fit, design));
    mere_leave_one_out_at(&fit, penalty);
    double got[OUTPUTS * (STRIDE + 1)];
    double wanted[STRIDE + 1];
    assert_ok(mere_leave_one_out_weights(&fit, got));
    plain_fit(p, 1, ROWS, wanted);
    assert_all_close(got + width, wanted, width, tolerance);
    assert_close(got[OUTPUTS * width + 1], wanted[width], tolerance);
    for (size_t r = 0; r < design->features.rows; r += 3) {
        plain_fit(p, r % OUTPUTS, r, wanted);
        double estimate = 0;
        for (size_t j = 0; j <= width; j++) {
            estimate += wanted[j] * feature(p, r, j);
        }
        assert_close(fit.best.estimates[r * OUTPUTS + r % OUTPUTS], estimate, tolerance);
    }
    mere_leave_one_out_release(&fit);
}

static void every_form_equals_refitting_without_each_row(void **unused) {
    (void)unused;
    for (size_t width = 5; width < STRIDE; width += 12) {
        problem p;
        make_problem(&p, width);
        check_against_refits(&p, &p.design, 1e-7);
        p.design.precision = MERE_F32;
        check_against_refits(&p, &p.design, 1e-4);

        mere_design first = p.design;
        mere_design last = p.design;
        first.features.rows -= OTHERS;
        last.features.rows = OTHERS;
        last.features.values += first.features.rows * STRIDE;
        last.targets += first.features.rows * OUTPUTS;
        last.weights += first.features.rows;
        mere_gram_sums others;
        assert_ok(mere_gram_sums_init(&others, width, OUTPUTS));
        assert_ok(mere_design_sum(&last, &others));
        first.others = &others;
        check_against_refits(&p, &first, 1e-7);
        mere_gram_sums_release(&others);
        free(p.values);
        free(p.targets);
    }
}

static void the_search_goes_up_for_noise_and_down_for_a_law(void **unused) {
    (void)unused;
    problem p;
    make_problem(&p, 8);
    for (int lawful = 0; lawful < 2; lawful++) {
        for (size_t k = 0; lawful && k < (size_t)ROWS * OUTPUTS; k++) {
            p.targets[k] = 3 + feature(&p, k / OUTPUTS, k % OUTPUTS);
        }
        mere_leave_one_out fit;
        assert_ok(mere_leave_one_out_init(&fit, &p.design));
        mere_leave_one_out_search(&fit, 0, 1);
        assert_that(lawful ? fit.best.error < 1e-6 : fit.best.penalty > fit.trace / ROWS);
        mere_leave_one_out_release(&fit);
    }
    free(p.values);
    free(p.targets);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_equals_refitting_without_each_row),
        cmocka_unit_test(the_search_goes_up_for_noise_and_down_for_a_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
