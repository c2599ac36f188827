// A layer that adapts also holds its matrices from before any learning, so that each fit can start
// from them.
#ifndef MERE_LAYERS_UNLEARNED_H
#define MERE_LAYERS_UNLEARNED_H

#include "layers/layer.h"

// Gives a held matrix to be changed in place, having first set the original aside.
mere_status mere_start_learning(mere_spec *spec, const char *name, mere_matrix **matrix);

// Drops originals that no longer fit: a layer that was shrunk goes on from what it has.
void mere_drop_outgrown(const mere_layer *layer);

// Puts back all the originals.
mere_status mere_unlearn(mere_layer *layer);

#endif
