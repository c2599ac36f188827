// Lyapunov exponents of a model, and the Kaplan-Yorke dimension.
#ifndef MERE_LYAPUNOV_H
#define MERE_LYAPUNOV_H

#include "model.h"

enum { MERE_MOST_EXPONENTS = 256 };

typedef enum {
    MERE_LYAPUNOV_AUTO,         // the closed loop, if the model's outputs are its next inputs
    MERE_LYAPUNOV_CLOSED_LOOP,  // of the dynamics that the model has learned
    MERE_LYAPUNOV_DRIVEN,       // conditional on the inputs: all below 0 if the reservoir forgets
} mere_lyapunov_mode;

// Each may be 0, for the default.
typedef struct {
    mere_lyapunov_mode mode;
    size_t count;  // of the largest exponents; one for each output, but from 3 to 32
    size_t steps;  // of a closed loop; 50,000, or fewer for a large model
    double dt;     // the time between rows; 1
    const mere_progress *progress;
} mere_lyapunov_options;

typedef struct {
    bool driven;
    size_t count, steps;

    // Falling, for each unit of time, and their standard errors. One is -infinity if a step shrinks
    // its direction too much to measure.
    double exponents[MERE_MOST_EXPONENTS], errors[MERE_MOST_EXPONENTS];

    double dimension;  // NaN if it takes more exponents, since these sum to 0 or more
} mere_lyapunov_report;

// Drives the model from rest with rows x inputs. A closed loop then goes on from the last row,
// whose known inputs stay as they are. `options` may be NULL.
MERE_API mere_status mere_lyapunov(const mere_model *model, size_t rows, const double *inputs,
                                   const mere_lyapunov_options *options,
                                   mere_lyapunov_report *report);

#endif
