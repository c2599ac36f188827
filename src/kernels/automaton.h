// One generation of a one-dimensional cellular automaton, whose cells are whole-numbered reals.
#ifndef MERE_KERNELS_AUTOMATON_H
#define MERE_KERNELS_AUTOMATON_H

#include "kernels/target.h"

// `span` cells, read as a number in base `colours` with the first most significant, index `table`.
typedef struct {
    size_t colours, span;
    const uint8_t *table;
} mere_rule;

typedef struct {
    // Cell i of `out` follows from cells i to i + span - 1 of `in`.
    void (*evolve)(const mere_rule *rule, const void *in, void *out, size_t cells, size_t lanes);
} mere_automaton_kernels;

MERE_DECLARE_KERNELS(automaton)

#endif
