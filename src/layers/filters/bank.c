#include "layers/filters/bank.h"

#include <string.h>

static size_t span_of(mere_bank_shape shape) {
    return (shape.taps - 1) * shape.dilation;
}

// A call's steps are all recorded before any is read, so the ring has room for them too.
static size_t ring_size(mere_bank_shape shape) {
    return span_of(shape) + MERE_FILTER_STEPS;
}

// Lists the inputs that have a weight; NULL when memory is short.
static size_t *find_heard(const mere_layer *layer, const mere_matrix *weights, size_t *count) {
    size_t *heard = mere_alloc(layer->inputs, sizeof *heard);
    for (size_t i = 0; heard && i < weights->rows; i++) {
        for (size_t k = mere_row_start(weights, i); k < mere_row_start(weights, i + 1); k++) {
            heard[mere_column_of(weights, i, k) % layer->inputs] |= weights->values[k] != 0;
        }
    }
    *count = 0;
    for (size_t input = 0; heard && input < layer->inputs; input++) {
        if (heard[input]) {
            heard[(*count)++] = input;
        }
    }
    return heard;
}

mere_status mere_bank_build(mere_layer *layer, mere_builder *builder, mere_bank_shape shape,
                            size_t own) {
    mere_spec *spec = layer->spec;
    const size_t cols = shape.taps * layer->inputs;
    if (cols > MERE_MOST_WIDTH) {
        return mere_fail(MERE_EINVAL, "%s: %zu taps on %zu inputs are too many; the limit is %d",
                         spec->kind->name, shape.taps, layer->inputs, MERE_MOST_WIDTH);
    }
    if (!spec->complete && !mere_spec_has(spec, shape.weights) &&
        !mere_spec_held(spec, shape.weights)) {
        MERE_TRY(mere_spec_hold(spec, shape.weights, mere_bank_draw(layer, shape)));
    }
    MERE_TRY(mere_layer_draw(layer, shape.weights, layer->outputs, cols));
    size_t count = 0;
    size_t *heard = find_heard(layer, mere_spec_held(spec, shape.weights), &count);
    MERE_TRY(heard ? MERE_OK : MERE_ENOMEM);
    free(heard);
    builder->single_stream = true;
    layer->neurons = layer->outputs;
    layer->needs = (mere_layout){.state = own + 2 * count,
                                 .history = count * (ring_size(shape) + MERE_FILTER_STEPS),
                                 .scratch = count * shape.taps * sizeof(void *)};
    return MERE_OK;
}

// The weights that are not zero, with the panels' numbering of the taps; NULL when memory is short.
static mere_matrix *on_heard_inputs(const mere_layer *layer, const mere_bank *bank) {
    const mere_matrix *weights = mere_spec_held(layer->spec, bank->shape.weights);
    size_t *places = mere_alloc(layer->inputs, sizeof *places);
    mere_matrix *narrow =
        places ? mere_matrix_sparse(weights->rows, bank->shape.taps * bank->heard_count,
                                    mere_matrix_entries(weights))
               : NULL;
    for (size_t c = 0; narrow && c < bank->heard_count; c++) {
        places[bank->heard[c]] = c;
    }
    for (size_t i = 0, used = 0; narrow && i < weights->rows; i++) {
        for (size_t k = mere_row_start(weights, i); k < mere_row_start(weights, i + 1); k++) {
            const size_t column = mere_column_of(weights, i, k);
            if (weights->values[k] != 0) {
                narrow->columns[used] = (uint32_t)(column / layer->inputs * bank->heard_count +
                                                   places[column % layer->inputs]);
                narrow->values[used++] = weights->values[k];
            }
        }
        narrow->starts[i + 1] = used;
    }
    free(places);
    return narrow;
}

// Gives each tap that a panel reads an entry. `entries` holds, for each tap, 1 + its latest one.
// The weights are left out while there is no room for them.
static void fill_panels(mere_target target, const mere_matrix *weights, size_t *entries,
                        const mere_panels *panels) {
    memset(entries, 0, weights->cols * sizeof *entries);
    for (size_t i = 0, used = 0; i < weights->rows; i++) {
        for (size_t k = weights->starts[i]; k < weights->starts[i + 1]; k++) {
            const uint32_t tap = weights->columns[k];
            if (entries[tap] <= panels->starts[i / MERE_PANEL]) {
                panels->taps[used] = tap;
                entries[tap] = ++used;
            }
            if (panels->weights) {
                mere_real_set(target, panels->weights,
                              (entries[tap] - 1) * MERE_PANEL + i % MERE_PANEL, weights->values[k]);
            }
        }
        panels->starts[i / MERE_PANEL + 1] = used;
    }
}

