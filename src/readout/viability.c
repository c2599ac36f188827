// Each check runs a few steps, and stops as soon as the reservoir shows itself healthy. None looks
// for the echo state property, since a chaotic reservoir that stays bounded has its uses.
#include "readout/viability.h"

#include "layers/readouts/ridge.h"
#include "model/advance.h"
#include "model/missing.h"

#include <string.h>

enum { SAMPLED_ROWS = 32, RUNS = 3 };

// Inputs between these sizes suit the default weights well enough.
static const double tiny_input = 1e-2;
static const double large_input = 3;

typedef struct {
    const mere_model *model;
    const mere_training *training;
    size_t longest;  // the series with most rows
    mere_state *states[RUNS];
    double *row, *neutral;  // room for an input, and the input that is 0 once scaled
    double *features[2];
    bool failed;  // a step could not be taken, which the fit itself will report
} probe;

static bool step(probe *p, size_t run, const double *input) {
    const mere_memory *memory = &p->states[run]->memory;
    mere_fault fault;
    p->failed = p->failed || !mere_feed(p->model, memory, 0, &(mere_series){1, input, NULL}, 0, 1,
                                        (mere_pass){0}, &fault);
    if (!p->failed) {
        mere_advance(p->model, memory, 1, (mere_pass){0});
    }
    return !p->failed;
}

static void *neurons_of(const probe *p, const mere_layer *layer, size_t run) {
    return mere_layer_state(layer, &p->states[run]->memory).data;
}

static double neuron(const probe *p, const mere_layer *layer, size_t run, size_t i) {
    return mere_real_get(layer->target, neurons_of(p, layer, run), i);
}

static mere_status reset_all(const probe *p) {
    for (size_t run = 0; run < RUNS; run++) {
        MERE_TRY(mere_reset(p->model, p->states[run]));
    }
    return MERE_OK;
}

// The size of an input as the layers see it.
static double size_of(const mere_model *model, const double *row, size_t column) {
    const double *scaling = model->input_scaling;
    const double value = row[column];
    return !isfinite(value) || value == mere_model_mark(model) ? 0
           : scaling ? fabs(value - scaling[column]) / scaling[model->inputs + column]
                     : fabs(value);
}

// NULL for a layer that is no rate cell.
static const char *activation_of(const mere_layer *layer) {
    const mere_option *option =
        layer->spec && layer->neurons ? mere_find_option(layer->spec->kind, "activation") : NULL;
    return option ? option->choices[*(const int *)mere_option_field(layer->spec, option)] : NULL;
}

static bool is_bounded(const char *activation) {
    return strcmp(activation, "tanh") == 0 || strcmp(activation, "sigmoid") == 0 ||
           strcmp(activation, "softmax") == 0;
}

// ---- States that explode

static const double ruinous_growth = 1e3;

static double largest_neuron(const probe *p, const mere_layer *layer) {
    double largest = 0;
    for (size_t i = 0; i < layer->neurons; i++) {
        const double size = fabs(neuron(p, layer, 0, i));
        largest = size <= largest ? largest : isnan(size) ? INFINITY : size;
    }
    return largest;
}

// Power iteration on the layer itself, from a state so large that bias and input do not count.
static bool amplifies(probe *p, const mere_layer *layer, size_t steps) {
    const double start = 1e12;
    for (size_t i = 0; i < layer->neurons; i++) {
        mere_real_set(layer->target, neurons_of(p, layer, 0), i, start * (1 + cos((double)i) / 2));
    }
    double growth = 1;
    for (size_t t = 0; t < steps && growth > 1e-3 && growth < 1e12 && step(p, 0, p->neutral); t++) {
        growth = largest_neuron(p, layer) / start;
    }
    return growth > ruinous_growth;
}

// Such a layer may yet stay small on this data, as rectifiers do that are mostly off.
static mere_status check_growth(probe *p, const mere_layer *layer, size_t number) {
    const mere_series *series = &p->training->series[p->longest];
    const mere_state *start = p->training->start;
    MERE_TRY(reset_all(p));
    if (!amplifies(p, layer, series->rows + (start ? start->memory.clock[0] : 0))) {
        return MERE_OK;
    }
    MERE_TRY(start ? mere_state_copy(p->states[0], start) : reset_all(p));
    double input = 1;
    double reached = 0;
    for (size_t t = 0; t < series->rows && reached <= ruinous_growth * input; t++) {
        const double *row = series->inputs + t * p->model->inputs;
        for (size_t j = 0; j < p->model->inputs; j++) {
            input = fmax(input, size_of(p->model, row, j));
        }
        reached = step(p, 0, row) ? largest_neuron(p, layer) : 0;
    }
    return reached <= ruinous_growth * input
               ? MERE_OK
               : mere_fail(MERE_ENUMERIC,
                           "the model diverged: the states of layer %zu (%s) grow without bound, "
                           "since %s does not limit them. Give its weights a spectral radius "
                           "below 1, or use tanh",
                           number, layer->ops->kind.name, activation_of(layer));
}

