#include "finetune/reference.h"

#include "evaluate/stability.h"
#include "evaluate/tally.h"
#include "layers/readouts/ridge.h"
#include "readout/training.h"

enum {
    SHORTEST_LEAD = 100,
    SEQUENCE_STEPS = 40000,
    FEWEST_SEQUENCES = 48,
    MINI_BATCH_ROWS = 1 << 15,
    MINI_BATCH_VALUES = 1 << 25,  // of inputs, in whole sequences
    FEWEST_ROWS = 2048,           // that are used where there are more
    USUAL_ROWS = 8192,            // for up to some 2000 weights; twice as many are used for more
    MANY_NEURONS = 160,           // have that many weights
    FULL_ROWS_OUTPUTS = 3,        // with more outputs than this, fewer rows say as much
};

static size_t total_rows(const mere_reference *reference) {
    size_t rows = 0;
    for (size_t s = 0; s < reference->count; s++) {
        rows += reference->series[s].rows;
    }
    return rows;
}

static size_t usual_warmup(const mere_reference *reference) {
    const mere_task_options *task = mere_model_task(reference->original);
    const mere_excerpt *fitted = reference->original->excerpt;
    const size_t usual =
        mere_min(2 * reference->memory, total_rows(reference) / mere_max(5 * reference->count, 1));
    // the result should be as good as the original from the same row on
    return task                           ? task->warmup
           : fitted && fitted->warmup > 0 ? mere_min(fitted->warmup, usual)
                                          : usual;
}

static size_t most_rows(const mere_reference *reference, size_t neurons) {
    const size_t rows = neurons == SIZE_MAX      ? MINI_BATCH_ROWS
                        : neurons > MANY_NEURONS ? 2 * USUAL_ROWS
                                                 : USUAL_ROWS;
    const size_t outputs = mere_max(reference->original->outputs, FULL_ROWS_OUTPUTS);
    const size_t most = mere_max(rows * FULL_ROWS_OUTPUTS / outputs, FEWEST_ROWS);
    if (!mere_takes_sequences(reference->original)) {
        return most;
    }
    // each has one scored row, but all its steps are on the tape
    const size_t steps =
        neurons == SIZE_MAX ? MINI_BATCH_VALUES / reference->original->inputs : SEQUENCE_STEPS;
    return mere_min(
        mere_max(steps * reference->count / mere_max(total_rows(reference), 1), FEWEST_SEQUENCES),
        most);
}

mere_status mere_reference_error(const mere_reference *reference, const mere_model *model,
                                 double *error) {
    if (reference->loss != MERE_CLOSED_LOOP_ERROR) {
        return mere_validate(&reference->holdout, model, reference->class_weights, error);
    }
    const size_t skipped = reference->holdout.training.runs.count;
    const mere_rows *all = &reference->rows;
    const mere_rows rows = {all->series + skipped, all->first + skipped, all->count - skipped};
    mere_score score;
    MERE_TRY(mere_score_forecasts(model, &rows, reference->loop_steps, NULL, &score));
    *error = isnan(mere_error_of(score)) ? INFINITY : mere_error_of(score);
    return MERE_OK;
}

// All classes count alike, so that a rare one is not given up.
static mere_status weigh_classes(mere_reference *reference) {
    const mere_subset *training = &reference->holdout.training;
    const size_t classes = training->outputs;
    double *weights = reference->class_weights = mere_alloc(classes, sizeof *weights);
    MERE_TRY(weights ? MERE_OK : MERE_ENOMEM);
    for (size_t k = 0; k < training->count * classes; k++) {
        weights[k % classes] += training->targets[k] > 0;
    }
    for (size_t m = 0; m < classes; m++) {
        weights[m] = weights[m] > 0 ? (double)training->count / (double)classes / weights[m] : 0;
    }
    return MERE_OK;
}

