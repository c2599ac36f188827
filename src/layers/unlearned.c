#include "layers/unlearned.h"

#include <stdio.h>

typedef struct {
    char text[64];
} held_name;

static held_name unlearned_name(const char *name) {
    held_name made;
    snprintf(made.text, sizeof made.text, "unlearned_%s", name);
    return made;
}

mere_status mere_start_learning(mere_spec *spec, const char *name, mere_matrix **matrix) {
    const held_name unlearned = unlearned_name(name);
    if (!mere_spec_held(spec, unlearned.text)) {
        MERE_TRY(
            mere_spec_hold(spec, unlearned.text, mere_matrix_share(mere_spec_held(spec, name))));
    }
    *matrix = mere_spec_own(spec, name);
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

void mere_drop_outgrown(const mere_layer *layer) {
    for (const mere_option *o = layer->ops->kind.options; o->name; o++) {
        const held_name name = unlearned_name(o->name);
        const mere_matrix *then = mere_spec_held(layer->spec, name.text);
        const mere_matrix *now = mere_spec_held(layer->spec, o->name);
        if (then && !(now && then->rows == now->rows && then->cols == now->cols &&
                      !then->starts == !now->starts)) {
            mere_spec_drop(layer->spec, name.text);
        }
    }
}

mere_status mere_unlearn(mere_layer *layer) {
    for (const mere_option *o = layer->ops->kind.options; o->name; o++) {
        const held_name kept = unlearned_name(o->name);
        mere_matrix *unlearned = mere_spec_held(layer->spec, kept.text);
        if (unlearned) {
            MERE_TRY(mere_spec_hold(layer->spec, o->name, mere_matrix_share(unlearned)));
        }
        mere_spec_drop(layer->spec, kept.text);
    }
    return mere_layer_repack(layer);
}
