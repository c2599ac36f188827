#include "tune/paths.h"

#include "base/memory.h"
#include "weights/recipe.h"

#include <stdio.h>
#include <string.h>

mere_status mere_each_layer(mere_spec *spec, mere_spec_visitor *visit, void *context) {
    MERE_TRY(visit(spec, context));
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        const bool nests = o->type == MERE_LAYER || o->type == MERE_LAYERS;
        mere_spec *child = NULL;
        for (size_t i = 0; nests && (child = mere_option_child(spec, o, i)); i++) {
            MERE_TRY(mere_each_layer(child, visit, context));
        }
    }
    return MERE_OK;
}

// ---- What a name does at the end of its path

static const void *initialiser_of(const mere_spec *spec, const mere_option *option,
                                  const char *type) {
    const mere_spec *child = mere_option_child(spec, option, 0);
    return child && strcmp(child->kind->name, type) == 0 ? child->options : NULL;
}

typedef struct {
    double low, high;
} span;

// Both are NaN for an initialiser that does not state them.
static span span_of(const mere_spec *spec, const mere_option *option) {
    const mere_constant_options *constant = initialiser_of(spec, option, "constant");
    const mere_log_uniform_options *logs = initialiser_of(spec, option, "log_uniform");
    const mere_uniform_options *even = initialiser_of(spec, option, "uniform");
    if (even && mere_spec_has(mere_option_child(spec, option, 0), "high")) {
        return (span){even->low, even->high};
    }
    return constant ? (span){constant->value, constant->value}
           : logs   ? (span){logs->low, logs->high}
                    : (span){NAN, NAN};
}

// Of values that are spread, it is the largest.
static double number_of(const mere_spec *spec, const mere_option *option) {
    if (option->type == MERE_WEIGHTS) {
        return span_of(spec, option).high;
    }
    if (option->optional && !mere_spec_has(spec, option->name)) {
        return NAN;
    }
    const void *field = mere_option_field(spec, option);
    return option->type == MERE_COUNT ? (double)*(const size_t *)field : *(const double *)field;
}

// An initialiser's options that say the same thing in two ways.
static const char *const displaced[][2] = {
    {"radius", "scale"}, {"scale", "radius"},   {"scale", "low"},
    {"scale", "high"},   {"density", "degree"}, {"degree", "density"},
};

static mere_status write_number(mere_spec *spec, const mere_option *option, double value) {
    for (size_t k = 0; spec->kind->family == MERE_FAMILY_WEIGHTS && k < MERE_LENGTH(displaced);
         k++) {
        const bool baseline = strcmp(displaced[k][0], option->name) == 0;
        MERE_TRY(baseline ? mere_spec_unset(spec, displaced[k][1]) : MERE_OK);
    }
    return mere_spec_set_real(spec, option->name, value);
}

static double spread_of(const mere_spec *spec, const mere_option *option) {
    if (option->type != MERE_WEIGHTS) {
        return 1;
    }
    const span leaks = span_of(spec, option);
    return leaks.low == leaks.high ? 1 : leaks.high / leaks.low;
}

static mere_status write_spread(mere_spec *spec, const mere_option *option, double value) {
    const double high = number_of(spec, option);
    if (!(value >= 1 && high > 0)) {
        return mere_fail(MERE_EINVAL, "it must be at least 1, and the leak a number above 0");
    }
    const double shift = pow(10, 2 - floor(log10(high / value)));
    const double low = round(high / value * shift) / shift;
    return mere_spec_set_spec(spec, option->name,
                              value > 1 && low < high ? mere_log_uniform(.low = low, .high = high)
                                                      : mere_constant(high));
}

static const char *const modifiers[] = {NULL, "nlat1", "nlat2", "nlat3"};

static double modifier_of(const mere_spec *spec, const mere_option *option) {
    const mere_spec *first = mere_option_child(spec, option, 0);
    const bool alone = first && !mere_option_child(spec, option, 1);
    for (size_t k = 1; alone && k < MERE_LENGTH(modifiers); k++) {
        if (strcmp(first->kind->name, modifiers[k]) == 0) {
            return (double)k;
        }
    }
    return first ? NAN : 0;
}

