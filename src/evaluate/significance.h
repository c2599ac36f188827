// Tells a real gain in validation from luck.
#ifndef MERE_EVALUATE_SIGNIFICANCE_H
#define MERE_EVALUATE_SIGNIFICANCE_H

#include "data/folds.h"

// The share of the mean square error that chance alone may win or lose on so many rows.
double mere_noise_share(size_t rows);

// The ratio of mean square errors below which a gain on so many rows is more than chance. The best
// of many candidates is luckier than one, so it allows for the noise twice.
double mere_real_gain_ratio(size_t rows);

// Whether an NRMSE on so many neighbouring rows is above another by more than chance.
bool mere_loss_is_real(double after, double before, size_t rows);

// Whether an accuracy on so many cases is below another by two standard errors.
bool mere_accuracy_fell(double after, double before, size_t cases);

// Whether the folds' errors have fallen by that much, and risen in no fold beyond the noise.
bool mere_gain_is_real(const double *next, const double *best, size_t rows);

// How the folds' finite errors compare with others: the worse of their median ratio and their
// geometric mean, so that one rare event can neither carry a change nor be overlooked.
double mere_error_ratio(const double *next, const double *best);

// Like the sum of the folds' errors, but by their geometric mean, so that one burst in the data
// does not decide alone.
double mere_typical_error(const double *folds);

// Whether the folds' mean gain is over twice their scatter. Where a few rare events make up the
// error, chance is far larger than the number of rows suggests, and only the scatter shows it.
bool mere_gain_is_consistent(const double *next, const double *best);

#endif
