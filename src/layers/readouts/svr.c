// The support-vector readout (Shi and Han 2007): y = W K(support vectors, z) + bias.
#include "kernels/affine.h"
#include "kernels/similarity.h"
#include "layers/code/program.h"
#include "layers/readouts/linear.h"

static const char *const kernel_names[] = {"rbf", "linear", "polynomial", "sigmoid", NULL};

static const mere_option options[] = {
    {MERE_OPTION(svr, cost, MERE_REAL), .optional = true, .min = 0, .max = INFINITY,
     .above_min = true, .help = "C, the price of errors; each target's deviation if absent"},
    {MERE_OPTION(svr, epsilon, MERE_REAL), .optional = true, .min = 0, .max = INFINITY,
     .help = "errors up to this size are free; a tenth of each target's deviation if absent"},
    {MERE_OPTION(svr, nu, MERE_REAL), .optional = true, .min = 0, .max = 1, .above_min = true,
     .help = "in place of epsilon, the least share of the rows that become support vectors"},
    {MERE_OPTION(svr, kernel, MERE_CHOICE), .choices = kernel_names,
     .help = "exp(-gamma |s - z|^2), s z, (gamma s z + offset)^degree or tanh(gamma s z + offset)"},
    {MERE_OPTION(svr, gamma, MERE_REAL), .optional = true, .min = 0, .max = INFINITY,
     .above_min = true,
     .help = "the kernel's scale; if absent, 1 over the features' mean square length, which for "
             "rbf is measured from their mean"},
    {MERE_OPTION(svr, offset, MERE_REAL), .help = "of the polynomial and sigmoid kernels"},
    {MERE_OPTION(svr, degree, MERE_COUNT), .fallback = 3, .min = 1, .max = 32,
     .help = "of the polynomial kernel"},
    {MERE_OPTION(svr, tolerance, MERE_REAL), .fallback = 1e-3, .min = 1e-9, .max = 1,
     .help = "where fitting stops, in deviations of the target"},
    {MERE_OPTION(svr, support_vectors, MERE_WEIGHTS), .optional = true,
     .help = "an array with a row for each; given weights then have a column for each"},
    MERE_LINEAR_OPTIONS(svr),
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_svr_kernel kernel = ((const mere_svr_options *)spec->options)->kernel;
    const struct {
        const char *name;
        bool read;
    } settings[] = {{"gamma", kernel != MERE_KERNEL_LINEAR},
                    {"offset", kernel == MERE_KERNEL_POLYNOMIAL || kernel == MERE_KERNEL_SIGMOID},
                    {"degree", kernel == MERE_KERNEL_POLYNOMIAL}};
    for (size_t i = 0; i < MERE_LENGTH(settings); i++) {
        if (!settings[i].read && mere_spec_has(spec, settings[i].name)) {
            return mere_fail(MERE_EINVAL, "svr: the %s kernel has no \"%s\"", kernel_names[kernel],
                             settings[i].name);
        }
    }
    return mere_spec_has(spec, "nu") && mere_spec_has(spec, "epsilon")
               ? mere_fail(MERE_EINVAL, "svr: give \"epsilon\" or \"nu\", not both")
               : MERE_OK;
}

static mere_status check_gamma(const mere_layer *layer) {
    const mere_matrix *chosen = mere_spec_held(layer->spec, "chosen_gamma");
    if (chosen) {
        return chosen->starts ? mere_fail(MERE_EINVAL, "svr: \"chosen_gamma\" must be dense")
                              : mere_layer_check_held(layer, "chosen_gamma", 1, 1);
    }
    return mere_spec_has(layer->spec, "gamma") ||
                   ((const mere_svr_options *)layer->options)->kernel == MERE_KERNEL_LINEAR
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "svr: given \"support_vectors\" need a \"gamma\"");
}

