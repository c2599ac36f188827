#include "linalg/spectral.h"
#include "support/matrices.h"
#include "support/vectors.h"
#include "weights/weights.h"

#include <pthread.h>

static double radius_of(mere_spec *weights, size_t n, uint64_t seed) {
    mere_matrix *matrix = NULL;
    double radius = NAN;
    assert_ok(mere_weights_draw(weights, n, n, seed, NULL, &matrix));
    assert_ok(mere_matrix_radius(matrix, NULL, &radius));
    mere_matrix_free(matrix);
    mere_spec_free(weights);
    return radius;
}

static void random_matrices_agree_with_all_their_eigenvalues(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 40; seed++) {
        const size_t n = 20 + 4 * seed;
        const size_t degrees[] = {1, 2, 3, 10, n};
        mere_spec *spec =
            mere_sparse(.degree = degrees[seed % 5], .scale = 1, .dale = seed % 4 == 0);
        double *dense = filled(mere_spec_copy(spec), n, n, seed);
        assert_close(radius_of(spec, n, seed), plain_radius(n, dense), 1e-8);
        free(dense);
    }
}

static void structured_matrices_have_their_closed_forms(void **state) {
    (void)state;
    assert_close(radius_of(mere_delay_line(), 50000, 0), 0, 0);
    assert_close(radius_of(mere_simple_cycle(mere_signs()), 50000, 0), 0.1, 0);
    assert_close(radius_of(mere_self_loop_forward(.self = mere_constant(-2)), 5000, 0), 2, 0);
    assert_close(radius_of(mere_self_loop_cycle(), 5000, 0), 0.2, 1e-12);
    assert_close(radius_of(mere_orthogonal(0.7), 150, 0), 0.7, 1e-12);
    assert_close(radius_of(mere_constant(-0.5), 100, 0), 50, 1e-12);
    assert_close(radius_of(mere_block_diagonal(.size = 7), 100, 0), 7, 1e-12);
}

// The eigenvalues are 0.1 + 0.1 z, where z^n is the product of the signs: the largest moduli differ
// only in the fifth digit.
static void a_crowded_ring_has_its_closed_form(void **state) {
    (void)state;
    const size_t n = 600;
    for (uint64_t seed = 0; seed < 2; seed++) {
        double *dense = filled(mere_self_loop_cycle(mere_signs()), n, n, seed);
        double sign = 1;
        for (size_t k = 0; k < n * n; k++) {
            sign *= dense[k] < 0 ? -1 : 1;
        }
        assert_close(radius_of(mere_self_loop_cycle(mere_signs()), n, seed),
                     sign > 0 ? 0.2 : 0.2 * cos(M_PI / 2 / (double)n), 1e-9);
        free(dense);
    }
}

static void nearly_orthogonal_matrices_agree_with_all_their_eigenvalues(void **state) {
    (void)state;
    const size_t n = 100;
    for (uint64_t seed = 0; seed < 12; seed++) {
        double *dense = filled(mere_orthogonal(1), n, n, seed);
        double *noise = filled(mere_normal(1e-5), n, n, seed);
        for (size_t k = 0; k < n * n; k++) {
            dense[k] += noise[k];
        }
        double radius = NAN;
        assert_ok(
            mere_spectral_radius(&(mere_array){.rows = n, .cols = n, .values = dense}, 1, &radius));
        assert_close(radius, plain_radius(n, dense), 5e-7);
        free(dense);
        free(noise);
    }
}

// Rounding moves these eigenvalues so far that LAPACK alone is wrong in the first digit.
static void lopsided_lines_have_their_closed_form(void **state) {
    (void)state;
    for (size_t n = 30; n <= 300; n += 135) {
        const double wanted = 2 * sqrt(0.9 * 0.1) * cos(M_PI / (double)(n + 1));
        assert_close(radius_of(mere_delay_line_backward(mere_constant(0.9)), n, 0), wanted, 1e-12);
        assert_close(radius_of(mere_delay_line_backward(mere_constant(-0.9)), n, 0), wanted, 1e-8);
    }
    assert_close(radius_of(mere_delay_line_backward(), 20000, 0), 0.2 * cos(M_PI / 20001), 1e-12);
}

static void the_scale_of_the_entries_does_not_matter(void **state) {
    (void)state;
    const double usual = radius_of(mere_sparse(.scale = 1), 100, 0);
    assert_close(radius_of(mere_sparse(.scale = 1e200), 100, 0) / 1e200, usual, 1e-9);
    assert_close(radius_of(mere_sparse(.scale = 1e-200), 100, 0) / 1e-200, usual, 1e-9);
}

static void *radius_on_one_thread(void *radius) {
    mere_set_threads(1);
    *(double *)radius = radius_of(mere_sparse(.degree = 200, .scale = 1), 500, 7);
    return NULL;
}

static void threads_change_no_bit(void **state) {
    (void)state;
    pthread_t threads[3];
    double radii[3];
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, radius_on_one_thread, &radii[i]), 0);
    }
    mere_set_threads(3);
    const double shared = radius_of(mere_sparse(.degree = 200, .scale = 1), 500, 7);
    assert_int_equal(mere_threads(), 3);
    mere_set_threads(0);
    for (size_t i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        assert_close(radii[i], shared, 0);
    }
}

static void the_effective_radius_matches_reservoirpy(void **state) {
    (void)state;
    vectors *file = vectors_open("rate/py_metrics");
    mere_array weights = vectors_array(file, "W");
    double radius = 0;
    assert_ok(mere_spectral_radius(&weights, 1, &radius));
    assert_matches(&radius, file, "spectral_radius", 1e-12);
    assert_ok(mere_spectral_radius(&weights, vectors_number(file, "params.leak"), &radius));
    assert_matches(&radius, file, "effective_spectral_radius", 1e-12);
    assert_refused(mere_spectral_radius(&weights, 2, &radius), MERE_EINVAL, "leak");
    weights.rows--;
    assert_refused(mere_spectral_radius(&weights, 0.5, &radius), MERE_EINVAL, "square");
    vectors_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_matrices_agree_with_all_their_eigenvalues),
        cmocka_unit_test(structured_matrices_have_their_closed_forms),
        cmocka_unit_test(a_crowded_ring_has_its_closed_form),
        cmocka_unit_test(nearly_orthogonal_matrices_agree_with_all_their_eigenvalues),
        cmocka_unit_test(lopsided_lines_have_their_closed_form),
        cmocka_unit_test(the_scale_of_the_entries_does_not_matter),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(the_effective_radius_matches_reservoirpy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
