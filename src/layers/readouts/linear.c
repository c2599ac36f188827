#include "layers/readouts/linear.h"

#include "kernels/affine.h"
#include "layers/code/program.h"

static bool has(const mere_layer *layer, const char *name) {
    return mere_spec_has(layer->spec, name) || mere_spec_held(layer->spec, name);
}

mere_status mere_linear_build(mere_layer *layer, mere_builder *builder) {
    layer->outputs = builder->model_outputs;
    if (has(layer, "bias") && !has(layer, "weights")) {
        return mere_fail(MERE_EINVAL, "%s: \"bias\" is given without \"weights\"",
                         layer->ops->kind.name);
    }
    if (has(layer, "weights")) {
        MERE_TRY(mere_layer_draw(layer, "weights", layer->outputs, layer->inputs));
    }
    return has(layer, "bias") ? mere_layer_draw_vector(layer, "bias", layer->outputs) : MERE_OK;
}

mere_status mere_linear_pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    if (!mere_spec_held(layer->spec, "weights")) {
        return MERE_OK;
    }
    const mere_array weights = mere_layer_matrix(layer, "weights");
    const mere_matrix *bias = mere_spec_held(layer->spec, "bias");
    mere_affine *affine = NULL;
    MERE_TRY(mere_affine_new(layer->target, &weights, 1, bias ? bias->values : NULL, &affine));
    *packed = affine;
    *multiply_adds = affine->multiply_adds;
    return MERE_OK;
}

void mere_linear_release(void *packed) {
    mere_affine_free(packed);
}

void mere_linear_forward(const mere_layer *layer, const mere_block *block) {
    const mere_affine_kernels *kernels = mere_affine_for(layer->target);
    for (size_t t = 0; t < block->in.steps; t++) {
        const void *features = mere_view_step(&block->in, t);
        kernels->apply(layer->packed, &features, mere_view_step(&block->out, t), block->in.lanes, 0,
                       layer->outputs);
    }
}

void mere_linear_lower(const mere_layer *layer, mere_program *program, mere_slice in,
                       mere_slice out) {
    const mere_matrix *bias = mere_spec_held(layer->spec, "bias");
    mere_lower_load(program, out, "bias", bias ? bias->values : NULL);
    mere_lower_product(program, out, "weights", mere_spec_held(layer->spec, "weights"), in);
}
