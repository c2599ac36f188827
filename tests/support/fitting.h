// What the tests of fitting share.
#ifndef TESTS_SUPPORT_FITTING_H
#define TESTS_SUPPORT_FITTING_H

#include "support/models.h"

// What the model's last layer holds under that name.
const double *readout_values(const mere_model *model, const char *name);

// The two readouts have the same weights and bias.
void assert_same_readout(const mere_model *got, const mere_model *wanted, double tolerance);

// The chaotic first coordinate of the Hénon map, with uniform noise of that size on each value. The
// caller frees it.
double *henon_series(size_t rows, double noise_size);

// A progress callback that cancels at once.
extern const mere_progress cancelling;

#endif
