// The linear readouts that learn one row at a time.
#ifndef MERE_LAYERS_READOUTS_ONLINE_H
#define MERE_LAYERS_READOUTS_ONLINE_H

#include "layers/layer.h"

// The name under which RLS holds B, for P = B'B.
#define MERE_RLS_ROOT "right_root"

extern const mere_layer_ops mere_rls_ops, mere_lms_ops;

#endif
