// Readouts: the trained last layer of a model.
#ifndef MERE_READOUTS_H
#define MERE_READOUTS_H

#include "spec.h"

// y = W z + bias, fitted by ridge regression.
typedef struct {
    const char *written;
    double penalty;
    mere_spec *penalty_scale;
    size_t favoured;
    bool intercept;
    bool bounded;
    bool residual;
    size_t residual_from;
    size_t inputs, outputs;
    mere_spec *weights, *bias;
} mere_ridge_options;
#define mere_ridge(...) MERE_SPEC(ridge, #__VA_ARGS__, __VA_ARGS__)

// The same, learned row by row by recursive least squares. With output feedback, that is FORCE.
typedef struct {
    const char *written;
    double penalty, forgetting;
    bool intercept;
    size_t inputs, outputs;
    mere_spec *weights, *bias;
} mere_rls_options;
#define mere_rls(...) MERE_SPEC(rls, #__VA_ARGS__, __VA_ARGS__)

// The same, learned row by row by least mean squares, which is the delta rule.
typedef struct {
    const char *written;
    double rate;
    bool intercept;
    size_t inputs, outputs;
    mere_spec *weights, *bias;
} mere_lms_options;
#define mere_lms(...) MERE_SPEC(lms, #__VA_ARGS__, __VA_ARGS__)

typedef enum {
    MERE_KERNEL_RBF,         // exp(-gamma |s - z|^2)
    MERE_KERNEL_LINEAR,      // s z
    MERE_KERNEL_POLYNOMIAL,  // (gamma s z + offset)^degree
    MERE_KERNEL_SIGMOID,     // tanh(gamma s z + offset)
} mere_svr_kernel;

// y = W K(support vectors, z) + bias, fitted by support-vector regression. Fitting needs a build
// with LIBSVM, whose printing it turns off for the whole process; running and export do not.
typedef struct {
    const char *written;
    double cost, epsilon, nu;
    mere_svr_kernel kernel;
    double gamma, offset;
    size_t degree;
    double tolerance;
    size_t inputs, outputs;
    mere_spec *support_vectors, *weights, *bias;
} mere_svr_options;
#define mere_svr(...) MERE_SPEC(svr, #__VA_ARGS__, __VA_ARGS__)

#endif
