#include "shrink/study.h"

#include "layers/readouts/ridge.h"
#include "layers/trace.h"
#include "linalg/spectral.h"
#include "shrink/probe.h"
#include "shrink/stability.h"
#include "train/rows.h"
#include "train/training.h"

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

mere_status mere_rebuild(mere_model *model) {
    mere_model *rebuilt = NULL;
    MERE_TRY(mere_model_copy(model, &rebuilt));
    mere_model_swap(model, rebuilt);
    mere_model_free(rebuilt);
    return MERE_OK;
}

static mere_status outline(const mere_model *model, mere_tracer *tracer) {
    return mere_trace(model->body, model->feedback ? model->outputs : 0, true, tracer);
}

mere_status mere_neural_features(const mere_model *model, bool **neural) {
    mere_tracer tracer;
    const mere_status status = outline(model, &tracer);
    *neural = status == MERE_OK ? mere_alloc(model->features, sizeof **neural) : NULL;
    for (size_t f = 0; *neural && f < model->features; f++) {
        (*neural)[f] = tracer.circuit.nodes[tracer.outputs[f].node].neural;
    }
    mere_tracer_release(&tracer);
    return *neural ? MERE_OK : MERE_ENOMEM;
}

static mere_status add_reservoir(mere_study *study, const mere_traced *traced) {
    const mere_layer *layer = traced->layer;
    const size_t number = mere_layer_number(study->original, layer);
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
    study->reservoirs[study->reservoir_count++] = (mere_reservoir){
        number, layer->neurons, mere_divide_up(used, layer->neurons), 0, traced->fed_by_neurons};
    study->neurons += layer->neurons;
    return MERE_OK;
}

// The caller's own code was written for the width that reaches it now.
static mere_status check_follower(const mere_study *study, const mere_traced *traced) {
    const mere_kind *kind = &traced->layer->ops->kind;
    for (const mere_option *o = kind->options; traced->fed_by_neurons && o && o->name; o++) {
        if (o->type == MERE_POINTER) {
            return mere_fail(MERE_EINVAL,
                             "the model cannot be shrunk: layer %zu (%s) runs your own code on the "
                             "neurons' outputs, so their number cannot change",
                             mere_layer_number(study->original, traced->layer), kind->name);
        }
    }
    return MERE_OK;
}