enum { AT_ONCE = 256 };  // support vectors, so that the state's size does not depend on the fit

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_spec *spec = layer->spec;
    const mere_matrix *vectors = mere_spec_held(spec, "support_vectors");
    layer->outputs = builder->model_outputs;
    layer->needs.scratch =
        mere_round_up((AT_ONCE + layer->outputs) * mere_real_size(layer->target), MERE_CACHE_LINE);
    if (!vectors) {
        return mere_spec_has(spec, "support_vectors") || mere_spec_has(spec, "weights") ||
                       mere_spec_has(spec, "bias")
                   ? mere_fail(MERE_EINVAL, "svr: given weights need an array of "
                                            "\"support_vectors\"")
                   : MERE_OK;
    }
    const size_t count = vectors->rows;
    if (!mere_spec_has(spec, "weights") && !mere_spec_held(spec, "weights")) {
        return mere_fail(MERE_EINVAL, "svr: \"support_vectors\" are given without \"weights\"");
    }
    MERE_TRY(check_gamma(layer));
    MERE_TRY(mere_layer_draw(layer, "support_vectors", count, layer->inputs));
    MERE_TRY(mere_layer_draw(layer, "weights", layer->outputs, count));
    return mere_spec_has(spec, "bias") || mere_spec_held(spec, "bias")
               ? mere_layer_draw_vector(layer, "bias", layer->outputs)
               : MERE_OK;
}

typedef struct {
    mere_similarity similarity;
    size_t part_count;
    mere_affine *parts[];  // the weights on each AT_ONCE support vectors; the first has the bias
} machine;

static const double *bias_of(const mere_layer *layer) {
    const mere_matrix *bias = mere_spec_held(layer->spec, "bias");
    return bias ? bias->values : NULL;
}

static mere_status pack_weights(const mere_layer *layer, machine *m) {
    mere_matrix *weights = mere_matrix_copy_dense(mere_layer_matrix(layer, "weights"));
    double *values = mere_alloc(layer->outputs, AT_ONCE * sizeof *values);
    mere_status status = weights && values ? MERE_OK : MERE_ENOMEM;
    for (size_t p = 0; status == MERE_OK && p < m->part_count; p++) {
        const size_t cols = mere_min(AT_ONCE, weights->cols - p * AT_ONCE);
        for (size_t k = 0; k < layer->outputs * cols; k++) {
            values[k] = weights->values[k / cols * weights->cols + p * AT_ONCE + k % cols];
        }
        const mere_array part = {.rows = layer->outputs, .cols = cols, .values = values};
        status =
            mere_affine_new(layer->target, &part, 1, p == 0 ? bias_of(layer) : NULL, &m->parts[p]);
    }
    free(values);
    mere_matrix_free(weights);
    return status;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_svr_options *given = layer->options;
    const mere_matrix *held = mere_spec_held(layer->spec, "support_vectors");
    const mere_matrix *gamma = mere_spec_held(layer->spec, "chosen_gamma");
    if (!held) {
        return MERE_OK;
    }
    const size_t parts = mere_divide_up(held->rows, AT_ONCE);
    machine *m = *packed = mere_alloc(1, sizeof *m + parts * sizeof(mere_affine *));
    mere_matrix *dense = m ? mere_matrix_copy_dense(mere_matrix_view(held)) : NULL;
    if (!dense) {
        return MERE_ENOMEM;
    }
    m->part_count = parts;
    m->similarity = (mere_similarity){
        .kernel = given->kernel,
        .gamma = gamma && !mere_spec_has(layer->spec, "gamma") ? gamma->values[0] : given->gamma,
        .offset = given->offset,
        .degree = given->degree,
        .count = held->rows,
        .width = held->cols,
        .vectors = mere_reals_from(layer->target, dense->values, held->rows * held->cols)};
    mere_matrix_free(dense);
    *multiply_adds = held->rows * (layer->inputs + layer->outputs);
    return m->similarity.vectors ? pack_weights(layer, m) : MERE_ENOMEM;
}

static void release(void *packed) {
    machine *m = packed;
    for (size_t p = 0; p < m->part_count; p++) {
        mere_affine_free(m->parts[p]);
    }
    free(m->similarity.vectors);
    free(m);
}

