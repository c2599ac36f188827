// Drives a spiking layer, and now and then adds a spike to a copy of its state.
#ifndef MERE_ANALYSIS_BRANCHING_H
#define MERE_ANALYSIS_BRANCHING_H

#include "model/model.h"

// Checks the arguments, and gives the options with their layer, warm-up and window worked out.
mere_status mere_settle_criticality(const mere_model *model, const mere_series *series,
                                    const mere_criticality_options *given,
                                    mere_criticality_options *settled);

// Fills in all of an empty report but its summary. Release it even after a failure.
mere_status mere_measure_branching(const mere_model *model, const mere_series *series,
                                   const mere_criticality_options *settled,
                                   mere_criticality_report *report);

#endif
