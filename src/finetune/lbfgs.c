// Limited-memory BFGS (Liu and Nocedal 1989) with variable projection. It needs only gradients, so
// a step costs in proportion to the weights, beside the readout's own fit.
#include "finetune/gradient.h"
#include "finetune/optimisers.h"
#include "finetune/variable_projection.h"

#include <string.h>

enum {
    PAIRS = 20,       // of past steps and changes of the gradient
    MOST_TRIES = 12,  // of ever shorter steps in one direction
    USUAL_STEPS = 150,
    CHECK_EVERY = 5,  // steps, since validation costs as much as several
    PATIENCE = 4,     // checks without a gain
};

typedef struct {
    mere_varpro varpro;
    mere_backprop *backprop;
    mere_window *windows;
    size_t count, pairs;  // the coordinates, and the pairs that were ever noted
    double *now, *trial, *direction, *earlier_gradient, *steps, *changes;
    double *gradient;  // last, since the readout's follows it
    double loss;
} descent;

static double dot(const descent *d, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (size_t k = 0; k < d->count; k++) {
        sum += a[k] * b[k];
    }
    return sum;
}

// Writes a + factor b.
static void combine(const descent *d, const double *a, double factor, const double *b,
                    double *out) {
    for (size_t k = 0; k < d->count; k++) {
        out[k] = a[k] + factor * b[k];
    }
}

static mere_status equip(descent *d, const mere_model *model, const mere_holdout *holdout) {
    MERE_TRY(mere_varpro_init(&d->varpro, model, holdout));
    const size_t count = d->count = d->varpro.parameters.count;
    const size_t pieces = holdout->training.pieces.count;
    d->now = mere_alloc((5 + 2 * PAIRS) * count + model->outputs * (model->features + 1),
                        sizeof *d->now);
    d->windows = mere_alloc(pieces, sizeof *d->windows);
    MERE_TRY(d->now && d->windows ? MERE_OK : MERE_ENOMEM);
    d->trial = d->now + count;
    d->direction = d->trial + count;
    d->earlier_gradient = d->direction + count;
    d->steps = d->earlier_gradient + count;
    d->changes = d->steps + PAIRS * count;
    d->gradient = d->changes + PAIRS * count;
    memcpy(d->now, d->varpro.parameters.start, count * sizeof *d->now);
    mere_backprop_options options = {&d->varpro.parameters, holdout, MERE_F64,
                                     .most_windows = pieces};
    for (size_t p = 0; p < pieces; p++) {
        d->windows[p] = mere_whole_piece(&holdout->training, p);
        options.most_steps = mere_max(options.most_steps, d->windows[p].steps);
    }
    return mere_backprop_new(&options, &d->backprop);
}

// The solved readout is at its own minimum, so the gradient may take it as fixed.
static void find_gradient(const descent *d) {
    const mere_validation_fit *ridge = &d->varpro.ridge;
    mere_backpropagate(d->backprop, d->windows, ridge->holdout->training.pieces.count,
                       (mere_linear_map){ridge->fit.weights, ridge->fit.mean, NULL}, d->gradient);
}

// The two-loop recursion. Without a past, the step would remove a tenth of a linear loss.
static void find_direction(const descent *d) {
    const size_t kept = mere_min(d->pairs, PAIRS);
    double shares[PAIRS];
    double scale = 0.1 * d->loss / dot(d, d->gradient, d->gradient);
    memcpy(d->direction, d->gradient, d->count * sizeof *d->direction);
    for (size_t age = 0; age < kept; age++) {
        const size_t at = (d->pairs - 1 - age) % PAIRS * d->count;
        const double curvature = dot(d, d->steps + at, d->changes + at);
        shares[age] = dot(d, d->steps + at, d->direction) / curvature;
        combine(d, d->direction, -shares[age], d->changes + at, d->direction);
        scale = age == 0 ? curvature / dot(d, d->changes + at, d->changes + at) : scale;
    }
    combine(d, d->direction, scale - 1, d->direction, d->direction);
    for (size_t age = kept; age-- > 0;) {
        const size_t at = (d->pairs - 1 - age) % PAIRS * d->count;
        const double back =
            dot(d, d->changes + at, d->direction) / dot(d, d->steps + at, d->changes + at);
        combine(d, d->direction, shares[age] - back, d->steps + at, d->direction);
    }
}

// Moves to the trial, whose run is the latest, and notes the pair if its curvature is positive.
static void accept(descent *d, double loss) {
    memcpy(d->earlier_gradient, d->gradient, d->count * sizeof *d->gradient);
    find_gradient(d);
    combine(d, d->trial, -1, d->now, d->direction);
    combine(d, d->gradient, -1, d->earlier_gradient, d->earlier_gradient);
    if (dot(d, d->direction, d->earlier_gradient) > 0) {
        const size_t at = d->pairs++ % PAIRS * d->count;
        memcpy(d->steps + at, d->direction, d->count * sizeof *d->steps);
        memcpy(d->changes + at, d->earlier_gradient, d->count * sizeof *d->changes);
    }
    memcpy(d->now, d->trial, d->count * sizeof *d->now);
    d->loss = loss;
}

// Backtracks until Armijo's condition holds.
static bool descend(descent *d) {
    find_direction(d);
    const double promised = dot(d, d->gradient, d->direction);
    double length = 1;
    for (int tries = 0; isfinite(promised) && tries < MOST_TRIES; tries++) {
        combine(d, d->now, -length, d->direction, d->trial);
        mere_varpro_run(&d->varpro, d->trial, NULL);
        const double loss = mere_varpro_loss(&d->varpro);
        if (loss < d->loss - 1e-4 * length * promised) {
            accept(d, loss);
            return true;
        }
        length /= 3;
    }
    return false;
}

static mere_status improve(descent *d, const mere_finetuning *how, size_t *steps) {
    const size_t most = how->epochs ? how->epochs : USUAL_STEPS;
    double mark = INFINITY;  // the error at the latest clear gain
    mere_varpro_run(&d->varpro, d->now, NULL);
    for (size_t since_gain = 0;; ++*steps) {
        MERE_TRY(mere_report(how->reference->progress, how->stage, (double)*steps / (double)most));
        if (*steps % CHECK_EVERY == 0 || *steps == most) {
            double error = 0;
            MERE_TRY(mere_varpro_validate(&d->varpro, d->now, &error));
            since_gain = error < 0.99 * mark ? 0 : since_gain + 1;
            mark = since_gain == 0 ? error : mark;
            const double penalty = d->varpro.penalty;
            d->loss = mere_varpro_settle(&d->varpro, false);
            if (d->varpro.penalty != penalty) {
                find_gradient(d);
            }
        }
        if (*steps == most || since_gain == PATIENCE || isinf(d->loss) || !descend(d)) {
            return MERE_OK;
        }
    }
}

mere_status mere_lbfgs(const mere_model *model, const mere_finetuning *how, mere_model **tuned,
                       size_t *epochs) {
    descent d = {0};
    *epochs = 0;
    mere_status status = equip(&d, model, &how->reference->holdout);
    status = status == MERE_OK ? improve(&d, how, epochs) : status;
    status = status == MERE_OK ? mere_varpro_best_model(&d.varpro, tuned) : status;
    mere_backprop_free(d.backprop);
    mere_varpro_release(&d.varpro);
    free(d.windows);
    free(d.now);
    return status;
}