// ---- Neurons that the size of the inputs saturates

// Rows from end to end of the data.
static const double *sampled_row(const probe *p, size_t k) {
    const mere_training *training = p->training;
    const mere_series *series = &training->series[k * training->count / SAMPLED_ROWS];
    series = series->rows ? series : &training->series[p->longest];
    return series->inputs + k * series->rows / SAMPLED_ROWS * p->model->inputs;
}

// The largest root mean square of a column.
static double typical_input(const probe *p, size_t *column) {
    double largest = 0;
    for (size_t j = 0; j < p->model->inputs; j++) {
        double size = 0;
        for (size_t k = 0; k < SAMPLED_ROWS; k++) {
            size += pow(size_of(p->model, sampled_row(p, k), j), 2);
        }
        *column = size > largest ? j : *column;
        largest = fmax(largest, size);
    }
    return sqrt(largest / SAMPLED_ROWS);
}

// A neuron is saturated if doubling the input does under a hundredth of what the input itself did.
static mere_status check_saturation(probe *p, const mere_layer *layer, size_t number) {
    const double least_responsive = 0.05;
    size_t column = 0;
    const double size = typical_input(p, &column);
    if (size <= large_input) {
        return MERE_OK;
    }
    MERE_TRY(reset_all(p));
    const double mark = mere_model_mark(p->model);
    double saturated = 0;
    double responsive = 0;
    for (size_t k = 0; k < SAMPLED_ROWS; k++) {
        const double *row = sampled_row(p, k);
        for (size_t j = 0; j < p->model->inputs; j++) {
            p->row[j] = row[j] == mark ? NAN : 2 * row[j];
        }
        if (!step(p, 0, p->neutral) || !step(p, 1, row) || !step(p, 2, p->row)) {
            return MERE_OK;
        }
        for (size_t i = 0; i < layer->neurons; i++) {
            const double once = fabs(neuron(p, layer, 1, i) - neuron(p, layer, 0, i));
            const double again = fabs(neuron(p, layer, 2, i) - neuron(p, layer, 1, i));
            saturated += again < once / 100;
            responsive += again > once / 100;
        }
        if (responsive > least_responsive * SAMPLED_ROWS * (double)layer->neurons) {
            return MERE_OK;
        }
    }
    const double share = saturated / fmax(saturated + responsive, 1);
    return share <= 1 - least_responsive
               ? MERE_OK
               : mere_fail(MERE_EINVAL,
                           "the neurons of layer %zu (%s) are saturated %.0f%% of the time, since "
                           "input column %zu is about %.3g in size. Set standardise to true "
                           "(standardise=True) or scale the input weights down; standardise=False "
                           "allows saturation",
                           number, layer->ops->kind.name, 100 * share, column, size);
}

// ---- Features that do not depend on the input

// The least change of a feature that the readout can use, where unscaled inputs are tiny. A ridge
// that chooses its penalty suits it to the features; other readouts expect them near 1.
static double least_change(const probe *p) {
    const mere_spec *readout = p->model->readout->spec;
    size_t column = 0;
    if (p->model->input_scaling || typical_input(p, &column) > tiny_input) {
        return 0;
    }
    if (p->model->readout->ops != &mere_ridge_ops) {
        return 1e-4;
    }
    const mere_series *series = p->training->series;
    double rows = 1000;  // more may follow, if this is a part of a fit
    for (size_t s = 0; s < p->training->count; s++) {
        rows += (double)series[s].rows;
    }
    return sqrt(((const mere_ridge_options *)readout->options)->penalty / rows);
}

