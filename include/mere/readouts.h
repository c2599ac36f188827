// Readouts: the trained last layer of a model.
#ifndef MERE_READOUTS_H
#define MERE_READOUTS_H

#include "spec.h"

// clang-format off
typedef enum {
    MERE_SOLVER_AUTO,        // the orthogonal one where it helps
    MERE_SOLVER_GRAM,        // the normal equations
    MERE_SOLVER_ORTHOGONAL,  // a QR factorisation, which is slower and keeps twice the digits
} mere_solver;

// y = W z + bias, fitted by ridge regression.
#define MERE_FIELDS_ridge(X)                                                                       \
    X(double, penalty) X(mere_spec *, penalty_scale) X(size_t, favoured) X(bool, intercept)        \
    X(bool, bounded) X(bool, residual) X(size_t, residual_from) X(size_t, inputs)                  \
    X(size_t, outputs) X(mere_spec *, weights) X(mere_spec *, bias) X(mere_solver, solver)         \
    X(double, margin)
typedef MERE_STRUCT(ridge) mere_ridge_options;
#define mere_ridge(...) MERE_SPEC(ridge, __VA_ARGS__)

// The same, learned row by row by recursive least squares. With output feedback, that is FORCE.
#define MERE_FIELDS_rls(X)                                                                         \
    X(double, penalty) X(double, forgetting) X(bool, intercept) X(size_t, inputs)                  \
    X(size_t, outputs) X(mere_spec *, weights) X(mere_spec *, bias)
typedef MERE_STRUCT(rls) mere_rls_options;
#define mere_rls(...) MERE_SPEC(rls, __VA_ARGS__)

// The same, learned row by row by least mean squares, which is the delta rule.
#define MERE_FIELDS_lms(X)                                                                         \
    X(double, rate) X(bool, intercept) X(size_t, inputs) X(size_t, outputs)                        \
    X(mere_spec *, weights) X(mere_spec *, bias)
typedef MERE_STRUCT(lms) mere_lms_options;
#define mere_lms(...) MERE_SPEC(lms, __VA_ARGS__)

typedef enum {
    MERE_KERNEL_RBF,         // exp(-gamma |s - z|^2)
    MERE_KERNEL_LINEAR,      // s z
    MERE_KERNEL_POLYNOMIAL,  // (gamma s z + offset)^degree
    MERE_KERNEL_SIGMOID,     // tanh(gamma s z + offset)
} mere_svr_kernel;

// y = W K(support vectors, z) + bias, fitted by support-vector regression. Fitting needs a build
// with LIBSVM, whose printing it turns off for the whole process; running and export do not.
#define MERE_FIELDS_svr(X)                                                                         \
    X(double, cost) X(double, epsilon) X(double, nu) X(mere_svr_kernel, kernel) X(double, gamma)   \
    X(double, offset) X(size_t, degree) X(double, tolerance) X(size_t, inputs) X(size_t, outputs)  \
    X(mere_spec *, support_vectors) X(mere_spec *, weights) X(mere_spec *, bias)
typedef MERE_STRUCT(svr) mere_svr_options;
#define mere_svr(...) MERE_SPEC(svr, __VA_ARGS__)

#endif
