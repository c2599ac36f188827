#include "model/excerpt.h"

#include "base/memory.h"

#include <string.h>

enum {
    FEWEST_ROWS = 8192,
    ROWS_PER_FEATURE = 100,  // a spiking readout errs more by about features / rows
    MOST_VALUES = 1 << 20,
    STRETCHES = 8,  // of one long series
    LEAD = 100,     // the least warm-up of a stretch
};

typedef struct {
    const mere_excerpt_source *source;
    size_t length;  // of a stretch
    double share;   // of the rows that are taken
    size_t count, values;
} tiling;

static const double *keep(const double *values, size_t count, double *room, size_t *used) {
    *used += count;
    return room && count > 0 ? memcpy(room + *used - count, values, count * sizeof *values) : NULL;
}

// Without an excerpt, it only counts.
static void tile(tiling *t, mere_excerpt *excerpt, double *room) {
    const mere_excerpt_source *source = t->source;
    double owed = 0;
    t->count = t->values = 0;
    for (const mere_series *s = source->series; s < source->series + source->count; s++) {
        for (size_t from = 0, rows = 0; from < s->rows; from += rows) {
            rows = mere_min(t->length, s->rows - from);
            owed += t->share * (double)rows;
            if (owed <= 0 || rows * source->inputs > MOST_VALUES) {
                continue;
            }
            owed -= (double)rows;
            mere_series part = {
                rows,
                keep(s->inputs + from * source->inputs, rows * source->inputs, room, &t->values),
                NULL};
            if (source->outputs > 0) {
                part.targets =
                    keep(s->targets + from * source->outputs,
                         (source->last_only ? 1 : rows) * source->outputs, room, &t->values);
            }
            if (excerpt) {
                excerpt->series[t->count] = part;
            }
            t->count++;
        }
    }
}

mere_status mere_excerpt_new(const mere_excerpt_source *source, mere_excerpt **excerpt) {
    size_t rows = 0;
    for (size_t s = 0; s < source->count; s++) {
        rows += source->series[s].rows;
    }
    const size_t affordable = MOST_VALUES / (source->inputs + source->outputs);
    const size_t wanted = mere_max(FEWEST_ROWS, ROWS_PER_FEATURE * source->features);
    const size_t most = source->last_only ? affordable : mere_min(affordable, wanted);
    const bool cut = rows > most && !source->last_only;
    const size_t warmup = cut ? mere_max(source->warmup, LEAD) : source->warmup;
    tiling t = {source, cut ? mere_max(most / STRETCHES, 4 * warmup) : SIZE_MAX,
                .share = rows > most ? (double)most / (double)rows : 1};
    tile(&t, NULL, NULL);
    *excerpt = NULL;
    if (t.count == 0) {
        return MERE_OK;
    }
    mere_excerpt *made = *excerpt =
        mere_alloc(1, sizeof *made + t.count * sizeof(mere_series) + t.values * sizeof(double));
    MERE_TRY(made ? MERE_OK : MERE_ENOMEM);
    *made = (mere_excerpt){1, t.count, warmup, source->last_only};
    tile(&t, made, (double *)(made->series + t.count));
    return MERE_OK;
}

mere_excerpt *mere_excerpt_share(mere_excerpt *excerpt) {
    if (excerpt) {
        atomic_fetch_add(&excerpt->owners, 1);
    }
    return excerpt;
}

void mere_excerpt_free(mere_excerpt *excerpt) {
    if (excerpt && atomic_fetch_sub(&excerpt->owners, 1) == 1) {
        free(excerpt);
    }
}
