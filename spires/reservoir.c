// Running a reservoir and looking inside it.
#include "reservoir.h"

#include <stdlib.h>
#include <string.h>

spires_status spires_wrap(mere_model *model, size_t washout, spires_reservoir **reservoir) {
    spires_reservoir *r = calloc(1, sizeof *r);
    if (!r) {
        mere_model_free(model);
        spires_set_error("out of memory for a reservoir");
        return SPIRES_ERR_ALLOC;
    }
    const mere_model_info info = mere_model_about(model);
    const mere_spiking_options *given = mere_spec_options(mere_model_layer(model, POPULATION).spec);
    *r = (spires_reservoir){.model = model,
                            .neurons = info.neurons,
                            .inputs = info.inputs,
                            .outputs = info.outputs,
                            .plastic = given->stdp,
                            .washout = washout,
                            .output = spires_doubles(1, info.outputs),
                            .voltages = spires_doubles(1, info.neurons),
                            .silence = spires_doubles(1, info.inputs),
                            .input = spires_doubles(1, info.inputs)};
    const spires_status status = r->output && r->voltages && r->silence && r->input
                                     ? spires_status_of(mere_state_new(model, &r->state))
                                     : SPIRES_ERR_ALLOC;
    if (status != SPIRES_OK) {
        spires_reservoir_destroy(r);
        return status;
    }
    *reservoir = r;
    return SPIRES_OK;
}

void spires_reservoir_destroy(spires_reservoir *reservoir) {
    if (reservoir) {
        mere_state_free(reservoir->state);
        mere_model_free(reservoir->model);
        free(reservoir->output);
        free(reservoir->voltages);
        free(reservoir->silence);
        free(reservoir->taught);
        free(reservoir->input);
        free(reservoir);
    }
}

spires_status spires_reservoir_reset(spires_reservoir *reservoir) {
    TRY(require(reservoir));
    reservoir->steps = 0;
    reservoir->output_known = false;
    return spires_status_of(mere_reset(reservoir->model, reservoir->state));
}

spires_status spires_run_into(spires_reservoir *reservoir, const double *inputs, size_t rows,
                              double *outputs) {
    spires_reservoir *r = reservoir;
    TRY(require(r && inputs && outputs));
    TRY(spires_check_finite("the input", inputs, rows, r->inputs));
    r->output_known = false;
    TRY(spires_status_of(r->plastic ? mere_adapt(r->model, r->state, rows, inputs, NULL, outputs)
                                    : mere_run(r->model, r->state, rows, inputs, outputs, NULL)));
    r->steps += rows;
    if (rows > 0) {
        memcpy(r->input, inputs + (rows - 1) * r->inputs, r->inputs * sizeof *inputs);
    }
    return SPIRES_OK;
}

spires_status spires_step(spires_reservoir *reservoir, const double *input) {
    TRY(require(reservoir));
    TRY(spires_run_into(reservoir, input ? input : reservoir->silence, 1, reservoir->output));
    reservoir->output_known = true;
    return SPIRES_OK;
}

spires_status spires_compute_output(spires_reservoir *reservoir, double *output) {
    spires_reservoir *r = reservoir;
    TRY(require(r && output));
    if (r->output_known) {
        memmove(output, r->output, r->outputs * sizeof *output);
        return SPIRES_OK;
    }
    mere_array readout;
    TRY(spires_status_of(mere_model_weights(r->model, READOUT, "weights", &readout)));
    TRY(spires_read_reservoir_state(r, r->voltages));
    for (size_t o = 0; o < r->outputs; o++) {
        output[o] = 0;
        for (size_t i = 0; i < r->neurons; i++) {
            output[o] += readout.values[o * r->neurons + i] * r->voltages[i];
        }
    }
    return SPIRES_OK;
}

spires_status spires_read_reservoir_state(spires_reservoir *reservoir, double *voltages) {
    TRY(require(reservoir && voltages));
    return spires_status_of(
        mere_state_neurons(reservoir->model, reservoir->state, POPULATION, voltages));
}

spires_status spires_read_spike_state(spires_reservoir *reservoir, double *flags) {
    TRY(require(reservoir));
    return spires_status_of(
        mere_state_spikes(reservoir->model, reservoir->state, POPULATION, flags));
}

spires_status spires_read_spike_counts(spires_reservoir *reservoir, double *counts) {
    TRY(require(reservoir));
    return spires_status_of(
        mere_state_spike_counts(reservoir->model, reservoir->state, POPULATION, counts));
}

static spires_status read_matrix(const spires_reservoir *reservoir, size_t layer, double *dense) {
    TRY(require(reservoir && dense));
    mere_array held;
    TRY(spires_status_of(mere_model_weights(reservoir->model, layer, "weights", &held)));
    const size_t bytes = held.rows * held.cols * sizeof *dense;
    if (!held.starts) {
        memcpy(dense, held.values, bytes);
        return SPIRES_OK;
    }
    memset(dense, 0, bytes);
    for (size_t row = 0; row < held.rows; row++) {
        for (size_t k = held.starts[row]; k < held.starts[row + 1]; k++) {
            dense[row * held.cols + held.columns[k]] = held.values[k];
        }
    }
    return SPIRES_OK;
}

spires_status spires_read_weights(const spires_reservoir *reservoir, double *weights) {
    return read_matrix(reservoir, POPULATION, weights);
}

spires_status spires_read_readout(const spires_reservoir *reservoir, double *weights) {
    return read_matrix(reservoir, READOUT, weights);
}

// ---- The same calls, into new arrays

static double *new_array(const spires_reservoir *reservoir, size_t rows, size_t cols) {
    return require(reservoir) == SPIRES_OK ? spires_doubles(rows, cols) : NULL;
}

static double *kept_if_ok(double *values, spires_status status) {
    if (status != SPIRES_OK) {
        free(values);
        return NULL;
    }
    return values;
}

double *spires_run(spires_reservoir *reservoir, const double *inputs, size_t rows) {
    double *out = new_array(reservoir, rows, spires_num_outputs(reservoir));
    return out ? kept_if_ok(out, spires_run_into(reservoir, inputs, rows, out)) : NULL;
}

double *spires_copy_reservoir_state(spires_reservoir *reservoir) {
    double *out = new_array(reservoir, 1, spires_num_neurons(reservoir));
    return out ? kept_if_ok(out, spires_read_reservoir_state(reservoir, out)) : NULL;
}

double *spires_copy_weights(const spires_reservoir *reservoir) {
    double *out =
        new_array(reservoir, spires_num_neurons(reservoir), spires_num_neurons(reservoir));
    return out ? kept_if_ok(out, spires_read_weights(reservoir, out)) : NULL;
}

double *spires_copy_readout(const spires_reservoir *reservoir) {
    double *out =
        new_array(reservoir, spires_num_outputs(reservoir), spires_num_neurons(reservoir));
    return out ? kept_if_ok(out, spires_read_readout(reservoir, out)) : NULL;
}

size_t spires_num_neurons(const spires_reservoir *reservoir) {
    return reservoir ? reservoir->neurons : 0;
}

size_t spires_num_inputs(const spires_reservoir *reservoir) {
    return reservoir ? reservoir->inputs : 0;
}

size_t spires_num_outputs(const spires_reservoir *reservoir) {
    return reservoir ? reservoir->outputs : 0;
}
