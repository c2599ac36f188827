// The kernels that run a circuit and take its derivatives, against their formulas.
#include "kernels/circuit.h"
#include "support/kernels.h"

#include <math.h>

enum { STEPS = 3 };

static double plain_node(const mere_node *node, double sum, double *slope) {
    const double logistic = 1 / (1 + exp(-sum));
    switch (node->function) {
    case MERE_TANH:
        *slope = 1 / (cosh(sum) * cosh(sum));
        return tanh(sum);
    case MERE_SIGMOID:
        *slope = logistic * logistic * exp(-sum);
        return logistic;
    case MERE_RELU:
        *slope = sum > 0;
        return fmax(sum, 0);
    case MERE_SOFTPLUS:
        *slope = logistic;
        return log1p(exp(sum));
    default:
        *slope = node->squared ? 2 * sum : 1;
        return node->squared ? sum * sum : sum;
    }
}

// Node 1 hears the given node 0, and itself a step ago.
static void check_node(kernel_build build, mere_activation function, bool squared) {
    mere_link links[] = {{{0, 0}, MERE_FIXED, 1, 1.5}, {{1, 1}, MERE_FIXED, 1, -0.25}};
    mere_node nodes[] = {{.given = true}, {.end = 2, .function = function, .squared = squared}};
    build.lanes = MERE_RUN_VECTORS * mere_vector_lanes(build.target);
    const mere_view values = some_view(build, 1 + STEPS, 2, 1);
    const mere_view slopes = some_view(build, STEPS, 2, 2);
    mere_circuit_for(build.target)
        ->run(&(mere_circuit){nodes, links, 2, 2, 1}, mere_view_step(&values, 1), slopes.data,
              STEPS);
    for (size_t t = 0; t < STEPS; t++) {
        for (size_t s = 0; s < build.lanes; s++) {
            const double sum = 1.5 * view_at(build, &values, t + 1, 0, s) -
                               0.25 * view_at(build, &values, t, 1, s);
            double slope = 0;
            const double value = plain_node(&nodes[1], sum, &slope);
            assert_rounded(build, view_at(build, &values, t + 1, 1, s), value);
            assert_rounded(build, view_at(build, &slopes, t, 1, s), slope);
        }
    }
}

static void runs_every_kind_of_node(kernel_build build) {
    const mere_activation functions[] = {MERE_TANH, MERE_SIGMOID, MERE_RELU, MERE_SOFTPLUS,
                                         MERE_IDENTITY};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        check_node(build, functions[i], false);
    }
    check_node(build, MERE_IDENTITY, true);
}

// Node 1 is read by itself a step later, and node 0 by node 1.
static void steps_back(kernel_build build) {
    build.lanes = MERE_WALK_VECTORS * mere_vector_lanes(build.target);
    const mere_adjoint adjoint = {
        .node_count = 2,
        .stride = 2 * build.lanes,
        .nodes = (mere_read_node[]){{1, 1}, {0, 2}},
        .readers = (mere_reader[]){{3 * build.lanes, -0.25F}, {build.lanes, 1.5F}},
        .count = 2};
    const void *tape = some_reals(build, 4, 1);
    const mere_view before = some_view(build, 2, 2, 2);
    for (size_t seeded = 0; seeded < 2; seeded++) {
        const mere_view after = some_view(build, 2, 2, 2);
        mere_circuit_for(build.target)->step_back(&adjoint, tape, after.data, seeded);
        for (size_t s = 0; s < build.lanes; s++) {
            const double second =
                real_at(build, tape, 3) * ((double)seeded * view_at(build, &before, 0, 1, s) -
                                           0.25 * view_at(build, &before, 1, 1, s));
            const double first = real_at(build, tape, 2) *
                                 ((double)seeded * view_at(build, &before, 0, 0, s) + 1.5 * second);
            assert_rounded(build, view_at(build, &after, 0, 1, s), second);
            assert_rounded(build, view_at(build, &after, 0, 0, s), first);
        }
    }
}

static void adds_up_derivatives_and_their_energy(kernel_build build) {
    build.lanes = MERE_WALK_VECTORS * mere_vector_lanes(build.target);
    mere_link_group group = {
        .node = 1, .sources = {0, 1, 3}, .columns = {2, 0, 1}, .factors = {1, -1, 1}};
    const mere_adjoint adjoint = {.node_count = 2,
                                  .stride = 2 * build.lanes,
                                  .nodes = &(mere_read_node){1, 0},
                                  .groups = &group,
                                  .count = 1,
                                  .group_count = 1};
    const void *tape = some_reals(build, 4 * (size_t)STEPS, 1);
    const mere_view derivatives = some_view(build, STEPS, 2, 2);
    const mere_view before = some_view(build, 1, MERE_WALK_LINKS, 3);
    const mere_view sums = some_view(build, 1, MERE_WALK_LINKS, 3);
    mere_circuit_for(build.target)->add_up(&adjoint, tape, derivatives.data, STEPS, sums.data);
    double energy = 0;
    for (size_t s = 0; s < build.lanes; s++) {
        for (size_t k = 0; k < MERE_WALK_LINKS; k++) {
            double sum = view_at(build, &before, 0, group.columns[k], s);
            for (size_t t = 0; t < STEPS; t++) {
                const double derivative = view_at(build, &derivatives, t, 1, s);
                sum += group.factors[k] * real_at(build, tape, 4 * t + (size_t)group.sources[k]) *
                       derivative;
                energy += k == 0 ? derivative * derivative : 0;
            }
            assert_rounded(build, view_at(build, &sums, 0, group.columns[k], s), sum);
        }
    }
    assert_rounded(build, mere_circuit_for(build.target)->energy(&adjoint, derivatives.data, STEPS),
                   energy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        one_lane_kernel_test(runs_every_kind_of_node),
        one_lane_kernel_test(steps_back),
        one_lane_kernel_test(adds_up_derivatives_and_their_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
