// Reads a description from JSON, knowing nothing of any type but its option table.
#include "base/memory.h"
#include "io/description.h"

#include <string.h>

typedef struct {
    const mere_store *store;
    mere_text path;  // to the value being read; after a failure, to the one at fault
    size_t depth;
} reader;

static mere_status read_spec(reader *from, json_t *json, mere_spec **spec);

static const char *type_in_words(const json_t *json) {
    static const char *const words[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "a text",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    return words[json_typeof(json)];
}

static mere_status read_texts(mere_spec *spec, const mere_option *option, const json_t *list) {
    const char **texts = mere_alloc(json_array_size(list) + 1, sizeof *texts);
    mere_status status = texts ? MERE_OK : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < json_array_size(list); i++) {
        texts[i] = json_string_value(json_array_get(list, i));
        status =
            texts[i] ? MERE_OK : mere_option_refuse(spec->kind, option, "a list of other things");
    }
    if (status == MERE_OK) {
        status = mere_spec_set_texts(spec, option->name, texts);
    }
    free(texts);
    return status;
}

static mere_status read_layers(reader *from, mere_spec *spec, const mere_option *option,
                               const json_t *list) {
    const size_t count = json_array_size(list);
    mere_spec **layers = mere_alloc(count + 1, sizeof(mere_spec *));
    if (!layers) {
        return MERE_ENOMEM;
    }
    const size_t here = from->path.length;
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < count; i++) {
        mere_text_cut(&from->path, here);
        mere_text_add(&from->path, "[%zu]", i);
        status = read_spec(from, json_array_get(list, i), &layers[i]);
    }
    if (status == MERE_OK) {
        mere_text_cut(&from->path, here);
        status = mere_spec_set_specs(spec, option->name, layers);
    } else {
        for (size_t i = 0; i < count; i++) {
            mere_spec_free(layers[i]);
        }
    }
    free(layers);
    return status;
}

static mere_status read_value(reader *from, mere_spec *spec, const mere_option *option,
                              json_t *json) {
    const mere_option_type type = option->type;
    if (type == MERE_RECORD && !from->store) {
        return mere_fail(MERE_EINVAL, "\"%s\" is noted by fitting, and cannot be given",
                         option->name);
    }
    if (json_is_boolean(json) && type == MERE_FLAG) {
        return mere_spec_set_flag(spec, option->name, json_is_true(json));
    }
    size_t count = 0;
    if (type == MERE_COUNT && mere_json_size(json, SIZE_MAX, &count)) {
        return mere_spec_set_count(spec, option->name, count);
    }
    if (json_is_number(json)) {
        return mere_spec_set_real(spec, option->name, json_number_value(json));
    }
    if (json_is_string(json) && (type == MERE_TEXT || type == MERE_CHOICE)) {
        return mere_spec_set_text(spec, option->name, json_string_value(json));
    }
    if (json_is_array(json) && (type == MERE_TEXTS || type == MERE_LAYERS)) {
        return type == MERE_TEXTS ? read_texts(spec, option, json)
                                  : read_layers(from, spec, option, json);
    }
    const bool nests = type == MERE_WEIGHTS || type == MERE_LAYER || type == MERE_RECORD;
    if (nests && (json_is_object(json) || json_is_string(json) ||
                  (json_is_array(json) && type == MERE_WEIGHTS))) {
        mere_spec *child = NULL;
        MERE_TRY(read_spec(from, json, &child));
        return mere_spec_set_spec(spec, option->name, child);
    }
    return mere_option_refuse(spec->kind, option, type_in_words(json));
}

static bool is_reserved(const reader *from, const char *key) {
    return strcmp(key, "type") == 0 ||
           (from->store && (strcmp(key, "defaults") == 0 || strcmp(key, "held") == 0));
}

static mere_status read_option(reader *from, mere_spec *spec, const char *key, json_t *value) {
    const mere_option *option = mere_option_named(spec->kind, key);
    if (!option) {
        return MERE_EINVAL;
    }
    const size_t before = mere_path_enter(&from->path, key);
    if (!json_is_null(value)) {
        MERE_TRY(read_value(from, spec, option, value));
    }
    mere_text_cut(&from->path, before);
    return MERE_OK;
}

static mere_status read_options(reader *from, mere_spec *spec, json_t *object) {
    // first, since setting a seed drops the weights that the layers hold
    json_t *seed = json_object_get(object, "seed");
    if (seed) {
        MERE_TRY(read_option(from, spec, "seed", seed));
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        if (value != seed && !is_reserved(from, key)) {
            MERE_TRY(read_option(from, spec, key, value));
        }
    }
    return MERE_OK;
}

