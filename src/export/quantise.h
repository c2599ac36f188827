// Rewrites lowered code for fixed point. Each value gets a unit, which is what 1 stands for in it,
// from the range that it had on calibration data. Units then fold into the constants.
#ifndef MERE_EXPORT_QUANTISE_H
#define MERE_EXPORT_QUANTISE_H

#include "export/integer_rules.h"

// Refuses an operation that has no form in integers, naming its layer.
mere_status mere_check_quantisable(const mere_code *code);

// ranges[k] has the greatest size of each value that operation k wrote. `readout`, which may be
// NULL, replaces the model's linear one.
mere_status mere_quantise(mere_code *code, double *const *ranges,
                          const mere_rounded_readout *readout);

#endif