// The original has seen the validation rows, which flatters it. So a copy is fitted without them.
static mere_status measure_error(mere_reference *reference) {
    const mere_fit_options options = {.warmup = reference->warmup, .progress = reference->progress};
    mere_model *copy = NULL;
    mere_status status = mere_model_copy(reference->original, &copy);
    if (status == MERE_OK) {
        status = mere_train(copy, &(mere_training){.series = reference->holdout.early,
                                                   .count = reference->count,
                                                   .options = options});
    }
    status = status == MERE_OK ? mere_holdout_complete(&reference->holdout, copy) : status;
    status = status == MERE_OK ? mere_reference_error(reference, copy, &reference->error) : status;
    if (status == MERE_OK) {
        status = mere_validate_absolute(&reference->holdout, copy, &reference->absolute_error);
    }
    mere_model_free(copy);
    if (status == MERE_OK && isinf(reference->error)) {
        return mere_fail(MERE_ENUMERIC, "the model diverges on this data");
    }
    return status;
}

// A model of whole sequences is not meant to forget, so each is run from its start.
static mere_status find_memory(mere_reference *reference) {
    if (!mere_takes_sequences(reference->original)) {
        return mere_measure_memory(reference->original, reference->series, reference->count,
                                   &reference->memory, &reference->forgets);
    }
    for (size_t s = 0; s < reference->count; s++) {
        reference->memory = mere_max(reference->memory, reference->series[s].rows);
    }
    return MERE_OK;
}

static void add_runs(const mere_subset *subset, size_t inputs, mere_rows *rows) {
    for (size_t i = 0; i < subset->runs.count; i++) {
        const mere_segment *run = &subset->runs.items[i];
        rows->series[rows->count] = mere_segment_series(subset, run, inputs);
        rows->first[rows->count++] = subset->rows[run->first] - run->start;
    }
}

static mere_status list_rows(mere_reference *reference) {
    const mere_holdout *holdout = &reference->holdout;
    const mere_model *model = reference->original;
    const size_t count = holdout->training.runs.count + holdout->validation.runs.count;
    mere_rows *rows = &reference->rows;
    *rows =
        (mere_rows){mere_alloc(count, sizeof(mere_series)), mere_alloc(count, sizeof(size_t)), 0};
    MERE_TRY(rows->series && rows->first ? MERE_OK : MERE_ENOMEM);
    add_runs(&holdout->training, model->inputs, rows);
    add_runs(&holdout->validation, model->inputs, rows);
    return MERE_OK;
}

mere_status mere_reference_check(const mere_reference *reference, const char *purpose) {
    const mere_model *model = reference->original;
    if (!model->readout) {
        return mere_fail(MERE_EINVAL,
                         "a model without a readout has no task, which %s needs; in place of a "
                         "forecaster's ensemble, fit a plain network with --neurons",
                         purpose);
    }
    if (!mere_model_about(model).ready) {
        return mere_fail(MERE_EINVAL, "the model is not fitted yet: fit it before %s it", purpose);
    }
    MERE_TRY(mere_data_check(&(mere_data){reference->series, reference->count, model->inputs,
                                          .targets = model->outputs}));
    return mere_training_check(
        model, &(mere_training){.series = reference->series, .count = reference->count});
}

mere_status mere_reference_measure(mere_reference *reference, size_t neurons) {
    MERE_TRY(find_memory(reference));
    reference->memory = mere_max(reference->memory, SHORTEST_LEAD);
    if (reference->warmup == MERE_AUTO_WARMUP) {
        reference->warmup = usual_warmup(reference);
    }
    const mere_holdout_options options = {
        reference->series, reference->count,  reference->original->outputs,
        reference->warmup, reference->memory, most_rows(reference, neurons)};
    MERE_TRY(mere_holdout_init(&reference->holdout, &options));
    MERE_TRY(mere_report(reference->progress, "measuring the original", 0));
    MERE_TRY(list_rows(reference));
    MERE_TRY(reference->loss == MERE_CROSS_ENTROPY ? weigh_classes(reference) : MERE_OK);
    MERE_TRY(measure_error(reference));
    const mere_model *model = reference->original;
    const bool loops = mere_predicts_next_input(model, reference->series, reference->count);
    return mere_count_stable_trials(model, &reference->rows, loops ? MERE_LOOP_TRIALS : 0,
                                    reference->progress, &reference->stable_trials);
}

void mere_reference_release(mere_reference *reference) {
    mere_holdout_release(&reference->holdout);
    free(reference->class_weights);
    free(reference->rows.series);
    free(reference->rows.first);
}

// ---- A copy to change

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

mere_status mere_changeable_copy(const mere_model *model, mere_model **copy) {
    MERE_TRY(mere_model_copy(model, copy));
    mere_model *base = *copy;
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