static mere_status pack_panels(mere_target target, const mere_matrix *weights,
                               mere_panels *panels) {
    const size_t count = mere_divide_up(weights->rows, MERE_PANEL);
    size_t *entries = mere_alloc(weights->cols, sizeof *entries);
    panels->starts = mere_alloc(count + 1, sizeof *panels->starts);
    panels->taps = mere_alloc(mere_matrix_entries(weights), sizeof *panels->taps);
    if (!entries || !panels->starts || !panels->taps) {
        free(entries);
        return MERE_ENOMEM;
    }
    fill_panels(target, weights, entries, panels);
    panels->weights =
        mere_alloc_aligned(panels->starts[count], MERE_PANEL * mere_real_size(target));
    if (panels->weights) {
        memset(panels->weights, 0, panels->starts[count] * MERE_PANEL * mere_real_size(target));
        fill_panels(target, weights, entries, panels);
    }
    free(entries);
    return panels->weights ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_bank_pack(const mere_layer *layer, mere_bank_shape shape, mere_bank *bank,
                           size_t *multiply_adds) {
    *bank = (mere_bank){.shape = shape};
    bank->heard = find_heard(layer, mere_spec_held(layer->spec, shape.weights), &bank->heard_count);
    mere_matrix *weights = bank->heard ? on_heard_inputs(layer, bank) : NULL;
    if (!weights) {
        return MERE_ENOMEM;
    }
    *multiply_adds = mere_matrix_entries(weights) + (shape.smoothing > 1 ? bank->heard_count : 0);
    const mere_status status = pack_panels(layer->target, weights, &bank->panels);
    mere_matrix_free(weights);
    return status;
}

void mere_bank_release(mere_bank *bank) {
    free(bank->heard);
    free(bank->panels.starts);
    free(bank->panels.taps);
    free(bank->panels.weights);
}

mere_view mere_bank_forward(const mere_layer *layer, const mere_bank *bank, const mere_block *block,
                            size_t first) {
    const mere_filters_kernels *kernels = mere_filters_for(layer->target);
    const mere_memory *memory = block->memory;
    const mere_bank_shape shape = bank->shape;
    const size_t steps = mere_min(block->in.steps - first, MERE_FILTER_STEPS);
    const mere_view in = mere_view_steps(&block->in, first, steps);
    const mere_view out = mere_view_steps(&block->out, first, steps);
    const size_t real = memory->feature;
    const uint64_t clock = memory->clock[0] + first;
    const size_t size = ring_size(shape);
    const size_t position = clock % size;
    char *latest =
        mere_layer_state(layer, memory).data + (layer->needs.state - 2 * bank->heard_count) * real;
    const void **taps = mere_layer_scratch(layer, memory);
    for (size_t c = 0; c < bank->heard_count; c++) {
        char *ring = mere_layer_history(layer, memory).data + c * (size + MERE_FILTER_STEPS) * real;
        kernels->record(&(mere_line){ring, size, position, latest + 2 * c * real, shape.difference,
                                     clock == 0, 1 / shape.smoothing},
                        &in, bank->heard[c]);
        for (size_t k = 0, lag = 0; k < shape.taps; k++, lag += shape.dilation) {
            taps[k * bank->heard_count + c] =
                ring + (position < lag ? position + size - lag : position - lag) * real;
        }
    }
    kernels->convolve(&bank->panels, taps, &out);
    return out;
}

void mere_bank_lower(const mere_layer *layer, const mere_bank *bank, mere_program *program,
                     mere_slice in, mere_slice out) {
    const mere_bank_shape shape = bank->shape;
    const size_t count = bank->heard_count;
    const mere_slice taps = mere_lower_work(program, shape.taps * count);
    const mere_slice now = mere_part(taps, 0, count);
    if (count == in.count) {
        mere_lower_copy(program, now, in);
    } else if (count > 0) {
        mere_lower_call(program, "gather", 0, now, mere_whole(count), in,
                        mere_lower_places(program, "heard", bank->heard, count));
    }
    if (count > 0 && shape.difference) {
        const mere_slice before = mere_lower_state(program, "before", count, NULL);
        mere_lower_call(program, "difference", 0, now, mere_whole(count), before,
                        mere_lower_clock(program, "started", 1));
    }
    if (count > 0 && shape.smoothing > 1) {
        const mere_slice smooth = mere_lower_state(program, "smooth", count, NULL);
        mere_lower_mix(program, smooth, 1 - 1 / shape.smoothing, smooth, 1 / shape.smoothing, now);
        mere_lower_copy(program, now, smooth);
    }
    mere_lower_taps(program, taps, count, shape.dilation);
    mere_matrix *weights = on_heard_inputs(layer, bank);
    mere_lower_load(program, out, "zero", NULL);
    mere_lower_product(program, out, shape.weights, weights, taps);
    mere_matrix_free(weights);
}