static bool features_differ(probe *p, const double *one, const double *other, double least) {
    const double *const rows[] = {one, other};
    for (size_t run = 0; run < 2; run++) {
        mere_fault fault;
        if (!step(p, run, rows[run]) || !mere_collect(p->model, &p->states[run]->memory, 0, true, 0,
                                                      0, 1, p->features[run], &fault)) {
            return true;
        }
    }
    for (size_t i = 0; i < p->model->features; i++) {
        if (fabs(p->features[0][i] - p->features[1][i]) > least + 1e-13 * fabs(p->features[0][i])) {
            return true;
        }
    }
    return false;
}

// Runs each series beside the next one backwards.
static mere_status check_hearing(probe *p) {
    const size_t width = p->model->inputs;
    const mere_training *training = p->training;
    const double least = least_change(p);
    size_t changes = 0;
    for (size_t s = 0; s < training->count; s++) {
        const mere_series *one = &training->series[s];
        const mere_series *other = &training->series[(s + 1) % training->count];
        MERE_TRY(reset_all(p));
        for (size_t t = 0; t < one->rows && other->rows > 0; t++) {
            const double *forwards = one->inputs + t * width;
            const double *backwards = other->inputs + (other->rows - 1 - t % other->rows) * width;
            if (features_differ(p, forwards, backwards, least)) {
                return MERE_OK;
            }
            changes += memcmp(forwards, backwards, width * sizeof *forwards) != 0;
        }
    }
    return changes < SAMPLED_ROWS
               ? MERE_OK
               : mere_fail(
                     MERE_EINVAL,
                     "the input has no effect on what the readout sees: the neurons are "
                     "saturated or all but still throughout. %s the input weights, bias and any "
                     "threshold to suit data of size 1; standardise=False allows this",
                     p->model->input_scaling ? "Scale" : "Set standardise to true, or scale");
}

// ---- All three

static mere_status run_checks(probe *p, bool saturation, bool growth) {
    const mere_model *model = p->model;
    const bool stated = mere_spec_has(model->spec, "standardise");
    const bool allowed =
        stated && !((const mere_network_options *)model->spec->options)->standardise;
    const mere_model_info info = mere_model_about(model);
    bool has_cell = false;
    for (size_t number = 0; number < info.layer_count; number++) {
        const mere_layer *layer = mere_model_find_layer(model, number);
        const char *activation = activation_of(layer);
        has_cell |= activation != NULL;
        if (activation && is_bounded(activation) && saturation && !stated) {
            MERE_TRY(check_saturation(p, layer, number));
        } else if (activation && !is_bounded(activation) && growth) {
            MERE_TRY(check_growth(p, layer, number));
        }
    }
    // a model with feedback may be a generator, which needs no input
    if (!saturation || allowed || model->feedback || info.neurons == 0) {
        return MERE_OK;
    }
    // silent and ceaseless spiking are regimes that people study, unless the units are the cause
    size_t column = 0;
    const double size = has_cell || stated ? 1 : typical_input(p, &column);
    return has_cell || size < tiny_input || size > large_input ? check_hearing(p) : MERE_OK;
}

mere_status mere_check_viable(const mere_model *model, const mere_training *training) {
    probe p = {.model = model, .training = training};
    for (size_t s = 0; s < training->count; s++) {
        p.longest = training->series[s].rows > training->series[p.longest].rows ? s : p.longest;
    }
    // Of a fit that comes a few rows at a time, only some calls are checked: for saturation the
    // first, and for growth those in which the count of rows reaches a power of two.
    const size_t rows = training->series[p.longest].rows;
    const uint64_t before = training->start ? training->start->memory.clock[0] : 0;
    const bool growth = ((before + rows) ^ before) > before;
    const bool saturation = before == 0 || rows >= SAMPLED_ROWS;
    // a layer that calls back into the program must see each row once
    if (model->in_order || !(growth || saturation)) {
        return MERE_OK;
    }
    p.row = mere_alloc(2 * (model->inputs + model->features), sizeof *p.row);
    mere_status status = p.row ? MERE_OK : MERE_ENOMEM;
    for (size_t run = 0; status == MERE_OK && run < RUNS; run++) {
        status = mere_state_new(model, &p.states[run]);
    }
    if (status == MERE_OK) {
        p.neutral = p.row + model->inputs;
        p.features[0] = p.neutral + model->inputs;
        p.features[1] = p.features[0] + model->features;
        if (model->input_scaling) {
            memcpy(p.neutral, model->input_scaling, model->inputs * sizeof *p.neutral);
        }
        status = run_checks(&p, saturation, growth);
    }
    for (size_t run = 0; run < RUNS; run++) {
        mere_state_free(p.states[run]);
    }
    free(p.row);
    return status;
}
