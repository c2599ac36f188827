// The list of everything that a description can name.
#include "weights/weights.h"

const mere_kind *mere_kind_at(size_t index) {
    for (const mere_weights_ops *const *ops = mere_all_weights; *ops; ops++) {
        if (index-- == 0) {
            return &(*ops)->kind;
        }
    }
    return NULL;
}
