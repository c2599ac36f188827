// The structure and statistics that each random initialiser promises.
#include "support/matrices.h"
#include "weights/pi.h"
#include "weights/weights.h"

#include <lapacke.h>

static const size_t n = 200;

static size_t count_in(const double *values, size_t count, size_t stride) {
    size_t found = 0;
    for (size_t k = 0; k < count; k++) {
        found += values[k * stride] != 0;
    }
    return found;
}

static void expect_moments(mere_spec *weights, double mean, double deviation) {
    double *w = filled(weights, n, n, 1);
    double sum = 0;
    double squares = 0;
    for (size_t k = 0; k < n * n; k++) {
        sum += w[k];
        squares += (w[k] - mean) * (w[k] - mean);
    }
    assert_close(sum / (double)(n * n), mean, 0.02 * deviation);
    assert_close(sqrt(squares / (double)(n * n)) / deviation, 1, 0.03);
    free(w);
}

static void distributions_have_their_moments(void **state) {
    (void)state;
    expect_moments(mere_uniform(2), 0, 2 / sqrt(3));
    expect_moments(mere_uniform(.low = 0, .high = 1), 0.5, 1 / sqrt(12));
    expect_moments(mere_normal(2, .mean = 1), 1, 2);
    const double mean = 0.9 / log(10);
    expect_moments(mere_log_uniform(0.1), mean, sqrt(0.99 / (2 * log(10)) - mean * mean));
    expect_moments(mere_signs(mere_constant(1), .positive = 0.8), 0.6, 0.8);
    expect_moments(mere_sparse(.density = 1, .scale = 1, .ei_ratio = 0.8), 0.3,
                   sqrt(1.0 / 3 - 0.09));
    expect_moments(mere_wigner(), 0, 1 / sqrt((double)n));
}

static void sparse_rows_are_even(void **state) {
    (void)state;
    double *usual = filled(mere_sparse(), n, n, 1);
    double *uneven = filled(mere_sparse(.density = 0.11), n, 50, 1);
    double *turned = filled(mere_sparse(.degree = 7, .per_column = true), n, 50, 1);
    for (size_t i = 0; i < n; i++) {
        assert_int_equal(count_in(usual + i * n, n, 1), 10);
        assert_in_range(count_in(uneven + i * 50, 50, 1), 5, 6);
    }
    for (size_t j = 0; j < 50; j++) {
        assert_in_range(count_in(uneven + j, n, 50), 6, 42);
        assert_int_equal(count_in(turned + j, n, 50), 7);
    }
    assert_int_equal(count_in(uneven, n * 50, 1), 1100);
    assert_close(plain_radius(n, usual), 0.9, 1e-7);
    free(usual);
    free(uneven);
    free(turned);
}

static void the_circular_law_comes_close(void **state) {
    (void)state;
    double *w = filled(mere_sparse(1, .degree = 40, .approximate = true), n, n, 1);
    assert_close(plain_radius(n, w), 1, 0.1);
    free(w);
}

static void graphs_obey_dale_and_never_feed_themselves(void **state) {
    (void)state;
    const char *const names[] = {"erdos_renyi", "small_world", "scale_free"};
    const double edges[] = {3980, 4000, 3790};
    for (size_t g = 0; g < 3; g++) {
        mere_spec *spec = mere_spec_new(names[g]);
        assert_ok(mere_spec_set_real(spec, "density", 0.1));
        assert_ok(mere_spec_set_flag(spec, "dale", true));
        double *w = filled(spec, n, n, g);
        size_t inhibitory = 0;
        for (size_t j = 0; j < n; j++) {
            size_t negative = 0;
            for (size_t i = 0; i < n; i++) {
                negative += w[i * n + j] < 0;
            }
            assert_that(negative == 0 || negative == count_in(w + j, n, n));
            inhibitory += negative > 0;
        }
        assert_in_range(inhibitory, 20, 60);
        assert_int_equal(count_in(w, n, n + 1), 0);
        assert_close((double)count_in(w, n * n, 1), edges[g], g == 0 ? 0.05 : 0);
        free(w);
    }
}

