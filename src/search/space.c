#include "search/space.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

static mere_status span_choices(mere_range *range) {
    range->low = INFINITY;
    range->high = -INFINITY;
    range->spacing = MERE_SPACING_LINEAR;
    for (size_t k = 0; k < range->choice_count; k++) {
        if (!isfinite(range->choices[k])) {
            return mere_fail(MERE_EINVAL, "\"%s\" cannot be %g", range->name, range->choices[k]);
        }
        range->low = fmin(range->low, range->choices[k]);
        range->high = fmax(range->high, range->choices[k]);
    }
    return range->choice_count ? MERE_OK
                               : mere_fail(MERE_EINVAL, "\"%s\" has no choices", range->name);
}

mere_status mere_space_add(mere_space *space, const mere_range *range, bool whole) {
    if (space->count == MERE_MOST_RANGES) {
        return mere_fail(MERE_EINVAL, "at most %d ranges can be searched", MERE_MOST_RANGES);
    }
    mere_range r = *range;
    r.name = r.name ? r.name : "";
    for (size_t k = 0; r.name[0] && k < space->count; k++) {
        if (strcmp(space->ranges[k].name, r.name) == 0) {
            return mere_fail(MERE_EINVAL, "\"%s\" has two ranges", r.name);
        }
    }
    MERE_TRY(r.choices ? span_choices(&r) : MERE_OK);
    if (!(isfinite(r.high - r.low) && r.low <= r.high)) {
        return mere_fail(MERE_EINVAL, "the range of \"%s\" must be finite and rise, not %g to %g",
                         r.name, r.low, r.high);
    }
    if (r.spacing == MERE_SPACING_LOG && r.low <= 0) {
        return mere_fail(MERE_EINVAL, "the logarithmic range of \"%s\" must start above 0, not %g",
                         r.name, r.low);
    }
    if (r.spacing == MERE_SPACING_USUAL) {
        r.spacing = r.low > 0 && r.high >= 20 * r.low ? MERE_SPACING_LOG : MERE_SPACING_LINEAR;
    }
    space->whole[space->count] = whole;
    space->ranges[space->count++] = r;
    return MERE_OK;
}

static double stretched(const mere_range *range, double value) {
    return range->spacing == MERE_SPACING_LOG ? log(value) : value;
}

static double share_of(const mere_range *range, double value) {
    if (isnan(value) || range->low == range->high) {
        return 0.5;
    }
    if (range->choices) {
        size_t nearest = 0;
        for (size_t k = 1; k < range->choice_count; k++) {
            const bool nearer =
                fabs(range->choices[k] - value) < fabs(range->choices[nearest] - value);
            nearest = nearer ? k : nearest;
        }
        return ((double)nearest + 0.5) / (double)range->choice_count;
    }
    const double low = stretched(range, range->low);
    return (stretched(range, fmin(fmax(value, range->low), range->high)) - low) /
           (stretched(range, range->high) - low);
}

// Keeps three digits of `size`, so that a description prints briefly.
static double shortened(double value, double size) {
    const double digits = 2 - floor(log10(size));
    const double shift = pow(10, fabs(digits));
    const double rounded = digits > 0 ? round(value * shift) / shift : round(value / shift) * shift;
    return isfinite(rounded) ? rounded : value;
}

static double value_at(const mere_range *range, bool whole, double share) {
    if (range->choices) {
        const size_t index = (size_t)(share * (double)range->choice_count);
        return range->choices[mere_min(index, range->choice_count - 1)];
    }
    const double low = stretched(range, range->low);
    const double along = low + share * (stretched(range, range->high) - low);
    const double width = range->high - range->low;
    const double value = range->spacing == MERE_SPACING_LOG
                             ? shortened(exp(along), fmin(exp(along), width))
                             : shortened(along, width);
    return fmin(fmax(whole ? round(value) : value, range->low), range->high);
}

void mere_space_snap(const mere_space *space, mere_cube_point *place, double *values) {
    for (size_t k = 0; k < space->count; k++) {
        values[k] = value_at(&space->ranges[k], space->whole[k], fmin(fmax(place->at[k], 0), 1));
        place->at[k] = share_of(&space->ranges[k], values[k]);
    }
}

mere_cube_point mere_space_place(const mere_space *space, const double *values) {
    mere_cube_point place = {0};
    for (size_t k = 0; k < space->count; k++) {
        place.at[k] = share_of(&space->ranges[k], values[k]);
    }
    return place;
}

bool mere_space_holds(const mere_space *space, const double *values) {
    for (size_t k = 0; k < space->count; k++) {
        const mere_range *range = &space->ranges[k];
        const bool held = range->choices
                              ? value_at(range, false, share_of(range, values[k])) == values[k]
                              : values[k] >= range->low && values[k] <= range->high;
        if (!held) {
            return false;
        }
    }
    return true;
}
