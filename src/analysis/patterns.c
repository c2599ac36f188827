// Stores patterns in a reservoir, and controls it with conceptors.
#include "analysis/refit.h"
#include "layers/cells/cell.h"
#include "model/state.h"

static mere_status find_cell(const mere_model *model, const mere_layer **cell) {
    if (!model) {
        return mere_fail(MERE_EINVAL, "the model is NULL");
    }
    *cell = model->body->child_count == 1 ? model->body->children[0] : NULL;
    if (!*cell || !mere_find_option(&(*cell)->ops->kind, "conceptor")) {
        return mere_fail(MERE_EINVAL, "conceptors need a model of one esn, es2n or res_esn without "
                                      "modifiers, and perhaps a readout");
    }
    return MERE_OK;
}

static mere_status find_controlled_cell(const mere_model *model, const mere_layer **cell) {
    MERE_TRY(find_cell(model, cell));
    return mere_spec_has((*cell)->spec, "conceptor")
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the model has no conceptor: store patterns in it, or "
                                        "describe its cell with a \"conceptor\"");
}

static mere_spec *given(size_t rows, size_t cols, const double *values) {
    return mere_weights_from(&(mere_array){.rows = rows, .cols = cols, .values = values});
}

// Builds a network, which it owns, after setting some weights of its cell, which it owns too.
static mere_status build_with(mere_spec *network, const char *const *names, mere_spec **weights,
                              size_t count, mere_model **model) {
    mere_status status = mere_spec_check(network);
    for (size_t i = 0; i < count; i++) {
        if (status == MERE_OK) {
            const mere_network_options *options = network->options;
            status = mere_spec_set_spec(options->layers[0], names[i], weights[i]);
        } else {
            mere_spec_free(weights[i]);
        }
    }
    if (status != MERE_OK) {
        mere_spec_free(network);
        return status;
    }
    return mere_model_new(network, model);
}

static mere_status controlled_by(const mere_model *model, const double *conceptor,
                                 mere_model **copy) {
    mere_spec *weights = given(model->features, model->features, conceptor);
    return build_with(mere_spec_copy(model->spec), (const char *[]){"conceptor"}, &weights, 1,
                      copy);
}

mere_status mere_set_conceptor(mere_model *model, const double *conceptor) {
    const mere_layer *cell = NULL;
    mere_model *copy = NULL;
    MERE_TRY(find_controlled_cell(model, &cell));
    MERE_TRY(controlled_by(model, conceptor, &copy));
    mere_model_swap(model, copy);
    mere_model_free(copy);
    return MERE_OK;
}

// ---- Storing

typedef struct {
    const mere_model *model;
    const mere_layer *cell;
    mere_patterns_options options;
    size_t count;
    double *rows;                  // for each pattern its states, then its drives
    mere_series *drives, *values;  // from the state before a row, and from the state after it
} storing;

static mere_status check_patterns(const storing *s, const mere_series *patterns, size_t *rows) {
    const mere_network_options *network = s->model->spec->options;
    if (s->model->feedback || network->standardise || mere_spec_has(s->cell->spec, "conceptor")) {
        return mere_fail(MERE_EINVAL, "patterns cannot be stored in a model that has feedback, "
                                      "\"standardise\" or a conceptor");
    }
    if (s->options.warmup == 0) {
        return mere_fail(MERE_EINVAL, "storing patterns needs a warmup of at least 1 row");
    }
    for (size_t p = 0; p < s->count; p++) {
        if (patterns[p].rows <= s->options.warmup) {
            return mere_fail(MERE_EINVAL, "a warmup of %zu rows leaves none of pattern %zu's %zu",
                             s->options.warmup, p, patterns[p].rows);
        }
        *rows += patterns[p].rows;
    }
    return MERE_OK;
}

