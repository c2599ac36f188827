#include "kernels/gram.h"
#include "support/kernels.h"

#include <math.h>

// In two strips, against plain loops. What lies outside the trapezoid must stay as it was.
static void check_update(kernel_build build, size_t leading, size_t width, size_t count) {
    double *rows = noise(count * width, 1);
    double *before = noise(leading * width, 2);
    double *gram = noise(leading * width, 2);
    const mere_gram_update update = {leading, width, count, count % 2 ? -1 : 1, rows, gram};
    const size_t border = width / 3 / MERE_GRAM_STEP * MERE_GRAM_STEP;
    mere_gram_for(build.target)->add(&update, 0, border);
    mere_gram_for(build.target)->add(&update, border, width);
    for (size_t k = 0; k < leading * width; k++) {
        const size_t i = k / width;
        const size_t j = k % width;
        double wanted = before[k];
        for (size_t r = 0; j >= i && r < count; r++) {
            wanted += update.sign * rows[r * width + i] * rows[r * width + j];
        }
        assert_that(fabs(gram[k] - wanted) <= (j >= i ? 1e-11 : 0));
    }
    free(rows);
    free(before);
    free(gram);
}

static void every_edge_of_a_tile_and_a_block(kernel_build build) {
    for (size_t width = 1; width < 51; width++) {
        check_update(build, width - width % 4 / 2, width, 1 + width % 3);
    }
    check_update(build, 203, 205, 4);
    check_update(build, 5, 230, 3);
    check_update(build, 29, 30, 515);
}

int main(void) {
    const struct CMUnitTest tests[] = {one_lane_kernel_test(every_edge_of_a_tile_and_a_block)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