// One part serves all steps of the block in turn, while its vectors are in the cache.
static void forward(const mere_layer *layer, const mere_block *block) {
    const machine *m = layer->packed;
    const mere_target target = layer->target;
    const size_t lanes = block->in.lanes;
    char *alike = mere_layer_scratch(layer, block->memory);
    void *share = alike + AT_ONCE * block->in.feature;
    for (size_t p = 0; p < m->part_count; p++) {
        mere_similarity part = m->similarity;
        part.vectors = (char *)part.vectors + p * AT_ONCE * part.width * mere_real_size(target);
        part.count = mere_min(AT_ONCE, part.count - p * AT_ONCE);
        for (size_t t = 0; t < block->in.steps; t++) {
            void *out = mere_view_step(&block->out, t);
            mere_similarity_for(target)->apply(&part, mere_view_step(&block->in, t), alike, lanes);
            mere_affine_for(target)->apply(m->parts[p], (const void *[]){alike},
                                           p == 0 ? out : share, lanes, 0, layer->outputs);
            for (size_t k = 0; p > 0 && k < layer->outputs * lanes; k++) {
                mere_real_set(target, out, k,
                              mere_real_get(target, out, k) + mere_real_get(target, share, k));
            }
        }
    }
}

static void lower_distances(const mere_similarity *s, const mere_matrix *held,
                            mere_program *program, mere_slice in, mere_slice alike) {
    mere_matrix *dense = mere_matrix_copy_dense(mere_matrix_view(held));
    mere_lower_fail(program, dense ? MERE_OK : MERE_ENOMEM);
    const mere_slice vectors = mere_lower_reals(program, "support_vectors",
                                                dense ? dense->values : NULL, s->count * s->width);
    mere_lower_call(program, "radial_basis", vectors.count, alike, mere_whole(alike.count), in,
                    mere_whole(in.count), vectors,
                    mere_lower_reals(program, "gamma", &s->gamma, 1));
    mere_matrix_free(dense);
}

static void lower_products(const mere_similarity *s, mere_matrix *held, mere_program *program,
                           mere_slice in, mere_slice alike) {
    mere_lower_load(program, alike, "zero", NULL);
    mere_lower_product(program, alike, "support_vectors", held, in);
    if (s->kernel == MERE_KERNEL_LINEAR) {
        return;
    }
    const mere_slice base = mere_lower_work(program, alike.count);
    mere_lower_call(program, "load", 0, base, mere_whole(base.count),
                    mere_lower_reals(program, "offset", &s->offset, 1), mere_whole(0));
    mere_lower_mix(program, base, 1, base, s->gamma, alike);
    mere_lower_copy(program, alike, base);
    mere_lower_activate(program, alike,
                        s->kernel == MERE_KERNEL_SIGMOID ? MERE_TANH : MERE_IDENTITY);
    for (size_t d = 1; s->kernel != MERE_KERNEL_SIGMOID && d < s->degree; d++) {
        mere_lower_multiply(program, alike, alike, base, 1);
    }
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_similarity *s = &((const machine *)layer->packed)->similarity;
    mere_matrix *vectors = mere_spec_held(layer->spec, "support_vectors");
    const mere_slice alike = mere_lower_work(program, s->count);
    if (s->kernel == MERE_KERNEL_RBF) {
        lower_distances(s, vectors, program, in, alike);
    } else {
        lower_products(s, vectors, program, in, alike);
    }
    mere_lower_load(program, out, "bias", bias_of(layer));
    mere_lower_product(program, out, "weights", mere_spec_held(layer->spec, "weights"), alike);
}

const mere_layer_ops mere_svr_ops = {
    .kind = {MERE_KIND(svr, MERE_FAMILY_LAYER, options), .check = check,
             .help = "support-vector readout, fitted by LIBSVM"},
    .readout = true,
    .build = build,
    .pack = pack,
    .release = release,
    .forward = forward,
    .lower = lower,
};
