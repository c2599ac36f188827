// A model's circuit, run over the pieces of a subset side by side.
#ifndef MERE_FINETUNE_FORWARD_H
#define MERE_FINETUNE_FORWARD_H

#include "finetune/split.h"
#include "layers/trace.h"

typedef struct {
    const mere_tracer *tracer;
    const mere_subset *subset;
    mere_target target;
    size_t features;
    double *factors;  // on each feature, after which all are penalised alike

    uint32_t *given_nodes;
    size_t given_count;
    double *given;   // a row of their values for each step, piece after piece
    size_t *starts;  // each piece's first step, and then the number of steps

    int workers;
    size_t room;  // reals for each worker
    double *rooms;
} mere_forward;

// `tracer` is that of the model, and must not be blocked. Release it even after a failure.
mere_status mere_forward_init(mere_forward *forward, const mere_model *model,
                              const mere_tracer *tracer, const mere_subset *subset);
void mere_forward_release(mere_forward *forward);

// The root mean square of the index-th given node.
double mere_forward_size_of(const mere_forward *forward, size_t index);

// Where a piece's first step is on a tape, in floats; past the last piece, the tape's length. Each
// piece is preceded by zeros for the longest lag.
static inline size_t mere_tape_start(const mere_forward *forward, size_t piece) {
    const mere_circuit *circuit = &forward->tracer->circuit;
    return (forward->starts[piece] + (piece + 1) * circuit->longest_lag) * 2 * circuit->node_count;
}

// Every other piece that has its whole lead starts with neurons set at random. A network that had
// grown a second stable state would show it, and so fine-tuning does not grow one. This writes such
// a piece's step before the first, whose nodes are `lanes` reals apart.
void mere_forward_scramble(const mere_forward *forward, size_t piece, mere_target target,
                           void *before, size_t lanes);

// Writes the features of each scored row, times their factors. `tape` may be NULL.
void mere_forward_run(const mere_forward *forward, double *features, float *tape);

#endif
