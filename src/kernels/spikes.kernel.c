#include "kernels/spikes.h"
#include "kernels/simd.h"

#define TILE_VECTORS (MERE_TILE / VECTOR)

// A quiet neuron's values would decay into subnormal numbers, which are slow, and stay there.
INLINE vec flushed(vec value) {
    const vec tiny = splat((real)(MERE_BITS == 64 ? 0x1p-900 : 0x1p-80));
    return (value + tiny) - tiny;
}

// ---- Events

INLINE uint64_t nonzero_lanes(vec value) {
#if defined(__AVX512F__)
    return MERE_JOIN(X86(cmp), _mask)(value, (vec){0}, _CMP_NEQ_UQ);
#elif defined(__x86_64__)
    return (uint64_t)X86(movemask)((vec)(value != 0));
#else
    uint64_t lanes = 0;
    UNROLL for (size_t i = 0; i < VECTOR; i++) {
        lanes |= (uint64_t)(value[i] != 0) << i;
    }
    return lanes;
#endif
}

static void list(const void *plane, mere_span span, mere_events *events) {
    const real *values = plane;
    uint32_t *sources = events->sources;
    real *amounts = events->amounts;
    size_t count = 0;
    for (size_t first = span.first; first < span.end; first += 64) {
        const size_t width = span.end - first < 64 ? span.end - first : 64;
        uint64_t active = 0;
        for (size_t tile = 0; tile < width; tile += MERE_TILE) {
            uint64_t lanes = 0;
            UNROLL for (size_t i = 0; i < MERE_TILE; i += VECTOR) {
                lanes |= nonzero_lanes(load(values + first + tile + i)) << i;
            }
            active |= lanes << tile;
        }
        active &= width < 64 ? ((uint64_t)1 << width) - 1 : UINT64_MAX;
        for (; active; active &= active - 1) {
            const size_t source = first + (size_t)__builtin_ctzll(active);
            sources[count] = (uint32_t)source;
            amounts[count++] = values[source];
        }
    }
    events->count = count;
}

typedef real pair __attribute__((vector_size(2 * sizeof(real))));

// Two slots at a time spare the load ports. The first is stored last, since the second may be
// padding that names the same place.
INLINE void add_pair(real *sums, const void *places, const real *weights, size_t slot, real amount,
                     bool wide) {
    uint32_t both = 0;
    memcpy(&both, (const uint16_t *)places + slot, sizeof both);
    const size_t first = wide ? ((const uint32_t *)places)[slot] : both & UINT16_MAX;
    const size_t second = wide ? ((const uint32_t *)places)[slot + 1] : both >> 16;
    pair added;
    memcpy(&added, weights + slot, sizeof added);
    added = (pair){sums[first], sums[second]} + amount * added;
    sums[second] = added[1];
    sums[first] = added[0];
}

// While it adds one column, it fetches the one after the next.
INLINE void spread_columns(const mere_fanout *fanout, const uint32_t *starts,
                           const mere_events *events, real *restrict sums, bool wide) {
    const real *weights = fanout->weights;
    const char *places = fanout->places;
    const uint32_t *sources = events->sources;
    const size_t count = events->count;
    for (size_t e = 0; e < count; e++) {
        const real amount = ((const real *)events->amounts)[e];
        const size_t end = starts[sources[e] + 1];
        size_t coming = starts[sources[e + 2 < count ? e + 2 : e]];
        for (size_t slot = starts[sources[e]]; slot < end; slot += MERE_BURST) {
            __builtin_prefetch(places + coming * (wide ? sizeof(uint32_t) : sizeof(uint16_t)));
            __builtin_prefetch(weights + coming);
            coming += MERE_BURST;
            UNROLL for (size_t k = 0; k < MERE_BURST; k += 2) {
                add_pair(sums, places, weights, slot + k, amount, wide);
            }
        }
    }
}

enum { COLUMNS_AT_ONCE = 4 };

