// The Euler state network (Gallicchio 2024).
#include "layers/cells/cell.h"
#include "linalg/graph.h"

static mere_spec *small_step(void) {
    return mere_constant(0.2);
}

static const mere_option options[] = {
    MERE_CELL_OPTIONS(eusn),
    {MERE_OPTION(eusn, step_size, MERE_WEIGHTS), .fallback_spec = small_step, .min = 0, .max = 1,
     .above_min = true, .help = "the length of the Euler step"},
    {MERE_OPTION(eusn, diffusion, MERE_REAL), .fallback = 2, .min = 0, .max = INFINITY,
     .help = "the damping that is taken off the diagonal of W - W^T"},
    {MERE_OPTION(eusn, leaky, MERE_FLAG),
     .help = "keep only 1 - step_size of the state, as ReservoirComputing.jl does"},
    {0},
};

static mere_status build(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(mere_cell_build(layer, builder, 0));
    return mere_layer_draw_vector(layer, "step_size", layer->neurons);
}

// A row that is being summed: place[j] is where column j's entry is, if it lies within the row.
typedef struct {
    mere_matrix *sum;
    size_t *place;
    size_t first, end;
} open_row;

static void add_entry(open_row *row, size_t column, double value) {
    size_t *place = &row->place[column];
    if (*place < row->first || *place >= row->end || row->sum->columns[*place] != column) {
        *place = row->end++;
        row->sum->columns[*place] = (uint32_t)column;
    }
    row->sum->values[*place] += value;
}

static void add_row(open_row *row, const mere_matrix *matrix, size_t i, double sign) {
    for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
        add_entry(row, mere_column_of(matrix, i, k), sign * matrix->values[k]);
    }
}

// W - W^T - diffusion I; NULL when memory is short.
static mere_matrix *antisymmetric(const mere_matrix *weights, double diffusion) {
    const size_t size = weights->rows;
    const size_t most = mere_min(2 * mere_matrix_entries(weights) + size, size * size);
    mere_matrix *mirror = mere_matrix_transpose(weights);
    open_row row = {.place = mere_alloc(size, sizeof *row.place)};
    row.sum = mirror && row.place ? mere_matrix_sparse(size, size, most) : NULL;
    for (size_t i = 0; row.sum && i < size; i++) {
        add_row(&row, weights, i, 1);
        add_row(&row, mirror, i, -1);
        add_entry(&row, i, -diffusion);
        row.sum->starts[i + 1] = row.first = row.end;
    }
    mere_matrix_free(mirror);
    free(row.place);
    return row.sum;
}

static void list_stages(const mere_layer *layer, mere_cell *cell) {
    const mere_eusn_options *given = layer->options;
    const mere_spec *spec = layer->spec;
    mere_stage *stage = mere_cell_add_stage(cell, given->activation, mere_spec_held(spec, "bias"));
    mere_stage_add(stage, antisymmetric(mere_spec_held(spec, "weights"), given->diffusion),
                   MERE_FROM_STATE);
    mere_stage_add_inputs(stage, layer);
    stage->mix = (mere_mix){MERE_FROM_STATE, 1, 1, mere_spec_held(spec, "step_size"), given->leaky};
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return mere_cell_pack(layer, list_stages, packed, multiply_adds);
}

const mere_layer_ops mere_eusn_ops = {
    .kind = {MERE_KIND(eusn, MERE_FAMILY_LAYER, options), .check = mere_cell_check,
             .help = "Euler state network: x' = x + step_size f((W - W^T - diffusion I) x + ...)"},
    .build = build,
    .pack = pack,
    MERE_CELL_SLOTS,
};