static mere_status write_modifier(mere_spec *spec, const mere_option *option, double value) {
    if (!(value >= 0 && value <= 3 && value == floor(value))) {
        return mere_fail(MERE_EINVAL, "it must be 0, 1, 2 or 3, not %g", value);
    }
    const char *type = modifiers[(size_t)value];
    return type ? mere_spec_set_specs(spec, option->name, mere_list(mere_spec_new(type)))
                : mere_spec_unset(spec, option->name);
}

typedef struct {
    const char *name, *path;
    double (*read)(const mere_spec *spec, const mere_option *option);
    mere_status (*write)(mere_spec *spec, const mere_option *option, double value);
} setting;

static const setting plain = {"", "", number_of, write_number};
static const setting shorthands[] = {
    {"radius", "weights.radius", number_of, write_number},
    {"density", "weights.density", number_of, write_number},
    {"degree", "weights.degree", number_of, write_number},
    {"input_scale", "input_weights.scale", number_of, write_number},
    {"bias_scale", "bias.scale", number_of, write_number},
    {"leak_spread", "leak", spread_of, write_spread},
    {"modifier", "modifiers", modifier_of, write_modifier},
};

// ---- Following a path

typedef struct {
    const char *name;
    bool writes, whole;
    double value;
    size_t found;
    const char *nearest;  // to the name, of those that the layers know
} errand;

static void consider(errand *e, const char *name) {
    if (!e->nearest ||
        mere_name_distance(e->name, name) < mere_name_distance(e->name, e->nearest)) {
        e->nearest = name;
    }
}

static bool is_number(const mere_option *option) {
    return option->type == MERE_COUNT || option->type == MERE_REAL || option->type == MERE_WEIGHTS;
}

static mere_status arrive(mere_spec *spec, const mere_option *option, const setting *how,
                          errand *e) {
    if (!is_number(option) && how->write != write_modifier) {
        return mere_fail(MERE_EINVAL, "it is not a number");
    }
    if (e->found++ == 0 && !e->writes) {
        e->value = how->read(spec, option);
        e->whole = option->type == MERE_COUNT || option->type == MERE_LAYERS;
    }
    return e->writes ? how->write(spec, option, e->value) : MERE_OK;
}

static mere_status follow(mere_spec *spec, const char *path, const setting *how, errand *e);

static mere_status descend(mere_spec *spec, const mere_option *option, const char *path,
                           const setting *how, errand *e) {
    char *after = NULL;
    const size_t index = strtoul(path, &after, 10);
    const bool indexed = option->type == MERE_LAYERS && after != path && *after == '.';
    const size_t before = e->found;
    mere_spec *child = NULL;
    for (size_t i = 0; (child = mere_option_child(spec, option, i)); i++) {
        MERE_TRY(!indexed || i == index ? follow(child, indexed ? after + 1 : path, how, e)
                                        : MERE_OK);
    }
    if (e->writes && e->found > before) {
        // a default that has been changed is no longer the default
        spec->given |= (uint64_t)1 << (option - spec->kind->options);
    }
    return MERE_OK;
}

static mere_status follow(mere_spec *spec, const char *path, const setting *how, errand *e) {
    for (size_t k = 0; how == &plain && k < MERE_LENGTH(shorthands); k++) {
        if (spec->kind->family == MERE_FAMILY_LAYER && strcmp(path, shorthands[k].name) == 0 &&
            !mere_find_option(spec->kind, path)) {
            return follow(spec, shorthands[k].path, &shorthands[k], e);
        }
    }
    char step[64];
    const size_t length = strcspn(path, ".");
    snprintf(step, sizeof step, "%.*s", (int)mere_min(length, sizeof step), path);
    const char *rest = path[length] ? path + length + 1 : NULL;
    const mere_option *option = mere_find_option(spec->kind, step);
    if (!option) {
        return rest && strcmp(step, spec->kind->name) == 0 ? follow(spec, rest, how, e) : MERE_OK;
    }
    const size_t before = e->found;
    MERE_TRY(rest ? descend(spec, option, rest, how, e) : arrive(spec, option, how, e));
    return e->writes && e->found > before ? mere_spec_check(spec) : MERE_OK;
}

