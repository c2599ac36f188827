// Adam (Kingma and Ba 2015) on mini-batches, for the losses whose readout has no closed form: a
// classifier's cross-entropy, and the error of several closed-loop steps. The readout moves on
// whitened features, since those of a reservoir are nearly collinear.
#include "base/random.h"
#include "finetune/candidate.h"
#include "finetune/gradient.h"
#include "finetune/optimisers.h"
#include "finetune/validation_fit.h"
#include "readout/solutions.h"

#include <string.h>

enum {
    BATCH = 32,
    FORECAST_BATCHES = 10,  // that count as an epoch, since forecasts can start at any row
    FORECAST_EPOCHS = 60,
    FEWEST_EPOCHS = 30,
    USUAL_BATCHES = 20000,  // for a small classifier
    MOST_EPOCHS = 300,
    MOST_CHECKS = 60,
};

// the multiply-adds forwards that a run is planned for: some tens of seconds
static const double usual_work = 1e11;

typedef struct {
    const mere_finetuning *how;
    const mere_reference *reference;
    mere_subset subset;  // for a closed loop, its pieces are the long runs
    mere_parameters parameters;
    mere_validation_fit ridge;  // whose Cholesky factor whitens
    mere_backprop *backprop;
    mere_random random;

    mere_window *windows;
    size_t window_count, used, longest;

    // The coordinates of the neurons, of the change in the readout's weights, and of its bias.
    size_t size, batches;
    double *now, *gradient, *mean, *square;
    double *readout;  // its weights at those
    double neuron_rate, readout_rate;
    double decay;       // of the weights, for each unit of the rate (Loshchilov and Hutter 2019)
    double usual_norm;  // of the gradient
} trainer;

// ---- Setting out

// A forecast can start at any scored row that has a lead before it.
static void list_forecasts(trainer *t) {
    const mere_subset *subset = &t->subset;
    const size_t steps = t->reference->loop_steps;
    for (size_t p = 0; p < subset->pieces.count; p++) {
        const mere_segment *run = &subset->pieces.items[p];
        for (size_t first = run->first, stop = first; first < run->stop; first++) {
            while (stop < run->stop && subset->rows[stop] - subset->rows[first] < steps) {
                stop++;
            }
            const size_t before = subset->rows[first] - run->start;
            const size_t lead = mere_min(before, t->reference->memory);
            const size_t length = lead + subset->rows[stop - 1] - subset->rows[first] + 1;
            t->windows[t->window_count++] =
                (mere_window){p, before - lead, length, first, stop, lead + 1};
        }
    }
}

static mere_status list_windows(trainer *t) {
    t->windows = mere_alloc(t->subset.count, sizeof *t->windows);
    MERE_TRY(t->windows ? MERE_OK : MERE_ENOMEM);
    if (t->reference->loss == MERE_CLOSED_LOOP_ERROR) {
        list_forecasts(t);
    } else {
        for (size_t p = 0; p < t->subset.pieces.count; p++) {
            t->windows[t->window_count++] = mere_whole_piece(&t->subset, p);
        }
    }
    for (size_t i = 0; i < t->window_count; i++) {
        t->longest = mere_max(t->longest, t->windows[i].steps);
    }
    t->used = t->window_count;
    return MERE_OK;
}

// A classifier starts from no readout at all, and with little whitening, since its features will
// change beyond recognition.
static void start_classifier(trainer *t, bool *solved) {
    mere_projection *fit = &t->ridge.fit;
    double trace = 0;
    for (size_t f = 0; f < fit->width; f++) {
        trace += fit->gram[f * fit->width + f];
    }
    *solved = mere_projection_solve(fit, trace > 0 ? trace / (double)fit->width : 1);
    memset(fit->weights, 0, fit->outputs * fit->width * sizeof *fit->weights);
    t->neuron_rate = t->readout_rate = 0.01;
    t->decay = 0.02;
}

// A forecaster starts from its ridge readout. Steps are sized to move its outputs by a small share
// of their error.
static mere_status start_forecaster(trainer *t, bool *solved) {
    mere_projection *fit = &t->ridge.fit;
    double error = 0;
    double penalty = 0;
    MERE_TRY(mere_validate_features(&t->reference->holdout, t->parameters.model, &error, &penalty));
    *solved = mere_projection_solve(fit, penalty);
    double squares = 0;
    for (size_t k = 0; k < fit->outputs * fit->width; k++) {
        squares += t->ridge.neural[k % fit->width] ? fit->weights[k] * fit->weights[k] : 0;
    }
    t->readout_rate = 0.05 * error / sqrt((double)fit->width);
    t->neuron_rate = fmin(0.05 * error / sqrt(squares / (double)fit->outputs), 0.003);
    return MERE_OK;
}

