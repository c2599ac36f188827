#include "shrink/problem.h"

#include "data/split.h"
#include "finetune/probe.h"
#include "layers/readouts/ridge.h"
#include "layers/trace.h"
#include "readout/training.h"

static mere_status add_reservoir(mere_problem *problem, const mere_traced *traced) {
    const mere_layer *layer = traced->layer;
    const size_t number = mere_layer_number(problem->original, layer);
    if (!layer->ops->neuron_ops) {
        return mere_fail(
            MERE_EINVAL,
            "layer %zu (%s) cannot be shrunk: its neurons cannot be removed one by one", number,
            layer->ops->kind.name);
    }
    const mere_matrix *weights = mere_spec_held(layer->spec, "weights");
    size_t used = 0;
    for (size_t k = 0; k < mere_matrix_entries(weights); k++) {
        used += weights->values[k] != 0;
    }
    problem->reservoirs[problem->reservoir_count++] = (mere_reservoir){
        number, layer->neurons, mere_divide_up(used, layer->neurons), 0, traced->fed_by_neurons};
    problem->neurons += layer->neurons;
    return MERE_OK;
}

// The caller's own code was written for the width that reaches it now.
static mere_status check_follower(const mere_problem *problem, const mere_traced *traced) {
    const mere_kind *kind = &traced->layer->ops->kind;
    for (const mere_option *o = kind->options; traced->fed_by_neurons && o && o->name; o++) {
        if (o->type == MERE_POINTER) {
            return mere_fail(MERE_EINVAL,
                             "the model cannot be shrunk: layer %zu (%s) runs your own code on the "
                             "neurons' outputs, so their number cannot change",
                             mere_layer_number(problem->original, traced->layer), kind->name);
        }
    }
    return MERE_OK;
}

static mere_status find_reservoirs(mere_problem *problem) {
    mere_tracer tracer;
    const mere_model *model = problem->original;
    mere_status status =
        mere_trace(model->body, model->feedback ? model->outputs : 0, true, &tracer);
    if (status == MERE_OK) {
        problem->reservoirs = mere_alloc(tracer.layer_count, sizeof *problem->reservoirs);
        status = problem->reservoirs ? MERE_OK : MERE_ENOMEM;
    }
    for (size_t i = 0; status == MERE_OK && i < tracer.layer_count; i++) {
        const mere_traced *traced = &tracer.layers[i];
        status = traced->layer->neurons ? add_reservoir(problem, traced)
                                        : check_follower(problem, traced);
    }
    mere_tracer_release(&tracer);
    return status;
}

// Takes away the widths that a layer states, and noise that was meant for the large readout.
static mere_status loosen(mere_spec *spec) {
    MERE_TRY(mere_spec_unset(spec, "inputs"));
    const mere_option *when = mere_find_option(spec->kind, "noise_when");
    if (when && *(const mere_noise_when *)mere_option_field(spec, when) != MERE_ALWAYS) {
        MERE_TRY(mere_spec_unset(spec, "state_noise"));
        MERE_TRY(mere_spec_unset(spec, "input_noise"));
        MERE_TRY(mere_spec_unset(spec, "feedback_noise"));
    }
    // fine-tuning starts every piece from zero
    return when ? mere_spec_unset(spec, "initial_state") : MERE_OK;
}

static mere_status replace_readout(mere_model *model) {
    mere_spec *const *layers = ((const mere_network_options *)model->spec->options)->layers;
    size_t last = 0;
    while (layers[last + 1]) {
        last++;
    }
    mere_spec **list = mere_alloc(last + 2, sizeof(mere_spec *));
    if (!list) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < last; i++) {
        list[i] = mere_spec_copy(layers[i]);
    }
    list[last] = mere_ridge();
    const mere_status status = mere_spec_set_specs(model->spec, "layers", list);
    free(list);
    return status;
}

static mere_status make_base(mere_problem *problem) {
    MERE_TRY(mere_model_copy(problem->original, &problem->base));
    mere_model *base = problem->base;
    MERE_TRY(mere_spec_set_count(base->spec, "inputs", base->inputs));
    MERE_TRY(mere_spec_set_count(base->spec, "outputs", base->outputs));
    for (size_t i = 0, count = mere_model_about(base).layer_count; i < count; i++) {
        MERE_TRY(loosen(mere_model_find_layer(base, i)->spec));
    }
    static const char *const refitted[] = {"weights", "bias", "penalty", "intercept"};
    for (size_t i = 0; i < MERE_LENGTH(refitted); i++) {
        MERE_TRY(mere_spec_unset(base->readout->spec, refitted[i]));
    }
    mere_spec_drop(base->readout->spec, "chosen_penalty");
    MERE_TRY(base->readout->ops == &mere_ridge_ops ? MERE_OK : replace_readout(base));
    return mere_rebuild(base);
}

static mere_status check_size(const mere_problem *problem) {
    const size_t wanted = problem->options.neurons;
    if (wanted >= problem->neurons) {
        return mere_fail(MERE_EINVAL, "the model has %zu neuron%s, so it cannot be shrunk to %zu",
                         problem->neurons, problem->neurons > 1 ? "s" : "", wanted);
    }
    if (wanted > 0 && wanted < problem->reservoir_count) {
        return mere_fail(MERE_EINVAL,
                         "the model has %zu layers of neurons, so it needs at least %zu neurons, "
                         "not %zu",
                         problem->reservoir_count, problem->reservoir_count, wanted);
    }
    return MERE_OK;
}

mere_status mere_problem_init(mere_problem *problem, const mere_model *model,
                              const mere_series *series, size_t count,
                              const mere_shrink_options *options) {
    *problem =
        (mere_problem){.options = *options, .series = series, .count = count, .original = model};
    if (!(options->tolerance >= 0) || isinf(options->tolerance)) {
        return mere_fail(MERE_EINVAL, "the tolerance must be a finite number from 0 up, not %g",
                         options->tolerance);
    }
    if (!model->readout) {
        return mere_fail(MERE_EINVAL, "a model without a readout has no task to be shrunk for");
    }
    if (!mere_model_about(model).ready) {
        return mere_fail(MERE_EINVAL, "the model is not fitted yet: fit it before shrinking it");
    }
    MERE_TRY(
        mere_data_check(&(mere_data){series, count, model->inputs, .targets = model->outputs}));
    MERE_TRY(mere_training_check(model, &(mere_training){.series = series, .count = count}));
    MERE_TRY(find_reservoirs(problem));
    if (problem->neurons == 0) {
        return MERE_OK;
    }
    MERE_TRY(check_size(problem));
    return make_base(problem);
}

void mere_problem_release(mere_problem *problem) {
    mere_model_free(problem->base);
    free(problem->reservoirs);
    mere_holdout_release(&problem->holdout);
}

size_t mere_problem_share(const mere_problem *problem, size_t reservoir, size_t neurons) {
    // each keeps one, and the rest go by running totals, so that the shares add up
    const size_t spare = problem->neurons - problem->reservoir_count;
    const size_t wanted = neurons - problem->reservoir_count;
    size_t before = 0;
    for (size_t r = 0; r < reservoir; r++) {
        before += problem->reservoirs[r].neurons - 1;
    }
    const size_t through = before + problem->reservoirs[reservoir].neurons - 1;
    return 1 + through * wanted / spare - before * wanted / spare;
}
