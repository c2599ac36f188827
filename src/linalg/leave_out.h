// Leave-one-out cross-validation of ridge regression, in closed form from the rows' inner products
// (Rifkin and Lippert 2007). Only the upper triangle of a kernel is read or written.
#ifndef MERE_LINALG_LEAVE_OUT_H
#define MERE_LINALG_LEAVE_OUT_H

#include "base/error.h"

// kernel[i][j] = row i . row j, for n rows of `width` values that are `stride` apart.
void mere_kernel_of(size_t n, size_t width, size_t stride, const double *rows, double *kernel);

// Writes, for `count` vectors of n targets, each target less what a fit to all the other rows
// makes of it. The fit has an intercept, and the kernel's rows and the targets must be centred. The
// kernel is destroyed. It is false if the penalty is lost in rounding.
bool mere_leave_one_out(size_t n, double *kernel, double penalty, size_t count,
                        const double *targets, double *residuals);

#endif
