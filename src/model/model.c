// Builds a model from its description.
#include "model/model.h"

#include "layers/readouts/online.h"
#include "linalg/openblas.h"
#include "model/needs.h"

static const char *const precisions[] = {"f64", "f32", NULL};

static const mere_option options[] = {
    {MERE_OPTION(network, layers, MERE_LAYERS), .required = true, .min = 1,
     .help = "the layers, in order; the last may be a readout"},
    {MERE_OPTION(network, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of an input row; the first layer's if absent"},
    {MERE_OPTION(network, outputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of an output row; the readout's, or else the input's, if absent"},
    {MERE_OPTION(network, seed, MERE_COUNT), .help = "decides all that is random"},
    {MERE_OPTION(network, precision, MERE_CHOICE), .choices = precisions,
     .help = "the arithmetic of the layers"},
    {MERE_OPTION(network, standardise, MERE_FLAG),
     .help = "scale inputs and targets to mean 0 and deviation 1 when fitting"},
    {MERE_OPTION(network, priming, MERE_COUNT), .min = 0, .max = 1e6,
     .help = "from rest, first feed the first row so many times, as if it had always held"},
    {MERE_OPTION(network, names, MERE_RECORD), .optional = true,
     .help = "the columns that it was fitted to by hand"},
    {MERE_OPTION(network, task, MERE_RECORD), .optional = true,
     .help = "what the model was fitted to do: its columns, horizon and split"},
    {0},
};

const mere_kind mere_network_kind = {
    MERE_KIND(network, MERE_FAMILY_OTHER, options),
    .help = "a whole model",
};

static size_t stated(const mere_spec *spec, const char *name) {
    return mere_spec_has(spec, name)
               ? *(const size_t *)mere_option_field(spec, mere_find_option(spec->kind, name))
               : 0;
}

// The input width that a layer, or the first one inside it, states or implies; 0 if none does.
static size_t implied_inputs(const mere_spec *spec) {
    const mere_matrix *input_weights = mere_spec_held(spec, "input_weights");
    if (stated(spec, "inputs") || (input_weights && input_weights->rows > 1)) {
        return stated(spec, "inputs") ? stated(spec, "inputs") : input_weights->cols;
    }
    const mere_option *inner = mere_find_option(spec->kind, "layers");
    inner = inner ? inner : mere_find_option(spec->kind, "layer");
    const mere_spec *first = inner ? mere_option_child(spec, inner, 0) : NULL;
    return first ? implied_inputs(first) : 0;
}

static size_t implied_outputs(const mere_spec *network, const mere_spec *readout, size_t inputs) {
    if (stated(network, "outputs") || stated(readout, "outputs")) {
        return stated(stated(network, "outputs") ? network : readout, "outputs");
    }
    const mere_matrix *weights = mere_spec_held(readout, "weights");
    return weights ? weights->rows : inputs;
}

static mere_status check_outputs(const mere_spec *spec, size_t outputs) {
    if (stated(spec, "outputs") && stated(spec, "outputs") != outputs) {
        return mere_fail(MERE_EINVAL, "%s: \"outputs\" is %zu, but the model has %zu",
                         spec->kind->name, stated(spec, "outputs"), outputs);
    }
    return MERE_OK;
}

static mere_status build_layers(mere_model *model, mere_builder *builder) {
    const mere_network_options *given = model->spec->options;
    size_t count = 1;
    while (given->layers[count]) {
        count++;
    }
    mere_spec *last = given->layers[count - 1];
    const bool has_readout = ((const mere_layer_ops *)last->kind)->readout;
    builder->model_outputs =
        has_readout ? implied_outputs(model->spec, last, model->inputs) : model->inputs;
    MERE_TRY(mere_layer_new_chain(given->layers, count - has_readout, model->inputs, builder,
                                  &model->body));
    model->outputs = model->features = model->body->outputs;
    if (has_readout) {
        MERE_TRY(check_outputs(last, builder->model_outputs));
        MERE_TRY(mere_layer_new(last, model->features, 0, builder, &model->readout));
        model->outputs = model->readout->outputs;
        if (model->readout->parts && count > 1) {
            return mere_fail(MERE_EINVAL, "%s must be the model's only layer: put the others in it",
                             last->kind->name);
        }
    } else if (builder->feedback) {
        return mere_fail(MERE_EINVAL, "feedback needs a readout as the model's last layer");
    } else if (given->outputs && given->outputs != model->outputs) {
        return mere_fail(MERE_EINVAL,
                         "\"outputs\" is %zu, but the model has %zu and no readout: end it with "
                         "one, such as ridge",
                         given->outputs, model->outputs);
    }
    return check_outputs(model->spec, model->outputs);
}

static mere_status lay_out(mere_model *model, mere_builder *builder) {
    model->priming = ((const mere_network_options *)model->spec->options)->priming;
    model->feedback = builder->feedback;
    model->single_stream = builder->single_stream;
    model->in_order = builder->in_order;
    model->known_input = mere_reserve(builder, (mere_layout){.state = model->inputs});
    model->last_output = mere_reserve(builder, (mere_layout){.state = model->outputs});
    model->input = mere_reserve(builder, (mere_layout){.buffer = model->inputs});
    model->feature_rows = mere_reserve(builder, (mere_layout){.buffer = model->features});
    model->output = model->readout ? mere_reserve(builder, (mere_layout){.buffer = model->outputs})
                                   : model->feature_rows;
    // one more row than there are steps: the last output, then the targets
    model->taught =
        mere_reserve(builder, (mere_layout){.buffer = model->feedback ? 2 * model->outputs : 0});
    model->size = builder->used;
    const double reals =
        (double)model->size.state + (double)model->size.history + (double)model->size.buffer;
    return mere_require_memory(reals * sizeof(double) + (double)model->size.scratch, "a state");
}

static mere_status find_scaling(const mere_spec *spec, const char *name, size_t width,
                                const double **scaling) {
    const mere_matrix *held = mere_spec_held(spec, name);
    bool sound = !held || (!held->starts && held->rows == 2 && held->cols == width);
    for (size_t i = 0; held && sound && i < width; i++) {
        sound = isfinite(held->values[i] + held->values[width + i]) && held->values[width + i] > 0;
    }
    *scaling = held && sound ? held->values : NULL;
    return sound
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "\"%s\" must be %zu means over as many deviations above 0",
                           name, width);
}

static mere_status find_scalings(mere_model *model) {
    const mere_status inputs =
        find_scaling(model->spec, "input_scaling", model->inputs, &model->input_scaling);
    const mere_status outputs =
        find_scaling(model->spec, "output_scaling", model->outputs, &model->output_scaling);
    return inputs == MERE_OK ? outputs : inputs;
}

static mere_status build(mere_model *model, const mere_progress *progress) {
    MERE_TRY(mere_spec_check(model->spec));
    if (model->spec->kind != &mere_network_kind) {
        return mere_fail(MERE_EINVAL,
                         "a model is described by a network of layers, not by %s alone",
                         model->spec->kind->name);
    }
    const mere_network_options *given = model->spec->options;
    model->inputs = implied_inputs(model->spec);
    if (model->inputs == 0) {
        return mere_fail(MERE_EINVAL, "network: \"inputs\" is needed, since no layer states it");
    }
    MERE_TRY(mere_secure_buffers());
    MERE_TRY(mere_require_memory(mere_least_needs(model->spec, model->inputs).bytes,
                                 "drawing the model's weights"));
    model->target = mere_best_target(given->precision);
    mere_builder builder = {.target = model->target, .seed = given->seed, .progress = progress};
    MERE_TRY(build_layers(model, &builder));
    MERE_TRY(lay_out(model, &builder));
    return find_scalings(model);
}

mere_status mere_model_build(mere_spec *network, const mere_progress *progress,
                             mere_model **model) {
    *model = mere_alloc(1, sizeof **model);
    if (!*model) {
        mere_spec_free(network);
        return MERE_ENOMEM;
    }
    (*model)->spec = network;
    const mere_status status = build(*model, progress);
    if (status != MERE_OK) {
        mere_model_free(*model);
        *model = NULL;
    }
    return status;
}

mere_status mere_model_new(mere_spec *network, mere_model **model) {
    return mere_model_build(network, NULL, model);
}

mere_status mere_model_copy(const mere_model *model, mere_model **copy) {
    MERE_TRY(mere_model_new(mere_spec_copy(model->spec), copy));
    (*copy)->excerpt = mere_excerpt_share(model->excerpt);
    return MERE_OK;
}

void mere_model_free(mere_model *model) {
    if (model) {
        mere_layer_free(model->body);
        mere_layer_free(model->readout);
        mere_spec_free(model->spec);
        mere_excerpt_free(model->excerpt);
        free(model);
    }
}

void mere_model_swap(mere_model *a, mere_model *b) {
    const mere_model kept = *a;
    *a = *b;
    *b = kept;
}

static mere_status hold_or_drop(mere_spec *spec, const char *name, mere_matrix *matrix) {
    if (matrix) {
        return mere_spec_hold(spec, name, matrix);
    }
    mere_spec_drop(spec, name);
    return MERE_OK;
}

mere_status mere_model_set_scaling(mere_model *model, mere_matrix *inputs, mere_matrix *outputs) {
    const mere_status first = hold_or_drop(model->spec, "input_scaling", inputs);
    const mere_status second = hold_or_drop(model->spec, "output_scaling", outputs);
    MERE_TRY(find_scalings(model));
    return first == MERE_OK ? second : first;
}

mere_status mere_model_clear_readout(mere_model *model) {
    mere_spec *readout = model->readout->spec;
    mere_spec_drop(readout, MERE_RLS_ROOT);
    mere_spec_drop(readout, "chosen_penalty");
    MERE_TRY(mere_spec_unset(readout, "weights"));
    MERE_TRY(mere_spec_unset(readout, "bias"));
    return mere_spec_set_count(model->spec, "outputs", model->outputs);
}

mere_status mere_model_check_ready(const mere_model *model) {
    if (model->readout && !model->readout->packed) {
        return mere_fail(MERE_EINVAL, "the model is not fitted yet: fit it before running it");
    }
    return MERE_OK;
}

mere_status mere_rebuild(mere_model *model) {
    mere_model *rebuilt = NULL;
    MERE_TRY(mere_model_copy(model, &rebuilt));
    mere_model_swap(model, rebuilt);
    mere_model_free(rebuilt);
    return MERE_OK;
}
