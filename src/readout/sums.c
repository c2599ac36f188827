// Sums that the caller keeps, adds to, merges and sends elsewhere.
#include "readout/sums.h"

#include "layers/readouts/ridge.h"
#include "model/missing.h"
#include "readout/gather.h"
#include "readout/penalty.h"
#include "readout/solutions.h"
#include "readout/viability.h"

#include <string.h>
#include <xxhash.h>

// ---- Which model the sums belong to

static uint64_t hash_matrix(const mere_matrix *matrix, uint64_t hash) {
    if (!matrix) {
        return hash;
    }
    const size_t entries = mere_matrix_entries(matrix);
    hash = XXH3_64bits_withSeed(matrix->values, entries * sizeof *matrix->values, hash);
    return matrix->starts
               ? XXH3_64bits_withSeed(matrix->columns, entries * sizeof *matrix->columns, hash)
               : hash;
}

// The layers' plain options and their matrices decide the features, however those were arrived at.
static bool hash_layer(mere_layer *layer, size_t depth, void *context) {
    uint64_t *hash = context;
    const mere_spec *spec = layer->spec;
    if (!spec) {
        return true;
    }
    *hash = XXH3_64bits_withSeed(spec->kind->name, strlen(spec->kind->name), *hash + depth);
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        if (o->type == MERE_WEIGHTS) {
            *hash = hash_matrix(mere_spec_held(spec, o->name), *hash);
        } else if (o->type <= MERE_CHOICE && strcmp(o->name, "inputs") != 0) {
            *hash = XXH3_64bits_withSeed(mere_option_field(spec, o), mere_option_size(o), *hash);
        }
    }
    return true;
}

static mere_status fingerprint(const mere_model *model, uint64_t *hash) {
    if (!model || !model->readout || model->readout->ops != &mere_ridge_ops) {
        return mere_fail(MERE_EINVAL, "sums need a model that ends in a ridge readout");
    }
    const bool standardises = ((const mere_network_options *)model->spec->options)->standardise;
    if ((standardises && !model->input_scaling) ||
        (mere_ridge_is_bounded(model->readout) && !mere_ridge_limits(model->readout))) {
        return mere_fail(MERE_EINVAL, "a model that is standardised or bounded needs its scaling "
                                      "(mere_fit_scaling) before it is fitted in parts");
    }
    const mere_ridge_options *ridge = model->readout->options;
    *hash = 4 * ridge->favoured + (ridge->residual ? 2 : 0) + ridge->intercept;
    *hash += (uint64_t)ridge->residual_from << 32;
    mere_layer_walk(model->body, 0, hash_layer, hash);
    *hash = hash_matrix(mere_spec_held(model->readout->spec, "penalty_scale"), *hash);
    *hash = hash_matrix(mere_spec_held(model->spec, "input_scaling"), *hash);
    *hash = hash_matrix(mere_spec_held(model->spec, "output_scaling"), *hash);
    return MERE_OK;
}

static mere_status check_owner(const mere_sums *sums, uint64_t hash, size_t features,
                               size_t outputs) {
    if (!sums || sums->fingerprint != hash || sums->features != features ||
        sums->outputs != outputs) {
        return mere_fail(MERE_EINVAL, "the sums were made for a model with other layers, weights "
                                      "or scaling");
    }
    return MERE_OK;
}

static mere_status check_model(const mere_sums *sums, const mere_model *model) {
    uint64_t hash = 0;
    MERE_TRY(fingerprint(model, &hash));
    return check_owner(sums, hash, model->features, model->outputs);
}

// ---- Adding up

mere_status mere_sums_create(uint64_t fingerprint, size_t features, size_t outputs, bool factored,
                             mere_sums **sums) {
    *sums = mere_alloc(1, sizeof **sums + (outputs + 1) * sizeof(mere_gram_sums));
    if (!*sums) {
        return MERE_ENOMEM;
    }
    **sums = (mere_sums){fingerprint, features, outputs, 0, factored};
    return MERE_OK;
}

mere_status mere_sums_new(const mere_model *model, mere_sums **sums) {
    *sums = NULL;
    uint64_t hash = 0;
    MERE_TRY(fingerprint(model, &hash));
    MERE_TRY(mere_gram_sums_require(2, model->features, model->outputs));
    return mere_sums_create(hash, model->features, model->outputs, mere_starts_orthogonal(model),
                            sums);
}

void mere_sums_free(mere_sums *sums) {
    for (size_t part = 0; sums && part <= sums->outputs; part++) {
        mere_gram_sums_release(&sums->parts[part]);
    }
    free(sums);
}

size_t mere_sums_rows(const mere_sums *sums) {
    return sums->rows;
}

mere_status mere_sums_merge(mere_sums *sums, const mere_sums *other) {
    if (!other || other == sums) {
        return mere_fail(MERE_EINVAL, "merging needs two different sums");
    }
    MERE_TRY(check_owner(sums, other->fingerprint, other->features, other->outputs));
    if (sums->factored != other->factored) {
        return mere_fail(MERE_EINVAL,
                         "these sums were made for the other solver: give every part's "
                         "readout the same \"solver\"");
    }
    // all memory first, so that a failure adds nothing
    for (size_t part = 0; part <= sums->outputs; part++) {
        if (other->parts[part].shift && !sums->parts[part].shift) {
            MERE_TRY(mere_sums_init_part(sums, &sums->parts[part]));
        }
    }
    for (size_t part = 0; part <= sums->outputs; part++) {
        if (other->parts[part].shift) {
            mere_gram_sums_merge(&sums->parts[part], &other->parts[part]);
        }
    }
    sums->rows += other->rows;
    return MERE_OK;
}

