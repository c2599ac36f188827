// The user's differential equation as a reservoir. Each input is held for the length of its row.
#include "layers/cells/cell.h"
#include "layers/features/custom.h"
#include "layers/runge_kutta.h"

#include <string.h>

static const mere_option options[] = {
    {MERE_OPTION(ode, callback, MERE_POINTER), .required = true,
     .count_owner = mere_count_callback_owner, .help = "the function that gives dx/dt"},
    {MERE_OPTION(ode, variables, MERE_COUNT), .required = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the length of x, which is the output"},
    {MERE_OPTION(ode, inputs, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the width of the input, which is only checked"},
    MERE_SOLVER_OPTIONS(ode),
    {MERE_OPTION(ode, initial_state, MERE_WEIGHTS), .optional = true,
     .help = "x at rest; zero if absent"},
    {MERE_OPTION(ode, any_order, MERE_FLAG),
     .help = "the function may be called from several threads, in any order and for extra rows"},
    {0},
};

static mere_status check(const mere_spec *spec) {
    const mere_ode_options *given = spec->options;
    return given->callback && given->callback->step
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "ode: \"callback\" has no step function");
}

static double width(const mere_spec *spec, double inputs, mere_totals *totals) {
    (void)inputs;
    (void)totals;
    return (double)((const mere_ode_options *)spec->options)->variables;
}

static mere_status build(mere_layer *layer, mere_builder *builder) {
    const mere_ode_options *given = layer->options;
    builder->in_order |= !given->any_order;
    layer->needs.state = given->variables;
    // after the row come the point at which a slope is taken, and that slope
    layer->needs.scratch = (layer->inputs + 4 * given->variables) * sizeof(double);
    return given->initial_state ? mere_layer_draw_vector(layer, "initial_state", given->variables)
                                : MERE_OK;
}

static const char *integrate(const mere_layer *layer, const mere_custom_row *row) {
    const mere_ode_options *given = layer->options;
    const mere_tableau *method = &mere_tableaus[given->method];
    const size_t substeps = mere_substeps(given->substeps, given->dt);
    const size_t size = given->variables;
    const double h = given->dt / (double)substeps;
    double *probe = row->output + size;
    double *slope = probe + size;
    const mere_custom_row at = {row->inputs, size, size, row->input, probe, slope};
    memcpy(row->output, row->state, size * sizeof *probe);
    for (size_t substep = 0; substep < substeps; substep++) {
        memcpy(probe, row->state, size * sizeof *probe);
        for (size_t s = 0; s < method->slopes; s++) {
            memset(slope, 0, size * sizeof *slope);
            const char *problem = given->callback->step(given->callback->context, &at);
            if (problem) {
                return problem;
            }
            for (size_t i = 0; i < size; i++) {
                row->output[i] += h * method->weight[s] * slope[i];
                probe[i] = row->state[i] + h * method->reach[s] * slope[i];
            }
        }
        memcpy(row->state, row->output, size * sizeof *probe);
    }
    return NULL;
}

static void forward(const mere_layer *layer, const mere_block *block) {
    mere_forward_by_rows(layer, block, integrate);
}

const mere_layer_ops mere_ode_ops = {
    .kind = {MERE_KIND(ode, MERE_FAMILY_LAYER, options), .check = check,
             .help = "solves dx/dt = f(x, u), for a function of the calling program"},
    .width = width,
    .build = build,
    .rest = mere_rest_at_initial_state,
    .forward = forward,
};
