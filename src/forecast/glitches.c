// A glitch lies far from the curve through its neighbours, which are in order without it. A real
// spike has flanks, and a frequent one raises the limit.
#include "forecast/glitches.h"

#include "base/memory.h"
#include "base/order.h"

#include <string.h>

enum { REACH = 2, LEAST_ROWS = 200, ROWS_FOR_A_GLITCH = 300 };

// How far a value is from the cubic through two neighbours on either side.
static double misfit(const double *x, size_t stride) {
    return *x - (4 * (*(x - stride) + x[stride]) - *(x - 2 * stride) - x[2 * stride]) / 6;
}

// Each glitch disturbs five misfits, so the limit rests on a percentile that several cannot move.
static double limit_of(const double *column, size_t stride, size_t rows, double *sizes) {
    size_t count = 0;
    for (size_t t = REACH; t + REACH < rows; t++) {
        sizes[count] = fabs(misfit(column + t * stride, stride));
        count += isfinite(sizes[count]) != 0;
    }
    qsort(sizes, count, sizeof *sizes, mere_ascending);
    const double usual = count >= LEAST_ROWS ? sizes[count - count / 25] : 0;
    return usual > 0 ? 15 * usual : INFINITY;
}

static bool is_glitch(const double *x, size_t stride, double limit) {
    const double own = misfit(x, stride);
    return fabs(own) > limit && fabs(misfit(x - stride, stride) + own * 2 / 3) < fabs(own) / 10 &&
           fabs(misfit(x + stride, stride) + own * 2 / 3) < fabs(own) / 10;
}

// Marks the rows of one series, and counts them. Many are the nature of the data, and stay.
static size_t mark(const mere_series *one, size_t width, double *sizes, bool *bad) {
    size_t count = 0;
    for (size_t m = 0; one->rows >= LEAST_ROWS && m < width; m++) {
        const double limit = limit_of(one->inputs + m, width, one->rows, sizes);
        for (size_t t = REACH + 1; t + REACH + 1 < one->rows; t++) {
            if (!bad[t] && is_glitch(one->inputs + t * width + m, width, limit)) {
                bad[t] = true;
                count++;
            }
        }
    }
    if (count > 1 + one->rows / ROWS_FOR_A_GLITCH) {
        memset(bad, 0, one->rows * sizeof *bad);
        return 0;
    }
    return count;
}

static void cut(const mere_data *data, const bool *bad, mere_data *clean) {
    mere_series *piece = (mere_series *)(clean + 1);
    *clean = (mere_data){piece, 0, data->inputs, .targets = data->targets};
    for (const mere_series *s = data->series; s < data->series + data->count; bad += s++->rows) {
        for (size_t t = 0, first = 0; t <= s->rows; t++) {
            if (t == s->rows || bad[t]) {
                piece[clean->count++] =
                    (mere_series){t - first, s->inputs + first * data->inputs, NULL};
                first = t + 1;
            }
        }
    }
}

mere_status mere_cut_at_glitches(const mere_data *data, mere_data **clean) {
    size_t rows = 0;
    for (size_t s = 0; s < data->count; s++) {
        rows += data->series[s].rows;
    }
    double *sizes = mere_alloc(rows, sizeof *sizes);
    bool *bad = sizes ? mere_alloc(rows, sizeof *bad) : NULL;
    size_t count = 0;
    for (size_t s = 0, first = 0; bad && s < data->count; first += data->series[s++].rows) {
        count += mark(&data->series[s], data->inputs, sizes, bad + first);
    }
    *clean =
        count ? mere_alloc(1, sizeof **clean + (data->count + count) * sizeof(mere_series)) : NULL;
    if (*clean) {
        cut(data, bad, *clean);
    }
    const mere_status status = bad && (*clean || !count) ? MERE_OK : MERE_ENOMEM;
    free(sizes);
    free(bad);
    return status;
}
