#include "kernels/lms.h"
#include "kernels/simd.h"

static void learn(const mere_lms_rule *rule, size_t count, const void *rows, void *errors) {
    const size_t width = rule->width;
    real *error = errors;
    for (const real *row = rows; count > 0; count--, row += width) {
        const double energy = rule->normalised ? dot(row, row, width) : 1;
        const real rate = energy > 1e-300 ? (real)(rule->rate / energy) : 0;
        real *restrict weights = rule->weights;
        for (size_t m = 0; m < rule->outputs; m++, weights += width, error++) {
            *error -= dot(weights, row, width);
            const real push = rate * *error;
            for (size_t i = 0; i < width; i++) {
                weights[i] += push * row[i];
            }
        }
    }
}

MERE_DEFINE_KERNELS(lms) = {.learn = learn};
