// The modifiers that put products of two features in the place of some, or after all. They differ
// only in which products those are: NLAT1 to NLAT3 (Chattopadhyay et al. 2020), PartialSquare
// (Barbosa et al. 2021) and ExtendedSquare (Herteux and Räth 2020).
#include "kernels/features.h"
#include "layers/code/program.h"
#include "layers/trace.h"

static mere_status keep(mere_products products, void **packed, size_t *multiply_adds) {
    if (products.end > products.first) {
        *multiply_adds = mere_divide_up(products.end - products.first, products.every);
    }
    *packed = mere_clone(&products, 1, sizeof products);
    return *packed ? MERE_OK : MERE_ENOMEM;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    mere_view_copy(&block->out, &block->in);
    mere_features_for(layer->target)->multiply(&block->out, &block->in, layer->packed);
}

static void lower(const mere_layer *layer, mere_program *program, mere_slice in, mere_slice out) {
    const mere_products *products = layer->packed;
    const size_t first = products->first;
    mere_lower_copy(program, mere_part(out, 0, in.count), in);
    if (first < products->end) {
        const size_t count = products->end - first;
        mere_lower_multiply(program, mere_part(out, first, count),
                            mere_part(in, first + (size_t)products->left, count),
                            mere_part(in, first + (size_t)products->right, count), products->every);
    }
}

static void trace(const mere_layer *layer, mere_tracer *tracer, mere_wiring wiring) {
    const mere_products *products = layer->packed;
    mere_trace_copy(layer, tracer, wiring);
    for (size_t i = products->first; i < products->end; i += products->every) {
        wiring.out[i] = mere_trace_product(tracer, wiring.in[(ptrdiff_t)i + products->left],
                                           wiring.in[(ptrdiff_t)i + products->right]);
    }
}

#define PRODUCT_SLOTS(choose)                                                                      \
    .pack = (choose), .release = free, .forward = forward, .trace = trace, .lower = lower

static mere_status nlat1(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    return keep((mere_products){.end = layer->inputs, .every = 2}, packed, multiply_adds);
}

const mere_layer_ops mere_nlat1_ops = {
    .kind = {.name = "nlat1", .family = MERE_FAMILY_LAYER, .help = "v[i]^2 at each even i"},
    PRODUCT_SLOTS(nlat1),
};

static mere_status nlat2(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_products products = {
        .first = 2, .end = layer->inputs, .every = 2, .left = -1, .right = -2};
    return keep(products, packed, multiply_adds);
}

const mere_layer_ops mere_nlat2_ops = {
    .kind = {.name = "nlat2",
             .family = MERE_FAMILY_LAYER,
             .help = "v[i-1] v[i-2] at each even i from 2"},
    PRODUCT_SLOTS(nlat2),
};

static mere_status nlat3(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_products products = {
        .first = 2, .end = layer->inputs - 1, .every = 2, .left = -1, .right = 1};
    return keep(products, packed, multiply_adds);
}

const mere_layer_ops mere_nlat3_ops = {
    .kind = {.name = "nlat3",
             .family = MERE_FAMILY_LAYER,
             .help = "v[i-1] v[i+1] at each even i that has both neighbours"},
    PRODUCT_SLOTS(nlat3),
};

static const mere_option partial_square_options[] = {
    {MERE_OPTION(partial_square, eta, MERE_REAL), .required = true,
     .help = "the share of the features to square: none from 0 down, all from 1 up"},
    {0},
};

static mere_status partial_square(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_partial_square_options *given = layer->options;
    const size_t count = (size_t)(fmin(fmax(given->eta, 0), 1) * (double)layer->inputs);
    return keep((mere_products){.end = count, .every = 1}, packed, multiply_adds);
}

const mere_layer_ops mere_partial_square_ops = {
    .kind = {MERE_KIND(partial_square, MERE_FAMILY_LAYER, partial_square_options),
             .help = "squares the first floor(eta x width) features"},
    PRODUCT_SLOTS(partial_square),
};

static double double_width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)spec;
    (void)totals;
    return 2 * inputs;
}

static mere_status extended_square(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const ptrdiff_t back = -(ptrdiff_t)layer->inputs;
    const mere_products products = {
        .first = layer->inputs, .end = layer->outputs, .every = 1, .left = back, .right = back};
    return keep(products, packed, multiply_adds);
}

const mere_layer_ops mere_extended_square_ops = {
    .kind = {.name = "extended_square",
             .family = MERE_FAMILY_LAYER,
             .help = "appends the square of each feature"},
    .width = double_width,
    PRODUCT_SLOTS(extended_square),
};
