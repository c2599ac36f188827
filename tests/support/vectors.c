#include "support/vectors.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

typedef struct loan {
    struct loan *next;
    double values[];
} loan;

struct vectors {
    json_t *root;
    loan *loans;
};

vectors *vectors_open(const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/vectors/%s.json", MERE_TESTS_FOLDER, name);
    json_error_t error;
    json_t *root = json_load_file(path, JSON_DECODE_INT_AS_REAL, &error);
    if (!root) {
        fail_at(__FILE__, __LINE__, "%s: %s", path, error.text);
    }
    vectors *file = calloc(1, sizeof *file);
    assert_that(file);
    file->root = root;
    return file;
}

void vectors_close(vectors *file) {
    while (file->loans) {
        loan *next = file->loans->next;
        free(file->loans);
        file->loans = next;
    }
    json_decref(file->root);
    free(file);
}

static const json_t *find(const vectors *file, const char *path) {
    const json_t *value = file->root;
    while (value && *path) {
        const size_t length = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    return value;
}

bool vectors_has(const vectors *file, const char *path) {
    return find(file, path) != NULL;
}

static double number_in(const json_t *value, const char *path) {
    if (!json_is_number(value) && !json_is_boolean(value)) {
        fail_at(__FILE__, __LINE__, "a number is missing at %s", path);
    }
    return json_is_true(value) ? 1 : json_number_value(value);
}

double vectors_number(const vectors *file, const char *path) {
    return number_in(find(file, path), path);
}

const char *vectors_text(const vectors *file, const char *path) {
    const char *text = json_string_value(find(file, path));
    assert_that(text);
    return text;
}

static const json_t *item(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

mere_array vectors_array(vectors *file, const char *path) {
    const json_t *value = find(file, path);
    const bool nested = json_is_array(item(value, 0));
    const json_t *first_row = nested ? item(value, 0) : value;
    const size_t rows = nested ? json_array_size(value) : 1;
    const size_t cols = json_is_array(first_row) ? json_array_size(first_row) : 1;
    loan *lent = malloc(sizeof *lent + rows * cols * sizeof(double));
    assert_that(lent);
    lent->next = file->loans;
    file->loans = lent;
    for (size_t k = 0; k < rows * cols; k++) {
        lent->values[k] = number_in(item(nested ? item(value, k / cols) : value, k % cols), path);
    }
    return (mere_array){.rows = rows, .cols = cols, .values = lent->values};
}

mere_spec *vectors_weights(vectors *file, const char *path) {
    const mere_array array = vectors_array(file, path);
    return mere_weights_from(&array);
}

void check_matches(const double *got, vectors *file, const char *path, double tolerance,
                   const char *source, int line) {
    const mere_array wanted = vectors_array(file, path);
    check_close(got, wanted.values, wanted.rows * wanted.cols, tolerance, source, line);
}
