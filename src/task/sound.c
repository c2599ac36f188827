#include "task/sound.h"

extern const mere_layer_ops mere_bands_ops;

static mere_spec *const *layers_of(const mere_spec *network) {
    return ((const mere_network_options *)network->options)->layers;
}

// NULL unless the network starts with `bands`.
static const mere_spec *bands_of(const mere_spec *network) {
    const bool whole = network && network->kind == &mere_network_kind && layers_of(network);
    return whole && layers_of(network)[0]->kind == &mere_bands_ops.kind ? layers_of(network)[0]
                                                                        : NULL;
}

static double rate_of(const mere_spec *bands) {
    return bands ? ((const mere_bands_options *)bands->options)->sample_rate : 0;
}

bool mere_is_sound_job(const mere_data *data, const mere_task_settings *settings) {
    return mere_has_answers(data) && (data->sample_rate != 0 || bands_of(settings->description));
}

// Gives a network `front`, which it owns and which may be NULL, in place of its first `dropped`
// layers, and that many inputs. What the others have learned stays.
static mere_status set_front(mere_spec *network, mere_spec *front, size_t dropped, size_t inputs) {
    mere_spec *const *old = layers_of(network) + dropped;
    size_t count = 0;
    while (old[count]) {
        count++;
    }
    mere_spec **layers = mere_alloc(count + 2, sizeof(mere_spec *));
    if (!layers) {
        mere_spec_free(front);
        return MERE_ENOMEM;
    }
    layers[0] = front;
    for (size_t i = 0; i < count; i++) {
        layers[i + 1] = mere_spec_copy(old[i]);
    }
    const mere_status status = mere_spec_set_specs(network, "layers", layers + !front);
    free(layers);
    mere_spec_drop(network, "input_scaling");
    return status == MERE_OK ? mere_spec_set_count(network, "inputs", inputs) : status;
}

// The fitted data is known by its checksum, so that must follow it through the bank.
static mere_status carry_split(mere_model *model, const mere_data *from, const mere_data *to) {
    mere_spec *task = ((const mere_network_options *)model->spec->options)->task;
    return mere_was_fitted_to(model, from)
               ? mere_spec_set_text(task, "checksum", mere_data_checksum(to).text)
               : MERE_OK;
}

static mere_status lay_out(mere_hearing *hearing, size_t width) {
    const mere_data *sound = hearing->sound;
    hearing->series = mere_alloc(sound->count, sizeof *hearing->series);
    MERE_TRY(hearing->series ? MERE_OK : MERE_ENOMEM);
    size_t rows = 0;
    for (size_t s = 0; s < sound->count; s++) {
        hearing->series[s] = mere_sequence(sound, s);
        rows += hearing->series[s].rows;
    }
    hearing->values = mere_alloc(mere_times(rows, width), sizeof *hearing->values);
    hearing->frames = *sound;
    hearing->frames.series = hearing->series;
    hearing->frames.inputs = width;
    hearing->frames.sample_rate = 0;
    return hearing->values ? MERE_OK : MERE_ENOMEM;
}

static mere_status run_bank(mere_hearing *hearing, mere_precision precision,
                            const mere_progress *progress) {
    mere_model *bank = NULL;
    mere_status status =
        mere_model_new(mere_network(mere_list(mere_spec_copy(hearing->bands)),
                                    .inputs = hearing->sound->inputs, .precision = precision),
                       &bank);
    status = status == MERE_OK ? lay_out(hearing, bank->outputs) : status;
    if (status == MERE_OK) {
        status = mere_run_batch(bank, hearing->series, hearing->sound->count,
                                &(mere_batch_options){.progress = progress}, hearing->values);
    }
    const double *next = hearing->values;
    for (size_t s = 0; status == MERE_OK && s < hearing->sound->count; s++) {
        hearing->series[s].inputs = next;
        next += hearing->series[s].rows * bank->outputs;
    }
    mere_model_free(bank);
    return status;
}

