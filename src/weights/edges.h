// A sparse matrix under construction: entries in any order, a later one replacing an earlier one.
#ifndef MERE_WEIGHTS_EDGES_H
#define MERE_WEIGHTS_EDGES_H

#include "linalg/matrix.h"

typedef struct {
    uint32_t row, column;
    double value;
} mere_edge;

// Starts as zeros.
typedef struct {
    mere_edge *items;
    size_t count, room;
    bool failed;  // memory was short, which mere_edges_finish reports
} mere_edges;

void mere_edges_add(mere_edges *edges, size_t row, size_t column, double value);

// Releases the edges, and returns their matrix; NULL when memory is short.
mere_matrix *mere_edges_finish(mere_edges *edges, size_t rows, size_t cols);

#endif
