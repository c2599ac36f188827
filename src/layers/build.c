// Builds layers from their descriptions.
#include "layers/layer.h"

#include "layers/chain.h"
#include "weights/weights.h"

#include <stdarg.h>
#include <stdio.h>

// in reals of either precision, a whole number of cache lines
enum { ALIGNMENT = MERE_CACHE_LINE / sizeof(float) };

static size_t take(size_t *used, size_t amount, size_t alignment) {
    const size_t start = *used;
    if (__builtin_add_overflow(start, mere_round_up(amount, alignment), used)) {
        *used = SIZE_MAX;
    }
    return start;
}

mere_layout mere_reserve(mere_builder *builder, mere_layout needs) {
    return (mere_layout){
        .state = take(&builder->used.state, needs.state, ALIGNMENT),
        .history = take(&builder->used.history, needs.history, ALIGNMENT),
        .buffer = take(&builder->used.buffer, needs.buffer, ALIGNMENT),
        .scratch = take(&builder->used.scratch, needs.scratch, MERE_CACHE_LINE),
    };
}

static bool takes_weights(const mere_kind *kind) {
    for (const mere_option *o = kind->options; o && o->name; o++) {
        if (o->type == MERE_WEIGHTS) {
            return true;
        }
    }
    return false;
}

static mere_status start(const mere_layer_ops *ops, mere_spec *spec, size_t inputs,
                         mere_builder *builder, mere_layer **layer) {
    *layer = mere_alloc(1, sizeof **layer);
    if (!*layer) {
        return MERE_ENOMEM;
    }
    **layer = (mere_layer){.ops = ops,
                           .spec = spec,
                           .options = spec ? spec->options : NULL,
                           .target = builder->target,
                           .inputs = inputs,
                           .outputs = inputs};
    // only layers with weights take a seed, so that adding a modifier redraws nothing
    if (takes_weights(&ops->kind)) {
        (*layer)->seed = mere_seed_at(builder->seed, builder->seeds_taken);
        builder->seeds_taken += !ops->shares_seed;
    }
    return MERE_OK;
}

static double width_alone(const mere_spec *spec, double inputs, double origin,
                          mere_totals *totals) {
    const mere_layer_ops *ops = (const mere_layer_ops *)spec->kind;
    totals->origin = origin;
    return ops->width ? ops->width(spec, inputs, totals) : inputs;
}

static double width_of(const mere_spec *spec, double inputs, double origin, mere_totals *totals) {
    double width = fmin(width_alone(spec, inputs, origin, totals), MERE_MOST_WIDTH);
    const mere_option *modifiers = mere_find_option(spec->kind, "modifiers");
    const mere_spec *modifier = NULL;
    for (size_t i = 0; modifiers && (modifier = mere_option_child(spec, modifiers, i)); i++) {
        width = width_of(modifier, width, inputs, totals);
    }
    return width;
}

double mere_layer_width(const mere_spec *spec, double inputs, mere_totals *totals) {
    return width_of(spec, inputs, 0, totals);
}

static mere_status finish(mere_layer *layer, mere_builder *builder) {
    layer->at = mere_reserve(builder, layer->needs);
    return mere_layer_repack(layer);
}

static mere_status check_inputs(const mere_spec *spec, size_t inputs) {
    if (!mere_spec_has(spec, "inputs")) {
        return MERE_OK;
    }
    const size_t *stated = mere_option_field(spec, mere_find_option(spec->kind, "inputs"));
    if (*stated != inputs) {
        return mere_fail(MERE_EINVAL, "%s: \"inputs\" is %zu, but %zu values reach it",
                         spec->kind->name, *stated, inputs);
    }
    return MERE_OK;
}

static mere_status build_alone(mere_spec *spec, size_t inputs, size_t origin_width,
                               mere_builder *builder, mere_layer **layer) {
    const mere_layer_ops *ops = (const mere_layer_ops *)spec->kind;
    MERE_TRY(check_inputs(spec, inputs));
    const double outputs =
        width_alone(spec, (double)inputs, (double)origin_width, &(mere_totals){0});
    if (outputs > MERE_MOST_WIDTH) {
        return mere_fail(MERE_EINVAL, "%s would make %.12g outputs of %zu inputs; the limit is %d",
                         ops->kind.name, outputs, inputs, MERE_MOST_WIDTH);
    }
    MERE_TRY(start(ops, spec, inputs, builder, layer));
    (*layer)->outputs = (size_t)outputs;
    (*layer)->origin_width = origin_width;
    if (ops->build) {
        (*layer)->progress = builder->progress;
        MERE_TRY(ops->build(*layer, builder));
        (*layer)->progress = NULL;
    }
    return finish(*layer, builder);
}

// Makes room for one more child, which is NULL until it is built.
static mere_layer **new_child(mere_layer *layer, const mere_spec *spec) {
    if (((const mere_layer_ops *)spec->kind)->readout) {
        mere_set_error("%s is a readout, so it can only be a model's last layer", spec->kind->name);
        return NULL;
    }
    return &layer->children[layer->child_count++];
}

static mere_status make_room(mere_layer *layer) {
    const size_t count = layer->child_count;
    if (count & (count - 1)) {
        return MERE_OK;  // the room doubles, so there is some unless count is 0 or a power of 2
    }
    mere_layer **children = mere_alloc(mere_max(2 * count, 1), sizeof(mere_layer *));
    if (!children) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < count; i++) {
        children[i] = layer->children[i];
    }
    free(layer->children);
    layer->children = children;
    return MERE_OK;
}

