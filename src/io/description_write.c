// Writes a description as JSON, knowing nothing of any type but its option table.
#include "io/description.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_SHOWN = 12 };

typedef struct {
    const mere_store *store;
    bool brief;
    mere_text path;
    mere_status status;  // of the first failure, after which the JSON is not used
} writer;

static json_t *spec_to_json(writer *to, const mere_spec *spec, bool nested);

static void note(writer *to, mere_status status) {
    to->status = to->status == MERE_OK ? status : to->status;
}

// jansson's setters return -1 when given NULL for either argument
static void require(writer *to, int result) {
    if (result != 0 && to->status == MERE_OK) {
        to->status = mere_fail(MERE_ENOMEM, "out of memory while writing a description");
    }
}

static json_t *text_to_json(writer *to, const char *text) {
    errno = 0;
    json_t *json = json_string(text ? text : "");
    if (!json && errno != ENOMEM) {
        note(to, mere_fail(MERE_EINVAL, "%s is not UTF-8 text", mere_text_chars(&to->path)));
    }
    return json;
}

static json_t *list_to_json(writer *to, const mere_option *option, const void *const *items) {
    json_t *list = json_array();
    const size_t here = to->path.length;
    for (size_t i = 0; items && items[i]; i++) {
        mere_text_add(&to->path, "[%zu]", i);
        require(to, json_array_append_new(list, option->type == MERE_TEXTS
                                                    ? text_to_json(to, items[i])
                                                    : spec_to_json(to, items[i], true)));
        mere_text_cut(&to->path, here);
    }
    return list;
}

static json_t *value_to_json(writer *to, const mere_spec *spec, const mere_option *option) {
    const void *field = mere_option_field(spec, option);
    switch (option->type) {
    case MERE_FLAG:
        return json_boolean(*(const bool *)field);
    case MERE_COUNT:
        return json_integer((json_int_t) * (const size_t *)field);
    case MERE_REAL:
        return json_real(*(const double *)field);
    case MERE_CHOICE:
        return json_string(option->choices[*(const int *)field]);
    case MERE_TEXT:
        return text_to_json(to, *(const char *const *)field);
    case MERE_TEXTS:
    case MERE_LAYERS:
        return list_to_json(to, option, *(const void *const *const *)field);
    case MERE_POINTER:
        if (to->store) {
            note(to, mere_fail(
                         MERE_EINVAL,
                         "%s: \"%s\" points into the running program, so the model cannot be saved",
                         spec->kind->name, option->name));
        }
        return json_string("(a pointer)");
    default:
        return spec_to_json(to, mere_option_child(spec, option, 0), true);
    }
}

static bool has_value(const mere_spec *spec, const mere_option *option) {
    if (option->type > MERE_CHOICE) {
        return *(void *const *)mere_option_field(spec, option) != NULL;
    }
    return mere_spec_has(spec, option->name) || !(option->optional || option->required);
}

// Adds either the options that were given or those left at a default.
static json_t *add_options(writer *to, json_t *object, const mere_spec *spec, bool given) {
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        if (mere_spec_has(spec, o->name) == given && has_value(spec, o) &&
            (o->type != MERE_RECORD || to->store)) {
            const size_t before = mere_path_enter(&to->path, o->name);
            require(to, json_object_set_new(object, o->name, value_to_json(to, spec, o)));
            mere_text_cut(&to->path, before);
        }
    }
    return object;
}

// What a summary adds to the given options: the seed, and the defaults that are drawn from it.
static void add_random_defaults(writer *to, json_t *object, const mere_spec *spec) {
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        const mere_spec *drawn = o->type == MERE_WEIGHTS ? mere_option_child(spec, o, 0) : NULL;
        const bool random = drawn ? strcmp(drawn->kind->name, "constant") != 0
                                  : strcmp(o->name, "seed") == 0 && has_value(spec, o);
        if (random && !mere_spec_has(spec, o->name)) {
            require(to, json_object_set_new(object, o->name, value_to_json(to, spec, o)));
        }
    }
}

static json_t *store_held(writer *to, const mere_spec *spec) {
    json_t *shapes = json_object();
    for (const mere_held *held = spec->held; held && to->status == MERE_OK; held = held->next) {
        const size_t before = mere_path_enter(&to->path, held->name);
        note(to, to->path.failed ? MERE_ENOMEM
                                 : to->store->put(to->store->context, mere_text_chars(&to->path),
                                                  held->matrix));
        require(to, json_object_set_new(shapes, held->name,
                                        json_pack("[II]", (json_int_t)held->matrix->rows,
                                                  (json_int_t)held->matrix->cols)));
        mere_text_cut(&to->path, before);
    }
    return shapes;
}

static void add_unless_empty(writer *to, json_t *object, const char *key, json_t *members) {
    if (members && json_object_size(members) == 0) {
        json_decref(members);
    } else {
        require(to, json_object_set_new(object, key, members));
    }
}

static json_t *array_to_json(const writer *to, const mere_matrix *matrix, bool nested) {
    const size_t entries = mere_matrix_entries(matrix);
    if (!to->brief || entries <= MOST_SHOWN) {
        return mere_array_to_json(matrix, nested);
    }
    return matrix->starts ? json_sprintf("(%zu x %zu array with %zu entries)", matrix->rows,
                                         matrix->cols, entries)
                          : json_sprintf("(%zu x %zu array)", matrix->rows, matrix->cols);
}

static json_t *spec_to_json(writer *to, const mere_spec *spec, bool nested) {
    if (spec->kind == &mere_array_kind && !to->store) {
        return array_to_json(to, mere_spec_held(spec, "values"), nested);
    }
    if (nested && strcmp(spec->kind->name, "constant") == 0) {
        return json_real(((const mere_constant_options *)spec->options)->value);
    }
    json_t *object = json_object();
    if (nested || strcmp(spec->kind->name, "network") != 0) {
        require(to, json_object_set_new(object, "type", json_string(spec->kind->name)));
    }
    add_options(to, object, spec, true);
    if (to->brief && spec->kind->family != MERE_FAMILY_WEIGHTS) {
        add_random_defaults(to, object, spec);
    }
    if (to->store) {
        add_unless_empty(to, object, "defaults", add_options(to, json_object(), spec, false));
        add_unless_empty(to, object, "held", store_held(to, spec));
    }
    return object;
}

static mere_status print(writer to, const mere_spec *spec, char **json) {
    *json = NULL;
    if (!mere_spec_kind(spec)) {
        return mere_spec_check(spec);
    }
    json_t *root = spec_to_json(&to, spec, false);
    require(&to, root && !to.path.failed ? 0 : -1);
    if (to.status == MERE_OK) {
        mere_text text = {0};
        mere_json_write(&text, root, to.store ? SIZE_MAX : LINE_WIDTH);
        to.status = mere_text_finish(&text, json);
    }
    json_decref(root);
    free(to.path.data);
    return to.status;
}

mere_status mere_description_store(const mere_spec *spec, const mere_store *store, char **json) {
    return print((writer){.store = store}, spec, json);
}

mere_status mere_spec_print(const mere_spec *spec, char **json) {
    return print((writer){0}, spec, json);
}

mere_status mere_spec_summarise(const mere_spec *spec, char **json) {
    return print((writer){.brief = true}, spec, json);
}
