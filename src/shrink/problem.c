#include "shrink/problem.h"

#include "data/split.h"
#include "layers/readouts/ridge.h"
#include "layers/trace.h"
#include "linalg/spectral.h"
#include "readout/training.h"
#include "shrink/probe.h"
#include "shrink/stability.h"

enum {
    SHORTEST_LEAD = 100,
    SEQUENCE_STEPS = 40000,
    FEWEST_SEQUENCES = 48,
    AMPLE_SEQUENCES = 200,
    FEWEST_ROWS = 2048,     // that are used where there are more
    USUAL_ROWS = 8192,      // for up to some 2000 weights; twice as many are used for more
    MANY_NEURONS = 160,     // have that many weights
    FULL_ROWS_OUTPUTS = 3,  // with more outputs than this, fewer rows say as much
};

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

static size_t usual_warmup(const mere_problem *problem) {
    const mere_task_options *task = mere_model_task(problem->original);
    size_t rows = 0;
    for (size_t s = 0; s < problem->count; s++) {
        rows += problem->series[s].rows;
    }
    return task ? task->warmup
                : mere_min(2 * problem->memory, rows / mere_max(5 * problem->count, 1));
}

static size_t most_rows(const mere_problem *problem) {
    const size_t neurons =
        problem->options.neurons ? problem->options.neurons : problem->neurons / 8;
    const size_t rows = neurons > MANY_NEURONS ? 2 * USUAL_ROWS : USUAL_ROWS;
    const size_t outputs = mere_max(problem->original->outputs, FULL_ROWS_OUTPUTS);
    return mere_max(rows * FULL_ROWS_OUTPUTS / outputs, FEWEST_ROWS);
}

// The original has seen the validation rows, which flatters it. So a copy is fitted without them.
static mere_status measure_reference(mere_problem *problem) {
    const mere_fit_options options = {.warmup = problem->options.warmup,
                                      .progress = problem->options.progress};
    mere_model *copy = NULL;
    mere_status status = mere_model_copy(problem->original, &copy);
    if (status == MERE_OK) {
        status = mere_train(copy, &(mere_training){.series = problem->holdout.early,
                                                   .count = problem->count,
                                                   .options = options});
    }
    status = status == MERE_OK ? mere_holdout_complete(&problem->holdout, copy) : status;
    status =
        status == MERE_OK ? mere_validate(&problem->holdout, copy, &problem->reference) : status;
    mere_model_free(copy);
    if (status == MERE_OK && isinf(problem->reference)) {
        return mere_fail(MERE_ENUMERIC, "the model diverges on this data, so it cannot be shrunk");
    }
    return status;
}

// A model of whole sequences is not meant to forget, so each is run from its start.
static mere_status find_memory(mere_problem *problem) {
    if (!mere_takes_sequences(problem->original)) {
        return mere_measure_memory(problem, &problem->memory, &problem->forgets);
    }
    for (size_t s = 0; s < problem->count; s++) {
        problem->memory = mere_max(problem->memory, problem->series[s].rows);
    }
    return MERE_OK;
}

// Each has one scored row, but all its steps are on the tape.
static size_t most_sequences(const mere_problem *problem) {
    size_t steps = 0;
    for (size_t s = 0; s < problem->count; s++) {
        steps += problem->series[s].rows;
    }
    return mere_min(
        mere_max(SEQUENCE_STEPS * problem->count / mere_max(steps, 1), FEWEST_SEQUENCES),
        most_rows(problem));
}

mere_status mere_problem_measure(mere_problem *problem) {
    MERE_TRY(find_memory(problem));
    problem->memory = mere_max(problem->memory, SHORTEST_LEAD);
    if (problem->options.warmup == MERE_AUTO_WARMUP) {
        problem->options.warmup = usual_warmup(problem);
    }
    const mere_holdout_options options = {
        problem->series,
        problem->count,
        problem->original->outputs,
        problem->options.warmup,
        problem->memory,
        mere_takes_sequences(problem->original) ? most_sequences(problem) : most_rows(problem)};
    MERE_TRY(mere_holdout_init(&problem->holdout, &options));
    MERE_TRY(mere_report(problem->options.progress, "measuring the original", 0));
    MERE_TRY(measure_reference(problem));
    for (mere_reservoir *r = problem->reservoirs;
         r < problem->reservoirs + problem->reservoir_count; r++) {
        const mere_spec *spec = mere_model_find_layer(problem->original, r->layer)->spec;
        MERE_TRY(mere_matrix_radius(mere_spec_held(spec, "weights"), &r->radius));
    }
    return problem->neurons > 0 ? mere_measure_loops(problem, problem->loops, &problem->pinned)
                                : MERE_OK;
}

// Among few validation sequences, some tiny model always passes by luck.
size_t mere_problem_least(const mere_problem *problem) {
    const bool thin = mere_takes_sequences(problem->original) &&
                      problem->holdout.validation.count < AMPLE_SEQUENCES;
    return mere_max(problem->reservoir_count, thin ? problem->neurons / 8 : 0);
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
