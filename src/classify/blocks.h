// The blocks of features from which an automatic model of sequences is made. Each is some branches
// side by side, and a branch is a layer of neurons with a pool after it.
#ifndef MERE_CLASSIFY_BLOCKS_H
#define MERE_CLASSIFY_BLOCKS_H

#include "model/model.h"

enum { MERE_BLOCKS = 8 };

typedef struct {
    size_t length, channels;      // of a typical sequence
    size_t neurons[MERE_BLOCKS];  // 0 for a block that is not used
    double shares[MERE_BLOCKS];   // of the features' variance; they add up to 1
} mere_mixture;

const char *mere_block_name(size_t index);
size_t mere_block_usual_neurons(size_t index, size_t channels);

// The blocks' branches in order, and a ridge readout.
mere_spec *mere_blocks_network(const mere_mixture *mixture);

// Where each block's features begin in a model of that network, and then where the last ends.
void mere_blocks_starts(const mere_mixture *mixture, const mere_model *model,
                        size_t starts[MERE_BLOCKS + 1]);

#endif
