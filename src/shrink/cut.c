#include "shrink/cut.h"

#include "finetune/validation_fit.h"
#include "weights/weights.h"

mere_survivors *mere_survivors_new(const mere_problem *problem, const mere_model *model,
                                   size_t neurons) {
    const size_t count = problem->reservoir_count;
    mere_survivors *survivors = mere_alloc(1, count * sizeof *survivors + neurons * sizeof(size_t));
    size_t *room = survivors ? (size_t *)(survivors + count) : NULL;
    for (size_t r = 0; survivors && r < count; r++) {
        const size_t present = mere_model_find_layer(model, problem->reservoirs[r].layer)->neurons;
        survivors[r] =
            (mere_survivors){mere_min(mere_problem_share(problem, r, neurons), present), room};
        room += survivors[r].count;
    }
    return survivors;
}

mere_status mere_redraw_input_weights(mere_spec *spec) {
    const mere_matrix *weights = mere_spec_held(spec, "input_weights");
    double squares = 0;
    for (size_t k = 0; k < mere_matrix_entries(weights); k++) {
        squares += weights->values[k] * weights->values[k];
    }
    const double scale = sqrt(3 * squares / (double)(weights->rows * weights->cols));
    return mere_spec_set_spec(spec, "input_weights", mere_uniform(.scale = scale));
}

static mere_status keep_survivors(const mere_problem *problem, const mere_survivors *survivors,
                                  mere_model *model) {
    for (size_t r = 0; r < problem->reservoir_count; r++) {
        const mere_layer *layer = mere_model_find_layer(model, problem->reservoirs[r].layer);
        MERE_TRY(layer->ops->neuron_ops->keep(layer, survivors[r].neurons, survivors[r].count));
        MERE_TRY(problem->reservoirs[r].fed_by_neurons ? mere_redraw_input_weights(layer->spec)
                                                       : MERE_OK);
    }
    return MERE_OK;
}

// Features that do not depend on neurons keep their scales, and the others share their mean.
static mere_matrix *carry_scales(const mere_matrix *scales, const bool *was_neural,
                                 const bool *is_neural, size_t features) {
    double logs = 0;
    double count = 0;
    for (size_t f = 0; f < scales->rows; f++) {
        logs += was_neural[f] ? log(scales->values[f]) : 0;
        count += was_neural[f];
    }
    mere_matrix *carried = mere_matrix_dense(features, 1);
    for (size_t f = 0, old = 0; carried && f < features; f++) {
        while (!is_neural[f] && old < scales->rows && was_neural[old]) {
            old++;
        }
        const bool stays = !is_neural[f] && old < scales->rows;
        carried->values[f] = stays ? scales->values[old++] : exp(logs / fmax(count, 1));
    }
    return carried;
}

// Features that do not depend on neurons keep their order. A neuron is nothing to draw towards.
static mere_status carry_residual(size_t first, const bool *was_neural, const bool *is_neural,
                                  const mere_model *to) {
    size_t plain = 0;
    for (size_t f = 0; f <= first; f++) {
        plain += !was_neural[f];
    }
    for (size_t f = 0; !was_neural[first] && f + to->outputs <= to->features; f++) {
        if (!is_neural[f] && --plain == 0) {
            return mere_spec_set_count(to->readout->spec, "residual_from", f);
        }
    }
    return mere_spec_unset(to->readout->spec, "residual");
}

static mere_status carry_penalties(const mere_model *from, mere_model *to) {
    const mere_matrix *scales = mere_spec_held(from->readout->spec, "penalty_scale");
    const mere_ridge_options *given = from->readout->options;
    bool *was_neural = NULL;
    bool *is_neural = NULL;
    mere_status status = mere_neural_features(from, &was_neural);
    status = status == MERE_OK ? mere_neural_features(to, &is_neural) : status;
    size_t still_favoured = 0;
    while (status == MERE_OK && still_favoured < mere_min(given->favoured, to->features) &&
           !is_neural[still_favoured]) {
        still_favoured++;
    }
    if (still_favoured > 0) {
        status = mere_spec_set_count(to->readout->spec, "favoured", still_favoured);
    }
    if (status == MERE_OK && scales) {
        mere_matrix *carried = carry_scales(scales, was_neural, is_neural, to->features);
        status =
            mere_spec_set_spec(to->readout->spec, "penalty_scale", mere_spec_of_matrix(carried));
    }
    if (status == MERE_OK && given->residual_from > 0) {
        status = carry_residual(given->residual_from, was_neural, is_neural, to);
    }
    free(was_neural);
    free(is_neural);
    return status == MERE_OK ? mere_rebuild(to) : status;
}

