#include "coarse/distil.h"

#include "data/folds.h"
#include "evaluate/closed_loop.h"
#include "evaluate/score.h"
#include "evaluate/stability.h"
#include "finetune/reference.h"
#include "layers/readouts/ridge.h"
#include "readout/training.h"

#include <string.h>

typedef struct {
    const mere_model *original;
    const mere_excerpt *excerpt;
    const mere_progress *progress;
    bool precise;
    double penalty;      // 0 to choose it
    double *outputs;     // the original's
    mere_series *whole;  // the inputs, with those as targets
    mere_series *early;  // the same, less the last fifth
    size_t *first;       // the row at which that fifth starts
} teaching;

static mere_status run_original(teaching *t) {
    const mere_excerpt *excerpt = t->excerpt;
    const size_t width = t->original->outputs;
    size_t rows = 0;
    for (size_t s = 0; s < excerpt->count; s++) {
        rows += excerpt->series[s].rows;
    }
    t->outputs = mere_alloc(rows, width * sizeof *t->outputs);
    t->whole = mere_alloc(excerpt->count, 2 * sizeof *t->whole);
    t->first = mere_alloc(excerpt->count, sizeof *t->first);
    MERE_TRY(t->outputs && t->whole && t->first ? MERE_OK : MERE_ENOMEM);
    t->early = t->whole + excerpt->count;
    MERE_TRY(mere_run_batch(t->original, excerpt->series, excerpt->count,
                            &(mere_batch_options){.progress = t->progress}, t->outputs));
    double *outputs = t->outputs;
    for (size_t s = 0; s < excerpt->count; s++) {
        const mere_series *series = &excerpt->series[s];
        t->whole[s] = (mere_series){series->rows, series->inputs, outputs};
        for (size_t k = 0; excerpt->last_only && k + width < series->rows * width; k++) {
            outputs[k] = NAN;
        }
        outputs += series->rows * width;
    }
    mere_hold_out((mere_target_rows){t->whole, excerpt->count, width, excerpt->warmup, false}, 0.2,
                  false, t->early);
    for (size_t s = 0; s < excerpt->count; s++) {
        t->first[s] = mere_min(mere_max(t->early[s].rows, excerpt->warmup), t->whole[s].rows);
    }
    return MERE_OK;
}

// The original's outputs are smooth already, so its own penalty and noise would count twice. A
// ridge that chooses its penalty stands in for any linear readout, and the scaling stays as it is.
static mere_status fit_readout(const teaching *t, const mere_series *series, mere_model *small) {
    const mere_training training = {series, t->excerpt->count,
                                    .options = {t->excerpt->warmup, .progress = t->progress}};
    MERE_TRY(mere_training_check(small, &training));
    mere_spec *readout = small->readout->spec;
    const mere_option *intercept = mere_find_option(readout->kind, "intercept");
    if (!intercept) {
        return mere_train_svr(small, &training);
    }
    mere_model *ridge = NULL;
    mere_status status = mere_changeable_copy(small, &ridge);
    if (status == MERE_OK) {
        status = mere_spec_set_flag(ridge->readout->spec, "intercept",
                                    *(const bool *)mere_option_field(readout, intercept));
    }
    if (status == MERE_OK && t->precise) {
        status = mere_spec_set_text(ridge->readout->spec, "solver", "orthogonal");
    }
    if (status == MERE_OK && t->penalty > 0) {
        status = mere_spec_set_real(ridge->readout->spec, "penalty", t->penalty);
    }
    status = status == MERE_OK ? mere_train_ridge(ridge, &training) : status;
    static const char *const learned[] = {"weights", "bias"};
    for (size_t i = 0; status == MERE_OK && i < MERE_LENGTH(learned); i++) {
        status =
            mere_spec_hold(readout, learned[i],
                           mere_matrix_share(mere_spec_held(ridge->readout->spec, learned[i])));
    }
    mere_model_free(ridge);
    return status == MERE_OK ? mere_rebuild(small) : status;
}

static mere_status measure(const teaching *t, mere_model *small, mere_fidelity *fidelity) {
    const mere_excerpt *excerpt = t->excerpt;
    MERE_TRY(fit_readout(t, t->early, small));
    mere_rows rows = {t->whole, t->first, excerpt->count};
    mere_score score;
    MERE_TRY(mere_rows_score_any(small, &rows, t->progress, &score));
    const double *scaling = small->output_scaling;
    double least = INFINITY;
    for (size_t m = 0; scaling && m < small->outputs; m++) {
        least = fmin(least, scaling[small->outputs + m]);
    }
    fidelity->deviation = score.rmse == 0 ? 0 : score.nrmse;
    fidelity->bound = score.rmse / least;
    if (excerpt->series[0].targets && !excerpt->last_only) {
        rows.series = (mere_series *)excerpt->series;
        MERE_TRY(mere_rows_score_any(t->original, &rows, t->progress, &score));
        fidelity->original = score.nrmse;
        MERE_TRY(mere_rows_score_any(small, &rows, t->progress, &score));
        fidelity->merged = score.nrmse;
    }
    return MERE_OK;
}

// The original's outputs stand for the next inputs.
static mere_status check_loop(const teaching *t, const mere_model *small, bool *loses) {
    const mere_excerpt *excerpt = t->excerpt;
    const bool loops = mere_task_loops(t->original) ||
                       (excerpt->series[0].targets && !excerpt->last_only &&
                        mere_predicts_next_input(t->original, excerpt->series, excerpt->count));
    const mere_rows rows = {t->whole, t->first, excerpt->count};
    size_t before = 0;
    size_t after = 0;
    MERE_TRY(mere_count_stable_trials(t->original, &rows, loops, t->progress, &before));
    MERE_TRY(mere_count_stable_trials(small, &rows, before, t->progress, &after));
    *loses = after < before;
    return MERE_OK;
}

static mere_status teach(const teaching *t, mere_model *small, mere_fidelity *fidelity) {
    *fidelity = (mere_fidelity){NAN, NAN, NAN, NAN, false};
    MERE_TRY(measure(t, small, fidelity));
    MERE_TRY(fit_readout(t, t->whole, small));
    return check_loop(t, small, &fidelity->loses_loop);
}

// An original's error is often that of the least penalty which a Gram matrix can carry, and a
// second such fit would add it again. The larger weights of a lesser penalty need real inputs to
// hold them.
static bool repays_precision(const mere_model *small, bool generated) {
    enum { MOST_FEATURES = 2500 };
    return !generated && !small->single_stream && !small->feedback &&
           small->target.precision == MERE_F64 && small->features <= MOST_FEATURES;
}

static double penalty_of(const mere_layer *readout) {
    const mere_matrix *chosen = mere_spec_held(readout->spec, "chosen_penalty");
    return chosen ? chosen->values[mere_greatest(chosen->values, chosen->rows)]
           : readout->ops == &mere_ridge_ops
               ? ((const mere_ridge_options *)readout->options)->penalty
               : 0;
}

mere_status mere_distil(const mere_model *original, const mere_excerpt *excerpt, bool generated,
                        const mere_progress *progress, mere_model *small, mere_fidelity *fidelity) {
    teaching t = {original, excerpt, progress, .precise = repays_precision(small, generated)};
    mere_status status = run_original(&t);
    status = status == MERE_OK ? teach(&t, small, fidelity) : status;
    if (status == MERE_OK && fidelity->loses_loop) {
        t.precise = false;
        t.penalty = penalty_of(original->readout);  // which may be what kept its loop stable
        status = teach(&t, small, fidelity);
    }
    free(t.outputs);
    free(t.whole);
    free(t.first);
    return status;
}
