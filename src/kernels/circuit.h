// A circuit is a network of one kind of node, f(sum of weight x signal), which is enough to state
// every layer that can be fine-tuned. These kernels run one, and take its derivatives.
#ifndef MERE_KERNELS_CIRCUIT_H
#define MERE_KERNELS_CIRCUIT_H

#include "kernels/target.h"

#define MERE_FIXED UINT32_MAX

// A node's value of `lag` steps ago, which is 0 before the first step.
typedef struct {
    uint32_t node, lag;
} mere_signal;

typedef struct {
    mere_signal from;    // if its lag is 0, an earlier node
    uint32_t parameter;  // or MERE_FIXED
    float factor;        // on the parameter, which gives the weight
    double weight;
} mere_link;

typedef struct {
    size_t first, end;  // its links
    mere_activation function;
    bool squared;  // f is the square instead
    bool given;    // its values come from outside
    bool neural;   // it depends on neurons
} mere_node;

typedef struct {
    mere_node *nodes;
    mere_link *links;
    size_t node_count, link_count;
    size_t longest_lag;
} mere_circuit;

enum {
    MERE_RUN_VECTORS = 2,   // of streams that run side by side
    MERE_WALK_VECTORS = 4,  // of outputs whose derivatives are taken side by side
    MERE_WALK_LINKS = 3,    // of one node, whose derivatives are summed together
};

// Offsets are in reals, from the start of the present step.
typedef struct {
    size_t offset;  // of the reader's derivatives
    float weight;
} mere_reader;

typedef struct {
    size_t node;
    size_t end;  // of its readers, which follow those of the node before
} mere_read_node;

typedef struct {
    size_t node;
    ptrdiff_t sources[MERE_WALK_LINKS];  // on the tape
    size_t columns[MERE_WALK_LINKS];
    float factors[MERE_WALK_LINKS];
} mere_link_group;

// A circuit turned round. A step of its tape holds each node's value, then each node's slope. A
// step of its derivatives is `stride` reals: for each node, one for each lane.
typedef struct {
    size_t node_count, stride;
    mere_read_node *nodes;  // those that depend on neurons, last first
    mere_reader *readers;
    mere_link_group *groups;
    size_t count, group_count;
} mere_adjoint;

typedef struct {
    // Fills in `steps` rows of values and slopes, each of them nodes x lanes, but for given nodes.
    // The values must be preceded by `longest_lag` rows. `slopes` may be NULL.
    void (*run)(const mere_circuit *circuit, void *values, void *slopes, size_t steps);

    // One step of backpropagation, in the lanes of `run`. `ring` has a power of 2 of rows, of which
    // that of each step holds a loss's derivatives with respect to the nodes' values. This passes
    // the step's on to their sources, and adds to a vector in `sums` for each link.
    void (*propagate)(const mere_circuit *circuit, const void *values, void *ring,
                      size_t ring_steps, size_t step, void *sums);

    // Adds those sums to the derivatives with respect to the parameters.
    void (*collect)(const mere_circuit *circuit, const void *sums, double *gradient);

    // Works out one step of derivatives with respect to each node's sum, from the steps after it.
    // If `seeded`, the step comes holding direct derivatives with respect to the nodes' values.
    void (*step_back)(const mere_adjoint *adjoint, const void *tape, void *derivatives,
                      bool seeded);

    // Adds what `steps` steps contribute to the derivative of each lane in each column of `sums`.
    void (*add_up)(const mere_adjoint *adjoint, const void *tape, const void *derivatives,
                   size_t steps, void *sums);

    // The sum of the squares of the derivatives in `steps` steps.
    double (*energy)(const mere_adjoint *adjoint, const void *derivatives, size_t steps);
} mere_circuit_kernels;

MERE_DECLARE_KERNELS(circuit)

#endif
