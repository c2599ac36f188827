// Turns a classifier's outputs into probabilities, and gives rare classes their chance.
#ifndef MERE_CLASSIFY_CALIBRATE_H
#define MERE_CLASSIFY_CALIBRATE_H

#include "data/examples.h"

// The probabilities are the softmax of sharpness x (outputs + offsets). This finds those that make
// the labels likeliest, from the estimates for the first `count` distinct examples by fits that did
// not see them. It adds the offsets to the estimates.
mere_status mere_calibrate_classes(const mere_examples *examples, size_t count, double *estimates,
                                   double *offsets, double *sharpness);

#endif
