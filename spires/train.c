// Training a reservoir's readout. Fitting builds a new model, and keeps it only if all went well.
#include "reservoir.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The population of `model`, with a new readout that it owns.
static mere_status with_readout(const mere_model *model, mere_spec *readout, mere_model **joined) {
    mere_spec *network = mere_spec_copy(mere_model_spec(model));
    mere_spec *population = mere_spec_copy(mere_model_layer(model, POPULATION).spec);
    const mere_status status =
        mere_spec_set_specs(network, "layers", mere_list(population, readout));
    if (status != MERE_OK) {
        mere_spec_free(network);
        *joined = NULL;
        return status;
    }
    return mere_model_new(network, joined);
}

// The synapses learn on during training, so the voltages are recorded first and fitted afterwards.
static mere_status fit_while_adapting(const spires_reservoir *r, mere_model **model,
                                      mere_state *state, const mere_series *series,
                                      double *voltages) {
    mere_spec *readout = mere_spec_copy(mere_model_layer(*model, READOUT).spec);
    mere_model *alone = NULL;
    mere_model *joined = NULL;
    mere_status status = mere_model_new(
        mere_network(.layers = mere_list(readout), .inputs = r->neurons, .outputs = r->outputs),
        &alone);
    if (status == MERE_OK) {
        status = mere_adapt(*model, state, series->rows, series->inputs,
                            &(mere_adapt_options){.features = true}, voltages);
    }
    if (status == MERE_OK) {
        status = mere_fit(alone, NULL, &(mere_series){series->rows, voltages, series->targets}, 1,
                          &(mere_fit_options){.warmup = r->washout});
    }
    if (status == MERE_OK) {
        status = with_readout(*model, mere_spec_copy(mere_model_layer(alone, 0).spec), &joined);
    }
    mere_model_free(alone);
    mere_model_free(*model);
    *model = joined;
    return status;
}

static spires_status check_series(const spires_reservoir *r, const mere_series *series) {
    TRY(require(r && series->inputs && series->targets));
    if (series->rows <= r->washout) {
        return refuse("%zu rows leave none to train on after a washout of %zu", series->rows,
                      r->washout);
    }
    TRY(spires_check_finite("the input", series->inputs, series->rows, r->inputs));
    return spires_check_finite("the target", series->targets, series->rows, r->outputs);
}

// Owns the readout.
static spires_status train(spires_reservoir *r, mere_spec *readout, const mere_series *series) {
    spires_status checked = check_series(r, series);
    checked = checked == SPIRES_OK ? spires_reserve_taught(r) : checked;
    double *voltages = NULL;
    if (checked == SPIRES_OK && r->plastic &&
        !(voltages = spires_doubles(series->rows, r->neurons))) {
        checked = SPIRES_ERR_ALLOC;
    }
    if (checked != SPIRES_OK) {
        mere_spec_free(readout);
        return checked;
    }
    spires_reservoir trained = *r;
    trained.state = NULL;
    trained.steps = series->rows;
    trained.output_known = false;
    mere_status status = with_readout(r->model, readout, &trained.model);
    status = status == MERE_OK ? mere_state_new(trained.model, &trained.state) : status;
    if (status == MERE_OK) {
        status = r->plastic ? fit_while_adapting(r, &trained.model, trained.state, series, voltages)
                            : mere_fit(trained.model, trained.state, series, 1,
                                       &(mere_fit_options){.warmup = r->washout});
    }
    const spires_reservoir unused = status == MERE_OK ? *r : trained;
    *r = status == MERE_OK ? trained : *r;
    if (status == MERE_OK) {
        r->taught_rows = 0;
        spires_note_taught(r, series->inputs, series->rows);
    }
    mere_state_free(unused.state);
    mere_model_free(unused.model);
    free(voltages);
    return spires_status_of(status);
}

spires_status spires_train_ridge(spires_reservoir *reservoir, const double *inputs,
                                 const double *targets, size_t rows, double lambda) {
    return train(reservoir, mere_ridge(.penalty = lambda, .intercept = false),
                 &(mere_series){rows, inputs, targets});
}

spires_status spires_train_rls(spires_reservoir *reservoir, const double *inputs,
                               const double *targets, size_t rows, double delta, double lambda) {
    return train(reservoir, mere_rls(.penalty = delta, .forgetting = lambda, .intercept = false),
                 &(mere_series){rows, inputs, targets});
}

// Keeps the readout's weights, but has it learn by the delta rule at a rate of 1.
static mere_status use_delta_rule(spires_reservoir *r) {
    if (strcmp(mere_spec_kind(mere_model_layer(r->model, READOUT).spec)->name, "lms") == 0) {
        return MERE_OK;
    }
    mere_array weights;
    mere_model *model = NULL;
    mere_status status = mere_model_weights(r->model, READOUT, "weights", &weights);
    if (status == MERE_OK) {
        mere_spec *readout =
            mere_lms(.rate = 1, .intercept = false, .weights = mere_weights_from(&weights));
        status = with_readout(r->model, readout, &model);
    }
    if (status == MERE_OK) {
        mere_model_free(r->model);
        r->model = model;
    }
    return status;
}

spires_status spires_train_online(spires_reservoir *reservoir, const double *target, double rate) {
    spires_reservoir *r = reservoir;
    TRY(require(r && target));
    TRY(spires_check_finite("the target", target, 1, r->outputs));
    if (!(rate >= 0 && isfinite(rate))) {
        return refuse("the learning rate is %g, but must be 0 or more", rate);
    }
    if (rate == 0 || (r->washout > 0 && r->steps <= r->washout)) {
        return SPIRES_OK;
    }
    TRY(spires_reserve_taught(r));
    TRY(spires_status_of(use_delta_rule(r)));
    TRY(spires_read_reservoir_state(r, r->voltages));
    // A model's rate is fixed, but this one may change with every call. So the target moves
    // instead.
    double *nearer = r->output;
    TRY(spires_compute_output(r, nearer));
    r->output_known = false;
    for (size_t o = 0; o < r->outputs; o++) {
        nearer[o] += rate * (target[o] - nearer[o]);
    }
    TRY(spires_status_of(
        mere_learn_features(r->model, &(mere_series){1, r->voltages, nearer}, NULL)));
    spires_note_taught(r, r->input, 1);
    return SPIRES_OK;
}
