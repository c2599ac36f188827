// A bounded sample of the rows that a model was fitted to, which lets coarse-graining do without
// data. It is no part of the model's spec, so it never reaches a file.
#ifndef MERE_MODEL_EXCERPT_H
#define MERE_MODEL_EXCERPT_H

#include "base/error.h"

#include <stdatomic.h>

// Once made, it never changes, and copies of a model share it.
typedef struct {
    atomic_size_t owners;
    size_t count, warmup;
    bool last_only;  // as in mere_fit_options
    mere_series series[];
} mere_excerpt;

typedef struct {
    const mere_series *series;
    size_t count, inputs;
    size_t outputs;  // 0 to leave the targets out
    size_t features, warmup;
    bool last_only;
} mere_excerpt_source;

// Takes all the rows, or stretches spread from end to end. *excerpt is NULL if none fits.
mere_status mere_excerpt_new(const mere_excerpt_source *source, mere_excerpt **excerpt);
mere_excerpt *mere_excerpt_share(mere_excerpt *excerpt);
void mere_excerpt_free(mere_excerpt *excerpt);

#endif