typedef struct {
    const mere_training *training;
    size_t outputs, part;
} selection;

static size_t known_targets(const double *targets, size_t outputs) {
    size_t known = 0;
    for (size_t m = 0; m < outputs; m++) {
        known += !isnan(targets[m]);
    }
    return known;
}

static size_t select_row(const void *context, size_t series, size_t row) {
    const selection *s = context;
    const double *targets = mere_training_targets(s->training, s->outputs, series, row);
    const bool complete = known_targets(targets, s->outputs) == s->outputs;
    const bool wanted = s->part == s->outputs ? complete : !complete && !isnan(targets[s->part]);
    return wanted ? 0 : MERE_NO_PART;
}

static mere_status gather_parts(mere_sums *sums, const mere_model *model,
                                const mere_training *training) {
    const size_t outputs = sums->outputs;
    bool partial = false;
    for (size_t s = 0; s < training->count; s++) {
        for (size_t row = mere_training_first(training, s); row < training->series[s].rows; row++) {
            const size_t known =
                known_targets(mere_training_targets(training, outputs, s, row), outputs);
            sums->rows += known > 0;
            partial |= known > 0 && known < outputs;
        }
    }
    for (size_t part = partial ? 0 : outputs; part <= outputs; part++) {
        const mere_sorter sorter = {select_row, &(selection){training, outputs, part}, 1};
        MERE_TRY(mere_gather_sums_as(model, training, sorter, sums->factored, &sums->parts[part]));
        if (mere_gram_sums_rows(&sums->parts[part]) == 0) {
            mere_gram_sums_release(&sums->parts[part]);
        }
    }
    return mere_training_finish(model, training);
}

mere_status mere_sums_add(mere_sums *sums, const mere_model *model, mere_state *state,
                          const mere_series *series, size_t count,
                          const mere_fit_options *options) {
    mere_training training = {.series = series,
                              .count = count,
                              .options = options ? *options : (mere_fit_options){0},
                              .start = state};
    MERE_TRY(check_model(sums, model));
    MERE_TRY(mere_training_check(model, &training));
    MERE_TRY(mere_training_check_each(&training));
    MERE_TRY(mere_check_viable(model, &training));
    void *unmarked = NULL;
    MERE_TRY(
        mere_unmark_series(model, training.options.last_only, &training.series, count, &unmarked));
    mere_sums *added = NULL;
    mere_status status =
        mere_sums_create(sums->fingerprint, sums->features, sums->outputs, sums->factored, &added);
    status = status == MERE_OK && state ? mere_state_new(model, &training.end) : status;
    status = status == MERE_OK ? gather_parts(added, model, &training) : status;
    status = status == MERE_OK ? mere_sums_merge(sums, added) : status;
    status = status == MERE_OK && state ? mere_state_copy(state, training.end) : status;
    mere_state_free(training.end);
    mere_sums_free(added);
    free(unmarked);
    return status;
}

// ---- Solving

static bool has_rows(const mere_gram_sums *part) {
    return part->shift && mere_gram_sums_rows(part) > 0;
}

static mere_status solve(const mere_model *model, const mere_solution *solution,
                         const mere_gram_sums *moments, const size_t *outputs, size_t count) {
    if (!has_rows(moments)) {
        return mere_refuse_empty_target(outputs[0]);
    }
    const mere_ridge_options *given = model->readout->options;
    const mere_regression regression = {outputs, count, given->intercept,
                                        model->output_scaling != NULL};
    if (!mere_spec_has(model->readout->spec, "penalty")) {
        MERE_TRY(mere_penalty_by_gcv(&regression, moments, solution->penalties->values));
    }
    return mere_solution_solve(solution, model, &regression, moments);
}

static mere_status solve_alone(const mere_sums *sums, const mere_model *model,
                               const mere_solution *solution, size_t output) {
    mere_gram_sums all;
    mere_status status = mere_sums_init_part(sums, &all);
    if (status == MERE_OK) {
        if (has_rows(&sums->parts[sums->outputs])) {
            mere_gram_sums_merge(&all, &sums->parts[sums->outputs]);
        }
        mere_gram_sums_merge(&all, &sums->parts[output]);
        status = solve(model, solution, &all, &output, 1);
    }
    mere_gram_sums_release(&all);
    return status;
}

static mere_status solve_all(const mere_sums *sums, mere_model *model, size_t *together) {
    mere_solution solution;
    mere_status status = mere_solution_init(&solution, model);
    size_t count = 0;
    for (size_t m = 0; status == MERE_OK && m < sums->outputs; m++) {
        if (has_rows(&sums->parts[m])) {
            status = solve_alone(sums, model, &solution, m);
        } else {
            together[count++] = m;
        }
    }
    if (status == MERE_OK && count > 0) {
        status = solve(model, &solution, &sums->parts[sums->outputs], together, count);
    }
    status = status == MERE_OK ? mere_solution_install(&solution, model) : status;
    mere_solution_release(&solution);
    return status;
}

mere_status mere_sums_solve(const mere_sums *sums, mere_model *model) {
    MERE_TRY(check_model(sums, model));
    size_t *together = mere_alloc(sums->outputs, sizeof *together);
    mere_model *copy = NULL;
    mere_status status = together ? mere_model_copy(model, &copy) : MERE_ENOMEM;
    status = status == MERE_OK ? solve_all(sums, copy, together) : status;
    status = status == MERE_OK ? mere_forget_split(copy) : status;
    if (status == MERE_OK) {
        mere_model_swap(model, copy);
    }
    mere_model_free(copy);
    free(together);
    return status;
}
