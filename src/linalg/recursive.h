// The arithmetic of online least squares. Arrays are row-major.
#ifndef MERE_LINALG_RECURSIVE_H
#define MERE_LINALG_RECURSIVE_H

#include "base/error.h"
#include "kernels/sweep.h"

// y += factor W x, for an m x n matrix W.
void mere_add_product(size_t m, size_t n, double factor, const double *w, const double *x,
                      double *y);

// W += factor e x', for an m x n matrix W.
void mere_add_outer(size_t m, size_t n, double factor, const double *e, const double *x, double *w);

// Recursive least squares, a block of rows at a time, with the result of taking them one by one. It
// keeps a square root B of the inverse covariance P = B'B (Andrews 1968), since P itself soon
// stops being positive definite under rounding.
enum { MERE_RECURSIVE_BLOCK = 48 };

typedef struct {
    size_t n, outputs;
    double forgetting;
    double most_variance;  // forgetting pauses while P's mean diagonal is above this
    double *root;          // B, n x n
    double *weights;       // outputs x n

    // the block that is under way
    size_t rows;
    bool uncommitted;
    double decay;
    double *seen, *gains, *factor, *innovations;

    const mere_sweep_kernels *sweep;
    int workers;
    double *shares;  // each worker's part of one row's gains
} mere_recursive;

// Allocates the work arrays for blocks of up to `most_rows`. Release them even after a failure.
mere_status mere_recursive_init(mere_recursive *rls, size_t most_rows);
void mere_recursive_release(mere_recursive *rls);

// Updates the weights from the first rows of `count`, and returns how many it took: as many as
// rounding allows. `errors` (count x outputs) holds the targets; those of the rows taken become
// each row's target less what the weights gave just before it.
size_t mere_recursive_learn(mere_recursive *rls, size_t count, const double *rows, double *errors);

// The root lacks the rows last taken until more are, or until this is called.
void mere_recursive_commit(mere_recursive *rls);

#endif
