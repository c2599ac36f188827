#include "model/needs.h"

#include "layers/layer.h"
#include "weights/recipe.h"

#include <string.h>

typedef struct {
    double bytes;
    double real_size;
} tally;

static double follow_layer(tally *sum, const mere_spec *layer, double width);

static bool is(const mere_spec *layer, const char *type) {
    return strcmp(layer->kind->name, type) == 0;
}

static const mere_spec *child(const mere_spec *spec, const char *name, size_t index) {
    const mere_option *option = mere_find_option(spec->kind, name);
    return option ? mere_option_child(spec, option, index) : NULL;
}

// The list is walked directly, since finding each layer by its index would be quadratic.
static mere_spec *const *listed(const mere_spec *spec, const char *name) {
    static mere_spec *const none[] = {NULL};
    const mere_option *option = mere_find_option(spec->kind, name);
    mere_spec *const *list = option ? *(mere_spec *const **)mere_option_field(spec, option) : NULL;
    return list ? list : none;
}

// Each entry is held as a double and packed as a real. Other options are vectors, or small.
static void add_weights(tally *sum, const mere_spec *cell, double neurons, double inputs) {
    for (const mere_option *o = cell->kind->options; o->name; o++) {
        const mere_spec *recipe = o->type == MERE_WEIGHTS ? mere_option_child(cell, o, 0) : NULL;
        // some spiking neurons draw no leak
        if (recipe && strcmp(o->name, "leak") != 0 && !cell->complete &&
            !mere_spec_held(cell, o->name)) {
            const bool square = strcmp(o->name, "weights") == 0 ||
                                strcmp(o->name, "conceptor") == 0 ||
                                strcmp(o->name, "orthogonal_weights") == 0;
            const double cols = square ? neurons : strcmp(o->name, "input_weights") ? 1 : inputs;
            sum->bytes += mere_least_entries(recipe, neurons, cols) * (8 + sum->real_size);
        }
    }
}

static double follow_alone(tally *sum, const mere_spec *layer, double width) {
    const double neurons = (double)mere_count_option(layer, "neurons");
    if (neurons > 0) {
        add_weights(sum, layer, neurons, width);
        return neurons;
    }
    if (is(layer, "delay")) {
        return width * (1 + (double)mere_count_option(layer, "delays"));
    }
    if (is(layer, "polynomial") && mere_count_option(layer, "degree") > 1) {
        return width * (width + 1) / 2;
    }
    const mere_spec *inner = child(layer, "layer", 0);
    if (inner) {
        return follow_layer(sum, inner, width);
    }
    double outputs = is(layer, "parallel") ? 0 : width;
    for (mere_spec *const *each = listed(layer, "layers"); *each; each++) {
        outputs = is(layer, "parallel") ? outputs + follow_layer(sum, *each, width)
                                        : follow_layer(sum, *each, outputs);
    }
    // no other layer puts out less than it takes in
    return is(layer, "custom") ? 1 : outputs;
}

// Gives the least width of the layer's output. A readout passes its features on.
static double follow_layer(tally *sum, const mere_spec *layer, double width) {
    width = fmin(follow_alone(sum, layer, width), MERE_MOST_WIDTH);
    for (mere_spec *const *each = listed(layer, "modifiers"); *each; each++) {
        width = follow_layer(sum, *each, width);
    }
    return width;
}

mere_needs mere_least_needs(const mere_spec *network, size_t inputs) {
    const mere_network_options *given = network->options;
    tally sum = {.real_size = given->precision == MERE_F32 ? sizeof(float) : sizeof(double)};
    const double features = follow_alone(&sum, network, (double)inputs);
    mere_spec *const *last = given->layers;
    while (last[1]) {
        last++;
    }
    return (mere_needs){features, sum.bytes,
                        ((const mere_layer_ops *)(*last)->kind)->readout ? *last : NULL};
}
