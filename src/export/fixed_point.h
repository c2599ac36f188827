// The constants of the integer routines that take some design.
#ifndef MERE_EXPORT_FIXED_POINT_H
#define MERE_EXPORT_FIXED_POINT_H

#include "base/error.h"

#include <math.h>

enum { MERE_MOST_TABLE = 1024, MERE_BAND_DESIGN = 7 };

static inline double mere_saturated(double value) {
    return fmin(fmax(round(value), -INT16_MAX), INT16_MAX);
}

// A function of x from 0, which changes no more from `reach` on.
typedef struct {
    double (*function)(double);
    double reach, widest_step;
    double in_unit, out_unit;
    size_t largest;  // input, in its units
} mere_tabulation;

// Writes the table that `look_up` takes, and returns its length.
size_t mere_tabulate(mere_tabulation wanted, double *table);

// Turns one band's design for real `band_energies` into that for the integer one, such that no
// input can overflow. It gives the unit of the band's output.
mere_status mere_design_band(const double *real, double floor_energy, double in_unit,
                             double *design, double *out_unit);

#endif
