// Ranks a model's units by what they add to a ridge fit for their work, by backward elimination.
#ifndef MERE_CLASSIFY_RANK_H
#define MERE_CLASSIFY_RANK_H

#include "classify/units.h"
#include "readout/leave_one_out.h"

typedef struct {
    size_t *order;  // the best first
    size_t count;
} mere_ranking;

// Ranks the units whose features the design has. Elimination stops at `fewest` features, so the
// order among those is rough. The caller frees the order, even after a failure.
mere_status mere_rank(const mere_design *design, const mere_units *units, size_t fewest,
                      mere_ranking *ranking);

// Marks the features of each unit, in order, that still fits within the limit; or if none does,
// those of the smallest. Gives what it took.
mere_extent mere_take_best(const mere_ranking *ranking, const mere_units *units, mere_extent limit,
                           bool *kept);

#endif
