#include "export/fixed_point.h"

#include "base/memory.h"

size_t mere_tabulate(mere_tabulation wanted, double *table) {
    const double shift = fmin(fmax(floor(log2(wanted.widest_step / wanted.in_unit)), 0), 14);
    const double step = exp2(shift) * wanted.in_unit;
    const size_t last = (size_t)fmin(fmin(ceil(wanted.reach / step), MERE_MOST_TABLE - 3),
                                     ceil((double)wanted.largest / exp2(shift)));
    table[0] = shift;
    table[1] = (double)last;
    for (size_t k = 0; k <= last; k++) {
        const double x = (double)k * step;
        const double value = wanted.function(x < wanted.reach ? x : INFINITY);
        // chords through the curve itself would all err to one side of it
        const double bend = k > 0 && x < wanted.reach
                                ? wanted.function(x - step) - 2 * value + wanted.function(x + step)
                                : 0;
        table[2 + k] = mere_saturated((value - bend / 12) / wanted.out_unit);
    }
    return last + 3;
}

// The sums of the sizes of some impulse responses, which bound what any input can bring about.
typedef struct {
    double alone;          // of one resonator
    double first, second;  // of each, from the samples
} bounds;

static bounds bounds_of(double first, double second) {
    bounds sums = {0};
    double h[3][2] = {{0}};
    const double radius =
        fmax(sqrt(-second), fabs(first) / 2 + sqrt(fmax(first * first / 4 + second, 0)));
    const size_t steps = (size_t)fmin(40 / (1 - radius), 1e7);
    for (size_t n = 0; n < steps; n++) {
        double *const totals[] = {&sums.alone, &sums.first, &sums.second};
        for (size_t k = 0; k < 3; k++) {
            const double in = k == 2 ? h[1][0] : n == 0 ? 1 : k == 1 && n == 1 ? -1 : 0;
            const double out = in + first * h[k][0] + second * h[k][1];
            h[k][1] = h[k][0];
            h[k][0] = out;
            *totals[k] += fabs(out);
        }
    }
    return sums;
}

mere_status mere_design_band(const double *real, double floor_energy, double in_unit,
                             double *design, double *out_unit) {
    const double one = 16384;
    const double room = 0.99 * 0x1p28;
    const double first = design[0] = mere_saturated(real[0] * one);
    const double second = design[1] = mere_saturated(real[1] * one);
    const bool stable = second > -one && fabs(first) < one - second;
    const bounds most = stable ? bounds_of(first / one, second / one) : (bounds){1, INFINITY, 1};

    // each resonator's rounding, of 1 at most, rings on in it and in the next
    const double gain = design[2] = fmin(floor((room - most.alone) / (32768 * most.first)), 8191);
    const double reach = 32768 * gain * most.second + most.alone * most.alone;
    const double shift = design[3] = fmax(ceil(log2(reach / (room - 2 * most.alone))), 0);
    const double energy_unit = real[2] * pow(exp2(5 + shift) * in_unit / gain, 2);
    design[5] = fmax(ceil(log2(floor_energy / energy_unit / INT16_MAX)), 0);
    design[4] = mere_saturated(floor_energy / energy_unit / exp2(design[5]));
    design[6] = round(512 * (real[3] - log(energy_unit)) / M_LN2);
    *out_unit = M_LN2 / 512 * real[4];
    return gain >= 1 && shift < 31 && design[5] <= 46 && fabs(design[6]) <= INT16_MAX
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "bands: a band is too narrow or too low for integers, or "
                                        "its floor or mean is extreme; use a lower sample rate");
}
