// Finding a type or an option by its name, and what an unknown name may have meant.
#include "base/memory.h"
#include "spec/spec.h"

#include <string.h>

// Names that users bring from other libraries. Each is offered to the types that have `option`.
static const struct {
    const char *typed, *option, *advice;
} other_names[] = {
    {"units", "neurons", NULL},
    {"size", "neurons", NULL},
    {"res_dims", "neurons", NULL},
    {"lr", "leak", NULL},
    {"leak_rate", "leak", NULL},
    {"leaking_rate", "leak", NULL},
    {"leak_coefficient", "leak", NULL},
    {"W", "weights", NULL},
    {"Win", "input_weights", NULL},
    {"Wfb", "feedback_weights", NULL},
    {"init_reservoir", "weights", NULL},
    {"init_input", "input_weights", NULL},
    {"init_bias", "bias", NULL},
    {"init_state", "initial_state", NULL},
    {"state_modifiers", "modifiers", NULL},
    {"num_delays", "delays", NULL},
    {"ridge", "penalty", NULL},
    {"alpha", "penalty", NULL},
    {"lambda", "penalty", NULL},
    {"fit_bias", "intercept", NULL},
    {"sr", "radius", NULL},
    {"spectral_radius", "radius", NULL},
    {"connectivity", "density", NULL},
    {"x0", "start", NULL},
    {"radius", "input_weights", "weights=sparse(radius=...)"},
    {"sr", "input_weights", "weights=sparse(radius=...)"},
    {"spectral_radius", "input_weights", "weights=sparse(radius=...)"},
    {"density", "input_weights", "weights=sparse(density=...)"},
    {"connectivity", "input_weights", "weights=sparse(density=...)"},
    {"rc_connectivity", "input_weights", "weights=sparse(density=...)"},
    {"input_scale", "input_weights", "input_weights=uniform(scale=...)"},
    {"input_scaling", "input_weights", "input_weights=uniform(scale=...)"},
    {"input_connectivity", "input_weights", "input_weights=sparse(density=..., scale=...)"},
    {"seed", "input_weights", "the seed of the model as a whole"},
};

const char *mere_nearer_name(const char *typed, const char *best, const char *other) {
    return !best || mere_name_distance(typed, other) < mere_name_distance(typed, best) ? other
                                                                                       : best;
}

const mere_kind *mere_kind_named(const char *name) {
    name = name ? name : "";
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i)); i++) {
        if (strcmp(kind->name, name) == 0) {
            return kind;
        }
    }
    const char *nearest = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i)); i++) {
        nearest = mere_nearer_name(name, nearest, kind->name);
    }
    mere_set_error("there is no type \"%s\"; the nearest is \"%s\"", name, nearest);
    return NULL;
}

static void refuse_option(const mere_kind *kind, const char *name) {
    for (size_t i = 0; i < MERE_LENGTH(other_names); i++) {
        const char *option = other_names[i].option;
        if (strcmp(other_names[i].typed, name) == 0 && mere_find_option(kind, option)) {
            mere_set_error("%s has no option \"%s\"; use %s", kind->name, name,
                           other_names[i].advice ? other_names[i].advice : option);
            return;
        }
    }
    const char *nearest = NULL;
    for (const mere_option *o = kind->options; o && o->name; o++) {
        nearest = mere_nearer_name(name, nearest, o->name);
    }
    if (nearest) {
        mere_set_error("%s has no option \"%s\"; the nearest is \"%s\"", kind->name, name, nearest);
    } else {
        mere_set_error("%s takes no options, but was given \"%s\"", kind->name, name);
    }
}

const mere_option *mere_option_named(const mere_kind *kind, const char *name) {
    const mere_option *option = mere_find_option(kind, name);
    if (!option) {
        refuse_option(kind, name);
    }
    return option;
}
