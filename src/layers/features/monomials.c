// The features of next-generation reservoir computing: monomials (Gauthier 2021) and
// products of Chebyshev polynomials (Ratas and Pyragas 2024).
//
// In dictionary order, the products of k factors that begin with factor i are that factor times a
// tail of the products of k - 1 factors. So each product costs one multiplication.
#include "kernels/monomials.h"
#include "kernels/features.h"
#include "layers/code/code.h"

enum { MOST_DEGREE = 64 };

static const mere_option options[] = {
    {MERE_OPTION(polynomial, degree, MERE_COUNT), .fallback = 2, .min = 1, .max = MOST_DEGREE,
     .help = "the highest degree"},
    {MERE_OPTION(polynomial, min_degree, MERE_COUNT), .fallback = 1, .min = 0, .max = MOST_DEGREE,
     .help = "the lowest degree; 0 adds the constant 1"},
    {0},
};

typedef struct {
    size_t widths[MOST_DEGREE + 1];  // of each degree
    size_t spare;                    // the width of each list in the buffer
    uint32_t tails[];                // for each number of factors from 2, and for each first factor
} packed_monomials;

extern const mere_layer_ops mere_chebyshev_ops;

static bool is_chebyshev(const mere_layer *layer) {
    return layer->ops == &mere_chebyshev_ops;
}

static mere_status check(const mere_spec *spec) {
    const mere_polynomial_options *given = spec->options;
    if (given->min_degree > given->degree) {
        return mere_fail(MERE_EINVAL, "%s: \"min_degree\" is %zu, above the \"degree\" of %zu",
                         spec->kind->name, given->min_degree, given->degree);
    }
    return MERE_OK;
}

// How many features of one degree there are. It is exact as long as that is a possible width.
static double count_features(bool chebyshev, size_t inputs, size_t degree) {
    double choices = 1;
    double sum = 0;
    for (size_t k = 1; k <= degree; k++) {
        const double pool = (double)inputs + (chebyshev ? -1 : 1) * (double)(k - 1);
        choices = choices * fmax(pool, 0) / (double)k;
        sum += choices;
    }
    return chebyshev && degree > 0 ? sum : choices;
}

// The buffer holds Chebyshev's factors, and two lists of products that are not put out.
static size_t spare_width(const mere_layer *layer) {
    const mere_polynomial_options *given = layer->options;
    const size_t hidden = is_chebyshev(layer) ? given->degree : given->min_degree;
    return hidden > 2 ? (size_t)count_features(is_chebyshev(layer), layer->inputs, hidden - 1) : 0;
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)totals;
    const mere_polynomial_options *given = spec->options;
    double outputs = 0;
    for (size_t d = given->min_degree; d <= given->degree; d++) {
        outputs += count_features(spec->kind == &mere_chebyshev_ops.kind, (size_t)inputs, d);
    }
    return outputs;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    (void)builder;
    layer->needs.buffer = 2 * spare_width(layer) + (is_chebyshev(layer) ? layer->inputs : 0);
    return MERE_OK;
}

static mere_status pack(const mere_layer *layer, void **packed, size_t *multiply_adds) {
    const mere_polynomial_options *given = layer->options;
    const bool chebyshev = is_chebyshev(layer);
    const size_t inputs = layer->inputs;
    packed_monomials *table = *packed =
        mere_alloc(1, sizeof *table + (given->degree - 1) * inputs * sizeof(uint32_t));
    if (!table) {
        return MERE_ENOMEM;
    }
    table->spare = spare_width(layer);
    for (size_t d = 0; d <= given->degree; d++) {
        table->widths[d] = (size_t)count_features(chebyshev, inputs, d);
    }
    uint32_t *tails = table->tails;
    for (size_t k = 2; k <= given->degree; k++) {
        for (size_t i = 0; i < inputs; i++) {
            *tails++ = (uint32_t)count_features(chebyshev, inputs - i - chebyshev, k - 1);
        }
        // Chebyshev's factors differ for each degree, so its products are made again for each
        const size_t passes = chebyshev ? given->degree + 1 - mere_max(k, given->min_degree) : 1;
        *multiply_adds += passes * table->widths[k];
    }
    return MERE_OK;
}

// Makes the products of k factors from those of k - 1.
static void expand(const mere_layer *layer, size_t k, const mere_view *out,
                   const mere_view *factors, const mere_view *shorter) {
    const packed_monomials *table = layer->packed;
    const uint32_t *tails = table->tails + (k - 2) * layer->inputs;
    mere_monomials_for(layer->target)->expand(out, factors, shorter, tails, is_chebyshev(layer));
}

static mere_view spare(const mere_layer *layer, const mere_block *block, size_t k) {
    const packed_monomials *table = layer->packed;
    const mere_view buffer = mere_layer_buffer(layer, block);
    return mere_view_features(&buffer, k % 2 * table->spare, table->widths[k]);
}

// Takes the features of one degree off the front of the output.
static mere_view take(const mere_layer *layer, mere_view *rest, size_t degree) {
    const packed_monomials *table = layer->packed;
    const mere_view part = mere_view_features(rest, 0, table->widths[degree]);
    *rest = mere_view_features(rest, part.width, rest->width - part.width);
    return part;
}