// Adds `count` whole columns in one pass, from event `first` on.
INLINE void add_columns(const mere_fanout *fanout, size_t part, const mere_events *events,
                        size_t first, size_t count, real *restrict sums) {
    const size_t origin = fanout->origins[part];
    const real *columns[COLUMNS_AT_ONCE];
    real amounts[COLUMNS_AT_ONCE];
    UNROLL for (size_t k = 0; k < count; k++) {
        columns[k] = (const real *)fanout->weights + origin +
                     events->sources[first + k] * fanout->origins[fanout->parts];
        amounts[k] = ((const real *)events->amounts)[first + k];
    }
    for (size_t i = 0, end = fanout->origins[part + 1] - origin; i < end; i += VECTOR) {
        vec sum = load(sums + i);
        UNROLL for (size_t k = 0; k < count; k++) {
            sum += amounts[k] * load(columns[k] + i);
        }
        store(sums + i, sum);
    }
}

static void spread_densely(const mere_fanout *fanout, size_t part, const mere_events *events,
                           real *sums) {
    size_t e = 0;
    for (; e + COLUMNS_AT_ONCE <= events->count; e += COLUMNS_AT_ONCE) {
        add_columns(fanout, part, events, e, COLUMNS_AT_ONCE, sums);
    }
    for (; e < events->count; e++) {
        add_columns(fanout, part, events, e, 1, sums);
    }
}

static void spread(const mere_fanout *fanout, size_t part, const mere_events *events, void *sums) {
    if (!fanout->starts) {
        spread_densely(fanout, part, events, sums);
    } else if (fanout->wide) {
        spread_columns(fanout, fanout->starts + part * fanout->sources, events, sums, true);
    } else {
        spread_columns(fanout, fanout->starts + part * fanout->sources, events, sums, false);
    }
}

// ---- Filters

static void filter(const mere_filters *filters, void *planes, const void *in, void *out,
                   mere_span span) {
    const size_t count = filters->count;
    for (size_t i = span.first; i < span.end; i += MERE_TILE) {
        vec sums[TILE_VECTORS] = {0};
        real *x = (real *)planes + i;
        for (size_t m = 0; m < count; m++, x += span.stride) {
            const vec keep = splat((real)filters->keep[m]);
            const vec gain = splat((real)filters->gain[m]);
            UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
                const vec given = load((const real *)in + i + v * VECTOR);
                const vec next = flushed(keep * load(x + v * VECTOR) + gain * given);
                store(x + v * VECTOR, next);
                sums[v] += next;
            }
        }
        if (out) {
            UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
                store((real *)out + i + v * VECTOR, sums[v]);
            }
        }
    }
}

static void discharge(const uint32_t *first_places, const void *keep, void *charges, void *sums,
                      mere_span span) {
    for (size_t i = span.first; i < span.end; i += MERE_TILE) {
        vec totals[TILE_VECTORS] = {0};
        const size_t end = first_places[i + MERE_TILE];
        for (size_t place = first_places[i]; place < end; place += MERE_TILE) {
            UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
                const size_t at = place + v * VECTOR;
                const vec charge = load((real *)charges + at);
                totals[v] += charge;
                store((real *)charges + at, flushed(charge * load((const real *)keep + at)));
            }
        }
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            real *sum = (real *)sums + i + v * VECTOR;
            store(sum, load(sum) + totals[v]);
        }
    }
}

// ---- Fractional memory

INLINE const real *lagged(const mere_recall *recall, const real *ring, size_t row, size_t lag,
                          size_t stride) {
    return ring + (row >= lag ? row - lag : row + recall->rows - lag) * stride;
}

// A mode loses a share of itself, since the share that it keeps would round to nearly 1.
INLINE void add_modes(vec *totals, const mere_recall *recall, const real *entering,
                      const real *leaving, real *modes, size_t stride) {
    for (size_t m = 0, count = recall->modes; m < count; m++, modes += stride) {
        const vec loss = splat((real)recall->mode[m].loss);
        const vec left = splat((real)recall->mode[m].leaving);
        const vec weight = splat((real)recall->mode[m].weight);
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            const vec change = load(entering + v * VECTOR) - left * load(leaving + v * VECTOR);
            const vec mode = load(modes + v * VECTOR);
            const vec next = mode + (change - loss * mode);
            store(modes + v * VECTOR, next);
            totals[v] += weight * next;
        }
    }
}

