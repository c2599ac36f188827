#include "tune/draws.h"

#include "base/memory.h"
#include "tune/paths.h"
#include "weights/graphs.h"

#include <string.h>

static bool alike(const mere_spec *a, const mere_spec *b) {
    if (!a || !b || !a->kind) {  // a copy that failed has no kind
        return a == b;
    }
    bool same = a->kind == b->kind && a->given == b->given &&
                mere_spec_held(a, "values") == mere_spec_held(b, "values");
    for (const mere_option *o = a->kind->options; same && o && o->name; o++) {
        same = o->type == MERE_WEIGHTS
                   ? alike(mere_option_child(a, o, 0), mere_option_child(b, o, 0))
                   : memcmp(mere_option_field(a, o), mere_option_field(b, o),
                            mere_option_size(o)) == 0;
    }
    return same;
}

static void forget(mere_draw *draw) {
    mere_spec_free(draw->initialiser);
    mere_matrix_free(draw->matrix);
}

void mere_draws_release(mere_draws *draws) {
    for (size_t k = 0; k < MERE_LENGTH(draws->kept); k++) {
        forget(&draws->kept[k]);
    }
}

// Shares the matrix that was kept for such a draw, or keeps the draw's own if it has one.
static mere_matrix *exchange(mere_draws *draws, const mere_draw *draw) {
    mere_matrix *found = NULL;
    pthread_mutex_lock(&draws->lock);
    for (const mere_draw *d = draws->kept; !found && d < draws->kept + MERE_LENGTH(draws->kept);
         d++) {
        if (d->seed == draw->seed && d->layer == draw->layer && d->neurons == draw->neurons &&
            alike(d->initialiser, draw->initialiser)) {
            found = mere_matrix_share(d->matrix);
        }
    }
    if (!found && draw->matrix) {
        mere_draw *slot = &draws->kept[draws->next++ % MERE_LENGTH(draws->kept)];
        forget(slot);
        *slot = *draw;
        slot->initialiser = mere_spec_copy(draw->initialiser);
        slot->matrix = mere_matrix_share(draw->matrix);
    }
    pthread_mutex_unlock(&draws->lock);
    return found;
}

// The initialiser of a layer's recurrent weights, if its radius is no more than a last factor.
static mere_spec *rescalable(const mere_spec *layer) {
    const mere_option *option = mere_find_option(layer->kind, "weights");
    mere_spec *weights = option ? mere_option_child(layer, option, 0) : NULL;
    if (!weights || !mere_count_option(layer, "neurons") ||
        !mere_find_option(weights->kind, "radius") || !mere_spec_has(weights, "radius")) {
        return NULL;
    }
    const bool plain = weights->kind->check == mere_check_graph
                           ? !((const mere_graph_options *)weights->options)->allow_acyclic
                           : !((const mere_weights_ops *)weights->kind)->scales_itself;
    return plain ? weights : NULL;
}

enum { MOST_RESCALED = 16 };  // layers; any further ones are drawn each time

typedef struct {
    mere_draws *draws;
    size_t seed, count;
    mere_spec *layers[MOST_RESCALED];
    double radii[MOST_RESCALED];
} listing;

static mere_status list_layer(mere_spec *layer, void *context) {
    listing *l = context;
    const mere_spec *weights = rescalable(layer);
    if (weights && l->count < MOST_RESCALED) {
        l->layers[l->count] = layer;
        l->radii[l->count++] =
            *(const double *)mere_option_field(weights, mere_find_option(weights->kind, "radius"));
    }
    return MERE_OK;
}

static mere_draw draw_of(const listing *l, size_t index) {
    const mere_spec *layer = l->layers[index];
    return (mere_draw){l->seed, index, mere_count_option(layer, "neurons"), rescalable(layer),
                       mere_spec_held(layer, "weights")};
}

// Gives each listed layer its matrix of radius 1.
static mere_status fetch(const listing *l, const mere_spec *network,
                         const mere_progress *progress) {
    bool all_kept = true;
    for (size_t k = 0; k < l->count; k++) {
        const mere_draw draw = draw_of(l, k);
        MERE_TRY(mere_spec_set_real(draw.initialiser, "radius", 1));
        mere_matrix *kept = exchange(l->draws, &draw);
        all_kept &= kept != NULL;
        MERE_TRY(kept ? mere_spec_hold(l->layers[k], "weights", kept) : MERE_OK);
    }
    if (all_kept) {
        return MERE_OK;
    }
    mere_model *model = NULL;
    MERE_TRY(mere_model_build(mere_spec_copy(network), progress, &model));
    listing drawn = {.seed = l->seed};
    mere_status status = mere_each_layer((mere_spec *)mere_model_spec(model), list_layer, &drawn);
    for (size_t k = 0; status == MERE_OK && k < drawn.count; k++) {
        const mere_draw draw = draw_of(&drawn, k);
        mere_matrix_free(exchange(l->draws, &draw));
        status = mere_spec_hold(l->layers[k], "weights", mere_matrix_share(draw.matrix));
    }
    mere_model_free(model);
    return status;
}

static mere_status supply(mere_draws *draws, mere_spec *network, const mere_progress *progress) {
    MERE_TRY(mere_spec_check(network));
    listing l = {draws, mere_count_option(network, "seed"), .count = 0};
    MERE_TRY(mere_each_layer(network, list_layer, &l));
    MERE_TRY(fetch(&l, network, progress));
    for (size_t k = 0; k < l.count; k++) {
        MERE_TRY(mere_spec_set_real(rescalable(l.layers[k]), "radius", l.radii[k]));
        mere_matrix *matrix = mere_spec_own(l.layers[k], "weights");
        if (!matrix) {
            return MERE_ENOMEM;
        }
        mere_scale_entries(matrix, l.radii[k]);
    }
    return MERE_OK;
}

mere_status mere_draws_build(mere_draws *draws, const mere_spec *network,
                             const mere_progress *progress, mere_model **model) {
    *model = NULL;
    mere_spec *copy = mere_spec_copy(network);
    const mere_status status = supply(draws, copy, progress);
    if (status != MERE_OK) {
        mere_spec_free(copy);
        return status;
    }
    return mere_model_build(copy, progress, model);
}
