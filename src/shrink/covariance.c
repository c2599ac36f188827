#include "shrink/covariance.h"

#include "base/memory.h"

#include <string.h>

enum { BATCH_ROWS = 256 };

mere_status mere_covariance_init(mere_covariance *sums, size_t features, size_t outputs) {
    *sums = (mere_covariance){0};
    MERE_TRY(mere_gram_sums_init(&sums->moments, features, outputs));
    sums->batch = mere_alloc(BATCH_ROWS * sums->moments.width, sizeof *sums->batch);
    return sums->batch ? MERE_OK : MERE_ENOMEM;
}

void mere_covariance_release(mere_covariance *sums) {
    mere_gram_sums_release(&sums->moments);
    mere_equations_release(&sums->equations);
    free(sums->batch);
    *sums = (mere_covariance){0};
}

static void flush(mere_covariance *sums) {
    if (sums->waiting > 0) {
        mere_gram_sums_add_rows(&sums->moments, sums->waiting, sums->batch);
    }
    sums->waiting = 0;
}

void mere_covariance_add(mere_covariance *sums) {
    const mere_gram_sums *moments = &sums->moments;
    double *row = mere_covariance_features(sums);
    if (!sums->shifted) {
        memcpy(moments->shift, row, moments->width * sizeof *row);
        moments->shift[moments->features] = 0;
        sums->shifted = true;
    }
    row[moments->features] = 1;
    for (size_t j = 0; j < moments->width; j++) {
        row[j] -= moments->shift[j];
    }
    if (++sums->waiting == BATCH_ROWS) {
        flush(sums);
    }
}

mere_status mere_covariance_finish(mere_covariance *sums) {
    flush(sums);
    const size_t count = sums->moments.outputs;
    size_t *all = mere_alloc(count, sizeof *all);
    if (!all) {
        return MERE_ENOMEM;
    }
    for (size_t m = 0; m < count; m++) {
        all[m] = m;
    }
    const mere_status status = mere_equations_init(
        &sums->equations, &sums->moments, &(mere_regression){all, count, .intercept = true});
    free(all);
    sums->finished = status == MERE_OK;
    return status;
}

double mere_covariance_scale(const mere_covariance *sums, size_t first) {
    const size_t width = sums->moments.features;
    double total = 0;
    for (size_t j = first; j < width; j++) {
        total += sums->equations.gram[j * width + j];
    }
    return total > 0 ? total / (double)(width - first) : 1;
}
