#include "shrink/problem.h"

#include "finetune/probe.h"
#include "layers/trace.h"
#include "linalg/spectral.h"

static mere_status add_reservoir(mere_problem *problem, const mere_traced *traced) {
    const mere_layer *layer = traced->layer;
    const size_t number = mere_layer_number(problem->reference.original, layer);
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
                             mere_layer_number(problem->reference.original, traced->layer),
                             kind->name);
        }
    }
    return MERE_OK;
}

static mere_status find_reservoirs(mere_problem *problem) {
    mere_tracer tracer;
    const mere_model *model = problem->reference.original;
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

mere_status mere_check_tolerance(double tolerance) {
    return tolerance >= 0 && !isinf(tolerance)
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the tolerance must be a finite number from 0 up, not %g",
                           tolerance);
}

mere_status mere_problem_init(mere_problem *problem, const mere_model *model,
                              const mere_series *series, size_t count,
                              const mere_shrink_options *options) {
    *problem = (mere_problem){
        .options = *options,
        .reference = {model, series, count, options->warmup, .progress = options->progress}};
    MERE_TRY(mere_check_tolerance(options->tolerance));
    MERE_TRY(mere_reference_check(&problem->reference, "shrinking"));
    MERE_TRY(find_reservoirs(problem));
    if (problem->neurons == 0) {
        return MERE_OK;
    }
    MERE_TRY(check_size(problem));
    return mere_changeable_copy(model, &problem->base);
}

mere_status mere_problem_measure(mere_problem *problem) {
    const size_t wanted = problem->options.neurons;
    MERE_TRY(mere_reference_measure(&problem->reference, wanted ? wanted : problem->neurons / 8));
    problem->reference.holdout.rounding = problem->options.rounding;
    for (mere_reservoir *r = problem->reservoirs;
         r < problem->reservoirs + problem->reservoir_count; r++) {
        const mere_spec *spec = mere_model_find_layer(problem->reference.original, r->layer)->spec;
        MERE_TRY(mere_matrix_radius(mere_spec_held(spec, "weights"), NULL, &r->radius));
    }
    return MERE_OK;
}

// Among few validation sequences, some tiny model always passes by luck.
size_t mere_problem_least(const mere_problem *problem) {
    enum { AMPLE_SEQUENCES = 200 };
    const bool thin = mere_takes_sequences(problem->reference.original) &&
                      problem->reference.holdout.validation.count < AMPLE_SEQUENCES;
    return mere_max(problem->reservoir_count, thin ? problem->neurons / 8 : 0);
}

void mere_problem_release(mere_problem *problem) {
    mere_model_free(problem->base);
    free(problem->reservoirs);
    mere_reference_release(&problem->reference);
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