static mere_status start_readout(trainer *t, const mere_model *model) {
    MERE_TRY(mere_validation_fit_init(&t->ridge, &t->reference->holdout, model));
    mere_forward_run(&t->parameters.training, t->ridge.fit.table, NULL);
    mere_projection_prepare(&t->ridge.fit, t->subset.targets);
    bool solved = false;
    if (t->reference->loss == MERE_CROSS_ENTROPY) {
        start_classifier(t, &solved);
    } else {
        MERE_TRY(start_forecaster(t, &solved));
    }
    return solved ? MERE_OK : mere_fail(MERE_ENUMERIC, "the model diverges on this data");
}

static mere_status equip(trainer *t, const mere_model *model) {
    const bool closes = t->reference->loss == MERE_CLOSED_LOOP_ERROR;
    t->subset = t->reference->holdout.training;
    t->subset.pieces = closes ? t->subset.runs : t->subset.pieces;
    MERE_TRY(mere_parameters_init(&t->parameters, model, &t->subset));
    MERE_TRY(list_windows(t));
    MERE_TRY(start_readout(t, model));
    t->size = t->parameters.count + model->outputs * (model->features + 1);
    t->now = mere_alloc(t->size, 5 * sizeof *t->now);
    MERE_TRY(t->now ? MERE_OK : MERE_ENOMEM);
    t->gradient = t->now + t->size;
    t->mean = t->gradient + t->size;
    t->square = t->mean + t->size;
    t->readout = t->square + t->size;
    memcpy(t->now, t->parameters.start, t->parameters.count * sizeof *t->now);
    // a good forecaster's error is below the rounding of single precision
    const mere_backprop_options options = {&t->parameters,
                                           &t->reference->holdout,
                                           closes ? MERE_F64 : MERE_F32,
                                           t->longest,
                                           BATCH,
                                           t->reference->class_weights,
                                           closes};
    return mere_backprop_new(&options, &t->backprop);
}

// ---- Training

// Gives the circuit and the readout their weights.
static mere_linear_map apply(const trainer *t) {
    const mere_projection *fit = &t->ridge.fit;
    const size_t count = fit->outputs * fit->width;
    mere_parameters_set(&t->parameters, t->now);
    memcpy(t->readout, t->now + t->parameters.count, count * sizeof *t->now);
    mere_projection_whiten(fit, true, t->readout);
    for (size_t k = 0; k < count; k++) {
        t->readout[k] += fit->weights[k];
    }
    return (mere_linear_map){t->readout, fit->mean, t->now + t->parameters.count + count};
}

// Draws without replacement, by a shuffle that goes on from where it was.
static const mere_window *draw_batch(trainer *t, size_t count) {
    t->used = t->used + count > t->window_count ? 0 : t->used;
    for (size_t i = t->used; i < t->used + count; i++) {
        const size_t other = i + mere_random_below(&t->random, t->window_count - i);
        const mere_window drawn = t->windows[other];
        t->windows[other] = t->windows[i];
        t->windows[i] = drawn;
    }
    t->used += count;
    return t->windows + t->used - count;
}

// Recurrent gradients have rare, huge outliers, so their norm is clipped (Pascanu et al. 2013).
static void train_batch(trainer *t, double pace) {
    const size_t count = mere_min(BATCH, t->window_count);
    mere_backpropagate(t->backprop, draw_batch(t, count), count, apply(t), t->gradient);
    mere_projection_whiten(&t->ridge.fit, false, t->gradient + t->parameters.count);
    double squares = 0;
    for (size_t k = 0; k < t->size; k++) {
        squares += t->gradient[k] * t->gradient[k];
    }
    if (!isfinite(squares) || squares == 0) {
        return;
    }
    const double norm = t->batches++ ? fmin(sqrt(squares), 2 * t->usual_norm) : sqrt(squares);
    t->usual_norm += (norm - t->usual_norm) / fmin((double)t->batches, 20);
    const double clip = norm / sqrt(squares);
    const double slow = 0.99;
    const double fast = 0.9;
    const double unbias =
        sqrt(1 - pow(slow, (double)t->batches)) / (1 - pow(fast, (double)t->batches));
    for (size_t k = 0; k < t->size; k++) {
        const double slope = clip * t->gradient[k];
        const double rate = k < t->parameters.count ? t->neuron_rate : t->readout_rate;
        t->mean[k] += (1 - fast) * (slope - t->mean[k]);
        t->square[k] += (1 - slow) * (slope * slope - t->square[k]);
        const bool leak = k < t->parameters.count && t->parameters.units[k] == 0;
        const double step = unbias * t->mean[k] / (sqrt(t->square[k]) + 1e-9 * t->usual_norm);
        t->now[k] -= pace * rate * (step + (leak ? 0 : t->decay * t->now[k]));
    }
}

