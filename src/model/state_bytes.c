// A state as bytes: a checksum, the clock, then the reals.
#include "model/state.h"

#include <string.h>
#include <xxhash.h>

enum { CLOCK_AT = sizeof(uint64_t), REALS_AT = CLOCK_AT + sizeof(uint64_t) };

static size_t byte_count(const mere_state *state) {
    return REALS_AT + (state->size.state + state->size.history) * state->memory.feature;
}

// It covers the version and the precision too, since they decide what the reals mean.
static uint64_t checksum(const mere_state *state, const char *bytes) {
    const uint64_t seed = XXH64(mere_version(), strlen(mere_version()), state->target.precision);
    return XXH64(bytes + CLOCK_AT, byte_count(state) - CLOCK_AT, seed);
}

mere_status mere_state_to_bytes(const mere_state *state, void **bytes, size_t *size) {
    *size = byte_count(state);
    char *written = *bytes = mere_alloc(*size, 1);
    if (!written) {
        return MERE_ENOMEM;
    }
    memcpy(written + CLOCK_AT, state->memory.clock, sizeof(uint64_t));
    memcpy(written + REALS_AT, state->memory.state, *size - REALS_AT);
    memcpy(written, &(uint64_t){checksum(state, written)}, sizeof(uint64_t));
    return MERE_OK;
}

mere_status mere_state_from_bytes(const void *bytes, size_t size, mere_state *state) {
    const char *given = bytes;
    if (size != byte_count(state) ||
        memcmp(given, &(uint64_t){checksum(state, given)}, sizeof(uint64_t)) != 0) {
        return mere_fail(MERE_EINVAL, "the state's bytes were altered, or are from another model "
                                      "or another version of mere");
    }
    memcpy(state->memory.clock, given + CLOCK_AT, sizeof(uint64_t));
    memcpy(state->memory.state, given + REALS_AT, size - REALS_AT);
    return MERE_OK;
}
