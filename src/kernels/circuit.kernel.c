#include "kernels/circuit.h"
#include "kernels/elementary.h"

#define RUN_LANES (MERE_RUN_VECTORS * VECTOR)
#define WALK_LANES (MERE_WALK_VECTORS * VECTOR)

INLINE vec slope_of(const mere_node *node, vec sum, vec value) {
    switch (node->function) {
    case MERE_TANH:
        return 1 - value * value;
    case MERE_SIGMOID:
        return value * (1 - value);
    case MERE_RELU:
        return pick((vec_bits)(sum > 0), splat(1), splat(0));
    case MERE_SOFTPLUS:
        return 1 - vector_exp(-value);
    default:
        return node->squared ? 2 * sum : splat(1);
    }
}

static void run_step(const mere_circuit *circuit, real *values, real *slopes) {
    const size_t count = circuit->node_count;
    for (size_t n = 0; n < count; n++) {
        const mere_node node = circuit->nodes[n];
        if (node.given) {
            continue;
        }
        vec sums[MERE_RUN_VECTORS] = {{0}};
        for (const mere_link *l = circuit->links + node.first; l < circuit->links + node.end; l++) {
            const real *from = values - l->from.lag * count * RUN_LANES + l->from.node * RUN_LANES;
            UNROLL for (size_t v = 0; v < MERE_RUN_VECTORS; v++) {
                sums[v] += (real)l->weight * load(from + v * VECTOR);
            }
        }
        UNROLL for (size_t v = 0; v < MERE_RUN_VECTORS; v++) {
            const vec value =
                node.squared ? sums[v] * sums[v] : vector_activation(node.function, sums[v]);
            store(values + n * RUN_LANES + v * VECTOR, value);
            store(slopes + n * RUN_LANES + v * VECTOR, slope_of(&node, sums[v], value));
        }
    }
}

static void run(const mere_circuit *circuit, void *values, void *slopes, size_t steps) {
    const size_t stride = circuit->node_count * RUN_LANES;
    for (size_t t = 0; t < steps; t++) {
        run_step(circuit, (real *)values + t * stride, (real *)slopes + t * stride);
    }
}

static void step_back(const mere_adjoint *adjoint, const void *tape, void *derivatives,
                      bool seeded) {
    const real *slopes = (const real *)tape + adjoint->node_count;
    real *step = derivatives;
    const mere_reader *reader = adjoint->readers;
    for (const mere_read_node *n = adjoint->nodes; n < adjoint->nodes + adjoint->count; n++) {
        real *own = step + n->node * WALK_LANES;
        vec sums[MERE_WALK_VECTORS];
        UNROLL for (size_t v = 0; v < MERE_WALK_VECTORS; v++) {
            sums[v] = seeded ? load(own + v * VECTOR) : splat(0);
        }
        for (const mere_reader *end = adjoint->readers + n->end; reader < end; reader++) {
            UNROLL for (size_t v = 0; v < MERE_WALK_VECTORS; v++) {
                sums[v] += (real)reader->weight * load(step + reader->offset + v * VECTOR);
            }
        }
        const real slope = slopes[n->node];
        UNROLL for (size_t v = 0; v < MERE_WALK_VECTORS; v++) {
            store(own + v * VECTOR, sums[v] * slope);
        }
    }
}

INLINE void add_group(const mere_adjoint *adjoint, const mere_link_group *group, const real *tape,
                      const real *derivatives, size_t steps, real *sums) {
    vec totals[MERE_WALK_LINKS][MERE_WALK_VECTORS] = {{{0}}};
    derivatives += group->node * WALK_LANES;
    for (size_t t = 0; t < steps; t++) {
        UNROLL for (size_t v = 0; v < MERE_WALK_VECTORS; v++) {
            const vec derivative = load(derivatives + v * VECTOR);
            UNROLL for (size_t k = 0; k < MERE_WALK_LINKS; k++) {
                totals[k][v] += tape[group->sources[k]] * derivative;
            }
        }
        tape += 2 * adjoint->node_count;
        derivatives += adjoint->stride;
    }
    UNROLL for (size_t k = 0; k < MERE_WALK_LINKS; k++) {
        real *sum = sums + group->columns[k] * WALK_LANES;
        UNROLL for (size_t v = 0; v < MERE_WALK_VECTORS; v++) {
            store(sum + v * VECTOR, load(sum + v * VECTOR) + totals[k][v]);
        }
    }
}

static void add_up(const mere_adjoint *adjoint, const void *tape, const void *derivatives,
                   size_t steps, void *sums) {
    for (size_t g = 0; g < adjoint->group_count; g++) {
        add_group(adjoint, &adjoint->groups[g], tape, derivatives, steps, sums);
    }
}

static double energy(const mere_adjoint *adjoint, const void *derivatives, size_t steps) {
    vec sums[MERE_WALK_VECTORS] = {{0}};
    for (size_t t = 0; t < steps; t++) {
        for (size_t n = 0; n < adjoint->count; n++) {
            const real *own = (const real *)derivatives + t * adjoint->stride +
                              adjoint->nodes[n].node * WALK_LANES;
            UNROLL for (size_t v = 0; v < MERE_WALK_VECTORS; v++) {
                sums[v] += load(own + v * VECTOR) * load(own + v * VECTOR);
            }
        }
    }
    UNROLL for (size_t v = 1; v < MERE_WALK_VECTORS; v++) {
        sums[0] += sums[v];
    }
    return sum_lanes(sums[0]);
}

MERE_DEFINE_KERNELS(circuit) = {
    .run = run, .step_back = step_back, .add_up = add_up, .energy = energy};
