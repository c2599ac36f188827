// What initialisers are made from, and their tables.
#ifndef MERE_WEIGHTS_RECIPE_H
#define MERE_WEIGHTS_RECIPE_H

#include "base/random.h"
#include "spec/spec.h"

// One draw in progress.
typedef struct {
    mere_random random;
    const mere_progress *progress;  // for the slow parts: a radius, or an orthogonal matrix
} mere_drawing;

typedef struct {
    mere_kind kind;      // first, so that a spec's kind leads back here
    bool square;         // other shapes are refused
    bool dense;          // it draws every entry
    bool scales_itself;  // otherwise an option named "radius" is applied after the draw
    // What a failure leaves in *matrix is freed by the caller.
    mere_status (*draw)(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                        mere_matrix **matrix);
} mere_weights_ops;

#define MERE_NOT_NEGATIVE .min = 0, .max = INFINITY
#define MERE_POSITIVE .min = 0, .max = INFINITY, .above_min = true
#define MERE_SHARE .min = 0, .max = 1

// The "radius" option of an initialiser that is unscaled without it.
#define MERE_OPTIONAL_RADIUS(kind)                                                                 \
    MERE_OPTION(kind, radius, MERE_REAL), .optional = true, MERE_NOT_NEGATIVE,                     \
                                          .help = "the spectral radius; unscaled if absent"

#define MERE_UNIT_RADIUS(kind)                                                                     \
    MERE_OPTION(kind, radius, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,                        \
                                          .help = "the spectral radius"

// Starts the ops of an initialiser whose table is KIND_options and whose function is draw_KIND.
#define MERE_INITIALISER(name, ...)                                                                \
    .draw = draw_##name, .kind = {MERE_KIND(name, MERE_FAMILY_WEIGHTS, name##_options), __VA_ARGS__}

// An option's value by its name; NULL or 0 if the type has no such option.
const mere_spec *mere_weights_option(const mere_spec *spec, const char *name);
size_t mere_count_option(const mere_spec *spec, const char *name);

mere_status mere_refuse_both(const mere_spec *spec, const char *one, const char *other);

// These draw from a nested initialiser, into a dense matrix or column of the caller's own.
mere_status mere_draw_dense(const mere_spec *spec, size_t rows, size_t cols, mere_drawing *draw,
                            mere_matrix **matrix);
static inline mere_status mere_draw_list(const mere_spec *spec, size_t count, mere_drawing *draw,
                                         mere_matrix **list) {
    return mere_draw_dense(spec, count, 1, draw, list);
}

// The defaults of many options: U(-1, 1) and 0.1.
mere_spec *mere_unit_uniform(void);
mere_spec *mere_one_tenth(void);

void mere_scale_entries(mere_matrix *matrix, double factor);

// A matrix without a loop has a radius of 0: it is refused, or else left as it is.
mere_status mere_scale_to_radius(mere_matrix *matrix, double radius, bool allow_acyclic,
                                 const mere_progress *progress);

#endif
