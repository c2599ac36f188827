// The ranges of a search, as the axes of a unit cube.
#ifndef MERE_SEARCH_SPACE_H
#define MERE_SEARCH_SPACE_H

#include "search/gaussian_process.h"

// A range with choices has its `low` and `high` filled in, and no spacing is left as usual.
typedef struct {
    size_t count;
    mere_range ranges[MERE_MOST_RANGES];
    bool whole[MERE_MOST_RANGES];
} mere_space;

// Checks a range and adds it; `whole` says that it takes only whole numbers.
mere_status mere_space_add(mere_space *space, const mere_range *range, bool whole);

// Writes the values at a place, to three digits, and moves the place to where those lie.
void mere_space_snap(const mere_space *space, mere_cube_point *place, double *values);

// The nearest place to some values; the middle for NaN.
mere_cube_point mere_space_place(const mere_space *space, const double *values);

bool mere_space_holds(const mere_space *space, const double *values);

#endif
