// Recurrent matrices that are drawn once at radius 1 and then rescaled, since finding a radius can
// cost more than the rest of a small trial.
#ifndef MERE_TUNE_DRAWS_H
#define MERE_TUNE_DRAWS_H

#include "spec/spec.h"

#include <pthread.h>

typedef struct {
    size_t seed, layer, neurons;
    mere_spec *initialiser;
    mere_matrix *matrix;
} mere_draw;

// Threads may share it. It forgets its oldest matrix first.
typedef struct {
    pthread_mutex_t lock;
    mere_draw kept[32];
    size_t next;
} mere_draws;
#define MERE_NO_DRAWS ((mere_draws){.lock = PTHREAD_MUTEX_INITIALIZER})

void mere_draws_release(mere_draws *draws);

// Builds a copy of a complete network. The model is the same whatever was drawn before.
mere_status mere_draws_build(mere_draws *draws, const mere_spec *network,
                             const mere_progress *progress, mere_model **model);

#endif
