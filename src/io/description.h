// Descriptions as JSON, both as users write them and as model files store them.
//
// The stored form adds records, each type's "defaults" as they were on the day of saving, and the
// shapes of the matrices that are "held". The matrices themselves go through a store.
#ifndef MERE_IO_DESCRIPTION_H
#define MERE_IO_DESCRIPTION_H

#include "base/text.h"
#include "spec/spec.h"

#include <jansson.h>

enum { MERE_MOST_HELD = 16384 };  // matrices in one layer of a file; a field has many

// A matrix is named by the path to its place in the description: "layers[0].weights".
typedef struct {
    mere_status (*put)(void *context, const char *name, const mere_matrix *matrix);
    mere_status (*take)(void *context, const char *name, size_t rows, size_t cols,
                        mere_matrix **matrix);
    void *context;
} mere_store;

// `store` is NULL for the users' form.
mere_status mere_description_read(const char *json, size_t length, const mere_store *store,
                                  mere_spec **spec);
mere_status mere_description_store(const mere_spec *spec, const mere_store *store, char **json);

// Given weights: a list, a list of rows, or an object of type "array".
mere_status mere_array_from_json(json_t *json, mere_matrix **matrix);

// A list or a list of rows if the matrix is dense and `bare`; else an object. NULL if memory is
// short.
json_t *mere_array_to_json(const mere_matrix *matrix, bool bare);

// Reads a whole number from 0 to `most`.
static inline bool mere_json_size(const json_t *json, size_t most, size_t *size) {
    *size = (size_t)json_integer_value(json);
    return json_is_integer(json) && json_integer_value(json) >= 0 &&
           (uint64_t)json_integer_value(json) <= most;
}

// Appends a name to a path, and returns the length to cut back to.
static inline size_t mere_path_enter(mere_text *path, const char *name) {
    const size_t before = path->length;
    mere_text_add(path, "%s%s", before ? "." : "", name);
    return before;
}

// The caller releases *root, which is NULL after a failure.
mere_status mere_json_read(const char *text, size_t length, json_t **root);

// Writes JSON with exact, short numbers, breaking only the lists and objects that pass `width`.
void mere_json_write(mere_text *text, json_t *json, size_t width);

#endif
