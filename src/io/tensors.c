#include "io/tensors.h"

#include "base/memory.h"
#include "io/description.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY  // for a hash state on the stack
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "tensors are stored as they lie in memory");

static const char opening[] = "{\"__metadata__\":{\"checksum\":\"";
static const char metadata_key[] = "__metadata__";
enum { LENGTH_SIZE = sizeof(uint64_t), CHECKED_FROM = MERE_LEAD_SIZE + MERE_CHECKSUM_DIGITS };
_Static_assert(LENGTH_SIZE + sizeof opening - 1 == MERE_LEAD_SIZE,
               "the checksum follows the opening");

static const struct {
    const char *name;
    size_t size;
} types[] = {{"F64", 8}, {"U64", 8}, {"F32", 4}, {"U32", 4}};

struct mere_named_tensor {
    char *name;
    mere_tensor tensor;
};

static size_t size_of(const mere_tensor *tensor) {
    const size_t cols = tensor->cols == MERE_VECTOR ? 1 : tensor->cols;
    return mere_times(mere_times(tensor->rows, cols), types[tensor->type].size);
}

static json_t *shape_of(const mere_tensor *tensor) {
    return json_pack(tensor->cols == MERE_VECTOR ? "[I]" : "[II]", (json_int_t)tensor->rows,
                     (json_int_t)tensor->cols);
}

static mere_status join(const char *name, const char *suffix, char **joined) {
    mere_text text = {0};
    mere_text_add(&text, "%s%s", name, suffix);
    return mere_text_finish(&text, joined);
}

// XXH64 of every byte but the checksum's own digits, which lie in the first piece.
static mere_digits checksum(const mere_bytes *pieces, size_t count) {
    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    XXH64_update(&hash, pieces[0].data, MERE_LEAD_SIZE);
    for (size_t i = 0; i < count; i++) {
        const size_t skipped = i == 0 ? CHECKED_FROM : 0;
        XXH64_update(&hash, (const char *)pieces[i].data + skipped, pieces[i].size - skipped);
    }
    mere_digits digits;
    snprintf(digits.text, sizeof digits.text, "%016" PRIx64, (uint64_t)XXH64_digest(&hash));
    return digits;
}

void mere_tensors_stamp(char *header, const mere_bytes *pieces, size_t count) {
    memcpy(header + MERE_LEAD_SIZE, checksum(pieces, count).text, MERE_CHECKSUM_DIGITS);
}

// ---- Writing

mere_status mere_tensors_add(mere_tensor_writer *file, const char *name, const char *suffix,
                             mere_tensor tensor) {
    if (file->count == file->room) {
        const size_t room = 2 * file->room + 16;
        struct mere_named_tensor *grown = mere_resize(file->tensors, room, sizeof *grown);
        if (!grown) {
            return MERE_ENOMEM;
        }
        file->tensors = grown;
        file->room = room;
    }
    file->tensors[file->count].tensor = tensor;
    return join(name, suffix, &file->tensors[file->count++].name);
}

// Wide entries go first, so that every tensor is aligned with no gap before it.
static bool list_tensors(mere_tensor_writer *file, json_t *header) {
    size_t offset = 0;
    mere_bytes *piece = file->pieces + 1;
    bool listed = true;
    for (size_t entry_size = 8; entry_size >= 4; entry_size /= 2) {
        for (size_t i = 0; listed && i < file->count; i++) {
            const mere_tensor *tensor = &file->tensors[i].tensor;
            if (types[tensor->type].size != entry_size) {
                continue;
            }
            const size_t end = offset + size_of(tensor);
            *piece++ = (mere_bytes){tensor->data, end - offset};
            json_t *entry =
                json_pack("{sssos[II]}", "dtype", types[tensor->type].name, "shape",
                          shape_of(tensor), "data_offsets", (json_int_t)offset, (json_int_t)end);
            listed = json_object_set_new(header, file->tensors[i].name, entry) == 0;
            file->size = offset = end;
        }
    }
    return listed;
}

mere_status mere_tensors_seal(mere_tensor_writer *file, const char *description) {
    file->pieces = mere_alloc(file->count + 1, sizeof *file->pieces);
    json_t *header =
        json_pack("{s{sssssoss}}", metadata_key, "checksum", "0000000000000000", "format", "mere",
                  "version", json_sprintf("%d", MERE_FORMAT_VERSION), "description", description);
    const bool listed = file->pieces && header && list_tensors(file, header);
    const size_t length = listed ? json_dumpb(header, NULL, 0, JSON_COMPACT) : 0;
    const uint64_t padded = mere_round_up(length, LENGTH_SIZE);
    file->header = length ? mere_alloc(LENGTH_SIZE + padded, 1) : NULL;
    const bool dumped = file->header && json_dumpb(header, file->header + LENGTH_SIZE, length,
                                                   JSON_COMPACT) == length;
    json_decref(header);
    if (!dumped) {
        return mere_fail(MERE_ENOMEM, "out of memory while writing a model's header");
    }
    memcpy(file->header, &padded, LENGTH_SIZE);
    memset(file->header + LENGTH_SIZE + length, ' ', padded - length);
    file->pieces[0] = (mere_bytes){file->header, LENGTH_SIZE + padded};
    file->size += file->pieces[0].size;
    mere_tensors_stamp(file->header, file->pieces, file->count + 1);
    return MERE_OK;
}

void mere_tensors_release(mere_tensor_writer *file) {
    for (size_t i = 0; i < file->count; i++) {
        free(file->tensors[i].name);
    }
    free(file->tensors);
    free(file->header);
    free(file->pieces);
}

// ---- Reading