static mere_status find_reservoirs(mere_study *study) {
    mere_tracer tracer;
    mere_status status = outline(study->original, &tracer);
    if (status == MERE_OK) {
        study->reservoirs = mere_alloc(tracer.layer_count, sizeof *study->reservoirs);
        status = study->reservoirs ? MERE_OK : MERE_ENOMEM;
    }
    for (size_t i = 0; status == MERE_OK && i < tracer.layer_count; i++) {
        const mere_traced *traced = &tracer.layers[i];
        status =
            traced->layer->neurons ? add_reservoir(study, traced) : check_follower(study, traced);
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

static mere_status make_base(mere_study *study) {
    MERE_TRY(mere_model_copy(study->original, &study->base));
    mere_model *base = study->base;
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

static mere_status check_size(const mere_study *study) {
    const size_t wanted = study->options.neurons;
    if (wanted >= study->neurons) {
        return mere_fail(MERE_EINVAL, "the model has %zu neuron%s, so it cannot be shrunk to %zu",
                         study->neurons, study->neurons > 1 ? "s" : "", wanted);
    }
    if (wanted > 0 && wanted < study->reservoir_count) {
        return mere_fail(MERE_EINVAL,
                         "the model has %zu layers of neurons, so it needs at least %zu neurons, "
                         "not %zu",
                         study->reservoir_count, study->reservoir_count, wanted);
    }
    return MERE_OK;
}

mere_status mere_study_init(mere_study *study, const mere_model *model, const mere_series *series,
                            size_t count, const mere_shrink_options *options) {
    *study = (mere_study){.options = *options, .series = series, .count = count, .original = model};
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
    MERE_TRY(mere_data_check(&(mere_data){series, count, model->inputs, model->outputs}));
    MERE_TRY(mere_training_check(model, &(mere_training){.series = series, .count = count}));
    MERE_TRY(find_reservoirs(study));
    if (study->neurons == 0) {
        return MERE_OK;
    }
    MERE_TRY(check_size(study));
    return make_base(study);
}

static size_t usual_warmup(const mere_study *study) {
    const mere_task_options *task = mere_model_task(study->original);
    size_t rows = 0;
    for (size_t s = 0; s < study->count; s++) {
        rows += study->series[s].rows;
    }
    return task ? task->warmup : mere_min(2 * study->memory, rows / mere_max(5 * study->count, 1));
}

static size_t most_rows(const mere_study *study) {
    const size_t neurons = study->options.neurons ? study->options.neurons : study->neurons / 8;
    const size_t rows = neurons > MANY_NEURONS ? 2 * USUAL_ROWS : USUAL_ROWS;
    const size_t outputs = mere_max(study->original->outputs, FULL_ROWS_OUTPUTS);
    return mere_max(rows * FULL_ROWS_OUTPUTS / outputs, FEWEST_ROWS);
}

// The original has seen the validation rows, which flatters it. So a copy is fitted without them.
static mere_status measure_reference(mere_study *study) {
    const mere_fit_options options = {.warmup = study->options.warmup,
                                      .progress = study->options.progress};
    mere_model *copy = NULL;
    mere_status status = mere_model_copy(study->original, &copy);
    if (status == MERE_OK) {
        status = mere_train(copy, &(mere_training){.series = study->lessons.early,
                                                   .count = study->count,
                                                   .options = options});
    }
    status = status == MERE_OK ? mere_lessons_complete(&study->lessons, copy) : status;
    status = status == MERE_OK ? mere_validate(&study->lessons, copy, &study->reference) : status;
    mere_model_free(copy);
    if (status == MERE_OK && isinf(study->reference)) {
        return mere_fail(MERE_ENUMERIC, "the model diverges on this data, so it cannot be shrunk");
    }
    return status;
}

static bool takes_sequences(const mere_study *study) {
    const mere_task_options *task = mere_model_task(study->original);
    return task && task->sequences;
}

// A model of whole sequences is not meant to forget, so each is run from its start.
static mere_status find_memory(mere_study *study) {
    if (!takes_sequences(study)) {
        return mere_measure_memory(study, &study->memory, &study->forgets);
    }
    for (size_t s = 0; s < study->count; s++) {
        study->memory = mere_max(study->memory, study->series[s].rows);
    }
    return MERE_OK;
}

// Each has one scored row, but all its steps are on the tape.
static size_t most_sequences(const mere_study *study) {
    size_t steps = 0;
    for (size_t s = 0; s < study->count; s++) {
        steps += study->series[s].rows;
    }
    return mere_min(mere_max(SEQUENCE_STEPS * study->count / mere_max(steps, 1), FEWEST_SEQUENCES),
                    most_rows(study));
}

mere_status mere_study_measure(mere_study *study) {
    MERE_TRY(find_memory(study));
    study->memory = mere_max(study->memory, SHORTEST_LEAD);
    if (study->options.warmup == MERE_AUTO_WARMUP) {
        study->options.warmup = usual_warmup(study);
    }
    const mere_syllabus syllabus = {study->series,
                                    study->count,
                                    study->original->outputs,
                                    study->options.warmup,
                                    study->memory,
                                    takes_sequences(study) ? most_sequences(study)
                                                           : most_rows(study)};
    MERE_TRY(mere_lessons_init(&study->lessons, &syllabus));
    MERE_TRY(mere_report(study->options.progress, "measuring the original", 0));
    MERE_TRY(measure_reference(study));
    for (mere_reservoir *r = study->reservoirs; r < study->reservoirs + study->reservoir_count;
         r++) {
        const mere_spec *spec = mere_model_find_layer(study->original, r->layer)->spec;
        MERE_TRY(mere_matrix_radius(mere_spec_held(spec, "weights"), &r->radius));
    }
    return study->neurons > 0 ? mere_measure_loops(study, study->loops, &study->pinned) : MERE_OK;
}

// Among few validation sequences, some tiny model always passes by luck.
size_t mere_study_least(const mere_study *study) {
    const bool thin = takes_sequences(study) && study->lessons.validation.count < AMPLE_SEQUENCES;
    return mere_max(study->reservoir_count, thin ? study->neurons / 8 : 0);
}

void mere_study_release(mere_study *study) {
    mere_model_free(study->base);
    free(study->reservoirs);
    mere_lessons_release(&study->lessons);
}

size_t mere_study_share(const mere_study *study, size_t reservoir, size_t neurons) {
    // each keeps one, and the rest go by running totals, so that the shares add up
    const size_t spare = study->neurons - study->reservoir_count;
    const size_t wanted = neurons - study->reservoir_count;
    size_t before = 0;
    for (size_t r = 0; r < reservoir; r++) {
        before += study->reservoirs[r].neurons - 1;
    }
    const size_t through = before + study->reservoirs[reservoir].neurons - 1;
    return 1 + through * wanted / spare - before * wanted / spare;
}
