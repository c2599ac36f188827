#include "evaluate/tally.h"

#include "base/memory.h"
#include "base/threads.h"

#include <string.h>

// Ordinary sizes stay as they are, since a first value may be far smaller than the rest.
static double factor_for(double size) {
    return isnormal(size) && (size > 0x1p100 || size < 0x1p-100) ? ldexp(1, -ilogb(size)) : 1;
}

// The root mean squares of the columns' scores.
typedef struct {
    double relative, varying;
    double absolute, known;
} average;

static void add_column(average *a, const mere_tally_column *column) {
    if (column->count == 0) {
        return;
    }
    const double loss = column->loss / column->count;
    const double variance = mere_column_variance(column);
    a->absolute = hypot(a->absolute, sqrt(loss) * mere_column_unit(column));
    a->known++;
    a->relative += variance > 0 ? loss / variance : 0;
    a->varying += variance > 0;
}

static mere_score score_of(average a, size_t rows) {
    return (mere_score){rows, a.varying > 0 ? sqrt(a.relative / a.varying) : NAN,
                        a.known > 0 ? a.absolute / sqrt(a.known) : NAN, NAN};
}

// ---- Row by row

mere_status mere_tally_init(mere_tally *tally, size_t width) {
    *tally = (mere_tally){mere_alloc(width, sizeof *tally->columns), .width = width};
    return tally->columns ? MERE_OK : MERE_ENOMEM;
}

void mere_tally_clear(mere_tally *tally) {
    memset(tally->columns, 0, tally->width * sizeof *tally->columns);
    tally->rows = tally->right = 0;
}

size_t mere_greatest(const double *values, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        best = values[i] > values[best] ? i : best;
    }
    return best;
}

double mere_softmax(double *values, size_t count, double sharpness) {
    const double top = values[mere_greatest(values, count)];
    double sum = 0;
    for (size_t m = 0; m < count; m++) {
        values[m] = exp(sharpness * (values[m] - top));
        sum += values[m];
    }
    for (size_t m = 0; m < count; m++) {
        values[m] /= sum;
    }
    return sharpness * top + log(sum);
}

static void add_value(mere_tally_column *c, double truth, double predicted) {
    if (c->factor == 0 && truth != 0) {
        c->factor = factor_for(fabs(truth));
        c->loss = c->loss * c->factor * c->factor;
    }
    const double factor = c->factor > 0 ? c->factor : 1;
    c->origin = c->count++ == 0 ? factor * truth : c->origin;
    const double offset = factor * truth - c->origin;
    const double error = factor * predicted - factor * truth;
    c->sum += offset;
    c->squares += offset * offset;
    c->loss += error * error;
}

void mere_tally_add(mere_tally *tally, const double *truth, const double *predicted) {
    bool any = false;
    for (size_t m = 0; m < tally->width; m++) {
        if (!isnan(truth[m]) && !isnan(predicted[m])) {
            add_value(&tally->columns[m], truth[m], predicted[m]);
            any = true;
        }
    }
    tally->rows += any;
    tally->right += truth[mere_greatest(predicted, tally->width)] == 1;
}

mere_score mere_tally_score(const mere_tally *tally) {
    average a = {0};
    for (size_t m = 0; m < tally->width; m++) {
        add_column(&a, &tally->columns[m]);
    }
    return score_of(a, tally->rows);
}

// ---- Whole tables

// Adds rows of one column to its sums. Constant `wanted` and `gaps` leave a loop that vectorises.
__attribute__((always_inline)) static inline mere_tally_column
add_rows(mere_tally_column so_far, const double *truth, const double *predicted, size_t rows,
         size_t stride, mere_statistics wanted, bool gaps) {
    const double factor = so_far.factor;
    double count = gaps ? 0 : (double)rows;
    double loss = 0;
    double sum = 0;
    double squares = 0;
    double lowest = so_far.lowest;
    double highest = so_far.highest;
#pragma omp simd simdlen(8) reduction(+ : count, loss, sum, squares) reduction(min : lowest) reduction(max : highest)
    for (size_t t = 0; t < rows; t++) {
        const double y = factor * truth[t * stride];
        if (!gaps || !isnan(y)) {
            const double error = factor * predicted[t * stride] - y;
            loss += wanted == MERE_ABSOLUTE ? fabs(error) : error * error;
            if (gaps) {
                count++;
            }
            if (wanted == MERE_MOMENTS) {
                sum += y - so_far.origin;
                squares += (y - so_far.origin) * (y - so_far.origin);
            } else if (wanted == MERE_EXTREMES) {
                lowest = y < lowest ? y : lowest;
                highest = y > highest ? y : highest;
            }
        }
    }
    return (mere_tally_column){so_far.count + count,
                               factor,
                               so_far.loss + loss,
                               so_far.origin,
                               so_far.sum + sum,
                               so_far.squares + squares,
                               lowest,
                               highest};
}

