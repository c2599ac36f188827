// The stages of a spiking population's micro step, for one stream.
//
// A plane is one real for each neuron, padded to whole tiles. Each stage works on a span of the
// neurons, and its pointers are those of whole planes.
#ifndef MERE_KERNELS_SPIKES_H
#define MERE_KERNELS_SPIKES_H

#include "kernels/fanout.h"

enum { MERE_MOST_FILTERS = 64, MERE_MOST_DIRECT_LAGS = 48, MERE_MOST_MODES = 48 };

typedef struct {
    size_t first, end;  // `first` starts a tile, and the tile that `end` falls in is done whole
    size_t stride;      // reals from one plane to the next
} mere_span;

// The sources that are active, and by how much.
typedef struct {
    size_t count;
    uint32_t *sources;
    void *amounts;
} mere_events;

// x[m] = keep[m] x[m] + gain[m] in, and the output is the sum over m.
typedef struct {
    size_t count;
    double keep[MERE_MOST_FILTERS], gain[MERE_MOST_FILTERS];
} mere_filters;

// A weighted sum over the last `lags` rows of a ring. The first weights are given one by one. The
// rest are a sum of exponentials, each with a plane that takes in a row after the direct lags and
// lets go of it after the last.
typedef struct {
    size_t lags, direct, modes;
    size_t rows;  // of the ring
    double weights[MERE_MOST_DIRECT_LAGS];
    struct {
        double loss, leaving, weight;
    } mode[MERE_MOST_MODES];
} mere_recall;

// V' = keep V + gain I + offset, and a neuron with V' >= threshold fires unless it is waiting.
typedef struct {
    void *keep;  // a plane
    double gain, offset, threshold, reset;
    double wait;                      // the micro steps for which a spike makes a neuron wait
    bool clamped;                     // a waiting neuron stays at the reset voltage
    double record_old, record_shift;  // the record is V' - record_old V - record_shift
} mere_membrane;

typedef struct {
    void *voltages, *flags, *counts;
    void *waits, *record;         // may be NULL
    const void *input, *current;  // I is their sum
    bool recount;                 // the counts start from 0
} mere_firing;

typedef struct {
    // Lists the values from `first` to `end` that are not zero.
    void (*list)(const void *values, mere_span span, mere_events *events);

    // Adds the events' columns to one part, whose origin `sums` points at.
    void (*spread)(const mere_fanout *fanout, size_t part, const mere_events *events, void *sums);

    // `out` may be `in`, or NULL.
    void (*filter)(const mere_filters *filters, void *planes, const void *in, void *out,
                   mere_span span);

    // Adds up each neuron's charges into `sums`, then lets them decay. The charges of a tile are
    // interleaved, from first_places of its first neuron up to that of the next tile.
    void (*discharge)(const uint32_t *first_places, const void *keep, void *charges, void *sums,
                      mere_span span);

    // sums = scale sums + the recalled rows; `row` is the one that this micro step will write.
    void (*recall)(const mere_recall *recall, const void *ring, size_t row, void *modes,
                   double scale, void *sums, mere_span span);

    void (*fire)(const mere_membrane *membrane, const mere_firing *firing, mere_span span);

    // to += a + b
    void (*add)(void *to, const void *a, const void *b, mere_span span);

    // Copies exactly `first` to `end`, but gives NaN wherever the voltage is not finite.
    void (*show)(void *out, const void *values, const void *voltages, mere_span span);
} mere_spikes_kernels;

MERE_DECLARE_KERNELS(spikes)

#endif