// Its outputs are standardised targets, or logits, of which the model must give the data's units.
static mere_status install_readout(const trainer *t, mere_linear_map map, mere_model *model) {
    const size_t width = model->features;
    const size_t outputs = model->outputs;
    const bool logits = t->reference->loss == MERE_CROSS_ENTROPY;
    const double *from = t->reference->holdout.scaling;
    const double *to = model->output_scaling;
    const double sharpness = 10;  // which leaves outputs of about the size that a ridge gives
    mere_spec *task = ((const mere_network_options *)model->spec->options)->task;
    MERE_TRY(logits ? mere_spec_set_real(task, "sharpness", sharpness) : MERE_OK);
    mere_solution solution;
    mere_status status = mere_solution_init(&solution, model);
    for (size_t m = 0; status == MERE_OK && m < outputs; m++) {
        const double gain =
            (logits ? 1 / sharpness : from[outputs + m]) / (to ? to[outputs + m] : 1);
        const double centre = logits ? 1 / (double)outputs : from[m];
        double bias = map.bias[m];
        for (size_t f = 0; f < width; f++) {
            bias -= map.weights[m * width + f] * map.mean[f];
            solution.weights->values[m * width + f] =
                gain * map.weights[m * width + f] * t->parameters.training.factors[f];
        }
        solution.bias->values[m] = gain * bias + (to ? (centre - to[m]) / to[outputs + m] : centre);
        solution.penalties->values[m] = t->ridge.fit.penalty;
    }
    status = status == MERE_OK ? mere_solution_install(&solution, model) : status;
    mere_solution_release(&solution);
    return status;
}

static mere_status validate(const trainer *t, mere_candidate *best) {
    const mere_linear_map map = apply(t);
    mere_candidate now = MERE_NO_CANDIDATE;
    mere_status status = mere_parameters_copy_model(&t->parameters, &now.model);
    status = status == MERE_OK ? install_readout(t, map, now.model) : status;
    status = status == MERE_OK ? mere_reference_error(t->reference, now.model, &now.error) : status;
    mere_candidate_offer(best, now, status == MERE_OK && (!best->model || now.error < best->error));
    return status == MERE_ENUMERIC && best->model ? MERE_OK : status;
}

static size_t usual_epochs(const trainer *t, size_t batches) {
    if (t->reference->loss == MERE_CLOSED_LOOP_ERROR) {
        return FORECAST_EPOCHS;
    }
    const double work =
        (double)(BATCH * t->longest) * (double)t->parameters.tracer.circuit.link_count;
    const size_t affordable = (size_t)fmin(usual_work / work, USUAL_BATCHES);
    return mere_min(mere_max(affordable / batches, FEWEST_EPOCHS), MOST_EPOCHS);
}

// The rate rises over the first twentieth, and then falls along a cosine.
static mere_status train(trainer *t, mere_candidate *best, size_t *epochs) {
    const size_t batches = t->reference->loss == MERE_CLOSED_LOOP_ERROR
                               ? FORECAST_BATCHES
                               : mere_divide_up(t->window_count, BATCH);
    *epochs = t->how->epochs ? t->how->epochs : usual_epochs(t, batches);
    MERE_TRY(validate(t, best));
    for (size_t left = *epochs; left-- > 0;) {
        for (size_t batch = 1; batch <= batches; batch++) {
            const double done =
                1 - ((double)left + 1 - ((double)batch - 0.5) / (double)batches) / (double)*epochs;
            MERE_TRY(mere_report(t->reference->progress, t->how->stage, done));
            train_batch(t, fmin(20 * done, (1 + cos(M_PI * done)) / 2));
        }
        MERE_TRY(left % mere_divide_up(*epochs, MOST_CHECKS) == 0 ? validate(t, best) : MERE_OK);
    }
    return MERE_OK;
}

mere_status mere_adam(const mere_model *model, const mere_finetuning *how, mere_model **tuned,
                      size_t *epochs) {
    trainer t = {how, how->reference, .random = mere_random_from(how->seed)};
    mere_candidate best = MERE_NO_CANDIDATE;
    mere_status status = equip(&t, model);
    status = status == MERE_OK ? train(&t, &best, epochs) : status;
    *tuned = best.model;
    mere_backprop_free(t.backprop);
    mere_validation_fit_release(&t.ridge);
    mere_parameters_release(&t.parameters);
    free(t.windows);
    free(t.now);
    return status;
}
