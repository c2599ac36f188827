// Pooling by the share of steps: above a threshold, which is MiniRocket's PPV (Dempster, Schmidt
// and Webb 2021), or as the extreme of a group, as in Hydra (the same, 2023). The state holds the
// counts.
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

// ---- As C

static void write_wins(const mere_layer *layer, mere_code *code) {
    const size_t groups = layer->inputs / ((const mere_pool_options *)layer->options)->rivals;
    const mere_phrase rivals =
        mere_phrase_of("for (size_t k = i; k < %zu; k += %zu) {", layer->inputs, groups);
    mere_code_for(code, groups);
    mere_code_add(code, "real high = %s;", mere_code_real(code, MERE_COUNT_MARGIN).text);
    mere_code_add(code, "real low = -high;\n%s", rivals.text);
    mere_code_add(code, "high = in[k] > high ? in[k] : high;\nlow = in[k] < low ? in[k] : low;\n}");
    mere_code_add(code, "%s\npooled[k] += (real)(in[k] >= high);", rivals.text);
    mere_code_add(code, "pooled[%zu + k] += (real)(in[k] <= low);\n}", layer->inputs);
    mere_code_end(code);
}

static void write_above(const mere_layer *layer, mere_code *code) {
    mere_matrix *thresholds = thresholds_of(layer);
    if (!thresholds) {
        mere_code_fail(code, MERE_ENOMEM);
        return;
    }
    const size_t count = mere_matrix_entries(thresholds);
    mere_code_reals(code, "thresholds", thresholds->values, count);
    mere_matrix_free(thresholds);
    mere_code_add(code, "for (size_t k = 0; k < %zu; k += %zu) {", count, layer->inputs);
    mere_code_for(code, layer->inputs);
    mere_code_add(code, "pooled[k + i] += (real)(in[i] > $thresholds[k + i]);");
    mere_code_end(code);
    mere_code_end(code);
}

void mere_counts_write(const mere_layer *layer, mere_code *code) {
    const mere_pool_options *given = layer->options;
    mere_code_add(code, "if (seen == 0) {\nmemset(pooled, 0, %zu * sizeof *pooled);\n}",
                  layer->outputs / given->segments);
    (given->statistic == MERE_WINS ? write_wins : write_above)(layer, code);
}
