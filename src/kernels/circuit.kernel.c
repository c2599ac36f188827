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

INLINE const real *source_of(const mere_link *link, const real *values, size_t node_count) {
    return values - link->from.lag * node_count * RUN_LANES + link->from.node * RUN_LANES;
}

INLINE void sum_links(const mere_circuit *circuit, const mere_node *node, const real *values,
                      vec *sums) {
    for (const mere_link *l = circuit->links + node->first; l < circuit->links + node->end; l++) {
        const real *from = source_of(l, values, circuit->node_count);
        UNROLL for (size_t v = 0; v < MERE_RUN_VECTORS; v++) {
            sums[v] += (real)l->weight * load(from + v * VECTOR);
        }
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
        sum_links(circuit, &node, values, sums);
        UNROLL for (size_t v = 0; v < MERE_RUN_VECTORS; v++) {
            const vec value =
                node.squared ? sums[v] * sums[v] : vector_activation(node.function, sums[v]);
            store(values + n * RUN_LANES + v * VECTOR, value);
            if (slopes) {
                store(slopes + n * RUN_LANES + v * VECTOR, slope_of(&node, sums[v], value));
            }
        }
    }
}

static void run(const mere_circuit *circuit, void *values, void *slopes, size_t steps) {
    const size_t stride = circuit->node_count * RUN_LANES;
    for (size_t t = 0; t < steps; t++) {
        run_step(circuit, (real *)values + t * stride, slopes ? (real *)slopes + t * stride : NULL);
    }
}

// Derivatives fade as they go back, and many processors are slow on subnormal numbers.
INLINE vec without_dust(vec value) {
    const vec dust = splat((real)1e-20);
    return pick((vec_bits)(value < dust) & (vec_bits)(value > -dust), splat(0), value);
}

static void propagate(const mere_circuit *circuit, const void *values, void *ring,
                      size_t ring_steps, size_t step, void *sums) {
    const size_t count = circuit->node_count;
    const mere_link *links = circuit->links;
    for (size_t n = count; n-- > 0;) {
        const mere_node node = circuit->nodes[n];
        const real *own = (real *)ring + ((step & (ring_steps - 1)) * count + n) * RUN_LANES;
        vec inner[MERE_RUN_VECTORS] = {{0}};
        if (node.squared) {
            sum_links(circuit, &node, values, inner);
        }
        vec pull[MERE_RUN_VECTORS];
        UNROLL for (size_t v = 0; v < MERE_RUN_VECTORS; v++) {
            // but for a square, the value has the sign of the sum wherever that matters
            const vec value = load((const real *)values + n * RUN_LANES + v * VECTOR);
            pull[v] = without_dust(load(own + v * VECTOR) *
                                   slope_of(&node, node.squared ? inner[v] : value, value));
        }
        for (size_t k = node.first; k < node.end; k++) {
            const mere_link link = links[k];
            const real *from = source_of(&link, values, count);
            real *to =
                (real *)ring +
                (((step - link.from.lag) & (ring_steps - 1)) * count + link.from.node) * RUN_LANES;
            vec sum = load((real *)sums + k * VECTOR);
            UNROLL for (size_t v = 0; v < MERE_RUN_VECTORS; v++) {
                sum += pull[v] * load(from + v * VECTOR);
                store(to + v * VECTOR, load(to + v * VECTOR) + (real)link.weight * pull[v]);
            }
            store((real *)sums + k * VECTOR, sum);
        }
    }
}

static void collect(const mere_circuit *circuit, const void *sums, double *gradient) {
    for (size_t k = 0; k < circuit->link_count; k++) {
        const mere_link *link = &circuit->links[k];
        if (link->parameter != MERE_FIXED) {
            gradient[link->parameter] +=
                link->factor * sum_lanes(load((const real *)sums + k * VECTOR));
        }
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
            store(sum + v * VECTOR,
                  load(sum + v * VECTOR) + (real)group->factors[k] * totals[k][v]);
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

MERE_DEFINE_KERNELS(circuit) = {.run = run,
                                .propagate = propagate,
                                .collect = collect,
                                .step_back = step_back,
                                .add_up = add_up,
                                .energy = energy};
