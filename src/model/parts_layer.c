// Fields and ensembles as layers. Each is a readout that runs whole models, its parts, and adds up
// their outputs. Parts that share their weights run in groups, side by side in the vector lanes.
//
// The state holds one part after another, so that it does not depend on the instruction set. A
// group moves it into a memory of its own, in the scratch, for the length of a block.
#include "base/threads.h"
#include "layers/chain.h"
#include "model/advance.h"
#include "model/parts.h"

#include <string.h>

typedef struct {
    mere_tiling tiling;
    const double *shares;
    size_t lanes, groups;
    size_t group_bytes;
    size_t model_count;
    mere_model *models[];
} parts;

static size_t lanes_for(const mere_tiling *tiling, const mere_model *part) {
    const size_t vector = mere_vector_lanes(part->target);
    const bool apart = !tiling->shared || part->single_stream || part->in_order;
    return apart || 2 * tiling->parts <= vector ? 1 : tiling->parts <= vector ? vector : 2 * vector;
}

static size_t group_bytes(const mere_model *part, size_t lanes) {
    return mere_round_up(mere_memory_bytes(part, lanes, 1), MERE_CACHE_LINE);
}

// The number of parts and their width are not known yet, so this counts one of the narrowest.
static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    const double before = totals->weights;
    mere_chain_width(mere_part_pattern(spec), 1, totals);
    totals->weights = spec->held ? before : totals->weights;
    return inputs;
}

static mere_status measure(mere_layer *layer, mere_builder *builder, const mere_tiling *tiling,
                           const mere_model *part) {
    if (!part->readout) {
        return mere_fail(MERE_EINVAL, "%s: its layers must end with a readout, such as ridge",
                         layer->ops->kind.name);
    }
    const mere_model_info about = mere_model_about(part);
    const double each =
        2 * (double)about.bytes + (double)part->features * (double)part->outputs * 16;
    MERE_TRY(mere_require_memory(tiling->shared ? 0 : each * (double)tiling->parts,
                                 "the weights of the parts"));
    const size_t lanes = lanes_for(tiling, part);
    layer->parts = tiling->parts;
    layer->part_neurons = about.neurons;
    layer->needs = (mere_layout){
        .state = mere_times(tiling->parts, mere_part_reals(part)),
        .buffer = tiling->parts * tiling->outputs,
        .scratch = mere_times(mere_divide_up(tiling->parts, lanes), group_bytes(part, lanes))};
    builder->single_stream = true;
    builder->in_order |= part->in_order;
    return mere_part_keep(layer, 0, part);
}

// Each output is a sum of parts' outputs, times its share. Holding the shares also ties the width
// that a file claims to what it holds, which shared weights would not.
static mere_status hold_shares(const mere_layer *layer, const mere_tiling *tiling) {
    if (!layer->spec->complete) {
        mere_matrix *shares = mere_matrix_dense(layer->outputs, 1);
        for (size_t m = 0; shares && m < layer->outputs; m++) {
            shares->values[m] = (double)layer->outputs / (double)(tiling->parts * tiling->outputs);
        }
        MERE_TRY(mere_spec_hold(layer->spec, "shares", shares));
    }
    MERE_TRY(mere_layer_check_held(layer, "shares", layer->outputs, 1));
    return mere_spec_held(layer->spec, "shares")->starts
               ? mere_fail(MERE_EINVAL, "%s: \"shares\" must be dense", layer->ops->kind.name)
               : MERE_OK;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    layer->outputs = builder->model_outputs;
    layer->seed = builder->seed;
    mere_tiling tiling;
    mere_model *part = NULL;
    MERE_TRY(mere_tiling_measure(&tiling, layer->spec, layer->inputs, layer->outputs));
    MERE_TRY(hold_shares(layer, &tiling));
    MERE_TRY(mere_part_new(layer, &tiling, 0, &part));
    const mere_status status = measure(layer, builder, &tiling, part);
    mere_model_free(part);
    return status;
}

static void release(void *packed) {
    parts *p = packed;
    for (size_t k = 0; k < p->model_count; k++) {
        mere_model_free(p->models[k]);
    }
    free(p->tiling.columns);
    free(p);
}

// Like any readout, it leaves *packed NULL until it has weights.
static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const size_t most = mere_min(layer->parts, MERE_MOST_OWN_PARTS);
    parts *p = *packed = mere_alloc(1, sizeof *p + most * sizeof(mere_model *));
    if (!p) {
        return MERE_ENOMEM;
    }
    MERE_TRY(mere_tiling_init(&p->tiling, layer->spec, layer->inputs, layer->outputs));
    for (size_t k = 0; k < (p->tiling.shared ? 1 : layer->parts); k++) {
        MERE_TRY(mere_part_new(layer, &p->tiling, k, &p->models[p->model_count++]));
        if (!p->models[k]->readout->packed) {
            release(p);
            *packed = NULL;
            return MERE_OK;
        }
        MERE_TRY(mere_part_keep(layer, k, p->models[k]));
    }
    p->shares = mere_spec_held(layer->spec, "shares")->values;
    p->lanes = lanes_for(&p->tiling, p->models[0]);
    p->groups = mere_divide_up(layer->parts, p->lanes);
    p->group_bytes = group_bytes(p->models[0], p->lanes);
    *multiply_adds = mere_times(layer->parts, mere_model_about(p->models[0]).multiply_adds);
    // MERE_ISA may have changed since the layer was built
    return p->groups * p->group_bytes <= layer->needs.scratch
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the instruction set changed while the model was built");
}

static const mere_model *model_of(const parts *p, size_t part) {
    return p->models[p->tiling.shared ? 0 : part];
}

