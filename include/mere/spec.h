// Descriptions: a mere_spec says what a model, a layer or a matrix should be.
//
// In C, write one with its constructor: mere_esn(300, .leak = mere_constant(0.3)). An option that
// is left out takes its default, and one that is named is used as written, zero included. Only the
// first option should go without its name.
//
// Whatever is given a `mere_spec *` owns it from then on, even if the call fails; use
// mere_spec_copy to give one twice. Constructors never return NULL: a bad option makes a spec that
// carries the error to mere_spec_check or mere_model_new.
#ifndef MERE_SPEC_H
#define MERE_SPEC_H

#include "base.h"

typedef struct mere_spec mere_spec;

// A type lists its options once, as X(C type, name) in MERE_FIELDS_type(X). Its constructor first
// initialises each with a mark that is no valid value, and the caller's initialisers then override
// some. That is how a zero that was written is told from an option that was left out.
// clang-format off
#define MERE_LEFT_OUT UINT64_C(0xfffa5a5aa5a5a5a5)
#define MERE_FIELD(type, name) union { type name; uint64_t name##_mark; };
#define MERE_MARK(type, name) .name##_mark = MERE_LEFT_OUT,
#define MERE_STRUCT(type) struct { char before_first; MERE_FIELDS_##type(MERE_FIELD) }

// gcc takes a pragma only between statements, so blocks carry them into the expression. Without the
// last literal, it would blame missing braces on an initialiser around the constructor.
#define MERE_BEGIN_OVERRIDES __extension__({ _Pragma("GCC diagnostic push")                        \
    _Pragma("GCC diagnostic ignored \"-Woverride-init\"")                                          \
    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"") })
#define MERE_END_OVERRIDES __extension__({ _Pragma("GCC diagnostic pop") (void)(char){0}; })
#define MERE_SPEC(type, ...) mere_spec_construct((MERE_BEGIN_OVERRIDES, #type),                    \
    &(mere_##type##_options){MERE_FIELDS_##type(MERE_MARK) .before_first = 0, __VA_ARGS__},        \
    (MERE_END_OVERRIDES, sizeof(mere_##type##_options)))
// clang-format on
MERE_API mere_spec *mere_spec_construct(const char *type, const void *options, size_t size);

// A list of layers, for an option that takes several.
#define mere_list(...) ((mere_spec *const[]){__VA_ARGS__, NULL})

// Makes a spec of the named type with every option at its default.
MERE_API mere_spec *mere_spec_new(const char *type);
MERE_API mere_spec *mere_spec_copy(const mere_spec *spec);
MERE_API void mere_spec_free(mere_spec *spec);

// Reports a carried error, a required option that is absent, or options that conflict.
MERE_API mere_status mere_spec_check(const mere_spec *spec);

// These set one option by name, and check its type and range. A number also serves as constant
// weights, and a text as one of an option's choices. Lists end with NULL.
MERE_API mere_status mere_spec_set_flag(mere_spec *spec, const char *name, bool value);
MERE_API mere_status mere_spec_set_count(mere_spec *spec, const char *name, size_t value);
MERE_API mere_status mere_spec_set_real(mere_spec *spec, const char *name, double value);
MERE_API mere_status mere_spec_set_text(mere_spec *spec, const char *name, const char *value);
MERE_API mere_status mere_spec_set_texts(mere_spec *spec, const char *name,
                                         const char *const *values);
MERE_API mere_status mere_spec_set_spec(mere_spec *spec, const char *name, mere_spec *value);
MERE_API mere_status mere_spec_set_specs(mere_spec *spec, const char *name,
                                         mere_spec *const *values);
MERE_API mere_status mere_spec_set_pointer(mere_spec *spec, const char *name, void *value);

// The spec's options struct, with the defaults filled in.
MERE_API const void *mere_spec_options(const mere_spec *spec);

// Whether the option was given, as opposed to left at its default.
MERE_API bool mere_spec_has(const mere_spec *spec, const char *name);

// Reads a JSON description. An object without a "type" is a network. On failure *spec is NULL.
MERE_API mere_status mere_spec_parse(const char *json, size_t length, mere_spec **spec);

// Writes the options that were given as JSON, which the caller releases with free().
MERE_API mere_status mere_spec_print(const mere_spec *spec, char **json);

// The same for display. It adds the seed and the random defaults, and a large array shows only its
// shape, so the text may not parse.
MERE_API mere_status mere_spec_summarise(const mere_spec *spec, char **json);

// ---- The tables that describe every type and its options.

typedef enum {
    MERE_FLAG,     // bool
    MERE_COUNT,    // size_t
    MERE_REAL,     // double
    MERE_CHOICE,   // an enum, which indexes `choices`
    MERE_TEXT,     // const char *
    MERE_TEXTS,    // const char *const *
    MERE_WEIGHTS,  // mere_spec *: an initialiser, an array or a constant
    MERE_LAYER,    // mere_spec *
    MERE_LAYERS,   // mere_spec *const *
    MERE_RECORD,   // mere_spec *: facts that fitting notes; saved, but not printed or chosen by
                   // users
    MERE_POINTER,  // void *: the caller's own, so it cannot be saved
} mere_option_type;

typedef struct {
    const char *name;
    mere_option_type type;
    bool required;
    bool optional;                      // it has no default: `help` says what its absence means
    bool above_min;                     // min itself is refused
    size_t offset;                      // within the options struct
    double fallback;                    // the default of a flag, count, real or choice
    mere_spec *(*fallback_spec)(void);  // the default of weights or a layer
    double min, max;                    // of a number or of each weight; both 0 for no limits
    const char *const *choices;
    void (*count_owner)(void *pointer, int change);  // may be told as specs take and drop a pointer
    const char *help;
} mere_option;

typedef enum { MERE_FAMILY_LAYER, MERE_FAMILY_WEIGHTS, MERE_FAMILY_OTHER } mere_family;

typedef struct {
    const char *name;
    mere_family family;
    const char *help;
    const mere_option *options;  // ends with an entry that has no name; NULL if there are none
    size_t options_size;
    mere_status (*check)(const mere_spec *spec);  // refuses options that conflict; may be NULL
} mere_kind;

// Lists the types, and returns NULL past the last.
MERE_API const mere_kind *mere_kind_at(size_t index);

// These return NULL for an unknown name, with the nearest known one in the error message.
MERE_API const mere_kind *mere_kind_named(const char *name);
MERE_API const mere_option *mere_option_named(const mere_kind *kind, const char *name);

MERE_API const mere_kind *mere_spec_kind(const mere_spec *spec);

#endif