static mere_status read_held(reader *from, mere_spec *spec, json_t *shapes) {
    const char *name = NULL;
    json_t *shape = NULL;
    if (json_object_size(shapes) > MERE_MOST_HELD) {
        return mere_fail(MERE_EINVAL, "%s holds too many matrices", spec->kind->name);
    }
    json_object_foreach(shapes, name, shape) {
        const size_t before = mere_path_enter(&from->path, name);
        size_t rows = 0;
        size_t cols = 0;
        if (!mere_json_size(json_array_get(shape, 0), MERE_MOST_WIDTH, &rows) ||
            !mere_json_size(json_array_get(shape, 1), MERE_MOST_WIDTH, &cols)) {
            return mere_fail(MERE_EINVAL, "a matrix has an impossible shape");
        }
        mere_matrix *matrix = NULL;
        MERE_TRY(from->path.failed ? MERE_ENOMEM : MERE_OK);
        MERE_TRY(from->store->take(from->store->context, mere_text_chars(&from->path), rows, cols,
                                   &matrix));
        MERE_TRY(mere_spec_hold(spec, name, matrix));
        mere_text_cut(&from->path, before);
    }
    return MERE_OK;
}

static mere_status fill(reader *from, mere_spec *spec, json_t *json) {
    if (from->store) {
        MERE_TRY(read_options(from, spec, json_object_get(json, "defaults")));
        spec->given = 0;
    }
    MERE_TRY(read_options(from, spec, json));
    if (from->store) {
        MERE_TRY(read_held(from, spec, json_object_get(json, "held")));
    }
    return mere_spec_check(spec);
}

static mere_status find_kind(const reader *from, const json_t *json, const mere_kind **kind) {
    const json_t *type = json_is_object(json) ? json_object_get(json, "type") : json;
    const char *name = type || from->depth > 0 ? json_string_value(type) : "network";
    if (!name) {
        return json_is_object(json)
                   ? mere_fail(MERE_EINVAL,
                               "the object needs a \"type\", such as \"type\": \"esn\"")
                   : mere_fail(MERE_EINVAL, "an object with a \"type\" is needed, not %s",
                               type_in_words(json));
    }
    *kind = strcmp(name, "array") == 0 ? &mere_array_kind : mere_kind_named(name);
    return *kind ? MERE_OK : MERE_EINVAL;
}

static mere_status read_spec(reader *from, json_t *json, mere_spec **spec) {
    if (from->depth >= MERE_MOST_NESTING) {
        return mere_fail(MERE_EINVAL, "layers may be nested at most %d deep", MERE_MOST_NESTING);
    }
    const mere_kind *kind = &mere_array_kind;
    if (!json_is_array(json)) {
        MERE_TRY(find_kind(from, json, &kind));
    }
    mere_status status = MERE_OK;
    if (kind == &mere_array_kind && !from->store) {
        mere_matrix *matrix = NULL;
        MERE_TRY(mere_array_from_json(json, &matrix));
        *spec = mere_spec_of_matrix(matrix);
        status = mere_spec_check(*spec);
    } else {
        *spec = mere_spec_of_kind(kind);
        from->depth++;
        status = (*spec)->kind ? fill(from, *spec, json) : mere_spec_check(*spec);
        from->depth--;
    }
    if (status != MERE_OK) {
        mere_spec_free(*spec);
        *spec = NULL;
    }
    return status;
}

static mere_status load(const char *json, size_t length, json_t **root) {
    static const char bom[] = "\xef\xbb\xbf";
    const size_t skipped =
        json && length >= strlen(bom) && memcmp(json, bom, strlen(bom)) == 0 ? strlen(bom) : 0;
    if (!json || length == skipped) {
        return mere_fail(MERE_EINVAL, "the description is empty");
    }
    if (memchr(json, 0, mere_min(length, 4))) {
        return mere_fail(MERE_EINVAL, "the description is binary or UTF-16, not UTF-8 text");
    }
    MERE_TRY(mere_json_read(json + skipped, length - skipped, root));
    return json_is_object(*root)
               ? MERE_OK
               : mere_fail(MERE_EINVAL,
                           "a description is an object, such as {\"layers\": [...]}, not a list");
}

mere_status mere_description_read(const char *json, size_t length, const mere_store *store,
                                  mere_spec **spec) {
    *spec = NULL;
    json_t *root = NULL;
    reader from = {.store = store};
    mere_status status = load(json, length, &root);
    if (status == MERE_OK) {
        status = read_spec(&from, root, spec);
    }
    if (status != MERE_OK && from.path.length > 0) {
        // the end of a long path says most, and leaves room for the reason
        const size_t hidden = from.path.length - mere_min(from.path.length, MERE_MESSAGE_SIZE / 4);
        mere_set_error("at %s%s: %s", hidden ? "..." : "", from.path.data + hidden,
                       mere_last_error());
    }
    free(from.path.data);
    json_decref(root);
    return status;
}

mere_status mere_spec_parse(const char *json, size_t length, mere_spec **spec) {
    return mere_description_read(json, length, NULL, spec);
}
