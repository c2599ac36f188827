// Layers that compose other layers, and layers that reshape features.
#ifndef MERE_LAYERS_H
#define MERE_LAYERS_H

#include "spec.h"

// clang-format off
#define MERE_FIELDS_chain(X) X(mere_spec *const *, layers)
#define MERE_FIELDS_parallel MERE_FIELDS_chain
typedef MERE_STRUCT(chain) mere_chain_options, mere_parallel_options;

// Feeds each layer the output of the one before.
#define mere_chain(...) MERE_SPEC(chain, mere_list(__VA_ARGS__))

// Feeds all layers the same input, and concatenates their outputs.
#define mere_parallel(...) MERE_SPEC(parallel, mere_list(__VA_ARGS__))

#define mere_identity() mere_spec_new("identity")

// [v(t); v(t - stride); ...; v(t - delays x stride)], with zeros before the first step.
#define MERE_FIELDS_delay(X) X(size_t, delays) X(size_t, stride)
typedef MERE_STRUCT(delay) mere_delay_options;
#define mere_delay(...) MERE_SPEC(delay, __VA_ARGS__)

// ---- State modifiers. Indices start at 0, and entries that are not mentioned are copied.

// [v; layer(v)]. Among a cell's modifiers, the cell's input comes first instead of v.
#define MERE_FIELDS_extend(X) X(mere_spec *, layer)
typedef MERE_STRUCT(extend) mere_extend_options;
#define mere_extend(...) MERE_SPEC(extend, __VA_ARGS__)

#define mere_extended_square() mere_spec_new("extended_square")  // [v; v * v]
#define mere_nlat1() mere_spec_new("nlat1")                      // v[i]^2 at even i
#define mere_nlat2() mere_spec_new("nlat2")                      // v[i-1] v[i-2] at even i >= 2
#define mere_nlat3() mere_spec_new("nlat3")                      // v[i-1] v[i+1] at even i >= 2

// [v; value]
#define MERE_FIELDS_pad(X) X(double, value)
typedef MERE_STRUCT(pad) mere_pad_options;
#define mere_pad(...) MERE_SPEC(pad, __VA_ARGS__)

// Squares the first floor(eta x width) entries.
#define MERE_FIELDS_partial_square(X) X(double, eta)
typedef MERE_STRUCT(partial_square) mere_partial_square_options;
#define mere_partial_square(...) MERE_SPEC(partial_square, __VA_ARGS__)

#endif
