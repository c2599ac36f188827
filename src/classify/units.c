#include "classify/units.h"

#include "layers/features/pool.h"
#include "layers/filters/bank.h"
#include "layers/readouts/ridge.h"

#include <string.h>

// Feature j of a pool belongs to filter j % filters, and filter i to unit i % units.
typedef struct {
    const mere_layer *whole;        // NULL if it is the body's last two layers
    const mere_layer *bank, *pool;  // NULL unless it is those two
    size_t features, units;
} branch;

static const mere_layer *last_of(const mere_model *model) {
    const mere_layer *body = model->body;
    return body->child_count ? body->children[body->child_count - 1] : body;
}

static bool is_parallel(const mere_layer *layer) {
    return strcmp(layer->ops->kind.name, "parallel") == 0;
}

static size_t branch_count(const mere_model *model) {
    return is_parallel(last_of(model)) ? last_of(model)->child_count : 1;
}

static branch branch_at(const mere_model *model, size_t index) {
    const mere_layer *whole = is_parallel(last_of(model)) ? last_of(model)->children[index] : NULL;
    const mere_layer *chain = whole ? whole : model->body;
    const size_t count = chain->child_count;
    const bool pair =
        whole ? count == 2 && strcmp(whole->ops->kind.name, "chain") == 0 : count >= 2;
    if (!pair || !mere_bank_weights(chain->children[count - 2]) ||
        chain->children[count - 1]->ops != &mere_pool_ops) {
        return (branch){whole, NULL, NULL, chain->outputs, 1};
    }
    const mere_layer *pool = chain->children[count - 1];
    const mere_pool_options *given = pool->options;
    return (branch){whole, chain->children[count - 2], pool, chain->outputs,
                    pool->inputs / (given->statistic == MERE_WINS ? given->rivals : 1)};
}

bool mere_has_pooled_filters(const mere_model *model) {
    bool any = false;
    for (size_t b = 0; b < branch_count(model); b++) {
        any |= branch_at(model, b).bank != NULL;
    }
    return any;
}

static bool add_extent(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    mere_extent *extent = context;
    extent->neurons += (double)layer->neurons;
    extent->multiply_adds += (double)layer->multiply_adds;
    return true;
}

// A filter's weights are its own, and the rest of the branch's work is shared evenly.
static void measure(branch b, size_t outputs, mere_extent *extents) {
    mere_extent all = {0, (double)b.features, (double)(b.features * outputs)};
    const mere_layer *const layers[] = {b.bank ? b.bank : b.whole, b.pool};
    for (size_t k = 0; k < MERE_LENGTH(layers); k++) {
        mere_layer_walk((mere_layer *)layers[k], 0, add_extent, &all);
    }
    const mere_matrix *weights =
        b.bank ? mere_spec_held(b.bank->spec, mere_bank_weights(b.bank)) : NULL;
    for (size_t i = 0; weights && i < weights->rows; i++) {
        for (size_t k = mere_row_start(weights, i); k < mere_row_start(weights, i + 1); k++) {
            extents[i % b.units].multiply_adds += weights->values[k] != 0;
            all.multiply_adds -= weights->values[k] != 0;
        }
    }
    const double units = (double)b.units;
    for (mere_extent *own = extents; own < extents + b.units; own++) {
        *own = (mere_extent){all.neurons / units, all.features / units,
                             own->multiply_adds + all.multiply_adds / units};
    }
}

mere_status mere_units_init(mere_units *units, const mere_model *model) {
    *units = (mere_units){0, model->features, mere_alloc(model->features, sizeof(size_t)),
                          mere_alloc(model->features, sizeof(mere_extent))};
    MERE_TRY(units->unit_of && units->extents ? MERE_OK : MERE_ENOMEM);
    size_t *unit_of = units->unit_of;
    for (size_t index = 0; index < branch_count(model); index++) {
        const branch b = branch_at(model, index);
        for (size_t j = 0; j < b.features; j++) {
            *unit_of++ = units->count + j % b.units;
        }
        measure(b, model->outputs, units->extents + units->count);
        units->count += b.units;
    }
    return MERE_OK;
}

void mere_units_release(mere_units *units) {
    free(units->unit_of);
    free(units->extents);
    *units = (mere_units){0};
}

// ---- Taking units out

static size_t count_kept(const bool *kept, size_t count) {
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += kept[i];
    }
    return sum;
}