typedef mere_status (*constructor)(mere_spec *, size_t, size_t, mere_builder *, mere_layer **);

static mere_status add_child(mere_layer *layer, constructor construct, mere_spec *spec,
                             size_t inputs, size_t origin_width, mere_builder *builder) {
    MERE_TRY(make_room(layer));
    mere_layer **child = new_child(layer, spec);
    return child ? construct(spec, inputs, origin_width, builder, child) : MERE_EINVAL;
}

mere_status mere_layer_add(mere_layer *layer, mere_spec *spec, size_t inputs,
                           mere_builder *builder) {
    return add_child(layer, mere_layer_new, spec, inputs, 0, builder);
}

mere_status mere_layer_new(mere_spec *spec, size_t inputs, size_t origin_width,
                           mere_builder *builder, mere_layer **layer) {
    *layer = NULL;
    const mere_option *modifiers = mere_find_option(spec->kind, "modifiers");
    if (!modifiers || !mere_option_child(spec, modifiers, 0)) {
        return build_alone(spec, inputs, origin_width, builder, layer);
    }
    MERE_TRY(start(&mere_chain_ops, NULL, inputs, builder, layer));
    mere_layer *chain = *layer;
    MERE_TRY(add_child(chain, build_alone, spec, inputs, 0, builder));
    mere_spec *modifier = NULL;
    for (size_t i = 0; (modifier = mere_option_child(spec, modifiers, i)); i++) {
        MERE_TRY(add_child(chain, mere_layer_new, modifier, chain->children[i]->outputs, inputs,
                           builder));
    }
    mere_chain_measure(chain);
    return finish(chain, builder);
}

mere_status mere_layer_new_chain(mere_spec *const *specs, size_t count, size_t inputs,
                                 mere_builder *builder, mere_layer **layer) {
    MERE_TRY(start(&mere_chain_ops, NULL, inputs, builder, layer));
    MERE_TRY(mere_chain_link(*layer, specs, count, builder));
    return finish(*layer, builder);
}

void mere_layer_free(mere_layer *layer) {
    if (!layer) {
        return;
    }
    for (size_t i = 0; i < layer->child_count; i++) {
        mere_layer_free(layer->children[i]);
    }
    if (layer->packed) {
        layer->ops->release(layer->packed);
    }
    free(layer->children);
    free(layer);
}

mere_status mere_layer_repack(mere_layer *layer) {
    if (!layer->ops->pack) {
        return MERE_OK;
    }
    void *packed = NULL;
    size_t multiply_adds = 0;
    const mere_status status = layer->ops->pack(layer, &packed, &multiply_adds);
    void *unused = status == MERE_OK ? layer->packed : packed;
    if (unused) {
        layer->ops->release(unused);
    }
    if (status == MERE_OK) {
        layer->packed = packed;
        layer->multiply_adds = multiply_adds;
    }
    return status;
}

mere_status mere_layer_check_held(const mere_layer *layer, const char *name, size_t rows,
                                  size_t cols) {
    const mere_matrix *held = mere_spec_held(layer->spec, name);
    if (!held || held->rows != rows || held->cols != cols) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" is %zu x %zu, but %zu x %zu is needed",
                         layer->ops->kind.name, name, held ? held->rows : 0, held ? held->cols : 0,
                         rows, cols);
    }
    return MERE_OK;
}

mere_status mere_layer_draw(mere_layer *layer, const char *name, size_t rows, size_t cols) {
    mere_spec *spec = layer->spec;
    const mere_option *option = mere_find_option(spec->kind, name);
    const mere_spec *recipe = mere_option_child(spec, option, 0);
    if (spec->complete && !mere_spec_held(spec, name)) {
        return mere_fail(MERE_EINVAL, "%s: \"%s\" is not in the file", spec->kind->name, name);
    }
    if (recipe && (recipe->kind == &mere_array_kind || !mere_spec_held(spec, name))) {
        mere_matrix *drawn = NULL;
        const mere_status status = mere_weights_draw(
            recipe, rows, cols, mere_seed_for(layer->seed, name), layer->progress, &drawn);
        if (status != MERE_OK) {
            return mere_fail(status, "%s: \"%s\": %s", spec->kind->name, name, mere_last_error());
        }
        MERE_TRY(mere_spec_hold(spec, name, drawn));
    }
    MERE_TRY(mere_layer_check_held(layer, name, rows, cols));
    return mere_option_check_matrix(spec->kind, option, mere_spec_held(spec, name));
}

mere_status mere_layer_draw_vector(mere_layer *layer, const char *name, size_t length) {
    MERE_TRY(mere_layer_draw(layer, name, length, 1));
    const mere_array held = mere_layer_matrix(layer, name);
    return held.starts ? mere_spec_hold(layer->spec, name, mere_matrix_copy_dense(held)) : MERE_OK;
}

bool mere_layer_walk(mere_layer *layer, size_t depth, mere_layer_visitor visit, void *context) {
    if (!layer) {
        return true;
    }
    bool going = visit(layer, depth, context);
    for (size_t i = 0; going && i < layer->child_count; i++) {
        // a cell's modifiers are listed inside it
        const bool inside = layer->spec || layer->children[i]->origin_width;
        going = mere_layer_walk(layer->children[i], depth + inside, visit, context);
    }
    return going;
}

void mere_layer_fail(const mere_memory *memory, size_t lane, size_t step, const char *format, ...) {
    mere_failure *failure = &memory->failures[lane];
    if (failure->reason[0] && failure->step <= step) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->reason, sizeof failure->reason, format, arguments);
    va_end(arguments);
    failure->step = step;
}
