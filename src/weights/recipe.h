// What initialisers are made from, and their tables.
#ifndef MERE_WEIGHTS_RECIPE_H
#define MERE_WEIGHTS_RECIPE_H

#include "weights/weights.h"

#define MERE_NOT_NEGATIVE .min = 0, .max = INFINITY
#define MERE_POSITIVE .min = 0, .max = INFINITY, .above_min = true
#define MERE_SHARE .min = 0, .max = 1

// The "radius" option of an initialiser that is unscaled without it.
#define MERE_OPTIONAL_RADIUS(kind)                                                                 \
    MERE_OPTION(kind, radius, MERE_REAL), .optional = true, MERE_NOT_NEGATIVE,                     \
                                          .help = "the spectral radius; unscaled if absent"

// Starts the ops of an initialiser whose table is KIND_options and whose function is draw_KIND.
#define MERE_INITIALISER(name, ...)                                                                \
    .draw = draw_##name, .kind = {MERE_KIND(name, MERE_FAMILY_WEIGHTS, name##_options), __VA_ARGS__}

mere_status mere_refuse_both(const mere_spec *spec, const char *one, const char *other);

// Draws `count` values from a nested initialiser, as a dense column of the caller's own.
mere_status mere_draw_list(const mere_spec *spec, size_t count, mere_random *random,
                           mere_matrix **list);

// U(-1, 1), the default of many options.
mere_spec *mere_unit_uniform(void);

void mere_scale_entries(mere_matrix *matrix, double factor);

// A matrix without a loop has a radius of 0: it is refused, or else left as it is.
mere_status mere_scale_to_radius(mere_matrix *matrix, double radius, bool allow_acyclic);

extern const mere_weights_ops mere_constant_ops, mere_uniform_ops, mere_normal_ops,
    mere_log_uniform_ops, mere_sparse_ops, mere_erdos_renyi_ops, mere_small_world_ops,
    mere_scale_free_ops, mere_clustered_ops;

#endif
