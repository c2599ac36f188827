#include "layers/unlearned.h"

#include "layers/code/code.h"

static mere_phrase unlearned_name(const char *name) {
    return mere_phrase_of("unlearned_%s", name);
}

mere_status mere_start_learning(mere_spec *spec, const char *name, mere_matrix **matrix) {
    const mere_phrase unlearned = unlearned_name(name);
    if (!mere_spec_held(spec, unlearned.text)) {
        MERE_TRY(
            mere_spec_hold(spec, unlearned.text, mere_matrix_share(mere_spec_held(spec, name))));
    }
    *matrix = mere_spec_own(spec, name);
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

void mere_drop_outgrown(const mere_layer *layer) {
    for (const mere_option *o = layer->ops->kind.options; o->name; o++) {
        const mere_phrase name = unlearned_name(o->name);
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
        const mere_phrase kept = unlearned_name(o->name);
        mere_matrix *unlearned = mere_spec_held(layer->spec, kept.text);
        if (unlearned) {
            MERE_TRY(mere_spec_hold(layer->spec, o->name, mere_matrix_share(unlearned)));
        }
        mere_spec_drop(layer->spec, kept.text);
    }
    return mere_layer_repack(layer);
}
