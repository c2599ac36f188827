// The linear readouts that learn one row at a time. RLS holds its matrix as "root".
#ifndef MERE_LAYERS_READOUTS_ONLINE_H
#define MERE_LAYERS_READOUTS_ONLINE_H

#include "layers/layer.h"

extern const mere_layer_ops mere_rls_ops, mere_lms_ops;

#endif
