// Sums of products over rows of features and targets: all that a linear fit needs of those rows.
//
// A row is [features; 1; targets], less a fixed shift near the rows' mean, so that centring the
// sums afterwards cancels no digits.
#ifndef MERE_TRAIN_MOMENTS_H
#define MERE_TRAIN_MOMENTS_H

#include "base/error.h"

// So many rows at once let their products run at full speed.
enum { MERE_GRAM_BATCH = 512 };

typedef struct {
    size_t features, outputs;
    size_t width;     // of a row
    double *shift;    // width, with 0 under the 1; the three arrays are one block that starts here
    double *squares;  // the sum of each target's squares
    double *gram;     // (features + 1) x width: row[i] row[j] for j >= i
} mere_moments;

// Makes the sums of no rows. Release them even after a failure.
mere_status mere_moments_init(mere_moments *moments, size_t features, size_t outputs);
void mere_moments_release(mere_moments *moments);

// Fails unless there is memory for so many sums.
mere_status mere_moments_require(size_t count, size_t features, size_t outputs);

// Both are of one size.
void mere_moments_copy(mere_moments *to, const mere_moments *from);

// Goes back to the sums of no rows.
void mere_moments_clear(mere_moments *moments);

// The number of doubles in the block.
size_t mere_moments_size(size_t features, size_t outputs);

// Adds rows from which the shift has been taken.
void mere_moments_add_rows(mere_moments *moments, size_t count, const double *rows);

// Takes out again rows that were added.
void mere_moments_remove_rows(mere_moments *moments, size_t count, const double *rows);

// The part of mere_moments_add_rows which `gram` does not hold.
void mere_moments_add_squares(mere_moments *moments, size_t count, const double *rows);

// Adds sums of the same shape, whatever their shift.
void mere_moments_merge(mere_moments *moments, const mere_moments *other);

// Writes the mean row, which is not shifted.
void mere_moments_mean(const mere_moments *moments, double *mean);

// The sum of one entry of the shifted rows.
static inline double mere_moments_sum(const mere_moments *moments, size_t entry) {
    const size_t one = moments->features;
    return moments->gram[entry < one ? entry * moments->width + one : one * moments->width + entry];
}

static inline double mere_moments_rows(const mere_moments *moments) {
    return mere_moments_sum(moments, moments->features);
}

#endif