// These two return NULL when memory is short.
static mere_matrix *kept_rows(const mere_matrix *all, const bool *kept) {
    const size_t rows = count_kept(kept, all->rows);
    mere_matrix *some = all->starts ? mere_matrix_sparse(rows, all->cols, mere_matrix_entries(all))
                                    : mere_matrix_dense(rows, all->cols);
    for (size_t i = 0, row = 0, used = 0; some && i < all->rows; i++) {
        const size_t start = mere_row_start(all, i);
        const size_t count = kept[i] ? mere_row_start(all, i + 1) - start : 0;
        memcpy(some->values + used, all->values + start, count * sizeof(double));
        if (all->starts && kept[i]) {
            memcpy(some->columns + used, all->columns + start, count * sizeof(uint32_t));
            some->starts[++row] = used + count;
        }
        used += count;
    }
    return some;
}

static mere_matrix *kept_columns(const mere_matrix *all, const bool *kept) {
    mere_matrix *dense = mere_matrix_copy_dense(mere_matrix_view(all));
    mere_matrix *some = dense ? mere_matrix_dense(all->rows, count_kept(kept, all->cols)) : NULL;
    for (size_t k = 0, used = 0; some && k < all->rows * all->cols; k++) {
        if (kept[k % all->cols]) {
            some->values[used++] = dense->values[k];
        }
    }
    mere_matrix_free(dense);
    return some;
}

// All that a bank holds has a row for each filter. What stays becomes part of the description,
// since no seed would draw it again.
static mere_status keep_filters(branch b, const bool *kept) {
    mere_spec *bank = b.bank->spec;
    for (const mere_option *o = bank->kind->options; o->name; o++) {
        const mere_matrix *held = mere_spec_held(bank, o->name);
        MERE_TRY(held
                     ? mere_spec_set_spec(bank, o->name, mere_spec_of_matrix(kept_rows(held, kept)))
                     : MERE_OK);
    }
    MERE_TRY(mere_spec_set_count(bank, "neurons", count_kept(kept, b.bank->outputs)));
    const mere_matrix *thresholds = mere_spec_held(b.pool->spec, "thresholds");
    return thresholds ? mere_spec_set_spec(b.pool->spec, "thresholds",
                                           mere_spec_of_matrix(kept_columns(thresholds, kept)))
                      : MERE_OK;
}

static mere_status keep_branches(const mere_model *model, const bool *kept) {
    mere_spec **specs = mere_alloc(branch_count(model) + 1, sizeof(mere_spec *));
    mere_status status = specs ? MERE_OK : MERE_ENOMEM;
    const mere_layer *last = last_of(model);
    size_t count = 0;
    for (size_t index = 0; status == MERE_OK && index < branch_count(model); index++) {
        const branch b = branch_at(model, index);
        const bool stays = count_kept(kept, b.units) > 0;
        status = stays && b.bank ? keep_filters(b, kept) : MERE_OK;
        if (stays && b.whole) {
            const mere_parallel_options *given = last->options;
            specs[count++] = mere_spec_copy(given->layers[index]);
        }
        kept += b.features;
    }
    if (status == MERE_OK && is_parallel(last)) {
        status = mere_spec_set_specs(last->spec, "layers", specs);
        count = 0;
    }
    while (count > 0) {
        mere_spec_free(specs[--count]);
    }
    free(specs);
    return status;
}

static mere_status keep_penalty_scales(const mere_model *model, const bool *kept) {
    mere_matrix *scales = mere_matrix_dense(count_kept(kept, model->features), 1);
    for (size_t j = 0, used = 0; scales && j < model->features; j++) {
        if (kept[j]) {
            scales->values[used++] = mere_ridge_penalty_scale(model->readout, j);
        }
    }
    mere_spec *ridge = model->readout->spec;
    MERE_TRY(mere_spec_set_spec(ridge, "penalty_scale", mere_spec_of_matrix(scales)));
    MERE_TRY(mere_spec_unset(ridge, "favoured"));
    return mere_spec_unset(ridge, "inputs");
}

mere_status mere_keep_features(mere_model *model, const bool *kept) {
    if (count_kept(kept, model->features) < model->features) {
        MERE_TRY(keep_penalty_scales(model, kept));
        MERE_TRY(keep_branches(model, kept));
    }
    MERE_TRY(mere_model_clear_readout(model));
    return mere_rebuild(model);
}
