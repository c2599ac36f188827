// Fits each part of a field or an ensemble to its own columns. A part whose weights all sites share
// gets each site's columns as a series.
#include "model/parts.h"
#include "readout/training.h"

typedef struct {
    const mere_model *model;
    const mere_training *training;
    mere_tiling tiling;
    size_t sites;  // that one fit learns from
    mere_series *series;
    double *values;
} cutting;

static size_t target_rows(const mere_training *training, const mere_series *series) {
    return training->options.last_only ? 1 : series->rows;
}

static mere_status make_room(cutting *c) {
    double values = 0;
    for (size_t s = 0; s < c->training->count; s++) {
        const mere_series *series = &c->training->series[s];
        values += (double)series->rows * (double)c->tiling.inputs +
                  (double)target_rows(c->training, series) * (double)c->tiling.outputs;
    }
    c->sites = c->tiling.shared ? c->tiling.parts : 1;
    values *= (double)c->sites;
    MERE_TRY(mere_require_memory(values * sizeof(double), "the rows that the parts see"));
    c->series = mere_alloc(mere_times(c->sites, c->training->count), sizeof *c->series);
    c->values = mere_alloc((size_t)values, sizeof *c->values);
    return c->series && c->values ? MERE_OK : MERE_ENOMEM;
}

static void cut(const cutting *c, size_t first) {
    const mere_tiling *tiling = &c->tiling;
    double *inputs = c->values;
    for (size_t k = 0; k < c->training->count * c->sites; k++) {
        const mere_series *whole = &c->training->series[k / c->sites];
        const size_t part = first + k % c->sites;
        const size_t rows = target_rows(c->training, whole);
        double *targets = inputs + whole->rows * tiling->inputs;
        mere_pick_columns(whole->rows, c->model->inputs, whole->inputs, tiling->inputs,
                          mere_tile_inputs(tiling, part), inputs);
        mere_pick_columns(rows, c->model->outputs, whole->targets, tiling->outputs,
                          mere_tile_outputs(tiling, part), targets);
        c->series[k] = (mere_series){whole->rows, inputs, targets};
        inputs = targets + rows * tiling->outputs;
    }
}

static mere_status fit_part(const cutting *c, size_t index) {
    const mere_model *model = c->model;
    cut(c, index);
    mere_model *part = NULL;
    MERE_TRY(mere_part_new(model->readout, &c->tiling, index, &part));
    mere_status status = mere_part_take_scaling(model, &c->tiling, index, part);
    // an explicit `standardise` of false allows saturation
    if (status == MERE_OK && mere_spec_has(model->spec, "standardise") && !model->input_scaling) {
        status = mere_spec_set_flag(part->spec, "standardise", false);
    }
    const mere_training training = {c->series, c->training->count * c->sites,
                                    .options = c->training->options};
    status = status == MERE_OK ? mere_train(part, &training) : status;
    status = status == MERE_OK ? mere_part_keep(model->readout, index, part) : status;
    mere_model_free(part);
    return status;
}

static mere_status reach_end(const mere_model *model, const mere_training *training) {
    const mere_series *last = training->series + training->count - 1;
    while (last->rows == 0) {
        last--;
    }
    double none = 0;
    return mere_stream_run(model, &(mere_stream){.series = last,
                                                 .count = 1,
                                                 .skip = last->rows,
                                                 .end = training->end,
                                                 .out = &none,
                                                 .progress = training->options.progress});
}

mere_status mere_train_parts(mere_model *model, const mere_training *training) {
    cutting c = {.model = model, .training = training};
    mere_status status =
        mere_tiling_init(&c.tiling, model->readout->spec, model->inputs, model->outputs);
    status = status == MERE_OK ? make_room(&c) : status;
    for (size_t part = 0; status == MERE_OK && part < c.tiling.parts; part += c.sites) {
        status = fit_part(&c, part);
    }
    free(c.tiling.columns);
    free(c.series);
    free(c.values);
    MERE_TRY(status);
    MERE_TRY(mere_layer_repack(model->readout));
    return training->end ? reach_end(model, training) : MERE_OK;
}