static mere_status visit(mere_spec *layer, void *context) {
    errand *e = context;
    for (const mere_option *o = layer->kind->options; !e->writes && o && o->name; o++) {
        if (is_number(o)) {
            consider(e, o->name);
        }
    }
    return follow(layer, e->name, &plain, e);
}

static mere_status run_errand(mere_spec *network, errand *e) {
    const mere_status status = mere_each_layer(network, visit, e);
    if (status != MERE_OK) {
        return mere_fail(status, "the range of \"%s\": %s", e->name, mere_last_error());
    }
    for (size_t k = 0; e->found == 0 && k < MERE_LENGTH(shorthands); k++) {
        consider(e, shorthands[k].name);
    }
    if (e->found == 0 && mere_name_distance(e->name, e->nearest) - 1 < 3) {
        return mere_fail(MERE_EINVAL, "no layer has \"%s\" to tune; did you mean \"%s\"?", e->name,
                         e->nearest);
    }
    return e->found ? MERE_OK : mere_fail(MERE_EINVAL, "no layer has \"%s\" to tune", e->name);
}

mere_status mere_path_check(mere_spec *network, const char *name, bool *whole) {
    errand e = {.name = name ? name : ""};
    MERE_TRY(run_errand(network, &e));
    *whole = e.whole;
    return MERE_OK;
}

double mere_path_value(mere_spec *network, const char *name) {
    errand e = {.name = name};
    return run_errand(network, &e) == MERE_OK ? e.value : NAN;
}

mere_status mere_paths_write(mere_spec *network, const mere_range *ranges, size_t count,
                             const double *values) {
    // a spread goes last, since setting the leak would undo it
    for (int spreads = 0; spreads < 2; spreads++) {
        for (size_t k = 0; k < count; k++) {
            errand e = {.name = ranges[k].name, .writes = true, .value = values[k]};
            const bool is_spread = strstr(e.name, "leak_spread") != NULL;
            MERE_TRY(is_spread == spreads ? run_errand(network, &e) : MERE_OK);
        }
    }
    return MERE_OK;
}

// ---- Smaller versions

static mere_status scale_layer(mere_spec *layer, void *context) {
    const size_t least = 50;
    const size_t neurons = mere_count_option(layer, "neurons");
    const size_t fewer = mere_max((size_t)(*(const double *)context * (double)neurons), least);
    bool fixed = fewer >= neurons;
    for (const mere_option *o = layer->kind->options; !fixed && o->name; o++) {
        const mere_spec *child = mere_option_child(layer, o, 0);
        fixed = child && child->kind == &mere_array_kind;
    }
    if (fixed) {
        return MERE_OK;
    }
    // each neuron keeps its number of connections, as far as they fit
    const mere_option *option = mere_find_option(layer->kind, "weights");
    mere_spec *weights = option ? mere_option_child(layer, option, 0) : NULL;
    if (weights && mere_find_option(weights->kind, "density") &&
        mere_spec_has(weights, "density")) {
        const double density = number_of(weights, mere_find_option(weights->kind, "density"));
        MERE_TRY(mere_spec_set_real(weights, "density",
                                    fmin(density * (double)neurons / (double)fewer, 1)));
    } else if (weights && mere_count_option(weights, "degree") >= fewer) {
        MERE_TRY(mere_spec_set_count(weights, "degree", fewer - 1));
    }
    return mere_spec_set_count(layer, "neurons", fewer);
}

mere_status mere_scale_down(mere_spec *network, double share) {
    return mere_each_layer(network, scale_layer, &share);
}