mere_status mere_rebuild_smaller(const mere_model *model, mere_model *copy) {
    static const char *const by_place[] = {"penalty_scale", "favoured", "residual_from"};
    bool uneven = false;
    for (size_t k = 0; model->readout && k < MERE_LENGTH(by_place); k++) {
        const bool given = mere_spec_has(model->readout->spec, by_place[k]);
        MERE_TRY(given ? mere_spec_unset(copy->readout->spec, by_place[k]) : MERE_OK);
        uneven |= given;
    }
    const mere_status status = mere_rebuild(copy);
    if (status != MERE_OK) {
        return mere_fail(status, "the model cannot be built with fewer neurons: %s",
                         mere_last_error());
    }
    return uneven ? carry_penalties(model, copy) : MERE_OK;
}

static mere_status keep_if_made(mere_status status, mere_model **model) {
    if (status != MERE_OK) {
        mere_model_free(*model);
        *model = NULL;
    }
    return status;
}

mere_status mere_cut(const mere_problem *problem, const mere_model *model,
                     const mere_survivors *survivors, mere_model **cut) {
    MERE_TRY(mere_model_copy(model, cut));
    const mere_status status = keep_survivors(problem, survivors, *cut);
    return keep_if_made(status == MERE_OK ? mere_rebuild_smaller(model, *cut) : status, cut);
}

mere_status mere_cut_feedback(const mere_problem *problem, mere_model *model) {
    for (size_t r = 0; r < problem->reservoir_count; r++) {
        mere_spec *spec = mere_model_find_layer(model, problem->reservoirs[r].layer)->spec;
        MERE_TRY(mere_spec_unset(spec, "feedback_weights"));
        MERE_TRY(mere_spec_unset(spec, "feedback_noise"));
    }
    return mere_rebuild(model);
}

static mere_status rewire(const mere_problem *problem, size_t least_degree, size_t most_degree,
                          mere_random *random, mere_model *model) {
    for (size_t r = 0; r < problem->reservoir_count; r++) {
        const mere_reservoir *reservoir = &problem->reservoirs[r];
        const mere_layer *layer = mere_model_find_layer(model, reservoir->layer);
        if (reservoir->radius == 0) {
            continue;  // such as a delay line, of which the neurons keep what they had
        }
        mere_spec *recipe = mere_sparse(.radius = reservoir->radius,
                                        .degree = mere_degree_within(reservoir, least_degree,
                                                                     most_degree, layer->neurons));
        mere_matrix *weights = NULL;
        mere_status status = mere_spec_check(recipe);
        if (status == MERE_OK) {
            status = mere_weights_draw(recipe, layer->neurons, layer->neurons,
                                       mere_random_bits(random), NULL, &weights);
        }
        mere_spec_free(recipe);
        MERE_TRY(status);
        MERE_TRY(mere_spec_set_spec(layer->spec, "weights", mere_spec_of_matrix(weights)));
    }
    return mere_rebuild(model);
}

mere_status mere_fresh(const mere_problem *problem, size_t neurons, size_t least_degree,
                       size_t most_degree, uint64_t seed, mere_model **fresh) {
    *fresh = NULL;
    mere_random random = mere_random_from(seed);
    mere_survivors *survivors = mere_survivors_new(problem, problem->base, neurons);
    if (!survivors) {
        return MERE_ENOMEM;
    }
    for (size_t r = 0; r < problem->reservoir_count; r++) {
        mere_draw_subset(&random, problem->reservoirs[r].neurons, survivors[r].count,
                         survivors[r].neurons);
    }
    const mere_status status = mere_cut(problem, problem->base, survivors, fresh);
    free(survivors);
    MERE_TRY(status);
    return keep_if_made(rewire(problem, least_degree, most_degree, &random, *fresh), fresh);
}