static void add_product(const mere_matrix *matrix, const double *vector, double *sums) {
    for (size_t i = 0; i < matrix->rows; i++) {
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            sums[i] += matrix->values[k] * vector[mere_column_of(matrix, i, k)];
        }
    }
}

static mere_status drive(const storing *s, size_t p, const mere_series *pattern, double *states,
                         double *conceptor) {
    const size_t n = s->model->features;
    const size_t warmup = s->options.warmup;
    const size_t kept = pattern->rows - warmup;
    MERE_TRY(
        mere_features(s->model, NULL, pattern->rows, pattern->inputs, states, s->options.progress));
    const double *before = states + (warmup - 1) * n;
    const double *inputs = pattern->inputs + warmup * s->model->inputs;
    double *drives = states + pattern->rows * n;
    for (size_t t = 0; t < kept; t++) {
        add_product(mere_spec_held(s->cell->spec, "weights"), before + t * n, drives + t * n);
        add_product(mere_spec_held(s->cell->spec, "input_weights"), inputs + t * s->model->inputs,
                    drives + t * n);
    }
    s->drives[p] = (mere_series){kept, before, drives};
    s->values[p] = (mere_series){kept, before + n, inputs};
    MERE_TRY(mere_correlation(kept, n, before + n, conceptor));
    const double aperture = s->options.apertures ? s->options.apertures[p] : s->options.aperture;
    return mere_conceptor(n, conceptor, aperture, conceptor);
}

static mere_status regress(const storing *s, const mere_series *series, size_t outputs,
                           double penalty, mere_model **fitted) {
    return mere_fit_alone(mere_ridge(penalty, .intercept = false), s->model->features, outputs,
                          series, s->count, &(mere_fit_options){.progress = s->options.progress},
                          fitted);
}

static mere_spec *weights_of(const mere_model *fitted) {
    return mere_spec_of_matrix(mere_matrix_share(mere_spec_held(fitted->readout->spec, "weights")));
}

static mere_status load(const storing *s, const double *conceptor, mere_model **loaded) {
    const size_t n = s->model->features;
    const size_t width = s->model->inputs;
    mere_model *recurrent = NULL;
    mere_model *output = NULL;
    mere_status status = regress(s, s->drives, n, s->options.weights_penalty, &recurrent);
    if (status == MERE_OK) {
        status = regress(s, s->values, width, s->options.readout_penalty, &output);
    }
    if (status == MERE_OK) {
        static const char *const names[] = {"weights", "input_weights", "conceptor",
                                            "initial_state"};
        mere_spec *weights[] = {weights_of(recurrent), mere_constant(0), given(n, n, conceptor),
                                s->options.start ? given(n, 1, s->options.start)
                                                 : mere_normal(.scale = 0.5)};
        mere_spec *readout = mere_ridge(s->options.readout_penalty, .intercept = false,
                                        .weights = weights_of(output));
        status = build_with(mere_with_readout(s->model, readout, width), names, weights,
                            MERE_LENGTH(names), loaded);
    }
    mere_model_free(output);
    mere_model_free(recurrent);
    return status;
}

mere_status mere_store_patterns(const mere_model *model, const mere_series *patterns, size_t count,
                                const mere_patterns_options *options, mere_model **loaded,
                                double *conceptors) {
    if (!loaded || !conceptors || !patterns || count == 0) {
        return mere_fail(MERE_EINVAL, "there are no patterns, or there is no room for the results");
    }
    *loaded = NULL;
    storing s = {.model = model, .options = {MERE_PATTERNS_DEFAULTS}, .count = count};
    s.options = options ? *options : s.options;
    size_t rows = 0;
    MERE_TRY(find_cell(model, &s.cell));
    MERE_TRY(check_patterns(&s, patterns, &rows));
    const size_t n = model->features;
    MERE_TRY(mere_require_memory((double)(2 * rows + 8 * n) * (double)n * sizeof(double),
                                 "storing patterns"));
    s.rows = mere_alloc(2 * rows, n * sizeof(double));
    s.drives = mere_alloc(count, sizeof(mere_series));
    s.values = mere_alloc(count, sizeof(mere_series));
    mere_status status = s.rows && s.drives && s.values ? MERE_OK : MERE_ENOMEM;
    for (size_t p = 0, used = 0; status == MERE_OK && p < count; used += patterns[p++].rows) {
        status = drive(&s, p, &patterns[p], s.rows + 2 * used * n, conceptors + p * n * n);
    }
    status = status == MERE_OK ? load(&s, conceptors, loaded) : status;
    free(s.values);
    free(s.drives);
    free(s.rows);
    return status;
}

