#include "train/tuning/surrogate.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double dot(const double *a, const double *b, size_t length) {
    double sums[4] = {0};
    size_t k = 0;
    for (; k + 4 <= length; k += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            sums[lane] += a[k + lane] * b[k + lane];
        }
    }
    for (; k < length; k++) {
        sums[0] += a[k] * b[k];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double mere_surrogate_squares(const mere_surrogate *model, const mere_place *a,
                              const mere_place *b) {
    double squares = 0;
    for (size_t k = 0; k < model->axes; k++) {
        const double apart = (a->at[k] - b->at[k]) * model->rates[k];
        squares += apart * apart;
    }
    return squares;
}

// Matern 5/2, and an offset for each stage.
static double kernel(const mere_surrogate *model, const mere_place *a, const mere_place *b) {
    const double r = sqrt(5 * mere_surrogate_squares(model, a, b));
    const size_t gap = a->stage > b->stage ? a->stage - b->stage : b->stage - a->stage;
    return (1 + r + r * r / 3) * exp(-r) * model->kinship[gap] + (gap == 0 ? 1 : 0.5);
}

static void load(const mere_surrogate *model, const mere_place *place, size_t count,
                 double *loadings) {
    for (size_t i = 0; i < count; i++) {
        loadings[i] =
            (kernel(model, place, &model->places[i]) - dot(model->factor[i], loadings, i)) /
            model->factor[i][i];
    }
}

// Gives the negative log posterior of the kernel's parameters, with the overall variance at its
// best.
static double factorise(mere_surrogate *model) {
    const size_t axes = model->axes;
    double cost = 0;
    for (size_t k = 0; k < axes; k++) {
        model->rates[k] = 1.5 * exp(model->logs[k]);
        cost += 0.5 * model->logs[k] * model->logs[k];
    }
    model->noise = 1e-6 + 0.005 * exp(2 * model->logs[axes]);
    for (size_t gap = 0; gap < MERE_TRIAL_STAGES; gap++) {
        model->kinship[gap] = exp(-0.04 * exp(2 * model->logs[axes + 1]) * (double)(gap * gap));
    }
    cost += 0.5 * dot(model->logs + axes, model->logs + axes, 2);
    for (size_t i = 0; i < model->count; i++) {
        const mere_place *place = &model->places[i];
        double *row = model->factor[i];
        load(model, place, i, row);
        row[i] = sqrt(fmax(kernel(model, place, place) - dot(row, row, i), 0) + model->noise);
        model->whitened[i] = (model->losses[i] - dot(row, model->whitened, i)) / row[i];
        cost += log(row[i]);
    }
    const double squares = dot(model->whitened, model->whitened, model->count);
    return cost + 0.5 * (double)model->count * log(squares + 1e-9);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// How bad the bad trials are is of no interest, and their cliffs would set the kernel's lengths.
static void rescale(double *losses, size_t count) {
    double sorted[MERE_MOST_OBSERVED];
    qsort(memcpy(sorted, losses, count * sizeof *losses), count, sizeof *losses, ascending);
    size_t finite = count;
    while (finite > 0 && isinf(sorted[finite - 1])) {
        finite--;
    }
    const double least = finite ? sorted[0] : 0;
    const double worst = finite ? sorted[finite - 1] : 0;
    const double middle = finite ? sorted[finite / 2] : 0;
    const double unit = middle > least ? middle - least : worst > least ? worst - least : 1;
    for (size_t i = 0; i < count; i++) {
        const double above = ((isinf(losses[i]) ? worst + unit : losses[i]) - least) / unit;
        losses[i] = log(0.5 + above) - 0.7;
    }
}

void mere_surrogate_fit(mere_surrogate *model) {
    rescale(model->losses, model->count);
    double best = factorise(model);
    bool current = true;
    // one way this time and the other way next, which halves the cost of following the data
    const double step = model->fits++ % 2 ? 0.4 : -0.4;
    for (size_t k = 0; k < model->axes + 2; k++) {
        const double before = model->logs[k];
        model->logs[k] += step;
        const double cost = factorise(model);
        current = cost < best;
        model->logs[k] = current ? model->logs[k] : before;
        best = fmin(best, cost);
    }
    if (!current) {
        factorise(model);
    }
}

double mere_surrogate_mean(const mere_surrogate *model, const mere_place *place, double *loadings) {
    load(model, place, model->count, loadings);
    return dot(loadings, model->whitened, model->count);
}

double mere_surrogate_covariance(const mere_surrogate *model, const mere_place *a,
                                 const mere_place *b, const double *a_loadings,
                                 const double *b_loadings, size_t length) {
    return kernel(model, a, b) - dot(a_loadings, b_loadings, length);
}

void mere_surrogate_importance(const mere_surrogate *model, size_t stage, double *shares) {
    enum { SAMPLES = 200 };
    mere_random random = mere_random_from(0);
    double loadings[MERE_MOST_OBSERVED];
    double total = 0;
    memset(shares, 0, model->axes * sizeof *shares);
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        mere_place place = {.stage = stage};
        for (size_t k = 0; k < model->axes; k++) {
            place.at[k] = mere_random_unit(&random);
        }
        const double mean = mere_surrogate_mean(model, &place, loadings);
        for (size_t k = 0; k < model->axes; k++) {
            mere_place moved = place;
            moved.at[k] = mere_random_unit(&random);
            const double change = mere_surrogate_mean(model, &moved, loadings) - mean;
            shares[k] += change * change;
            total += change * change;
        }
    }
    for (size_t k = 0; total > 0 && k < model->axes; k++) {
        shares[k] /= total;
    }
}
