// Whatever parses must print as JSON that parses to the same description. If it is small and
// builds, it must also run and save.
#include "models.h"
#include "spec/spec.h"

#include <string.h>

// A description may rightly ask for hours of work, so only those with counts below 30 are built.
static bool is_small(const mere_spec *spec) {
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        if (o->type == MERE_COUNT && mere_spec_has(spec, o->name) && strcmp(o->name, "seed") != 0 &&
            strcmp(o->name, "rule") != 0 && *(const size_t *)mere_option_field(spec, o) >= 30) {
            return false;
        }
        const mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(spec, o, i)); i++) {
            if (!is_small(child)) {
                return false;
            }
        }
    }
    return true;
}

static void try_building(const mere_spec *spec) {
    mere_model *model = NULL;
    if (is_small(spec) && mere_model_new(mere_spec_copy(spec), &model) == MERE_OK) {
        try_model(model, NULL);
    }
    mere_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    mere_spec *spec = NULL;
    if (mere_spec_parse((const char *)data, size, &spec) != MERE_OK) {
        return 0;
    }
    mere_spec *again = NULL;
    char *first = NULL;
    char *second = NULL;
    require(mere_spec_print(spec, &first) == MERE_OK, "printing");
    require(mere_spec_parse(first, strlen(first), &again) == MERE_OK, "parsing what was printed");
    require(mere_spec_print(again, &second) == MERE_OK && strcmp(first, second) == 0,
            "printing again");
    try_building(spec);
    free(first);
    free(second);
    mere_spec_free(again);
    mere_spec_free(spec);
    return 0;
}
