// What the pool's statistics share, and what fitting needs to know of it.
#ifndef MERE_LAYERS_FEATURES_POOL_H
#define MERE_LAYERS_FEATURES_POOL_H

#include "layers/code/program.h"

extern const mere_layer_ops mere_pool_ops;

// Where a step falls.
typedef struct {
    size_t segment;
    uint64_t seen;  // the steps of that segment before it
    uint64_t left;  // those from it on; UINT64_MAX if there is no end
} mere_pool_place;

static inline mere_pool_place mere_pool_place_of(const mere_pool_options *pool, uint64_t clock) {
    if (clock < pool->skip) {
        return (mere_pool_place){0, clock, pool->skip - clock};
    }
    clock -= pool->skip;
    const size_t last = pool->segments - 1;
    const size_t segment = last > 0 ? mere_min(clock / pool->steps, last) : 0;
    const uint64_t seen = clock - segment * pool->steps;
    return (mere_pool_place){segment, seen, segment < last ? pool->steps - seen : UINT64_MAX};
}

static inline bool mere_pool_counts(const mere_pool_options *pool) {
    return pool->statistic != MERE_MEAN && pool->statistic != MERE_MAX;
}

// Whether it is a pool whose thresholds are left to fitting.
static inline bool mere_pool_learns(const mere_layer *layer) {
    return layer->ops == &mere_pool_ops &&
           ((const mere_pool_options *)layer->options)->statistic == MERE_PPV &&
           !mere_spec_has(layer->spec, "thresholds");
}

// ---- The statistics that add up a score of each step, in pool_counts.c

mere_status mere_counts_build(mere_layer *layer, mere_builder *builder);
mere_status mere_counts_pack(const mere_layer *layer, void **packed);
void mere_counts_forward(const mere_layer *layer, const mere_block *block);

// Gives the scores of this step, whose means are the statistic.
mere_slice mere_counts_lower(const mere_layer *layer, mere_program *program, mere_slice in);

#endif
