// The inside of a mere_sums.
#ifndef MERE_READOUT_SUMS_H
#define MERE_READOUT_SUMS_H

#include "readout/gram.h"

// Part m < outputs holds the rows that have target m but lack some other, and the last part holds
// the complete rows. A part has no memory until it has rows.
struct mere_sums {
    uint64_t fingerprint;
    size_t features, outputs;
    size_t rows;
    bool factored;
    mere_gram_sums parts[];
};

mere_status mere_sums_create(uint64_t fingerprint, size_t features, size_t outputs, bool factored,
                             mere_sums **sums);

static inline mere_status mere_sums_init_part(const mere_sums *sums, mere_gram_sums *part) {
    return mere_gram_sums_init_as(part, sums->features, sums->outputs, sums->factored);
}

#endif
