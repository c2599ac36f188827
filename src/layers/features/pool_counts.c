// Pooling by the share of steps: above a threshold, which is MiniRocket's PPV (Dempster, Schmidt
// and Webb 2021), or as the extreme of a group, as in Hydra (the same, 2023). Amplitudes are
// added up in the same way. The state holds the counts.
#include "kernels/counts.h"
#include "layers/features/pool.h"

#include <string.h>

mere_status mere_counts_build(mere_layer *layer, mere_builder *builder) {
    const mere_pool_options *given = layer->options;
    builder->single_stream = true;
    if (given->statistic == MERE_WINS) {
        return layer->inputs % given->rivals == 0
                   ? MERE_OK
                   : mere_fail(MERE_EINVAL, "pool: %zu inputs do not make groups of %zu rivals",
                               layer->inputs, given->rivals);
    }
    return given->thresholds || mere_spec_held(layer->spec, "thresholds")
               ? mere_layer_draw(layer, "thresholds", given->levels, layer->inputs)
               : MERE_OK;
}

// Until they are fitted, the positive values are counted. NULL when memory is short.
static mere_matrix *thresholds_of(const mere_layer *layer) {
    const mere_matrix *held = mere_spec_held(layer->spec, "thresholds");
    const size_t levels = ((const mere_pool_options *)layer->options)->levels;
    mere_matrix *thresholds = held ? mere_matrix_copy_dense(mere_matrix_view(held))
                                   : mere_matrix_dense(levels, layer->inputs);
    for (size_t k = 0; thresholds && !held && k < levels * layer->inputs; k++) {
        thresholds->values[k] = MERE_COUNT_MARGIN;
    }
    return thresholds;
}

mere_status mere_counts_pack(const mere_layer *layer, void **packed) {
    mere_matrix *thresholds = thresholds_of(layer);
    *packed = thresholds ? mere_reals_from(layer->target, thresholds->values,
                                           mere_matrix_entries(thresholds))
                         : NULL;
    mere_matrix_free(thresholds);
    return *packed ? MERE_OK : MERE_ENOMEM;
}

void mere_counts_forward(const mere_layer *layer, const mere_block *block) {
    const mere_pool_options *given = layer->options;
    const mere_memory *memory = block->memory;
    const mere_counts_kernels *kernels = mere_counts_for(layer->target);
    const size_t width = layer->outputs / given->segments;
    const size_t bytes = width * memory->feature;
    char *state = mere_layer_state(layer, memory).data;
    for (size_t t = 0; t < block->in.steps;) {
        // the steps up to the next one whose output is read are counted at once
        const mere_pool_place place = mere_pool_place_of(given, memory->clock[0] + t);
        const size_t end = mere_min(mere_max(block->unread, t) + 1, block->in.steps);
        const mere_view in = mere_view_steps(
            &block->in, t, mere_min(mere_min(end - t, place.left), MERE_COUNTED_STEPS));
        char *counts = state + place.segment * bytes;
        if (place.seen == 0) {
            memset(counts, 0, bytes);
        }
        if (given->statistic == MERE_WINS) {
            kernels->wins(counts, given->rivals, &in);
        } else if (given->statistic == MERE_AMPLITUDE) {
            kernels->amplitudes(counts, 1 / given->floor, &in);
        } else if (!memory->observer || !mere_pool_learns(layer)) {
            kernels->above(counts, layer->packed, given->levels, &in);
        }
        t += in.steps;
        for (size_t k = 0; t > block->unread && k < given->segments; k++) {
            const bool ended = k < place.segment;
            kernels->divide((char *)mere_view_step(&block->out, t - 1) + k * bytes,
                            ended ? state + k * bytes : counts, width,
                            (double)(ended ? given->steps : place.seen + in.steps));
        }
    }
    if (memory->observer) {
        memory->observer->see(memory->observer->context, layer, block);
    }
}

mere_slice mere_counts_lower(const mere_layer *layer, mere_program *program, mere_slice in) {
    const mere_pool_options *given = layer->options;
    const mere_slice flags = mere_lower_work(program, layer->outputs / given->segments);
    if (given->statistic == MERE_WINS) {
        mere_lower_call(program, "flag_extremes", 0, flags, mere_whole(in.count), in,
                        mere_whole(in.count / given->rivals),
                        mere_lower_reals(program, "margin", &(const double){MERE_COUNT_MARGIN}, 1));
        return flags;
    }
    if (given->statistic == MERE_AMPLITUDE) {
        mere_lower_call(program, "log_amplitude", 0, flags, mere_whole(in.count), in,
                        mere_lower_reals(program, "gain", &(const double){1 / given->floor}, 1));
        return flags;
    }
    mere_matrix *thresholds = thresholds_of(layer);
    mere_lower_fail(program, thresholds ? MERE_OK : MERE_ENOMEM);
    mere_lower_call(program, "flag_above", 0, flags, mere_whole(flags.count), in,
                    mere_whole(in.count),
                    mere_lower_reals(program, "thresholds", thresholds ? thresholds->values : NULL,
                                     flags.count));
    mere_matrix_free(thresholds);
    return flags;
}
