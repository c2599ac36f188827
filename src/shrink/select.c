// Chooses the neurons to keep, one at a time, by what each adds to a linear fit of the targets.
#include "finetune/probe.h"
#include "finetune/validation_fit.h"
#include "linalg/greedy.h"
#include "shrink/covariance.h"
#include "shrink/cut.h"

#include <string.h>

// The sums grow with the square of this, and more to choose from gains little.
enum { MOST_CANDIDATES = 2048 };

typedef struct {
    const mere_subset *subset;
    size_t features;
    bool *neural;
    size_t *candidates;
    size_t plain_count, candidate_count;
    mere_covariance sums;
} survey;

static void see(void *context, const mere_probed_step *moment) {
    survey *s = context;
    if (moment->scored == SIZE_MAX) {
        return;
    }
    double *row = mere_covariance_features(&s->sums);
    for (size_t f = 0; f < s->features; f++) {
        if (!s->neural[f]) {
            *row++ = moment->features[f];
        }
    }
    for (size_t i = 0; i < s->candidate_count; i++) {
        row[i] = moment->layers->out[s->candidates[i]];
    }
    memcpy(mere_covariance_targets(&s->sums),
           s->subset->targets + moment->scored * s->subset->outputs,
           s->subset->outputs * sizeof *row);
    mere_covariance_add(&s->sums);
}

static mere_status choose(survey *s, const mere_model *model, size_t layer, mere_selecting how,
                          mere_survivors *survivors) {
    const size_t neurons = mere_model_find_layer(model, layer)->neurons;
    const size_t offered = mere_min((size_t)(how.share * (double)neurons), MOST_CANDIDATES);
    s->candidate_count = mere_min(neurons, mere_max(offered, 2 * survivors->count));
    s->candidates = mere_alloc(s->candidate_count, sizeof *s->candidates);
    MERE_TRY(s->candidates ? mere_neural_features(model, &s->neural) : MERE_ENOMEM);
    mere_random random = mere_random_from(mere_seed_at(how.seed, layer));
    mere_draw_subset(&random, neurons, s->candidate_count, s->candidates);
    for (size_t f = 0; f < model->features; f++) {
        s->plain_count += !s->neural[f];
    }
    const size_t width = s->plain_count + s->candidate_count;
    MERE_TRY(mere_covariance_init(&s->sums, width, model->outputs));
    MERE_TRY(mere_probe(model, s->subset, &s->subset->runs, &(mere_watcher){&layer, 1, see, s}));
    MERE_TRY(mere_covariance_finish(&s->sums));
    const mere_selection selection = {width,
                                      model->outputs,
                                      s->sums.equations.gram,
                                      s->sums.equations.cross,
                                      s->plain_count,
                                      how.floor * mere_covariance_scale(&s->sums, s->plain_count)};
    MERE_TRY(mere_select_columns(&selection, survivors->count, survivors->neurons));
    for (size_t i = 0; i < survivors->count; i++) {
        survivors->neurons[i] = s->candidates[survivors->neurons[i]];
    }
    return MERE_OK;
}

mere_status mere_select(const mere_problem *problem, const mere_model *model, mere_selecting how,
                        mere_survivors *survivors) {
    mere_status status = MERE_OK;
    for (size_t r = 0; status == MERE_OK && r < problem->reservoir_count; r++) {
        survey s = {.subset = &problem->reference.holdout.training, .features = model->features};
        status = choose(&s, model, problem->reservoirs[r].layer, how, &survivors[r]);
        mere_covariance_release(&s.sums);
        free(s.neural);
        free(s.candidates);
    }
    return status;
}
