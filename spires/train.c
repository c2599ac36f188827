// Training a reservoir's readout. Each call builds a new model, and keeps it only if all went well.
#include "reservoir.h"

#include <stdlib.h>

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
