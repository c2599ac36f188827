// Finding a type by its name.
#include "spec/spec.h"

#include <string.h>

const mere_kind *mere_kind_named(const char *name) {
    name = name ? name : "";
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i)); i++) {
        if (strcmp(kind->name, name) == 0) {
            return kind;
        }
    }
    const mere_kind *nearest = mere_kind_at(0);
    for (size_t i = 1; (kind = mere_kind_at(i)); i++) {
        if (mere_name_distance(name, kind->name) < mere_name_distance(name, nearest->name)) {
            nearest = kind;
        }
    }
    mere_set_error("there is no type \"%s\"; the nearest is \"%s\"", name, nearest->name);
    return NULL;
}
