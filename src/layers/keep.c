#include "layers/keep.h"

#include <string.h>

// `places` gives each column's new index, or SIZE_MAX to leave it out. NULL keeps them all.
static mere_matrix *part_of(const mere_matrix *matrix, const size_t *kept, size_t count,
                            const size_t *places) {
    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        room += mere_row_start(matrix, kept[i] + 1) - mere_row_start(matrix, kept[i]);
    }
    const size_t cols = places ? count : matrix->cols;
    mere_matrix *part =
        matrix->starts ? mere_matrix_sparse(count, cols, room) : mere_matrix_dense(count, cols);
    size_t used = 0;
    for (size_t i = 0; part && i < count; i++) {
        const size_t row = kept[i];
        for (size_t k = mere_row_start(matrix, row); k < mere_row_start(matrix, row + 1); k++) {
            const size_t old = mere_column_of(matrix, row, k);
            const size_t column = places ? places[old] : old;
            if (column != SIZE_MAX && part->starts) {
                part->columns[used] = (uint32_t)column;
                part->values[used++] = matrix->values[k];
            } else if (column != SIZE_MAX) {
                part->values[i * cols + column] = matrix->values[k];
            }
        }
        if (part->starts) {
            part->starts[i + 1] = used;
        }
    }
    return part;
}

static bool is_constant_vector(const mere_matrix *matrix) {
    bool constant = matrix->cols == 1 && !matrix->starts;
    for (size_t i = 1; constant && i < matrix->rows; i++) {
        constant = matrix->values[i] == matrix->values[0];
    }
    return constant;
}

static mere_status keep_option(mere_spec *spec, const char *name, const size_t *kept, size_t count,
                               const size_t *places) {
    const mere_matrix *held = mere_spec_held(spec, name);
    const bool recurrent = strcmp(name, "weights") == 0 || strcmp(name, "conceptor") == 0;
    const bool incoming =
        strcmp(name, "input_weights") == 0 || strcmp(name, "feedback_weights") == 0;
    if (recurrent || incoming || (held->cols == 1 && !is_constant_vector(held))) {
        mere_matrix *part = part_of(held, kept, count, recurrent ? places : NULL);
        return mere_spec_set_spec(spec, name, mere_spec_of_matrix(part));
    }
    if (held->cols == 1) {
        return mere_spec_set_spec(spec, name, mere_constant(held->values[0]));
    }
    return mere_spec_unset(spec, name);
}

// Of what the layer has learned beside its options, only a value for each neuron still applies.
static mere_status keep_learned(const mere_layer *layer, const size_t *kept, size_t count) {
    mere_spec *spec = layer->spec;
    for (mere_held *held = spec->held, *next = NULL; held; held = next) {
        next = held->next;
        if (mere_find_option(spec->kind, held->name)) {
            continue;
        }
        if (held->matrix->rows == layer->neurons && held->matrix->cols == 1) {
            MERE_TRY(mere_spec_hold(spec, held->name, part_of(held->matrix, kept, count, NULL)));
        } else {
            mere_spec_drop(spec, held->name);
        }
    }
    return MERE_OK;
}

mere_status mere_keep_neurons(const mere_layer *layer, const size_t *kept, size_t count) {
    size_t *places = mere_alloc(layer->neurons, sizeof *places);
    if (!places) {
        return MERE_ENOMEM;
    }
    memset(places, 0xff, layer->neurons * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[kept[i]] = i;
    }
    mere_status status = mere_spec_set_count(layer->spec, "neurons", count);
    for (const mere_option *o = layer->ops->kind.options; status == MERE_OK && o->name; o++) {
        if (o->type == MERE_WEIGHTS && mere_spec_held(layer->spec, o->name)) {
            status = keep_option(layer->spec, o->name, kept, count, places);
        }
    }
    free(places);
    return status == MERE_OK ? keep_learned(layer, kept, count) : status;
}