static void small_worlds_move_a_share_of_their_links(void **state) {
    (void)state;
    for (size_t mutual = 0; mutual < 2; mutual++) {
        double *w = filled(mere_small_world(.mutual = mutual), n, n, 1);
        size_t moved = 0;
        for (size_t k = 0; k < n * n; k++) {
            const size_t ahead = (k % n + n - k / n) % n;
            moved += w[k] != 0 && ahead > 5 && ahead < n - 5;
            assert_that(!mutual || (w[k] != 0) == (w[k % n * n + k / n] != 0));
        }
        assert_int_equal(count_in(w, n * n, 1), 10 * n);
        assert_in_range(moved, 140, 260);
        free(w);
    }
}

static void hubs_and_clusters_form(void **state) {
    (void)state;
    double *w = filled(mere_scale_free(.degree = 3), n, n, 1);
    size_t founders_links = 0;
    for (size_t i = 0; i < 5; i++) {
        founders_links += count_in(w + i * n, n, 1) + count_in(w + i, n, n);
    }
    // choosing earlier neurons uniformly would give them about 75
    assert_that(founders_links > 100);
    free(w);
    w = filled(mere_clustered(.density = 1, .clusters = 4, .between = 0), n, n, 1);
    for (size_t k = 0; k < n * n; k++) {
        assert_that((w[k] != 0) == (k / n / 50 == k % n / 50 && k / n != k % n));
    }
    free(w);
}

static void large_graphs_cost_what_their_edges_cost(void **state) {
    (void)state;
    mere_spec *specs[] = {mere_sparse(.degree = 2, .scale = 1),
                          mere_erdos_renyi(.degree = 2, .scale = 1),
                          mere_small_world(.degree = 2, .scale = 1),
                          mere_scale_free(.degree = 2, .scale = 1), mere_simple_cycle(.radius = 1)};
    for (size_t i = 0; i < 5; i++) {
        mere_matrix *matrix = NULL;
        assert_ok(mere_weights_draw(specs[i], 200000, 200000, 0, NULL, &matrix));
        assert_in_range(mere_matrix_entries(matrix), 200000, 410000);
        mere_matrix_free(matrix);
        mere_spec_free(specs[i]);
    }
}

static void expect_singular_values(mere_spec *weights, double least, double largest) {
    double *w = filled(weights, n, n, 1);
    double *singular = zeros(n);
    assert_that(LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', (int)n, (int)n, w, (int)n, singular, NULL, 1,
                               NULL, 1) == 0);
    assert_close(singular[0], largest, 1e-12);
    assert_close(singular[n - 1], least, least > 0 ? 1e-12 : 0.1);
    free(singular);
    free(w);
}

static void singular_values_are_as_chosen(void **state) {
    (void)state;
    expect_singular_values(mere_orthogonal(0.7), 0.7, 0.7);
    expect_singular_values(mere_permutation(), 0.1, 0.1);
    expect_singular_values(mere_pseudo_svd(2), 0, 2);
    // the trace of a uniformly random orthogonal matrix is nearly standard normal
    double *w = filled(mere_orthogonal(), n, n, 2);
    double trace = 0;
    for (size_t i = 0; i < n; i++) {
        trace += w[i * n + i];
    }
    assert_close(trace, 0, 3.5);
    free(w);
}

static void a_large_orthogonal_matrix_is_the_same_on_any_threads(void **state) {
    (void)state;
    const size_t size = 293;
    mere_set_threads(1);
    double *alone = filled(mere_orthogonal(), size, size, 3);
    mere_set_threads(3);
    double *shared = filled(mere_orthogonal(), size, size, 3);
    mere_set_threads(0);
    assert_all_close(shared, alone, size * size, 0);
    for (size_t k = 0; k < size * size; k += 7) {
        double product = 0;
        for (size_t j = 0; j < size; j++) {
            product += alone[k / size * size + j] * alone[k % size * size + j];
        }
        assert_close(product, k / size == k % size, 1e-13);
    }
    free(alone);
    free(shared);
}

static void permutations_follow_their_order(void **state) {
    (void)state;
    const double order[] = {2, 0, 1};
    double *w = filled(mere_permutation(.order = mere_values(1, 3, order)), 3, 3, 0);
    assert_all_close(w, ((double[]){0, 0, 0.1, 0.1, 0, 0, 0, 0.1, 0}), 9, 0);
    free(w);
    // cutting one link leaves no loop only if a single cycle held them all
    w = filled(mere_permutation(.connected = true, .cut = true, .radius = 1), n, n, 0);
    assert_int_equal(count_in(w, n * n, 1), n - 1);
    assert_close(plain_radius(n, w), 0, 0);
    free(w);
}