// ---- Attenuation

// `room` holds an input row of zeros, and then an output row.
static mere_status attenuate(const mere_model *model, const mere_layer *cell, mere_state *state,
                             size_t discard, size_t steps, double *room, double *attenuation) {
    const size_t before_conceptor = ((const mere_cell *)cell->packed)->stage_count - 2;
    const void *offered = mere_cell_work(cell, &state->memory, before_conceptor);
    const void *passed = mere_layer_state(cell, &state->memory).data;
    double removed = 0;
    double energy = 0;
    for (size_t t = 0; t < discard || t - discard < steps; t++) {
        MERE_TRY(mere_step(model, state, room, room + model->inputs));
        for (size_t i = 0; t >= discard && i < cell->neurons; i++) {
            const double value = mere_real_get(model->target, offered, i);
            const double lost = value - mere_real_get(model->target, passed, i);
            removed += lost * lost;
            energy += value * value;
        }
    }
    if (energy == 0) {
        return mere_fail(MERE_ENUMERIC, "there is no attenuation: the state is 0 at every step");
    }
    *attenuation = removed / energy;
    return MERE_OK;
}

mere_status mere_attenuation(const mere_model *model, size_t discard, size_t steps,
                             double *attenuation) {
    const mere_layer *cell = NULL;
    MERE_TRY(find_controlled_cell(model, &cell));
    if (steps == 0 || !attenuation) {
        return mere_fail(MERE_EINVAL, "attenuation needs at least 1 step, and room for the result");
    }
    mere_state *state = NULL;
    double *room = mere_alloc(model->inputs + model->outputs, sizeof *room);
    mere_status status = room ? mere_state_new(model, &state) : MERE_ENOMEM;
    if (status == MERE_OK) {
        status = attenuate(model, cell, state, discard, steps, room, attenuation);
    }
    mere_state_free(state);
    free(room);
    return status;
}

mere_status mere_compare_apertures(const mere_model *model, size_t discard, size_t steps,
                                   size_t count, const double *factors, double *attenuations,
                                   size_t *best) {
    const mere_layer *cell = NULL;
    MERE_TRY(find_controlled_cell(model, &cell));
    if (count == 0 || !factors || !attenuations || !best) {
        return mere_fail(MERE_EINVAL, "there are no factors, or there is no room for the results");
    }
    mere_matrix *conceptor = mere_matrix_copy_dense(mere_layer_matrix(cell, "conceptor"));
    double *adapted = mere_alloc(cell->neurons, cell->neurons * sizeof *adapted);
    mere_status status = conceptor && adapted ? MERE_OK : MERE_ENOMEM;
    *best = 0;
    for (size_t k = 0; status == MERE_OK && k < count; k++) {
        mere_model *copy = NULL;
        status = mere_conceptor_adapt(cell->neurons, conceptor->values, factors[k], adapted);
        status = status == MERE_OK ? controlled_by(model, adapted, &copy) : status;
        if (status == MERE_OK) {
            status = mere_attenuation(copy, discard, steps, &attenuations[k]);
        }
        *best = status == MERE_OK && attenuations[k] < attenuations[*best] ? k : *best;
        mere_model_free(copy);
    }
    free(adapted);
    mere_matrix_free(conceptor);
    return status;
}
