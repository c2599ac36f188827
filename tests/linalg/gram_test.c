#include "linalg/mixed_gram.h"
#include "linalg/symmetric.h"
#include "support/check.h"

#include <math.h>

enum { SPLIT = 150, LEADING = SPLIT + 1, WIDTH = SPLIT + 3, BATCH = 300, ROWS = 5000 };

// Rows near some directions, from which those past `turn` stray a thousand times as far.
static double *rows_near_a_subspace(size_t rank, size_t turn) {
    double *rows = noise((size_t)ROWS * WIDTH, 1);
    double *directions = noise(rank * WIDTH, 2);
    double *amounts = noise(rank * ROWS, 3);
    for (size_t r = 0; r < ROWS; r++) {
        for (size_t j = 0; j < SPLIT; j++) {
            rows[r * WIDTH + j] *= r < turn ? 1e-3 : 1;
            for (size_t k = 0; k < rank; k++) {
                rows[r * WIDTH + j] += amounts[r * rank + k] * directions[k * WIDTH + j];
            }
        }
    }
    free(directions);
    free(amounts);
    return rows;
}

// If no column moves by more than d, the product of columns a and b moves by d (|a| + |b| + d) at
// most, and by about a root of the rows less, since the moves are random.
static void assert_within(const double *got, const double *exact, double error) {
    for (size_t i = 0; i < LEADING; i++) {
        for (size_t j = i; j < WIDTH; j++) {
            const double other = j < LEADING ? exact[j * WIDTH + j] : ROWS;
            const double lengths = sqrt(exact[i * WIDTH + i]) + sqrt(other);
            assert_that(fabs(got[i * WIDTH + j] - exact[i * WIDTH + j]) <=
                        5 * sqrt(error / ROWS) * lengths + 1e-14 * lengths * lengths);
        }
    }
}

static size_t check(size_t rank, size_t turn) {
    double *rows = rows_near_a_subspace(rank, turn);
    double *exact = zeros((size_t)LEADING * WIDTH);
    mere_gram_add(LEADING, WIDTH, ROWS, rows, exact);
    mere_mixed_gram mixed = {SPLIT, LEADING,        WIDTH, zeros((size_t)LEADING * WIDTH),
                             ROWS,  .allowed = 1e-8};
    for (size_t done = 0; done < ROWS; done += BATCH) {
        assert_ok(mere_mixed_gram_add(&mixed, ROWS - done < BATCH ? ROWS - done : BATCH,
                                      rows + done * WIDTH));
    }
    mere_mixed_gram_finish(&mixed);
    assert_that(mixed.error <= mixed.allowed);
    assert_within(mixed.gram, exact, mixed.error);
    const size_t rounded_rows = mixed.rounded_rows;
    mere_mixed_gram_release(&mixed);
    free(mixed.gram);
    free(exact);
    free(rows);
    return rounded_rows;
}

static void rounds_only_while_the_error_allows(void **unused) {
    (void)unused;
    assert_int_equal(check(20, ROWS), ROWS);
    assert_int_equal(check(20, 2 * (size_t)BATCH), 2 * BATCH);
    assert_int_equal(check(20, 0), 0);
}

static void takes_more_directions_when_the_rows_have_them(void **unused) {
    (void)unused;
    assert_in_range(check(50, ROWS), ROWS - 3 * BATCH, ROWS - 2 * BATCH);
}

static void plain_sums_match_a_loop_on_any_threads(void **unused) {
    (void)unused;
    const size_t count = 70;
    for (size_t width = 1; width < 400; width += width / 2 + 1) {
        const size_t leading = width - width / 5;
        double *rows = noise(count * width, width);
        double *wanted = zeros(leading * width);
        for (size_t k = 0; k < leading * width; k++) {
            for (size_t r = 0; k % width >= k / width && r < count; r++) {
                wanted[k] += rows[r * width + k / width] * rows[r * width + k % width];
            }
        }
        for (size_t threads = 1; threads <= 7; threads += 3) {
            double *got = zeros(leading * width);
            mere_set_threads(threads);
            mere_gram_add(leading, width, count, rows, got);
            assert_all_close(got, wanted, leading * width, 1e-13);
            free(got);
        }
        free(rows);
        free(wanted);
    }
    mere_set_threads(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_only_while_the_error_allows),
        cmocka_unit_test(takes_more_directions_when_the_rows_have_them),
        cmocka_unit_test(plain_sums_match_a_loop_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
