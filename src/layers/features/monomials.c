// The features of next-generation reservoir computing: monomials (Gauthier 2021) and
// products of Chebyshev polynomials (Ratas and Pyragas 2024).
//
// In dictionary order, the products of k factors that begin with factor i are that factor times a
// tail of the products of k - 1 factors. So each product costs one multiplication.
#include "kernels/monomials.h"
#include "kernels/features.h"
#include "layers/code/program.h"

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

// ---- Lowering

// As `expand`. Chebyshev's products include each factor alone, for which `shorter` is followed
// by 1.
static void lower_products(const mere_layer *layer, mere_program *program, size_t k, mere_slice out,
                           mere_slice factors, mere_slice shorter) {
    const uint32_t *tails =
        ((const packed_monomials *)layer->packed)->tails + (k - 2) * layer->inputs;
    size_t *pairs = mere_alloc(2 * out.count, sizeof *pairs);
    mere_lower_fail(program, pairs ? MERE_OK : MERE_ENOMEM);
    for (size_t i = 0, used = 0; pairs && i < layer->inputs; i++) {
        for (size_t left = tails[i] + is_chebyshev(layer); left > 0; left--) {
            pairs[used++] = i;
            pairs[used++] = shorter.count - (left > tails[i] ? 0 : left);
        }
    }
    mere_lower_call(program, "multiply_pairs", out.count, out, mere_whole(out.count), factors,
                    shorter, mere_lower_places(program, "pairs", pairs, 2 * out.count));
    free(pairs);
}

static mere_slice lower_constant(const mere_layer *layer, mere_program *program, mere_slice out) {
    if (((const mere_polynomial_options *)layer->options)->min_degree > 0) {
        return out;
    }
    mere_lower_load(program, mere_part(out, 0, 1), "one", &(const double){1});
    return mere_part(out, 1, out.count - 1);
}

static void lower_polynomial(const mere_layer *layer, mere_program *program, mere_slice in,
                             mere_slice out) {
    const mere_polynomial_options *given = layer->options;
    const size_t *widths = ((const packed_monomials *)layer->packed)->widths;
    out = lower_constant(layer, program, out);
    mere_slice shorter = in;
    for (size_t k = 1, used = 0; k <= given->degree; k++) {
        const bool shown = k >= given->min_degree;
        const mere_slice next = shown   ? mere_part(out, used, widths[k])
                                : k > 1 ? mere_lower_work(program, widths[k])
                                        : in;
        if (k > 1) {
            lower_products(layer, program, k, next, in, shorter);
        } else if (shown) {
            mere_lower_copy(program, next, in);
        }
        used += shown ? widths[k] : 0;
        shorter = next;
    }
}

// Work for so many values, which are followed by 1.
static mere_slice before_one(mere_program *program, size_t count) {
    const mere_slice made = mere_lower_work(program, count + 1);
    mere_lower_load(program, mere_part(made, count, 1), "one", &(const double){1});
    return mere_part(made, 0, count);
}

static void lower_chebyshev(const mere_layer *layer, mere_program *program, mere_slice in,
                            mere_slice out) {
    const mere_chebyshev_options *given = layer->options;
    const size_t *widths = ((const packed_monomials *)layer->packed)->widths;
    out = lower_constant(layer, program, out);
    // T[d] = 2 x T[d - 1] - T[d - 2] takes the place of the older, from T[0] = 1 and T[1] = x
    const mere_slice even = before_one(program, in.count);
    const mere_slice odd = before_one(program, in.count);
    const mere_slice product = mere_lower_work(program, in.count);
    const mere_slice one = mere_lower_reals(program, "one", &(const double){1}, 1);
    mere_lower_call(program, "load", 0, even, mere_whole(even.count), one, mere_whole(0));
    mere_lower_copy(program, odd, in);
    for (size_t d = 1, used = 0; d <= given->degree; d++) {
        const mere_slice factors = d % 2 ? odd : even;
        if (d > 1) {
            mere_lower_multiply(program, product, in, d % 2 ? even : odd, 1);
            mere_lower_mix(program, factors, -1, factors, 2, product);
        }
        if (d < given->min_degree) {
            continue;
        }
        const mere_slice last = mere_part(out, used, widths[d]);
        const size_t work_used = program->work_used;
        mere_lower_copy(program, d == 1 ? last : MERE_NOTHING, factors);
        mere_slice shorter = factors;
        for (size_t k = 2; k <= d; k++) {
            const mere_slice next = k < d ? before_one(program, widths[k]) : last;
            lower_products(layer, program, k, next, factors, shorter);
            shorter = next;
        }
        program->work_used = work_used;
        used += widths[d];
    }
}

const mere_layer_ops mere_polynomial_ops = {
    .kind = {MERE_KIND(polynomial, MERE_FAMILY_LAYER, options), .check = check,
             .help = "all products of min_degree to degree inputs"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = free,
    .forward = forward_polynomial,
    .lower = lower_polynomial,
};

const mere_layer_ops mere_chebyshev_ops = {
    .kind = {MERE_KIND(chebyshev, MERE_FAMILY_LAYER, options), .check = check,
             .help = "for each degree d, the products of T_d over up to d different inputs"},
    .width = width,
    .build = build,
    .pack = pack,
    .release = free,
    .forward = forward_chebyshev,
    .lower = lower_chebyshev,
};
