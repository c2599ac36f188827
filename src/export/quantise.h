// Rewrites lowered code for fixed point. Each value gets a unit, which is what 1 stands for in it,
// from the range that it had on calibration data. Units then fold into the constants.
#ifndef MERE_EXPORT_QUANTISE_H
#define MERE_EXPORT_QUANTISE_H

#include "export/code.h"

// A readout whose weights, times their features' units, are whole multiples of `unit`.
typedef struct {
    mere_matrix *weights;
    double *bias;
    double unit;
} mere_rounded_readout;

// Refuses an operation that has no form in integers, naming its layer.
mere_status mere_check_quantisable(const mere_code *code);

// ranges[k] has the greatest size of each value that operation k wrote. `readout`, which may be
// NULL, replaces the model's linear one.
mere_status mere_quantise(mere_code *code, double *const *ranges,
                          const mere_rounded_readout *readout);

// The least unit for weights with that greatest size, and that greatest sum of sizes in a row.
double mere_weight_unit(mere_precision precision, double greatest, double row_sum);

static inline double mere_greatest_weight(mere_precision precision) {
    return precision == MERE_I8 ? INT8_MAX : INT16_MAX;
}

#endif
