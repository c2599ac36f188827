// The inside of a description: its options, and the matrices drawn or learned for it.
#ifndef MERE_SPEC_SPEC_H
#define MERE_SPEC_SPEC_H

#include "base/error.h"
#include "linalg/matrix.h"

#include <math.h>

enum {
    MERE_MOST_NESTING = 64,
    MERE_MOST_LAYERS = 10000,   // in one list
    MERE_MOST_WIDTH = 1 << 28,  // neurons, inputs, features or outputs
};

typedef struct mere_held {
    struct mere_held *next;
    mere_matrix *matrix;
    char name[];
} mere_held;

struct mere_spec {
    const mere_kind *kind;  // NULL in a spec that only carries an error
    void *options;          // owns all that it points to, except MERE_POINTER options
    uint64_t given;         // a bit for each option
    mere_held *held;        // copies of the spec share these, and model files store them
    bool complete;          // a model file is being loaded, so a missing matrix is not drawn
    mere_status status;
    char *error;
};

// Starts an entry of an option table: {MERE_OPTION(esn, leak, MERE_WEIGHTS), .help = "..."}.
#define MERE_OPTION(kind, field, option_type)                                                      \
    .name = #field, .type = (option_type), .offset = offsetof(mere_##kind##_options, field)

// Starts a mere_kind whose table is `table` and whose struct is mere_KIND_options.
#define MERE_KIND(kind, kind_family, table)                                                        \
    .name = #kind, .family = (kind_family), .options = (table),                                    \
    .options_size = sizeof(mere_##kind##_options)

// Given weights, held under the name "values".
extern const mere_kind mere_array_kind;

mere_spec *mere_spec_of_kind(const mere_kind *kind);

// Like a constructor, from a struct in which an option that is zero counts as left out.
mere_spec *mere_spec_from_options(const char *type, const void *options, size_t size);

// Makes given weights out of a matrix, which it owns. NULL stands for a failed allocation.
mere_spec *mere_spec_of_matrix(mere_matrix *matrix);

// Frees `spec`, and returns one that carries the status and this thread's latest message.
mere_spec *mere_spec_failed(mere_spec *spec, mere_status status);

// Finds an option without setting an error; NULL if there is none.
const mere_option *mere_find_option(const mere_kind *kind, const char *name);

static inline void *mere_option_field(const mere_spec *spec, const mere_option *option) {
    return (char *)spec->options + option->offset;
}

// Room for a field of any type, of which the first mere_option_size bytes count.
typedef union {
    size_t count;
    double real;
    void *pointer;
} mere_value;
size_t mere_option_size(const mere_option *option);

// Fails, saying what type the option takes and that it was given `got` instead.
mere_status mere_option_refuse(const mere_kind *kind, const mere_option *option, const char *got);

// The specs nested in one option, in order; NULL past the last.
mere_spec *mere_option_child(const mere_spec *spec, const mere_option *option, size_t index);

// Releases what an option's field points to.
void mere_option_clear(mere_spec *spec, const mere_option *option);

// Puts an option, if the kind has it, back to its default, and drops what was drawn for it.
mere_status mere_spec_unset(mere_spec *spec, const char *name);

// Sets an option from a value of its field's type, which it copies; nested specs are taken over.
mere_status mere_option_assign(mere_spec *spec, const mere_option *option, const void *value);

// Checks every entry against the option's range.
mere_status mere_option_check_matrix(const mere_kind *kind, const mere_option *option,
                                     const mere_matrix *matrix);

// The matrix held under a name, or given for the option of that name; NULL if there is none.
mere_matrix *mere_spec_held(const mere_spec *spec, const char *name);

// Holds a matrix, which it owns, in place of any earlier one. NULL stands for a failed allocation.
mere_status mere_spec_hold(mere_spec *spec, const char *name, mere_matrix *matrix);

// The held matrix, copied first if it is shared, so that its values may change in place. NULL when
// memory is short.
mere_matrix *mere_spec_own(mere_spec *spec, const char *name);
void mere_spec_drop(mere_spec *spec, const char *name);

// Drops all that was drawn or learned, here and in nested layers, and keeps given arrays.
void mere_spec_forget(mere_spec *spec);

// Whichever of two names is nearer to one that was typed. `best` wins a tie, and may be NULL.
const char *mere_nearer_name(const char *typed, const char *best, const char *other);

#endif
