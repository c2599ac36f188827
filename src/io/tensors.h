// The container of a model file: named tensors in the safetensors layout, with a checksum.
//
// A file is the header's length in 8 bytes, the header as JSON, then the tensors end to end.
#ifndef MERE_IO_TENSORS_H
#define MERE_IO_TENSORS_H

#include "base/file.h"

#include <jansson.h>

typedef enum {
    MERE_TENSOR_F64,
    MERE_TENSOR_U64,
    MERE_TENSOR_F32,
    MERE_TENSOR_U32
} mere_tensor_type;

enum {
    MERE_FORMAT_VERSION = 1,
    MERE_LEAD_SIZE = 37,  // the header's length and its fixed opening, up to the checksum
    MERE_CHECKSUM_DIGITS = 16,
};

#define MERE_VECTOR SIZE_MAX

typedef struct {
    mere_tensor_type type;
    size_t rows, cols;  // cols is MERE_VECTOR where there is one dimension
    const void *data;
} mere_tensor;

// Starts as {0}. It borrows the tensors' data until it is released.
typedef struct {
    struct mere_named_tensor *tensors;
    size_t count, room;
    char *header;
    mere_bytes *pieces;  // once sealed, the count + 1 parts of the file in order
    size_t size;         // of them all
} mere_tensor_writer;

mere_status mere_tensors_add(mere_tensor_writer *file, const char *name, const char *suffix,
                             mere_tensor tensor);
mere_status mere_tensors_seal(mere_tensor_writer *file, const char *description);
void mere_tensors_release(mere_tensor_writer *file);

typedef struct {
    json_t *header;  // the tensors not yet taken, and the metadata
    const char *description;
    const char *data;
    size_t size;  // of the whole file
} mere_tensor_reader;

// Whether bytes begin as a model file does, and the same as a refusal. They may be only its start.
bool mere_tensors_begin_model(const char *bytes, size_t size);
mere_status mere_tensors_check_lead(const char *bytes, size_t size);

// Checks the version, the size and the checksum. The bytes must be aligned for doubles. Release
// `header` with json_decref, even after a failure.
mere_status mere_tensors_open(mere_tensor_reader *file, const char *bytes, size_t size);

bool mere_tensors_have(const mere_tensor_reader *file, const char *name);

// Sets the data of a tensor of the wanted type and shape. Each can be taken once.
mere_status mere_tensors_take(mere_tensor_reader *file, const char *name, const char *suffix,
                              mere_tensor *wanted);

// Refuses a file with a tensor that was not taken.
mere_status mere_tensors_check_spent(const mere_tensor_reader *file);

// Writes into a whole file the checksum of the rest of it.
void mere_tensors_stamp(char *header, const mere_bytes *pieces, size_t count);

#endif
