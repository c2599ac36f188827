#include "readout/factor.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static size_t column_of(const mere_gram_sums *sums, size_t entry) {
    return entry == sums->features ? 0 : entry + (entry < sums->features);
}

const double *mere_factor_column(const mere_gram_sums *sums, size_t entry) {
    return sums->gram + column_of(sums, entry) * (sums->features + 1);
}

static double squares_of(size_t count, const double *values) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) {
        sum += values[i] * values[i];
    }
    return sum;
}

static void absorb(mere_gram_sums *sums, size_t count, size_t first) {
    const mere_triangle triangle = mere_factor_triangle(sums);
    mere_triangle_absorb(&triangle, count, first);
    for (size_t m = 0; m < sums->outputs; m++) {
        sums->squares[m] += squares_of(count, sums->work + (triangle.order + m) * count);
    }
}

void mere_factor_add_rows(mere_gram_sums *sums, size_t count, const double *rows) {
    const size_t width = sums->width;
    for (size_t done = 0; done < count; done += MERE_TRIANGLE_BLOCK) {
        const size_t some = mere_min(MERE_TRIANGLE_BLOCK, count - done);
        for (size_t entry = 0; entry < width; entry++) {
            double *column = sums->work + column_of(sums, entry) * some;
            for (size_t r = 0; r < some; r++) {
                column[r] = rows[(done + r) * width + entry];
            }
        }
        absorb(sums, some, 0);
    }
}

// The rows of the other factor stand for those that it was made from. A change of shift adds a
// multiple of the first column, which has only one entry.
void mere_factor_merge(mere_gram_sums *sums, const mere_gram_sums *other) {
    const size_t order = sums->features + 1;
    for (size_t first = 0; first < order; first += MERE_TRIANGLE_BLOCK) {
        const size_t count = mere_min(MERE_TRIANGLE_BLOCK, order - first);
        for (size_t entry = 0; entry < sums->width; entry++) {
            double *column = sums->work + column_of(sums, entry) * count;
            memcpy(column, mere_factor_column(other, entry) + first, count * sizeof *column);
            column[0] += first ? 0 : (other->shift[entry] - sums->shift[entry]) * other->gram[0];
        }
        absorb(sums, count, first);
    }
    for (size_t m = 0; m < sums->outputs; m++) {
        sums->squares[m] += other->squares[m];
    }
}

double mere_factor_sum(const mere_gram_sums *sums, size_t entry) {
    const double sum = sums->gram[0] * mere_factor_column(sums, entry)[0];
    return entry == sums->features ? round(sum) : sum;
}

double mere_factor_squares(const mere_gram_sums *sums, size_t entry) {
    const size_t order = sums->features + 1;
    return squares_of(order, mere_factor_column(sums, entry)) +
           (entry < order ? 0 : sums->squares[entry - order]);
}
