// Drives a spiking layer, and now and then adds a spike to a copy of its state.
#ifndef MERE_ANALYSIS_BRANCHING_H
#define MERE_ANALYSIS_BRANCHING_H

#include "model/model.h"

// Checks the arguments, and gives the options with their layer, warm-up and window worked out.
mere_status mere_settle_criticality(const mere_model *model, const mere_series *series,
                                    const mere_criticality_options *given,
                                    mere_criticality_options *settled);

// 1 or -1 if a ratio is above or below a level by more than chance, and otherwise 0.
int mere_side_of(double ratio, double error, double level);

// What a report's ratio and its error say, whatever its avalanches do.
mere_regime mere_regime_of(const mere_criticality_report *report);

// When there are enough trials, unless the options give their number.
typedef enum { MERE_ONE_ROUND, MERE_UNTIL_SIDE, MERE_UNTIL_REGIME } mere_stopping;

// Fills in all of an empty report but its summary. Release it even after a failure.
mere_status mere_measure_branching(const mere_model *model, const mere_series *series,
                                   const mere_criticality_options *settled, mere_stopping stopping,
                                   mere_criticality_report *report);

#endif
