#include "readout/gram.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/symmetric.h"
#include "readout/factor.h"

#include <string.h>

size_t mere_gram_sums_size(size_t features, size_t outputs) {
    return (features + 2) * (features + 1 + outputs) + outputs;
}

mere_status mere_gram_sums_require(size_t count, size_t features, size_t outputs) {
    const double size = (double)mere_gram_sums_size(features, outputs);
    return mere_require_memory((double)count * size * sizeof(double), "the sums of a ridge fit");
}

void mere_gram_sums_copy(mere_gram_sums *to, const mere_gram_sums *from) {
    memcpy(to->shift, from->shift, mere_gram_sums_size(to->features, to->outputs) * sizeof(double));
}

// Only the triangle, so that the other's pages are never mapped.
void mere_gram_sums_clear(mere_gram_sums *sums) {
    const size_t width = sums->width;
    const size_t n = sums->features;
    if (sums->work) {
        memset(sums->shift, 0, mere_gram_sums_size(n, sums->outputs) * sizeof(double));
        return;
    }
    memset(sums->shift, 0, (width + sums->outputs) * sizeof(double));
#pragma omp parallel for num_threads(mere_workers_for((double)n *(double)width / 16))              \
    schedule(dynamic, 128)
    for (size_t i = 0; i <= n; i++) {
        memset(sums->gram + i * (width + 1), 0, (width - i) * sizeof(double));
    }
}

mere_status mere_gram_sums_init_as(mere_gram_sums *sums, size_t features, size_t outputs,
                                   bool factored) {
    *sums =
        (mere_gram_sums){.features = features, .outputs = outputs, .width = features + 1 + outputs};
    const size_t size = mere_gram_sums_size(features, outputs);
    sums->shift =
        mere_alloc(size + (factored ? mere_triangle_work(sums->width) : 0), sizeof(double));
    if (!sums->shift) {
        return MERE_ENOMEM;
    }
    sums->squares = sums->shift + sums->width;
    sums->gram = sums->squares + outputs;
    sums->work = factored ? sums->shift + size : NULL;
    return MERE_OK;
}

mere_status mere_gram_sums_init(mere_gram_sums *sums, size_t features, size_t outputs) {
    return mere_gram_sums_init_as(sums, features, outputs, false);
}

void mere_gram_sums_release(mere_gram_sums *sums) {
    free(sums->shift);
    *sums = (mere_gram_sums){0};
}

static void add_squares(mere_gram_sums *sums, double sign, size_t count, const double *rows) {
    for (size_t r = 0; r < count; r++) {
        const double *targets = rows + r * sums->width + sums->features + 1;
        for (size_t m = 0; m < sums->outputs; m++) {
            sums->squares[m] += sign * targets[m] * targets[m];
        }
    }
}

void mere_gram_sums_add_rows(mere_gram_sums *sums, size_t count, const double *rows) {
    if (sums->work) {
        mere_factor_add_rows(sums, count, rows);
        return;
    }
    mere_gram_add(sums->features + 1, sums->width, count, rows, sums->gram);
    add_squares(sums, 1, count, rows);
}

void mere_gram_sums_remove_rows(mere_gram_sums *sums, size_t count, const double *rows) {
    mere_gram_subtract(sums->features + 1, sums->width, count, rows, sums->gram);
    add_squares(sums, -1, count, rows);
}

void mere_gram_sums_add_squares(mere_gram_sums *sums, size_t count, const double *rows) {
    add_squares(sums, 1, count, rows);
}

// What the sum of row[i] row[j] over `other` gains when its rows take the shift of `sums`.
static double reshifted(const mere_gram_sums *sums, const mere_gram_sums *other, size_t i,
                        size_t j) {
    const double by_i = other->shift[i] - sums->shift[i];
    const double by_j = other->shift[j] - sums->shift[j];
    return by_i * (mere_gram_sums_sum(other, j) + mere_gram_sums_rows(other) * by_j) +
           by_j * mere_gram_sums_sum(other, i);
}

void mere_gram_sums_merge(mere_gram_sums *sums, const mere_gram_sums *other) {
    const size_t width = sums->width;
    if (mere_gram_sums_rows(sums) == 0) {
        memcpy(sums->shift, other->shift, width * sizeof *sums->shift);
    }
    if (sums->work) {
        mere_factor_merge(sums, other);
        return;
    }
    bool same_shift = true;
    for (size_t i = 0; i < width; i++) {
        same_shift &= sums->shift[i] == other->shift[i];
    }
    for (size_t i = 0; i <= sums->features; i++) {
        double *row = sums->gram + i * width;
        for (size_t j = i; j < width; j++) {
            row[j] += other->gram[i * width + j];
        }
        for (size_t j = i; !same_shift && j < width; j++) {
            row[j] += reshifted(sums, other, i, j);
        }
    }
    for (size_t m = 0; m < sums->outputs; m++) {
        const size_t entry = sums->features + 1 + m;
        sums->squares[m] += other->squares[m] + reshifted(sums, other, entry, entry);
    }
}

void mere_gram_sums_mean(const mere_gram_sums *sums, double *mean) {
    for (size_t j = 0; j < sums->width; j++) {
        mean[j] = sums->shift[j] + mere_gram_sums_sum(sums, j) / mere_gram_sums_rows(sums);
    }
}

double mere_gram_sums_sum(const mere_gram_sums *sums, size_t entry) {
    const size_t one = sums->features;
    return sums->work
               ? mere_factor_sum(sums, entry)
               : sums->gram[entry < one ? entry * sums->width + one : one * sums->width + entry];
}

double mere_gram_sums_squares(const mere_gram_sums *sums, size_t entry) {
    return sums->work                ? mere_factor_squares(sums, entry)
           : entry <= sums->features ? sums->gram[entry * sums->width + entry]
                                     : sums->squares[entry - sums->features - 1];
}