bool mere_tensors_begin_model(const char *bytes, size_t size) {
    return size > LENGTH_SIZE &&
           memcmp(bytes + LENGTH_SIZE, opening, mere_min(size, MERE_LEAD_SIZE) - LENGTH_SIZE) == 0;
}

mere_status mere_tensors_check_lead(const char *bytes, size_t size) {
    if (size == 0) {
        return mere_fail(MERE_EINVAL, "the model file is empty");
    }
    if (!mere_tensors_begin_model(bytes, size)) {
        return mere_fail(MERE_EINVAL, "this is not a mere model file, or its start is damaged");
    }
    return MERE_OK;
}

static mere_status damaged(const char *how) {
    return mere_fail(MERE_EINVAL, "the model file is damaged: %s", how);
}

static mere_status read_metadata(mere_tensor_reader *file) {
    const char *format = NULL;
    const char *version = NULL;
    json_t *metadata = json_object_get(file->header, metadata_key);
    if (json_unpack(metadata, "{ssss}", "format", &format, "version", &version) != 0 ||
        strcmp(format, "mere") != 0) {
        return damaged("its header names no format that mere writes");
    }
    const long number = strtol(version, NULL, 10);
    if (number > MERE_FORMAT_VERSION) {
        return mere_fail(MERE_EINVAL,
                         "the model file has format version %ld, from a newer mere; mere %s reads "
                         "up to version %d",
                         number, mere_version(), MERE_FORMAT_VERSION);
    }
    file->description = json_string_value(json_object_get(metadata, "description"));
    return number >= 1 && file->description ? MERE_OK : damaged("its header is incomplete");
}

static bool read_extent(const json_t *entry, size_t *begin, size_t *end) {
    const json_t *offsets = json_object_get(entry, "data_offsets");
    return mere_json_size(json_array_get(offsets, 1), SIZE_MAX, end) &&
           mere_json_size(json_array_get(offsets, 0), *end, begin);
}

// Tensors that lie end to end cannot make a small file stand for a large model.
static mere_status check_extents(const mere_tensor_reader *file, size_t data_size) {
    size_t reached = 0;
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(file->header, name, entry) {
        size_t begin = 0;
        const size_t expected = reached;
        if (strcmp(name, metadata_key) != 0 &&
            (!read_extent(entry, &begin, &reached) || begin != expected)) {
            return damaged("its tensors do not lie end to end");
        }
    }
    if (reached > data_size) {
        return mere_fail(MERE_EINVAL, "the model file is truncated: %zu bytes are missing",
                         reached - data_size);
    }
    return reached == data_size ? MERE_OK : damaged("it goes on past its last tensor");
}

mere_status mere_tensors_open(mere_tensor_reader *file, const char *bytes, size_t size) {
    *file = (mere_tensor_reader){.size = size};
    MERE_TRY(mere_tensors_check_lead(bytes, size));
    uint64_t length = 0;
    memcpy(&length, bytes, LENGTH_SIZE);
    if (length > size - LENGTH_SIZE || size < CHECKED_FROM) {
        return mere_fail(MERE_EINVAL, "the model file is truncated: it ends within its header");
    }
    if (mere_json_read(bytes + LENGTH_SIZE, length, &file->header) == MERE_ENOMEM) {
        return MERE_ENOMEM;
    }
    if (!file->header || length % LENGTH_SIZE != 0) {
        return damaged("its header cannot be read");
    }
    file->data = bytes + LENGTH_SIZE + length;
    MERE_TRY(read_metadata(file));
    MERE_TRY(check_extents(file, size - LENGTH_SIZE - length));
    if (memcmp(checksum(&(mere_bytes){bytes, size}, 1).text, bytes + MERE_LEAD_SIZE,
               MERE_CHECKSUM_DIGITS) != 0) {
        return damaged("its checksum does not match, so it was altered after saving");
    }
    return MERE_OK;
}

bool mere_tensors_have(const mere_tensor_reader *file, const char *name) {
    return json_object_get(file->header, name) != NULL;
}

static bool has_shape(const json_t *shape, const mere_tensor *wanted) {
    const size_t sizes[] = {wanted->rows, wanted->cols};
    const size_t count = wanted->cols == MERE_VECTOR ? 1 : 2;
    bool same = json_array_size(shape) == count;
    for (size_t i = 0, size = 0; same && i < count; i++) {
        same = mere_json_size(json_array_get(shape, i), SIZE_MAX, &size) && size == sizes[i];
    }
    return same;
}

static bool matches(const json_t *entry, const mere_tensor *wanted, size_t *begin) {
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    size_t end = 0;
    return has_shape(json_object_get(entry, "shape"), wanted) && type &&
           strcmp(type, types[wanted->type].name) == 0 && read_extent(entry, begin, &end) &&
           end - *begin == size_of(wanted) && *begin % types[wanted->type].size == 0;
}

mere_status mere_tensors_take(mere_tensor_reader *file, const char *name, const char *suffix,
                              mere_tensor *wanted) {
    char *key = NULL;
    MERE_TRY(join(name, suffix, &key));
    size_t begin = 0;
    const bool found = strcmp(key, metadata_key) != 0 &&
                       matches(json_object_get(file->header, key), wanted, &begin);
    if (found) {
        wanted->data = file->data + begin;
        json_object_del(file->header, key);
    }
    free(key);
    return found ? MERE_OK
                 : mere_fail(MERE_EINVAL,
                             "the tensor \"%s%s\" is missing, or not of the type and shape that "
                             "the model needs",
                             name, suffix);
}

mere_status mere_tensors_check_spent(const mere_tensor_reader *file) {
    void *left = json_object_iter_next(file->header, json_object_iter(file->header));
    return left ? mere_fail(MERE_EINVAL, "the tensor \"%s\" is no part of the model",
                            json_object_iter_key(left))
                : MERE_OK;
}
