// The spectral radius of a narrow matrix with no negative entry, by bisection.
//
// A shift s exceeds the radius exactly when elimination of s I - W, without pivoting, meets only
// positive pivots. Neither crowded nor sensitive eigenvalues disturb that test, and lines and rings
// fill in little.
#include "base/memory.h"
#include "linalg/radius_methods.h"

#include <math.h>
#include <string.h>

// Row i of the lower triangle and column i of the upper are kept from index first[i] on.
typedef struct {
    size_t *first;
    size_t *starts;  // of each row or column in `lower` and `upper`
    double *lower, *upper, *pivots;
} envelope;

// Finds the envelope, and tells whether elimination costs only a few products with the matrix.
static bool is_narrow(const mere_matrix *block, const envelope *e) {
    const size_t n = block->rows;
    for (size_t i = 0; i < n; i++) {
        e->first[i] = i;
    }
    for (size_t i = 0; i < n; i++) {
        for (size_t k = block->starts[i]; k < block->starts[i + 1]; k++) {
            const size_t later = mere_max(i, block->columns[k]);
            e->first[later] = mere_min(e->first[later], mere_min(i, block->columns[k]));
        }
    }
    const size_t budget = 20 * mere_matrix_entries(block);
    size_t work = 0;
    for (size_t i = 0; i < n && work <= budget; i++) {
        e->starts[i + 1] = e->starts[i] + i - e->first[i];
        for (size_t j = e->first[i]; j < i; j++) {
            work += 1 + j - mere_max(e->first[i], e->first[j]);
        }
    }
    return work <= budget;
}

static size_t place_of(const envelope *e, size_t line, size_t index) {
    return e->starts[line] + index - e->first[line];
}

static void load(const mere_matrix *block, double shift, const envelope *e) {
    memset(e->lower, 0, 2 * e->starts[block->rows] * sizeof *e->lower);
    for (size_t i = 0; i < block->rows; i++) {
        e->pivots[i] = shift;
        for (size_t k = block->starts[i]; k < block->starts[i + 1]; k++) {
            const size_t j = block->columns[k];
            *(j == i  ? &e->pivots[i]
              : j < i ? &e->lower[place_of(e, i, j)]
                      : &e->upper[place_of(e, j, i)]) -= fabs(block->values[k]);
        }
    }
}

// The first pivot that is not positive, or else the last.
static double eliminate(size_t n, const envelope *e) {
    for (size_t i = 0; i < n; i++) {
        for (size_t j = e->first[i]; j < i; j++) {
            double left = e->lower[place_of(e, i, j)];
            double above = e->upper[place_of(e, i, j)];
            for (size_t k = mere_max(e->first[i], e->first[j]); k < j; k++) {
                left -= e->lower[place_of(e, i, k)] * e->upper[place_of(e, j, k)];
                above -= e->lower[place_of(e, j, k)] * e->upper[place_of(e, i, k)];
            }
            e->lower[place_of(e, i, j)] = left /= e->pivots[j];
            e->upper[place_of(e, i, j)] = above;
            e->pivots[i] -= left * above;
        }
        if (!(e->pivots[i] > 0)) {
            return e->pivots[i];
        }
    }
    return e->pivots[n - 1];
}

// The radius lies between the least and the greatest sum of a row.
static double bisect(const mere_matrix *block, const envelope *e) {
    double low = INFINITY;
    double high = 0;
    for (size_t i = 0; i < block->rows; i++) {
        double sum = 0;
        for (size_t k = block->starts[i]; k < block->starts[i + 1]; k++) {
            sum += fabs(block->values[k]);
        }
        low = fmin(low, sum);
        high = fmax(high, sum);
    }
    bool overflowed = false;  // at the lower bound, which is then unproven
    while (high - low > 1e-14 * high) {
        const double shift = (low + high) / 2;
        load(block, shift, e);
        const double pivot = eliminate(block->rows, e);
        *(pivot > 0 ? &high : &low) = shift;
        overflowed = pivot > 0 ? overflowed : !isfinite(pivot);
    }
    return overflowed ? NAN : (low + high) / 2;
}

mere_status mere_radius_by_bisection(const mere_matrix *block, double *radius) {
    const size_t n = block->rows;
    *radius = NAN;
    for (size_t k = 1; k < mere_matrix_entries(block); k++) {
        if ((block->values[k] < 0) != (block->values[0] < 0)) {
            return MERE_OK;
        }
    }
    envelope e = {.first = mere_alloc(2 * n + 1, sizeof *e.first)};
    if (!e.first) {
        return MERE_ENOMEM;
    }
    e.starts = e.first + n;
    const bool narrow = is_narrow(block, &e);
    e.pivots = narrow ? mere_alloc(n + 2 * e.starts[n], sizeof *e.pivots) : NULL;
    const mere_status status = narrow && !e.pivots ? MERE_ENOMEM : MERE_OK;
    if (e.pivots) {
        e.lower = e.pivots + n;
        e.upper = e.lower + e.starts[n];
        *radius = bisect(block, &e);
    }
    free(e.pivots);
    free(e.first);
    return status;
}
