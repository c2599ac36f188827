// The linear readouts that learn one row at a time.
#include "layers/readouts/online.h"

#include "layers/readouts/linear.h"
#include "linalg/graph.h"

static const mere_option rls_options[] = {
    {MERE_OPTION(rls, penalty, MERE_REAL), .fallback = 1e-6, .min = 0, .max = INFINITY,
     .above_min = true, .help = "the ridge penalty that it starts with: P = I / penalty"},
    {MERE_OPTION(rls, forgetting, MERE_REAL), .fallback = 1, .min = 0, .max = 1, .above_min = true,
     .help = "the factor by which each earlier row counts less at every step"},
    {MERE_OPTION(rls, intercept, MERE_FLAG), .fallback = true,
     .help = "learn a bias, as the weight of a constant feature"},
    MERE_LINEAR_OPTIONS(rls),
    {0},
};

static mere_status check_root(const mere_layer *layer, const char *name) {
    const mere_matrix *root = mere_spec_held(layer->spec, name);
    const size_t size = layer->inputs + ((const mere_rls_options *)layer->options)->intercept;
    if (root && root->starts) {
        return mere_fail(MERE_EINVAL, "rls: \"%s\" must be dense", name);
    }
    return root ? mere_layer_check_held(layer, name, size, size) : MERE_OK;
}

static mere_status build_rls(mere_layer *layer, mere_builder *builder) {
    MERE_TRY(check_root(layer, MERE_RLS_ROOT));
    // a file may hold the other root instead: A, for P = A A'
    MERE_TRY(check_root(layer, "root"));
    const mere_matrix *left = mere_spec_held(layer->spec, "root");
    if (left) {
        MERE_TRY(mere_spec_hold(layer->spec, MERE_RLS_ROOT, mere_matrix_transpose(left)));
        mere_spec_drop(layer->spec, "root");
    }
    return mere_linear_build(layer, builder);
}

const mere_layer_ops mere_rls_ops = {
    .kind = {MERE_KIND(rls, MERE_FAMILY_LAYER, rls_options),
             .help = "linear readout, learned by recursive least squares; with feedback, FORCE"},
    .build = build_rls,
    MERE_LINEAR_SLOTS,
};

static const mere_option lms_options[] = {
    {MERE_OPTION(lms, rate, MERE_REAL), .optional = true, .min = 0, .max = INFINITY,
     .help = "the learning rate; if absent, each step removes half of its row's error"},
    {MERE_OPTION(lms, intercept, MERE_FLAG), .fallback = true,
     .help = "learn a bias, as the weight of a constant feature"},
    MERE_LINEAR_OPTIONS(lms),
    {0},
};

const mere_layer_ops mere_lms_ops = {
    .kind = {MERE_KIND(lms, MERE_FAMILY_LAYER, lms_options),
             .help = "linear readout, learned by least mean squares, which is the delta rule"},
    .build = mere_linear_build,
    MERE_LINEAR_SLOTS,
};