static mere_view after_constant(const mere_layer *layer, const mere_block *block) {
    const mere_polynomial_options *given = layer->options;
    mere_view rest = block->out;
    if (given->min_degree == 0) {
        const mere_view constant = take(layer, &rest, 0);
        mere_features_for(layer->target)->fill(&constant, 1);
    }
    return rest;
}

static void forward_polynomial(const mere_layer *layer, const mere_block *block) {
    const mere_polynomial_options *given = layer->options;
    mere_view rest = after_constant(layer, block);
    if (given->min_degree <= 1) {
        const mere_view linear = take(layer, &rest, 1);
        mere_view_copy(&linear, &block->in);
    }
    mere_view shorter = block->in;
    for (size_t k = 2; k <= given->degree; k++) {
        const mere_view out =
            k < given->min_degree ? spare(layer, block, k) : take(layer, &rest, k);
        expand(layer, k, &out, &block->in, &shorter);
        shorter = out;
    }
}

static void forward_chebyshev(const mere_layer *layer, const mere_block *block) {
    const mere_chebyshev_options *given = layer->options;
    const mere_view buffer = mere_layer_buffer(layer, block);
    const mere_view factors =
        mere_view_features(&buffer, buffer.width - layer->inputs, layer->inputs);
    mere_view rest = after_constant(layer, block);
    for (size_t d = mere_max(given->min_degree, 1); d <= given->degree; d++) {
        const mere_view last = take(layer, &rest, d);
        mere_monomials_for(layer->target)->chebyshev(d == 1 ? &last : &factors, &block->in, d);
        mere_view shorter = factors;
        for (size_t k = 2; k <= d; k++) {
            const mere_view out = k < d ? spare(layer, block, k) : last;
            expand(layer, k, &out, &factors, &shorter);
            shorter = out;
        }
    }
}

// ---- As C, which recurses instead, so that it needs neither tables nor buffers.

static const char monomials_source[] =
    "// Writes `product` times each monomial of a degree, and returns where they end.\n"
    "static real *monomials(real *out, const real *v, size_t count, int degree, real product) {\n"
    "    for (size_t i = 0; i < count; i++) {\n"
    "        if (degree == 1) {\n"
    "            *out++ = product * v[i];\n"
    "        } else {\n"
    "            out = monomials(out, v + i, count - i, degree - 1, product * v[i]);\n"
    "        }\n"
    "    }\n"
    "    return out;\n"
    "}";

static const char subsets_source[] =
    "// Writes `product` times each choice of up to `most` entries, and returns where they end.\n"
    "static real *subsets(real *out, const real *v, size_t count, int most, real product) {\n"
    "    for (size_t i = 0; i < count; i++) {\n"
    "        *out++ = product * v[i];\n"
    "        if (most > 1) {\n"
    "            out = subsets(out, v + i + 1, count - i - 1, most - 1, product * v[i]);\n"
    "        }\n"
    "    }\n"
    "    return out;\n"
    "}";

static const char chebyshev_source[] = "static real chebyshev(real x, int degree) {\n"
                                       "    real older = 1, newer = x;\n"
                                       "    for (int d = 1; d < degree; d++) {\n"
                                       "        const real next = 2 * x * newer - older;\n"
                                       "        older = newer;\n"
                                       "        newer = next;\n"
                                       "    }\n"
                                       "    return newer;\n"
                                       "}";

static void open_degrees(const mere_layer *layer, mere_code *code) {
    const mere_polynomial_options *given = layer->options;
    if (given->min_degree == 0) {
        mere_code_add(code, "*out++ = 1;");
    }
    mere_code_add(code, "for (int degree = %zu; degree <= %zu; degree++) {",
                  mere_max(given->min_degree, 1), given->degree);
}

static void write_polynomial(const mere_layer *layer, mere_code *code) {
    mere_code_helper(code, monomials_source);
    open_degrees(layer, code);
    mere_code_add(code, "out = monomials(out, in, %zu, degree, 1);\n}", layer->inputs);
}

static void write_chebyshev(const mere_layer *layer, mere_code *code) {
    mere_code_helper(code, chebyshev_source);
    mere_code_helper(code, subsets_source);
    mere_code_buffer(code, "factors", layer->inputs);
    open_degrees(layer, code);
    mere_code_for(code, layer->inputs);
    mere_code_add(code, "factors[i] = chebyshev(in[i], degree);\n}");
    mere_code_add(code, "out = subsets(out, factors, %zu, degree, 1);\n}", layer->inputs);
}

const mere_layer_ops mere_polynomial_ops = {
    .kind = {MERE_KIND(polynomial, MERE_FAMILY_LAYER, options), .check = check,
             .help = "all products of min_degree to degree inputs"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = free,
    .forward = forward_polynomial,
    .write = write_polynomial,
};

const mere_layer_ops mere_chebyshev_ops = {
    .kind = {MERE_KIND(chebyshev, MERE_FAMILY_LAYER, options), .check = check,
             .help = "for each degree d, the products of T_d over up to d different inputs"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = free,
    .forward = forward_chebyshev,
    .write = write_chebyshev,
};
