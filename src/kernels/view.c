#include "kernels/view.h"

#include <string.h>

void mere_view_copy(const mere_view *to, const mere_view *from) {
    const size_t bytes = from->width * from->feature;
    for (size_t t = 0; t < from->steps; t++) {
        memcpy(mere_view_step(to, t), mere_view_step(from, t), bytes);
    }
}
