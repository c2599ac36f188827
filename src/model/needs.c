#include "model/needs.h"

#include "layers/chain.h"

mere_needs mere_least_needs(const mere_spec *network, size_t inputs) {
    const mere_network_options *given = network->options;
    mere_totals totals = {0};
    const double features = mere_chain_width(given->layers, (double)inputs, &totals);
    // each weight is held as a double and packed as a real
    const size_t real_size = given->precision == MERE_F32 ? sizeof(float) : sizeof(double);
    mere_spec *const *last = given->layers;
    while (last[1]) {
        last++;
    }
    return (mere_needs){.features = features,
                        .bytes = totals.weights * (double)(sizeof(double) + real_size),
                        .lags = (size_t)totals.lags,
                        .readout = ((const mere_layer_ops *)(*last)->kind)->readout ? *last : NULL};
}
