// Lets the layers that learn from their input alone do so, one after another, before a readout is
// fitted. As in ReservoirPy, warm-up rows are passed over and the state is never reset.
#include "layers/unlearned.h"
#include "readout/training.h"

typedef struct {
    mere_model *model;
    const mere_training *training;
    mere_state *state;
    double *last_row;
    double done, total;  // passes over a series
    mere_status status;
} learning_job;

static bool report(void *context, const char *stage, double fraction) {
    const learning_job *l = context;
    const double overall = (l->done + fraction) / l->total;
    return mere_report(l->training->options.progress, stage, overall) == MERE_OK;
}

static mere_status run_series(learning_job *l, mere_series series) {
    const mere_model *model = l->model;
    const mere_fit_options *options = &l->training->options;
    const size_t skip = options->last_only ? 0 : options->warmup;
    if (series.rows <= skip) {
        return MERE_OK;
    }
    series.rows -= skip;
    series.inputs += skip * model->inputs;
    series.targets = series.targets ? series.targets + skip * model->outputs : NULL;
    mere_status adapting = MERE_OK;
    const mere_stream stream = {.series = &series,
                                .count = 1,
                                .last_only = true,
                                .features = true,
                                .training = series.targets != NULL,
                                .in_order = true,
                                .adapting = &adapting,
                                .start = l->state,
                                .end = l->state,
                                .out = l->last_row,
                                .progress = &(mere_progress){report, l},
                                .stage = "adapting"};
    const mere_status status = mere_stream_run(model, &stream);
    return adapting == MERE_OK ? status : adapting;
}

static size_t epochs_of(const mere_layer *layer) {
    return layer->ops->epochs ? layer->ops->epochs(layer) : 0;
}

static bool freeze(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    learning_job *l = context;
    layer->frozen = true;
    l->total += (double)epochs_of(layer) * (double)l->training->count;
    return true;
}

static bool thaw(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    (void)context;
    layer->frozen = false;
    return true;
}

static bool teach(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    learning_job *l = context;
    const size_t count = l->training->count;
    const size_t passes = epochs_of(layer) * count;
    if (passes == 0) {
        return true;
    }
    l->status = mere_unlearn(layer);
    l->status = l->status == MERE_OK ? mere_reset(l->model, l->state) : l->status;
    layer->frozen = false;
    for (size_t pass = 0; l->status == MERE_OK && pass < passes; pass++, l->done++) {
        l->status = run_series(l, l->training->series[pass % count]);
    }
    layer->frozen = true;
    return l->status == MERE_OK;
}

mere_status mere_train_plasticity(mere_model *model, const mere_training *training,
                                  mere_state *end) {
    learning_job l = {.model = model, .training = training};
    mere_model_walk(model, freeze, &l);
    if (l.total > 0) {
        l.last_row = mere_alloc(model->features, sizeof *l.last_row);
        l.status = l.last_row ? mere_state_new(model, &l.state) : MERE_ENOMEM;
        if (l.status == MERE_OK && mere_model_walk(model, teach, &l) && end) {
            l.status = mere_state_copy(end, l.state);
        }
    }
    mere_model_walk(model, thaw, NULL);
    mere_state_free(l.state);
    free(l.last_row);
    return l.status;
}

static bool is_fixed(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    (void)context;
    return epochs_of(layer) == 0;
}

mere_status mere_train_plasticity_alone(mere_model *model, const mere_training *training) {
    if (mere_model_walk(model, is_fixed, NULL)) {
        return mere_fail(MERE_EINVAL, "the model has no plastic cell with \"epochs\" above 0");
    }
    if (((const mere_network_options *)model->spec->options)->standardise &&
        !model->input_scaling) {
        return mere_fail(MERE_EINVAL, "the model standardises, so fit its scaling first");
    }
    size_t longest = 0;
    for (size_t s = 0; training->series && s < training->count; s++) {
        if (training->series[s].rows > 0 && !training->series[s].inputs) {
            return mere_fail(MERE_EINVAL, "series %zu has no inputs", s);
        }
        longest = mere_max(longest, training->series[s].rows);
    }
    if (longest <= training->options.warmup) {
        return mere_fail(MERE_EINVAL, "a warmup of %zu rows leaves none of the %zu to learn from",
                         training->options.warmup, longest);
    }
    return mere_train_plasticity(model, training, training->end);
}
