// Model files whose header length and checksum are put right, so that changes reach the loader.
// Whatever loads must run and save.
#include "base/memory.h"
#include "base/text.h"
#include "io/tensors.h"
#include "models.h"

#include <string.h>

static mere_text repaired(const char *bytes, size_t size) {
    uint64_t length = 0;
    json_error_t end;
    json_decref(
        json_loadb(bytes + sizeof length, size - sizeof length, JSON_DISABLE_EOF_CHECK, &end));
    size_t used = mere_min(sizeof length + (size_t)end.position, size);
    mere_text file = {0};
    mere_text_append(&file, bytes, used);
    mere_text_add(&file, "%*s", (int)(-used % sizeof length), "");
    length = file.length - sizeof length;
    while (used < size && bytes[used] == ' ') {
        used++;
    }
    mere_text_append(&file, bytes + used, size - used);
    memcpy(file.data, &length, sizeof length);
    if (file.length >= MERE_LEAD_SIZE + MERE_CHECKSUM_DIGITS) {
        mere_tensors_stamp(file.data, &(mere_bytes){file.data, file.length}, 1);
    }
    return file;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static size_t find(const uint8_t *data, size_t size, size_t from, const char *text) {
    while (from + strlen(text) <= size && memcmp(data + from, text, strlen(text)) != 0) {
        from++;
    }
    return from + strlen(text) <= size ? from : size;
}

// Most bytes of a file are weights, so half of the changes are aimed at its description.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    const size_t start = find(data, size, 0, "\\\"layers");
    const size_t end = find(data, size, start, "}\"}");
    if (seed % 2 || start == end || size > most) {
        return LLVMFuzzerMutate(data, size, most);
    }
    const size_t rest = size - end;
    memmove(data + most - rest, data + end, rest);
    const size_t changed = LLVMFuzzerMutate(data + start, end - start, most - rest - start);
    memmove(data + start + changed, data + most - rest, rest);
    return start + changed + rest;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= sizeof(uint64_t)) {
        return 0;
    }
    const mere_text file = repaired((const char *)data, size);
    char *exact = mere_clone(file.data, file.length, 1);  // so that reading past the end shows
    mere_model *model = NULL;
    mere_state *state = NULL;
    if (mere_load_bytes(exact, file.length, &model, &state) == MERE_OK) {
        try_model(model, state);
    }
    mere_state_free(state);
    mere_model_free(model);
    free(exact);
    free(file.data);
    return 0;
}
