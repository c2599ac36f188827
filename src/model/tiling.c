#include "model/tiling.h"

#include "base/memory.h"

// clang-format off
#define LAYERS_OPTION(kind, text)                                                                  \
    {MERE_OPTION(kind, layers, MERE_LAYERS), .required = true, .min = 1, .help = (text)}
// clang-format on

const mere_option mere_field_table[] = {
    LAYERS_OPTION(field, "the layers of one site, of which the last is a readout"),
    {MERE_OPTION(field, size, MERE_COUNT), .fallback = 1, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the points that a site predicts, along each axis"},
    {MERE_OPTION(field, overlap, MERE_COUNT), .fallback = 2, .min = 0, .max = MERE_MOST_WIDTH,
     .help = "how many more points it sees on each side"},
    {MERE_OPTION(field, grid_width, MERE_COUNT), .optional = true, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the points in one row of a grid; a line if absent"},
    {MERE_OPTION(field, channels, MERE_COUNT), .fallback = 1, .min = 1, .max = MERE_MOST_WIDTH,
     .help = "the columns of each point, which lie side by side"},
    {MERE_OPTION(field, periodic, MERE_FLAG), .fallback = true,
     .help = "the ends join; otherwise the outermost point stands for all beyond it"},
    {MERE_OPTION(field, shared, MERE_FLAG), .fallback = true,
     .help = "all sites have the same weights and readout, and learn from each other's data"},
    {0},
};

const mere_option mere_ensemble_table[] = {
    LAYERS_OPTION(ensemble, "the layers of one member, of which the last is a readout"),
    {MERE_OPTION(ensemble, members, MERE_COUNT), .fallback = 8, .min = 2,
     .max = MERE_MOST_OWN_PARTS, .help = "how many there are, each drawn from its own seed"},
    {0},
};

static uint32_t *list_range(uint32_t *next, size_t first, size_t count) {
    for (size_t k = 0; k < count; k++) {
        *next++ = (uint32_t)(first + k);
    }
    return next;
}

// A line is a grid whose first axis has one point.
typedef struct {
    size_t length, size, overlap;
} axis;

static size_t span(axis a) {
    return a.size + 2 * a.overlap;
}

static bool is_own(axis a, size_t offset) {
    return offset >= a.overlap && offset < a.overlap + a.size;
}

// The point that lies `offset` into a site's view.
static size_t point_at(axis a, size_t site, size_t offset, bool periodic) {
    const size_t shifted = site * a.size + offset + a.length - a.overlap;
    return periodic ? shifted % a.length
                    : mere_min(mere_max(shifted, a.length), 2 * a.length - 1) - a.length;
}

static uint32_t *list_points(uint32_t *next, const mere_field_options *given, const axis axes[2],
                             size_t site, bool own) {
    const size_t across = axes[1].length / axes[1].size;
    for (size_t i = 0; i < span(axes[0]); i++) {
        const size_t row = point_at(axes[0], site / across, i, given->periodic);
        for (size_t j = 0; j < span(axes[1]); j++) {
            const size_t point =
                row * axes[1].length + point_at(axes[1], site % across, j, given->periodic);
            if (own == (is_own(axes[0], i) && is_own(axes[1], j))) {
                next = list_range(next, point * given->channels, given->channels);
            }
        }
    }
    return next;
}

static mere_status find_axes(const mere_field_options *given, size_t outputs, axis axes[2]) {
    const size_t in_a_row = given->channels * mere_max(given->grid_width, 1);
    if (outputs % in_a_row != 0) {
        return mere_fail(MERE_EINVAL, "field: %zu outputs are not a multiple of the %zu in a %s",
                         outputs, in_a_row, given->grid_width ? "row of the grid" : "point");
    }
    const axis whole = {outputs / in_a_row, given->size, given->overlap};
    axes[0] = given->grid_width ? whole : (axis){1, 1, 0};
    axes[1] = given->grid_width ? (axis){given->grid_width, given->size, given->overlap} : whole;
    for (const axis *a = axes; a < axes + 2; a++) {
        if (a->length % a->size != 0) {
            return mere_fail(MERE_EINVAL, "field: a \"size\" of %zu does not divide %zu points",
                             a->size, a->length);
        }
        if (a->overlap > a->length) {
            return mere_fail(MERE_EINVAL,
                             "field: an \"overlap\" of %zu is more than the %zu points", a->overlap,
                             a->length);
        }
    }
    return MERE_OK;
}

static mere_status measure_field(mere_tiling *tiling, const mere_field_options *given,
                                 size_t inputs, size_t outputs) {
    if (inputs < outputs) {
        return mere_fail(MERE_EINVAL,
                         "field: each of %zu outputs needs an input, but there are %zu", outputs,
                         inputs);
    }
    axis axes[2];
    MERE_TRY(find_axes(given, outputs, axes));
    const size_t own = axes[0].size * axes[1].size * given->channels;
    const size_t seen = span(axes[0]) * span(axes[1]) * given->channels;
    *tiling = (mere_tiling){outputs / own, seen + inputs - outputs, own, .shared = given->shared};
    if (!given->shared && tiling->parts > MERE_MOST_OWN_PARTS) {
        return mere_fail(MERE_EINVAL,
                         "field: %zu sites cannot each have their own weights, since the limit is "
                         "%d: raise \"size\", or share them",
                         tiling->parts, MERE_MOST_OWN_PARTS);
    }
    return MERE_OK;
}

mere_status mere_tiling_measure(mere_tiling *tiling, const mere_spec *spec, size_t inputs,
                                size_t outputs) {
    *tiling = (mere_tiling){0};
    if (spec->kind->options == mere_field_table) {
        return measure_field(tiling, spec->options, inputs, outputs);
    }
    const mere_ensemble_options *given = spec->options;
    *tiling = (mere_tiling){given->members, inputs, outputs, .shared = false};
    return MERE_OK;
}

mere_status mere_tiling_init(mere_tiling *tiling, const mere_spec *spec, size_t inputs,
                             size_t outputs) {
    MERE_TRY(mere_tiling_measure(tiling, spec, inputs, outputs));
    const bool is_field = spec->kind->options == mere_field_table;
    axis axes[2];
    MERE_TRY(is_field ? find_axes(spec->options, outputs, axes) : MERE_OK);
    const size_t each = tiling->inputs + tiling->outputs;
    MERE_TRY(mere_require_memory((double)tiling->parts * (double)each * sizeof(uint32_t),
                                 "the columns of the parts"));
    uint32_t *next = tiling->columns = mere_alloc(tiling->parts * each, sizeof *next);
    for (size_t part = 0; next && part < tiling->parts; part++) {
        if (is_field) {
            next = list_points(next, spec->options, axes, part, true);
            next = list_points(next, spec->options, axes, part, false);
            next = list_range(next, outputs, inputs - outputs);
            next = list_points(next, spec->options, axes, part, true);
        } else {
            next = list_range(list_range(next, 0, inputs), 0, outputs);
        }
    }
    return tiling->columns ? MERE_OK : MERE_ENOMEM;
}

void mere_pick_columns(size_t rows, size_t width, const double *values, size_t count,
                       const uint32_t *columns, double *picked) {
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < count; k++) {
            picked[row * count + k] = values[row * width + columns[k]];
        }
    }
}