static void bands_fill_outwards(void **state) {
    (void)state;
    double *w = filled(mere_band(.density = 0.025, .toeplitz = true), n, n, 0);
    assert_int_equal(count_in(w, n * n, 1), 1000);
    assert_int_equal(count_in(w + 2, n - 2, n + 1), n - 2);
    assert_int_equal(count_in(w + 3 * n, n - 3, n + 1), 6);
    assert_that(w[1] == w[n + 2] && w[1] != w[n]);
    free(w);
}

static void hyperbolic_weights_keep_the_nearest(void **state) {
    (void)state;
    double *all = filled(mere_hyperbolic(), n, n, 4);
    double *few = filled(mere_hyperbolic(.degree = 5), n, n, 4);
    for (size_t i = 0; i < n; i++) {
        double kept = INFINITY;
        double dropped = 0;
        for (size_t k = i * n; k < (i + 1) * n; k++) {
            kept = few[k] != 0 ? fmin(kept, all[k]) : kept;
            dropped = few[k] == 0 ? fmax(dropped, all[k]) : dropped;
            assert_close(all[k], all[k % n * n + i], 1e-12);
        }
        assert_that(count_in(few + i * n, n, 1) == 5 && kept >= dropped);
    }
    free(all);
    free(few);
}

static void informed_neurons_hear_one_input(void **state) {
    (void)state;
    double *w = filled(mere_informed(2, .gamma = 0.25), n, 5, 0);
    assert_int_equal(count_in(w + 3, n, 5) + count_in(w + 4, n, 5), 150);
    assert_int_equal(count_in(w, 5 * n, 1), n);
    free(w);
}

static void pi_is_right_far_out(void **state) {
    (void)state;
    // places 761 to 768 are 49999998
    bool odd[8];
    assert_ok(mere_odd_digits_of_pi(761, 8, odd));
    assert_memory_equal(odd, ((bool[]){0, 1, 1, 1, 1, 1, 1, 0}), sizeof odd);
    assert_refused(mere_odd_digits_of_pi(MERE_MOST_PI_DIGITS, 2, odd), MERE_EINVAL, "limit");
}

static void expect_refusal(mere_spec *weights, size_t cols, const char *words) {
    double values[8 * 8];
    assert_refused(mere_weights_fill(weights, 8, cols, 0, values), MERE_EINVAL, words);
    mere_spec_free(weights);
}

static void impossible_requests_are_refused(void **state) {
    (void)state;
    expect_refusal(mere_sparse(.degree = 9), 8, "\"degree\" is 9");
    expect_refusal(mere_sparse(.degree = 2, .density = 0.5), 8, "not both");
    expect_refusal(mere_sparse(1, .scale = 1), 8, "not both");
    expect_refusal(mere_sparse(.density = 1e-4), 8, "leaves none");
    expect_refusal(mere_sparse(1), 3, "square");
    expect_refusal(mere_uniform(.low = 1, .high = 0), 8, "must not exceed");
    expect_refusal(mere_scaled(mere_delay_line(), .radius = 1), 8, "no loop");
    expect_refusal(mere_scale_free(1, .degree = 1), 8, "no loop");
    expect_refusal(mere_cycle_jumps(.jump_size = 8), 8, "jump_size");
    expect_refusal(mere_permutation(.order = mere_constant(1)), 8, "each of 0 to 7 once");
    expect_refusal(mere_signs(.start = 2), 8, "needs the \"pattern\" pi");
    free(filled(mere_scale_free(1, .degree = 1, .allow_acyclic = true), 8, 8, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distributions_have_their_moments),
        cmocka_unit_test(sparse_rows_are_even),
        cmocka_unit_test(the_circular_law_comes_close),
        cmocka_unit_test(graphs_obey_dale_and_never_feed_themselves),
        cmocka_unit_test(small_worlds_move_a_share_of_their_links),
        cmocka_unit_test(hubs_and_clusters_form),
        cmocka_unit_test(large_graphs_cost_what_their_edges_cost),
        cmocka_unit_test(singular_values_are_as_chosen),
        cmocka_unit_test(a_large_orthogonal_matrix_is_the_same_on_any_threads),
        cmocka_unit_test(permutations_follow_their_order),
        cmocka_unit_test(bands_fill_outwards),
        cmocka_unit_test(hyperbolic_weights_keep_the_nearest),
        cmocka_unit_test(informed_neurons_hear_one_input),
        cmocka_unit_test(pi_is_right_far_out),
        cmocka_unit_test(impossible_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
