// Fitting the automatic forecaster to series that lie on several machines.
#ifndef MERE_INTERNAL_FORECAST_H
#define MERE_INTERNAL_FORECAST_H

#include <mere.h>

// Marks the series that a fit with no test rows would learn from: a bounded sample, picked by their
// values alone. The sample of the union of some parts' samples is that of the whole, so a fit to
// that union gives the same model as a fit to everything.
mere_status mere_forecaster_sample(const mere_data *data, bool *kept);

#endif
