// The list of everything that a description can name.
#include "model/model.h"
#include "weights/weights.h"

static const mere_kind *const others[] = {&mere_network_kind, &mere_task_kind, &mere_names_kind};

const mere_kind *mere_kind_at(size_t index) {
    for (const mere_layer_ops *const *ops = mere_all_layers; *ops; ops++) {
        if (index-- == 0) {
            return &(*ops)->kind;
        }
    }
    for (const mere_weights_ops *const *ops = mere_all_weights; *ops; ops++) {
        if (index-- == 0) {
            return &(*ops)->kind;
        }
    }
    return index < MERE_LENGTH(others) ? others[index]
                                       : mere_generator_at(index - MERE_LENGTH(others));
}
