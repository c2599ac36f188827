// A matrix seen as a graph, with an edge from row to column for each entry that is not zero.
#ifndef MERE_LINALG_GRAPH_H
#define MERE_LINALG_GRAPH_H

#include "linalg/matrix.h"

// Keeps the form, and leaves each row's columns in rising order. NULL when memory is short.
mere_matrix *mere_matrix_transpose(const mere_matrix *matrix);

// Calls `visit` with the sparse diagonal block of each strongly connected component, its nodes in
// their original order, until a call fails. The blocks' eigenvalues are the matrix's.
typedef mere_status (*mere_block_visitor)(mere_matrix *block, void *context);
mere_status mere_each_component(const mere_matrix *matrix, mere_block_visitor visit, void *context);

// The number of edges from node 0 to the node farthest from it.
mere_status mere_graph_depth(const mere_matrix *matrix, size_t *depth);

#endif