static mere_memory one_part(const mere_layer *layer, char *state, size_t part) {
    const size_t real = mere_real_size(layer->target);
    const size_t reals = layer->needs.state / layer->parts;
    return (mere_memory){.lanes = 1, .feature = real, .state = state + part * reals * real};
}

static void rest(const mere_layer *layer, void *state) {
    for (size_t part = 0; layer->packed && part < layer->parts; part++) {
        mere_memory memory = one_part(layer, state, part);
        mere_memory_rest(model_of(layer->packed, part), &memory);
    }
}

static bool passes_check(mere_layer *layer, size_t depth, void *memory) {
    (void)depth;
    return !layer->ops->check_state ||
           layer->ops->check_state(layer, mere_layer_state(layer, memory).data) == MERE_OK;
}

static mere_status check_state(const mere_layer *layer, const void *state) {
    bool sound = true;
    for (size_t part = 0; layer->packed && sound && part < layer->parts; part++) {
        mere_memory memory = one_part(layer, (char *)state, part);
        sound = mere_model_walk(model_of(layer->packed, part), passes_check, &memory);
    }
    return sound ? MERE_OK : MERE_EINVAL;
}

static mere_memory group_memory(const mere_layer *layer, const mere_block *block, size_t group) {
    const parts *p = layer->packed;
    char *scratch = mere_layer_scratch(layer, block->memory);
    return mere_memory_at(scratch + group * p->group_bytes, p->models[0], p->lanes, 1);
}

static void step_group(const mere_layer *layer, const mere_block *block, const mere_memory *memory,
                       size_t first, size_t count, size_t step) {
    const parts *p = layer->packed;
    const mere_model *model = model_of(p, first);
    const mere_target target = layer->target;
    const mere_view results = mere_layer_buffer(layer, block);
    void *in = mere_model_buffer(memory, model->input, model->inputs, 1).data;
    const void *out = mere_model_buffer(memory, model->output, model->outputs, 1).data;
    for (size_t lane = 0; lane < count; lane++) {
        const uint32_t *columns = mere_tile_inputs(&p->tiling, first + lane);
        for (size_t i = 0; i < model->inputs; i++) {
            mere_real_set(target, in, i * p->lanes + lane,
                          mere_real_get(target, mere_view_step(&block->in, step), columns[i]));
        }
    }
    mere_advance(model, memory, 1, (mere_pass){.readout = true});
    for (size_t lane = 0; lane < count; lane++) {
        for (size_t m = 0; m < model->outputs; m++) {
            mere_real_set(target, mere_view_step(&results, step),
                          (first + lane) * model->outputs + m,
                          mere_real_get(target, out, m * p->lanes + lane));
        }
        if (memory->failures[lane].reason[0]) {
#pragma omp critical
            mere_layer_fail(block->memory, 0, step, "%s", memory->failures[lane].reason);
        }
    }
}

static void run_group(const mere_layer *layer, const mere_block *block, size_t group) {
    const parts *p = layer->packed;
    const size_t first = group * p->lanes;
    const size_t count = mere_min(p->lanes, layer->parts - first);
    const mere_model *model = model_of(p, first);
    const mere_memory memory = group_memory(layer, block, group);
    char *state = mere_layer_state(layer, block->memory).data;
    uint64_t clock = block->memory->clock[0];
    for (size_t lane = 0; lane < count; lane++) {
        mere_memory own = one_part(layer, state, first + lane);
        own.clock = &clock;
        mere_memory_copy(model, &memory, lane, &own, 0);
    }
    for (size_t step = 0; step < block->in.steps; step++) {
        step_group(layer, block, &memory, first, count, step);
    }
    for (size_t lane = 0; lane < count; lane++) {
        mere_memory own = one_part(layer, state, first + lane);
        own.clock = &clock;
        mere_memory_copy(model, &own, 0, &memory, lane);
    }
}

static void add_up(const mere_layer *layer, const void *results, void *out) {
    const parts *p = layer->packed;
    const mere_tiling *tiling = &p->tiling;
    memset(out, 0, layer->outputs * mere_real_size(layer->target));
    for (size_t part = 0, k = 0; part < tiling->parts; part++) {
        const uint32_t *columns = mere_tile_outputs(tiling, part);
        for (size_t m = 0; m < tiling->outputs; m++, k++) {
            mere_real_set(layer->target, out, columns[m],
                          mere_real_get(layer->target, out, columns[m]) +
                              p->shares[columns[m]] * mere_real_get(layer->target, results, k));
        }
    }
}

static void forward(const mere_layer *layer, const mere_block *block) {
    const parts *p = layer->packed;
    const double work = (double)layer->multiply_adds * (double)block->in.steps;
    const int workers = p->models[0]->in_order || p->groups == 1 ? 1 : mere_workers_for(work);
#pragma omp parallel for num_threads(workers) schedule(static) if (workers > 1)
    for (size_t group = 0; group < p->groups; group++) {
        run_group(layer, block, group);
    }
    const mere_view results = mere_layer_buffer(layer, block);
    for (size_t step = 0; step < block->in.steps; step++) {
        add_up(layer, mere_view_step(&results, step), mere_view_step(&block->out, step));
    }
}

#define SLOTS                                                                                      \
    .readout = true, .width = width, .build = build, .pack = pack, .release = release,             \
    .rest = rest, .check_state = check_state, .forward = forward

const mere_layer_ops mere_field_ops = {
    .kind = {MERE_KIND(field, MERE_FAMILY_LAYER, mere_field_table),
             .help = "local reservoirs over a line or a grid, each with its readout"},
    SLOTS,
};

const mere_layer_ops mere_ensemble_ops = {
    .kind = {MERE_KIND(ensemble, MERE_FAMILY_LAYER, mere_ensemble_table),
             .help = "the mean of several models that differ in their seed"},
    SLOTS,
};
