// Sums of products over rows of features and targets: all that a linear fit needs of those rows.
//
// A row is [features; 1; targets], less a fixed shift near the rows' mean, so that centring the
// sums afterwards cancels no digits.
#ifndef MERE_READOUT_GRAM_H
#define MERE_READOUT_GRAM_H

#include "readout/gram_sums.h"

// So many rows at once let their products run at full speed.
enum { MERE_GRAM_BATCH = 512 };

// Makes the sums of no rows. Release them even after a failure.
mere_status mere_gram_sums_init(mere_gram_sums *sums, size_t features, size_t outputs);
mere_status mere_gram_sums_init_as(mere_gram_sums *sums, size_t features, size_t outputs,
                                   bool factored);
void mere_gram_sums_release(mere_gram_sums *sums);

// Fails unless there is memory for so many sums.
mere_status mere_gram_sums_require(size_t count, size_t features, size_t outputs);

// Both are of one size.
void mere_gram_sums_copy(mere_gram_sums *to, const mere_gram_sums *from);

// Goes back to the sums of no rows.
void mere_gram_sums_clear(mere_gram_sums *sums);

// The number of doubles in the block.
size_t mere_gram_sums_size(size_t features, size_t outputs);

// Adds rows from which the shift has been taken.
void mere_gram_sums_add_rows(mere_gram_sums *sums, size_t count, const double *rows);

// Takes out again rows that were added. This and the next are not for factored sums.
void mere_gram_sums_remove_rows(mere_gram_sums *sums, size_t count, const double *rows);

// The part of mere_gram_sums_add_rows which `gram` does not hold.
void mere_gram_sums_add_squares(mere_gram_sums *sums, size_t count, const double *rows);

// Adds sums of the same shape and form, whatever their shift.
void mere_gram_sums_merge(mere_gram_sums *sums, const mere_gram_sums *other);

// Writes the mean row, which is not shifted.
void mere_gram_sums_mean(const mere_gram_sums *sums, double *mean);

// The sum of one entry of the shifted rows, and that of its squares.
double mere_gram_sums_sum(const mere_gram_sums *sums, size_t entry);
double mere_gram_sums_squares(const mere_gram_sums *sums, size_t entry);

static inline double mere_gram_sums_rows(const mere_gram_sums *sums) {
    return mere_gram_sums_sum(sums, sums->features);
}

#endif