mere_status mere_hear_new(mere_hearing *hearing, const mere_data *sound,
                          mere_task_settings *settings) {
    const mere_spec *given = bands_of(settings->description);
    *hearing = (mere_hearing){sound, .bands = given ? mere_spec_copy(given)
                                                    : mere_bands(sound->sample_rate)};
    MERE_TRY(mere_spec_check(hearing->bands));
    if (given && sound->sample_rate != 0 && sound->sample_rate != rate_of(given)) {
        return mere_fail(MERE_EINVAL, "the sound has %g samples a second, but the bands expect %g",
                         sound->sample_rate, rate_of(given));
    }
    MERE_TRY(mere_data_check(sound));
    MERE_TRY(run_bank(hearing, MERE_F64, settings->progress));
    if (settings->description) {
        hearing->description = mere_spec_copy(settings->description);
        MERE_TRY(mere_spec_check(hearing->description));
    }
    settings->description = hearing->description;
    settings->test_fraction = settings->test ? 0 : settings->test_fraction;
    settings->input_names = NULL;
    settings->test = NULL;
    return given ? set_front(hearing->description, NULL, 1, hearing->frames.inputs) : MERE_OK;
}

mere_status mere_hear_fitted(mere_hearing *hearing, const mere_data *sound, const mere_model *model,
                             const mere_progress *progress) {
    *hearing = (mere_hearing){sound, .bands = mere_spec_copy(bands_of(model->spec))};
    MERE_TRY(mere_data_check_for(model, sound, true));
    MERE_TRY(run_bank(hearing, model->target.precision, progress));
    mere_spec *rest = mere_spec_copy(model->spec);
    mere_status status = mere_spec_check(rest);
    status = status == MERE_OK ? set_front(rest, NULL, 1, hearing->frames.inputs) : status;
    if (status != MERE_OK) {
        mere_spec_free(rest);
        return status;
    }
    MERE_TRY(mere_model_new(rest, &hearing->model));
    return carry_split(hearing->model, sound, &hearing->frames);
}

void mere_hearing_release(mere_hearing *hearing) {
    mere_spec_free(hearing->bands);
    mere_spec_free(hearing->description);
    mere_model_free(hearing->model);
    free(hearing->series);
    free(hearing->values);
    *hearing = (mere_hearing){0};
}

// The bank, with a model's scaling of the frames made part of its own.
static mere_spec *scaled_bands(const mere_hearing *hearing, const double *scaling) {
    const size_t count = hearing->frames.inputs;
    mere_model *bank = NULL;
    mere_status status =
        mere_model_new(mere_network(mere_list(mere_spec_copy(hearing->bands)), .inputs = 1), &bank);
    mere_matrix *both[2] = {0};
    const char *const names[] = {"mean", "deviation"};
    for (size_t k = 0; status == MERE_OK && k < 2; k++) {
        both[k] = mere_matrix_copy(mere_layer_matrix(mere_model_find_layer(bank, 0), names[k]));
        status = both[k] ? MERE_OK : MERE_ENOMEM;
    }
    for (size_t i = 0; status == MERE_OK && scaling && i < count; i++) {
        both[0]->values[i] += scaling[i] * both[1]->values[i];
        both[1]->values[i] *= scaling[count + i];
    }
    mere_spec *bands = mere_spec_copy(hearing->bands);
    for (size_t k = 0; status == MERE_OK && k < 2; k++) {
        status =
            mere_spec_set_spec(bands, names[k], mere_spec_of_matrix(mere_matrix_share(both[k])));
    }
    mere_matrix_free(both[0]);
    mere_matrix_free(both[1]);
    mere_model_free(bank);
    return status == MERE_OK ? bands : mere_spec_failed(bands, status);
}

mere_status mere_hearing_join(const mere_hearing *hearing, mere_model **model) {
    mere_model *rest = *model;
    *model = NULL;
    mere_status status = carry_split(rest, &hearing->frames, hearing->sound);
    mere_spec *whole = mere_spec_copy(rest->spec);
    status = status == MERE_OK ? mere_spec_check(whole) : status;
    if (status == MERE_OK) {
        status =
            set_front(whole, scaled_bands(hearing, rest->input_scaling), 0, hearing->sound->inputs);
    }
    mere_model_free(rest);
    if (status != MERE_OK) {
        mere_spec_free(whole);
        return status;
    }
    return mere_model_new(whole, model);
}
