#include "train/moments.h"

#include "base/memory.h"
#include "base/threads.h"
#include "linalg/symmetric.h"

#include <string.h>

size_t mere_moments_size(size_t features, size_t outputs) {
    return (features + 2) * (features + 1 + outputs) + outputs;
}

mere_status mere_moments_require(size_t count, size_t features, size_t outputs) {
    const double size = (double)mere_moments_size(features, outputs);
    return mere_require_memory((double)count * size * sizeof(double), "the sums of a ridge fit");
}

void mere_moments_copy(mere_moments *to, const mere_moments *from) {
    memcpy(to->shift, from->shift, mere_moments_size(to->features, to->outputs) * sizeof(double));
}

// Only the triangle, so that the other's pages are never mapped.
void mere_moments_clear(mere_moments *moments) {
    const size_t width = moments->width;
    const size_t n = moments->features;
    memset(moments->shift, 0, (width + moments->outputs) * sizeof(double));
#pragma omp parallel for num_threads(mere_workers_for((double)n *(double)width / 16))              \
    schedule(dynamic, 128)
    for (size_t i = 0; i <= n; i++) {
        memset(moments->gram + i * (width + 1), 0, (width - i) * sizeof(double));
    }
}

mere_status mere_moments_init(mere_moments *moments, size_t features, size_t outputs) {
    *moments = (mere_moments){features, outputs, features + 1 + outputs, NULL, NULL, NULL};
    moments->shift = mere_alloc(mere_moments_size(features, outputs), sizeof(double));
    if (!moments->shift) {
        return MERE_ENOMEM;
    }
    moments->squares = moments->shift + moments->width;
    moments->gram = moments->squares + outputs;
    return MERE_OK;
}

void mere_moments_release(mere_moments *moments) {
    free(moments->shift);
    *moments = (mere_moments){0};
}

static void add_squares(mere_moments *moments, double sign, size_t count, const double *rows) {
    for (size_t r = 0; r < count; r++) {
        const double *targets = rows + r * moments->width + moments->features + 1;
        for (size_t m = 0; m < moments->outputs; m++) {
            moments->squares[m] += sign * targets[m] * targets[m];
        }
    }
}

void mere_moments_add_rows(mere_moments *moments, size_t count, const double *rows) {
    mere_gram_add(moments->features + 1, moments->width, count, rows, moments->gram);
    add_squares(moments, 1, count, rows);
}

void mere_moments_remove_rows(mere_moments *moments, size_t count, const double *rows) {
    mere_gram_subtract(moments->features + 1, moments->width, count, rows, moments->gram);
    add_squares(moments, -1, count, rows);
}

void mere_moments_add_squares(mere_moments *moments, size_t count, const double *rows) {
    add_squares(moments, 1, count, rows);
}

// What the sum of row[i] row[j] over `other` gains when its rows take the shift of `moments`.
static double reshifted(const mere_moments *moments, const mere_moments *other, size_t i,
                        size_t j) {
    const double by_i = other->shift[i] - moments->shift[i];
    const double by_j = other->shift[j] - moments->shift[j];
    return by_i * (mere_moments_sum(other, j) + mere_moments_rows(other) * by_j) +
           by_j * mere_moments_sum(other, i);
}

void mere_moments_merge(mere_moments *moments, const mere_moments *other) {
    const size_t width = moments->width;
    if (mere_moments_rows(moments) == 0) {
        memcpy(moments->shift, other->shift, width * sizeof *moments->shift);
    }
    bool same_shift = true;
    for (size_t i = 0; i < width; i++) {
        same_shift &= moments->shift[i] == other->shift[i];
    }
    for (size_t i = 0; i <= moments->features; i++) {
        double *row = moments->gram + i * width;
        for (size_t j = i; j < width; j++) {
            row[j] += other->gram[i * width + j];
        }
        for (size_t j = i; !same_shift && j < width; j++) {
            row[j] += reshifted(moments, other, i, j);
        }
    }
    for (size_t m = 0; m < moments->outputs; m++) {
        const size_t entry = moments->features + 1 + m;
        moments->squares[m] += other->squares[m] + reshifted(moments, other, entry, entry);
    }
}

void mere_moments_mean(const mere_moments *moments, double *mean) {
    for (size_t j = 0; j < moments->width; j++) {
        mean[j] = moments->shift[j] + mere_moments_sum(moments, j) / mere_moments_rows(moments);
    }
}