static void recall_rows(const mere_recall *recall, const void *ring, size_t row, void *modes,
                        double scale, void *sums, mere_span span) {
    const real *past[MERE_MOST_DIRECT_LAGS];
    const size_t direct = recall->direct;
    for (size_t k = 0; k < direct; k++) {
        past[k] = lagged(recall, ring, row, k + 1, span.stride);
    }
    const real *entering = lagged(recall, ring, row, direct + 1, span.stride);
    const real *leaving = lagged(recall, ring, row, recall->lags + 1, span.stride);
    for (size_t i = span.first; i < span.end; i += MERE_TILE) {
        vec totals[TILE_VECTORS] = {0};
        add_modes(totals, recall, entering + i, leaving + i, (real *)modes + i, span.stride);
        for (size_t k = direct; k-- > 0;) {
            UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
                totals[v] += (real)recall->weights[k] * load(past[k] + i + v * VECTOR);
            }
        }
        UNROLL for (size_t v = 0; v < TILE_VECTORS; v++) {
            real *sum = (real *)sums + i + v * VECTOR;
            store(sum, flushed((real)scale * load(sum) + totals[v]));
        }
    }
}

// ---- Neurons

INLINE void fire_span(const mere_membrane *shared, const mere_firing *given, mere_span span,
                      bool plain) {
    // copies, which the stores below cannot be thought to change
    const mere_membrane membrane = *shared;
    const mere_firing at = *given;
    const vec zero = {0};
    const vec reset = splat((real)membrane.reset);
    for (size_t i = span.first; i < span.end; i += VECTOR) {
        const vec old = load((real *)at.voltages + i);
        const vec current = load((const real *)at.input + i) + load((const real *)at.current + i);
        vec next = flushed(load((real *)membrane.keep + i) * old +
                           ((real)membrane.gain * current + (real)membrane.offset));
        vec_bits fired = (vec_bits)(next >= (real)membrane.threshold);
        if (!plain && at.waits) {
            const vec wait = load((real *)at.waits + i);
            const vec_bits waiting = (vec_bits)(wait > zero);
            fired &= ~waiting;
            next = membrane.clamped ? pick(waiting, reset, next) : next;
            store((real *)at.waits + i,
                  pick(fired, splat((real)membrane.wait), at_least(wait - 1, zero)));
        }
        next = pick(fired, reset, next);
        const vec flags = pick(fired, splat(1), zero);
        store((real *)at.voltages + i, next);
        store((real *)at.flags + i, flags);
        store((real *)at.counts + i, at.recount ? flags : load((real *)at.counts + i) + flags);
        if (!plain && at.record) {
            store((real *)at.record + i,
                  next - (real)membrane.record_old * old - (real)membrane.record_shift);
        }
    }
}

static void fire(const mere_membrane *membrane, const mere_firing *firing, mere_span span) {
    if (firing->waits || firing->record) {
        fire_span(membrane, firing, span, false);
    } else {
        fire_span(membrane, firing, span, true);
    }
}

static void add(void *to, const void *a, const void *b, mere_span span) {
    for (size_t i = span.first; i < span.end; i += VECTOR) {
        store((real *)to + i,
              load((real *)to + i) + load((const real *)a + i) + load((const real *)b + i));
    }
}

static void show(void *restrict out, const void *values, const void *voltages, mere_span span) {
    for (size_t i = span.first; i < span.end; i++) {
        ((real *)out)[i] = ((const real *)values)[i] + 0 * ((const real *)voltages)[i];
    }
}

MERE_DEFINE_KERNELS(spikes) = {.list = list,
                               .spread = spread,
                               .filter = filter,
                               .discharge = discharge,
                               .recall = recall_rows,
                               .fire = fire,
                               .add = add,
                               .show = show};
