// Reads and changes a description's numbers by the names that ranges give them.
#ifndef MERE_TUNE_PATHS_H
#define MERE_TUNE_PATHS_H

#include "spec/spec.h"

// Fails if the name leads nowhere, or to something that is not a number.
mere_status mere_path_check(mere_spec *network, const char *name, bool *whole);

// The first value of that name, or NaN if there is none or it is no plain number.
double mere_path_value(mere_spec *network, const char *name);

// Sets every option that the names lead to. A failure may leave the description changed.
mere_status mere_paths_write(mere_spec *network, const mere_range *ranges, size_t count,
                             const double *values);

// Visits a description's layers, each before those inside it, until one fails.
typedef mere_status mere_spec_visitor(mere_spec *layer, void *context);
mere_status mere_each_layer(mere_spec *spec, mere_spec_visitor *visit, void *context);

// Gives each layer that share of its neurons, down to 50, unless it has arrays of the user's.
mere_status mere_scale_down(mere_spec *network, double share);

#endif
