// Runs a model one step at a time, and shows what passes through some of its layers.
#ifndef MERE_FINETUNE_PROBE_H
#define MERE_FINETUNE_PROBE_H

#include "finetune/split.h"

// One step of one layer. `sent` is what its neurons sent into that step, if it has any.
typedef struct {
    double *in, *out, *sent;
} mere_glimpse;

typedef struct {
    size_t clock;   // the steps before it in its segment
    size_t scored;  // the row's place in the subset, or SIZE_MAX
    const double *inputs, *features;
    const double *feedback;  // the targets of the step before, if the model feeds them back
    const mere_glimpse *layers;
} mere_probed_step;

// All values are in the model's scaled units. `see` is called for every step, in order.
typedef struct {
    const size_t *layers;  // as mere_model_layer numbers them
    size_t count;
    void (*see)(void *context, const mere_probed_step *moment);
    void *context;
} mere_watcher;

mere_status mere_probe(const mere_model *model, const mere_subset *subset,
                       const mere_segments *segments, const mere_watcher *watcher);

// The number that mere_model_layer gives a layer.
size_t mere_layer_number(const mere_model *model, const mere_layer *layer);

#endif
