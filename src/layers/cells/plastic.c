// Learning happens in the doubles that the spec holds, which are loaded into the packed stage after
// every step. What they were before any learning is held too, so that a second fit starts afresh.
#include "layers/cells/plastic.h"

#include "kernels/transfer.h"
#include "layers/unlearned.h"

#include <float.h>
#include <string.h>

// after the row for the potentials, room for three vectors of doubles in either precision
enum { ACTIVITY_ROW = 1, WORK_ROWS = ACTIVITY_ROW + 3 * 2 };

mere_status mere_plastic_build(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_cell_build(layer, builder, WORK_ROWS));
    layer->needs.state = 2 * layer->neurons;
    mere_drop_outgrown(layer);
    return mere_layer_draw_vector(layer, "leak", layer->neurons);
}

void mere_plastic_add_stages(const mere_layer *layer, mere_cell *cell, mere_operand before,
                             const mere_matrix *gain, const mere_matrix *shift) {
    mere_cell_add_drive(cell, layer, MERE_IDENTITY)->mix = mere_leaky_mix(layer, before);
    mere_stage_add(mere_cell_add_stage(cell, cell->given.activation, shift),
                   mere_cell_diagonal(layer->neurons, 1, gain ? gain->values : NULL),
                   MERE_FROM_STAGE);
}

// A held matrix that may change in place, and a copy of its values in case learning fails.
typedef struct {
    mere_matrix *matrix;
    double *backup;
} loan;

static mere_status borrow(mere_spec *spec, const char *name, loan *lent) {
    MERE_TRY(mere_start_learning(spec, name, &lent->matrix));
    lent->backup =
        mere_clone(lent->matrix->values, mere_matrix_entries(lent->matrix), sizeof(double));
    return lent->backup ? MERE_OK : MERE_ENOMEM;
}

static void restore(const loan *lent) {
    if (lent->backup) {
        memcpy(lent->matrix->values, lent->backup,
               mere_matrix_entries(lent->matrix) * sizeof(double));
    }
}

// The stage lets go of a matrix that it shares with the spec, or that would be copied every time.
static mere_status borrow_for(mere_layer *layer, const mere_plastic_rule *rule, mere_stage *stage,
                              loan *matrix, loan *bias) {
    const bool shared = stage->matrices[0] == mere_spec_held(layer->spec, rule->matrix_name);
    if (shared) {
        mere_matrix_free(stage->matrices[0]);
    }
    mere_status status = borrow(layer->spec, rule->matrix_name, matrix);
    if (shared) {
        stage->matrices[0] = mere_cell_share(layer, rule->matrix_name);
    }
    if (status == MERE_OK && rule->bias_name) {
        status = borrow(layer->spec, rule->bias_name, bias);
        stage->bias = mere_spec_held(layer->spec, rule->bias_name);
    }
    MERE_TRY(status);
    return mere_affine_unlock(layer->target, stage->affine, mere_matrix_view(stage->matrices[0]));
}

static void reload(const mere_layer *layer, mere_stage *stage, const mere_matrix *matrix,
                   const double *bias) {
    if (stage->matrices[0] != matrix) {
        memcpy(stage->matrices[0]->values, matrix->values, layer->neurons * sizeof(double));
    }
    mere_affine_reload(layer->target, stage->affine, mere_matrix_view(stage->matrices[0]), bias);
}

static void read_state(const mere_layer *layer, const mere_memory *memory, size_t first,
                       size_t count, double *values) {
    const mere_view state = mere_layer_state(layer, memory);
    const mere_view part = mere_view_features(&state, first, count);
    mere_transfer_for(layer->target)->store(values, &part, 0, NULL);
}

static mere_activity take_step(const mere_layer *layer, const mere_block *block, size_t step) {
    const size_t neurons = layer->neurons;
    uint64_t clock = block->memory->clock[0] + step;
    mere_memory memory = *block->memory;
    memory.clock = &clock;
    const mere_view feedback = mere_view_steps(block->feedback, step, 1);
    mere_block one = *block;
    one.in = mere_view_steps(&block->in, step, 1);
    one.out = mere_view_steps(&block->out, step, 1);
    one.feedback = &feedback;
    one.memory = &memory;

    double *values = mere_cell_work(layer, &memory, ACTIVITY_ROW);
    read_state(layer, &memory, neurons, neurons, values + 2 * neurons);
    mere_cell_forward(layer, &one);
    read_state(layer, &memory, 0, 2 * neurons, values);
    return (mere_activity){values + 2 * neurons, values + neurons, values};
}

mere_status mere_plastic_adapt(mere_layer *layer, const mere_block *block,
                               const mere_plastic_rule *rule) {
    mere_stage *stage = &((mere_cell *)layer->packed)->stages[rule->stage];
    const double largest = layer->target.precision == MERE_F32 ? FLT_MAX : DBL_MAX;
    loan matrix = {0};
    loan bias = {0};
    mere_status status = borrow_for(layer, rule, stage, &matrix, &bias);
    double *biases = bias.matrix ? bias.matrix->values : NULL;
    for (size_t t = 0; status == MERE_OK && t < block->in.steps; t++) {
        const mere_activity activity = take_step(layer, block, t);
        if (!(rule->learn(layer, &activity, matrix.matrix, biases) <= largest)) {
            restore(&matrix);
            restore(&bias);
            status = mere_fail(MERE_ENUMERIC,
                               "%s diverged: \"%s\" is not finite after step %zu; lower "
                               "\"learning_rate\", or scale the inputs",
                               layer->ops->kind.name, rule->matrix_name,
                               (size_t)block->memory->clock[0] + t);
        }
        reload(layer, stage, matrix.matrix, biases);
    }
    free(matrix.backup);
    free(bias.backup);
    return status;
}

size_t mere_plastic_epochs(const mere_layer *layer) {
    const mere_option *option = mere_find_option(&layer->ops->kind, "epochs");
    return *(const size_t *)mere_option_field(layer->spec, option);
}
