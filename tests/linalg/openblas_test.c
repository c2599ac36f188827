// OpenBLAS's pthread build, played by this program: it has one count of threads for the process.
#include "linalg/lapack.h"
#include "support/check.h"

#include <omp.h>

static int count = 6;

int openblas_get_parallel(void) {
    return OPENBLAS_THREAD;
}

int openblas_get_num_threads(void) {
    return count;
}

void openblas_set_num_threads(int num_threads) {
    count = num_threads;
}

static void its_count_follows_meres_for_the_length_of_a_call(void **unused) {
    (void)unused;
    for (size_t threads = 1; threads <= 8; threads++) {
        mere_set_threads(threads);
        assert_int_equal(MERE_BLAS(abs, count), threads < 6 ? threads : 6);
        assert_int_equal(count, 6);
    }
    int seen = 0;
#pragma omp parallel for num_threads(3) reduction(| : seen)
    for (int i = 0; i < 1000; i++) {
        seen |= MERE_BLAS(abs, count);
    }
    assert_int_equal(seen, 1);
    assert_int_equal(count, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_count_follows_meres_for_the_length_of_a_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
