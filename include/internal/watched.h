// Public calls that take no progress, with one, so that Python can stop them on Ctrl-C.
#ifndef MERE_INTERNAL_WATCHED_H
#define MERE_INTERNAL_WATCHED_H

#include <mere.h>

mere_spec *mere_weights_drawn_watched(const mere_spec *weights, size_t rows, size_t cols,
                                      uint64_t seed, const mere_progress *progress);
mere_status mere_spectral_radius_watched(const mere_array *weights, double leak,
                                         const mere_progress *progress, double *radius);

#endif
