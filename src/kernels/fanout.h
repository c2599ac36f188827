// A weight matrix stored by source, so that a step touches only the columns that fired.
#ifndef MERE_KERNELS_FANOUT_H
#define MERE_KERNELS_FANOUT_H

#include "base/error.h"
#include "kernels/target.h"

enum {
    MERE_BURST = 8,  // each source's slots are padded with zeros to a multiple of this
    MERE_MOST_PARTS = 16,
    MERE_TILE = 16,  // neurons that are updated together: a whole number of any target's vectors
};

// The targets are cut into parts, each of which one thread can fill. Within part p, source j owns
// the slots from starts[p * sources + j] up to the next start. A dense fanout has neither starts
// nor places: there each source has a weight for every target, up to the end of the last tile.
typedef struct {
    size_t sources, parts, part_rows;
    uint32_t *starts;
    void *weights;
    void *places;  // where each slot adds, from its part's origin: uint32_t if `wide`, or uint16_t
    bool wide;
    size_t origins[MERE_MOST_PARTS + 1];
} mere_fanout;

typedef struct {
    mere_array matrix;  // if dense, its zeros are left out
    size_t part_rows;   // a multiple of MERE_TILE

    // Entry k of row i adds to place i, or to first_places[i] + k * MERE_TILE if this is given.
    // It then goes on to the end of the last tile, and one further.
    const uint32_t *first_places;
    uint32_t *slots;  // if given, receives each entry's slot
} mere_fanout_source;

// The caller releases the fanout, even after a failure.
mere_status mere_fanout_init(mere_fanout *fanout, mere_target target,
                             const mere_fanout_source *source);
void mere_fanout_release(mere_fanout *fanout);

static inline size_t mere_fanout_slots(const mere_fanout *fanout) {
    return fanout->starts[fanout->parts * fanout->sources];
}

static inline size_t mere_fanout_place(const mere_fanout *fanout, size_t part, size_t slot) {
    return fanout->origins[part] + (fanout->wide ? ((const uint32_t *)fanout->places)[slot]
                                                 : ((const uint16_t *)fanout->places)[slot]);
}

#endif
