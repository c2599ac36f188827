#include "search/gaussian_process.h"

#include "base/memory.h"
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

// Stretches the top of an axis if `bend` is above 1, and the bottom if it is below, since a setting
// may matter only near one end of its range (Snoek, Swersky, Zemel and Adams 2014).
static double bent(double at, double bend) {
    return at / (at + (1 - at) * bend);
}

void mere_surrogate_move(const mere_surrogate *model, mere_cube_point *place, size_t axis,
                         double distance) {
    const double to =
        bent(place->at[axis], model->bends[axis]) + distance / fmax(model->rates[axis], 0.7);
    place->at[axis] = bent(fmin(fmax(to, 0), 1), 1 / model->bends[axis]);
}

double mere_surrogate_squares(const mere_surrogate *model, const mere_cube_point *a,
                              const mere_cube_point *b) {
    double squares = 0;
    for (size_t k = 0; k < model->axes; k++) {
        const double apart =
            (bent(a->at[k], model->bends[k]) - bent(b->at[k], model->bends[k])) * model->rates[k];
        squares += apart * apart;
    }
    return squares;
}

// All stages share a Matern 5/2 landscape. Each adds to the one before an offset, a broad drift
// that moves the best place, and a little roughness of its own (Kennedy and O'Hagan 2000).
static double kernel(const mere_surrogate *model, const mere_cube_point *a,
                     const mere_cube_point *b) {
    const double squares = mere_surrogate_squares(model, a, b);
    const double r = sqrt(5 * squares);
    const double shared = (double)(a->stage < b->stage ? a->stage : b->stage);
    return (1 + r + r * r / 3) * exp(-r) * (1 + shared * model->roughness) +
           shared * model->drift / (1 + squares / 8) + (a->stage == b->stage ? 1 : 0.5);
}

static void load(const mere_surrogate *model, const mere_cube_point *place, size_t count,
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
    const double *logs = model->search.logs;
    for (size_t k = 0; k < axes; k++) {
        model->rates[k] = 1.5 * exp(logs[k]);
        model->bends[k] = exp(logs[axes + 3 + k]);
    }
    model->noise = 0.003 + 0.001 * exp(2 * logs[axes]);
    model->drift = 0.3 * exp(1.5 * logs[axes + 1]);
    model->roughness = 0.02 * exp(1.5 * logs[axes + 2]);
    double cost = 0.5 * dot(logs, logs, 2 * axes + 3);
    for (size_t i = 0; i < model->count; i++) {
        const mere_cube_point *place = &model->places[i];
        double *row = model->factor[i];
        load(model, place, i, row);
        row[i] = sqrt(fmax(kernel(model, place, place) - dot(row, row, i), 0) + model->noise);
        model->whitened[i] = (model->losses[i] - dot(row, model->whitened, i)) / row[i];
        cost += log(row[i]);
    }
    const double squares = dot(model->whitened, model->whitened, model->count);
    // a few observations that happen to agree must not make it sure of itself
    model->variance = (squares + 0.5) / ((double)model->count + 2);
    return cost + 0.5 * ((double)model->count + 2) * log(model->variance);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The middle loss of the earliest trials, which lie anywhere. That of all trials would shrink as
// they close in, until noise looked like a landscape.
static double blind_loss(const mere_surrogate *model) {
    double sorted[12];
    size_t count = 0;
    for (size_t i = 0; i < model->count && i < MERE_LENGTH(sorted); i++) {
        if (isfinite(model->losses[i])) {
            sorted[count++] = model->losses[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, ascending);
    return count ? sorted[count / 2] : 0;
}

// How bad the bad trials are is of no interest, and their cliffs would set the kernel's lengths.
static void rescale(mere_surrogate *model) {
    double least[MERE_TRIAL_STAGES] = {INFINITY, INFINITY, INFINITY};
    for (size_t i = 0; i < model->count; i++) {
        least[model->places[i].stage] = fmin(least[model->places[i].stage], model->losses[i]);
    }
    double worst = 0;
    for (size_t i = 0; i < model->count; i++) {
        if (isfinite(model->losses[i])) {
            model->losses[i] -= least[model->places[i].stage];
            worst = fmax(worst, model->losses[i]);
        }
    }
    const double blind = blind_loss(model);
    const double unit = blind > 0 ? blind : worst > 0 ? worst : 1;
    const double knee = 0.7;
    for (size_t i = 0; i < model->count; i++) {
        const double above = fmin(model->losses[i], worst + unit) / unit;
        model->losses[i] = log((knee + above) / (knee + 1)) / log(1 + 1 / knee);
    }
}

// Steps that succeed grow, and those that fail shrink and turn round.
void mere_surrogate_fit(mere_surrogate *model) {
    rescale(model);
    mere_kernel_search *search = &model->search;
    double best = factorise(model);
    bool current = true;
    for (size_t k = 0; k < 2 * model->axes + 3; k++) {
        const double before = search->logs[k];
        const double step = search->steps[k] == 0 ? 0.4 : search->steps[k];
        search->logs[k] += step;
        const double cost = factorise(model);
        current = cost < best;
        search->logs[k] = current ? search->logs[k] : before;
        search->steps[k] = current ? copysign(fmin(1.5 * fabs(step), 0.6), step)
                                   : copysign(fmax(0.7 * fabs(step), 0.2), -step);
        best = fmin(best, cost);
    }
    if (!current) {
        factorise(model);
    }
}

double mere_surrogate_mean(const mere_surrogate *model, const mere_cube_point *place,
                           double *loadings) {
    load(model, place, model->count, loadings);
    return dot(loadings, model->whitened, model->count);
}

double mere_surrogate_covariance(const mere_surrogate *model, const mere_cube_point *a,
                                 const mere_cube_point *b, const double *a_loadings,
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
        mere_cube_point place = {.stage = stage};
        for (size_t k = 0; k < model->axes; k++) {
            place.at[k] = mere_random_unit(&random);
        }
        const double mean = mere_surrogate_mean(model, &place, loadings);
        for (size_t k = 0; k < model->axes; k++) {
            mere_cube_point moved = place;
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
