// Model files: a model's description, weights, scaling and task, and optionally a state.
#ifndef MERE_FILES_H
#define MERE_FILES_H

#include "model.h"

// Saves a model, and the state unless it is NULL. The same model always gives the same bytes. If
// saving fails or the program is killed, an earlier file at that path stays whole. A file there
// that is neither empty nor a model is refused with MERE_EINVAL.
MERE_API mere_status mere_save(const mere_model *model, const mere_state *state, const char *path);

// Loads a model, and unless `state` is NULL the saved state, or one at rest if none was saved. A
// truncated, altered or newer file is refused with MERE_EINVAL. On failure both are NULL.
MERE_API mere_status mere_load(const char *path, mere_model **model, mere_state **state);

// The same in memory. The caller releases *bytes with free().
MERE_API mere_status mere_save_bytes(const mere_model *model, const mere_state *state, void **bytes,
                                     size_t *size);
MERE_API mere_status mere_load_bytes(const void *bytes, size_t size, mere_model **model,
                                     mere_state **state);

#endif