// Most blocks have no gaps, so each is first tried without looking for them.
__attribute__((always_inline)) static inline mere_tally_column
add_block(mere_tally_column so_far, const double *truth, const double *predicted, size_t rows,
          size_t stride, mere_statistics wanted) {
    const mere_tally_column whole =
        wanted == MERE_SQUARED
            ? add_rows(so_far, truth, predicted, rows, stride, MERE_SQUARED, false)
        : wanted == MERE_ABSOLUTE
            ? add_rows(so_far, truth, predicted, rows, stride, MERE_ABSOLUTE, false)
        : wanted == MERE_MOMENTS
            ? add_rows(so_far, truth, predicted, rows, stride, MERE_MOMENTS, false)
            : add_rows(so_far, truth, predicted, rows, stride, MERE_EXTREMES, false);
    return isnan(whole.loss) ? add_rows(so_far, truth, predicted, rows, stride, wanted, true)
                             : whole;
}

static void add_stretch(mere_predictions data, size_t first, size_t end, mere_statistics wanted,
                        mere_tally_column *tallies) {
    // a block stays in the cache while its columns take their turns
    const size_t block = data.cols <= 1 ? 1 << 14 : mere_max(32, 1024 / data.cols);
    for (size_t t = first; t < end; t += block) {
        const size_t rows = mere_min(block, end - t);
        for (size_t j = 0, at = t * data.cols; j < data.cols; j++, at++) {
            const double *truth = data.truth + at;
            const double *predicted = data.predicted + at;
            tallies[j] = data.cols == 1
                             ? add_block(tallies[j], truth, predicted, rows, 1, wanted)
                             : add_block(tallies[j], truth, predicted, rows, data.cols, wanted);
        }
    }
}

static mere_tally_column empty_column(mere_predictions data, size_t column) {
    const double *truth = data.truth + column;
    double first = NAN;
    double size = 0;
    for (size_t t = 0; t < data.rows && !(size > 0); t++) {
        first = isnan(first) ? truth[t * data.cols] : first;
        size = fabs(truth[t * data.cols]);
    }
    const double factor = factor_for(size);
    const double origin = factor * first;
    return (mere_tally_column){
        .factor = factor, .origin = origin, .lowest = origin, .highest = origin};
}

static mere_tally_column merged(mere_tally_column a, mere_tally_column b) {
    return (mere_tally_column){a.count + b.count,
                               a.factor,
                               a.loss + b.loss,
                               a.origin,
                               a.sum + b.sum,
                               a.squares + b.squares,
                               fmin(a.lowest, b.lowest),
                               fmax(a.highest, b.highest)};
}

mere_tally_column *mere_tally_columns(mere_predictions data, mere_statistics wanted) {
    const size_t parts = (size_t)mere_workers_for((double)data.rows * (double)data.cols / 16);
    const size_t apart = data.cols + 2;  // so that no two parts share a cache line
    mere_tally_column *tallies = mere_alloc(parts * apart, sizeof *tallies);
    if (!tallies) {
        return NULL;
    }
    for (size_t k = 0; k < parts * data.cols; k++) {
        tallies[k / data.cols * apart + k % data.cols] =
            k < data.cols ? empty_column(data, k) : tallies[k % data.cols];
    }
    if (parts == 1) {
        add_stretch(data, 0, data.rows, wanted, tallies);
        return tallies;
    }
#pragma omp parallel for num_threads((int)parts)
    for (size_t p = 0; p < parts; p++) {
        add_stretch(data, data.rows * p / parts, data.rows * (p + 1) / parts, wanted,
                    tallies + p * apart);
    }
    for (size_t p = 1; p < parts; p++) {
        for (size_t j = 0; j < data.cols; j++) {
            tallies[j] = merged(tallies[j], tallies[p * apart + j]);
        }
    }
    return tallies;
}

mere_score mere_predictions_score(mere_predictions data) {
    average a = {0};
    for (size_t j = 0; j < data.cols; j++) {
        const mere_tally_column column =
            add_block(empty_column(data, j), data.truth + j, data.predicted + j, data.rows,
                      data.cols, MERE_MOMENTS);
        add_column(&a, &column);
    }
    return score_of(a, data.rows);
}
