// The form in which a matrix is stored: dense, sparse, a band, or with one value for all entries.
#ifndef MERE_EXPORT_FORMS_H
#define MERE_EXPORT_FORMS_H

#include "layers/code/program.h"

static inline size_t mere_place_size(size_t largest) {
    return largest <= UINT8_MAX ? 1 : largest <= UINT16_MAX ? 2 : 4;
}

// Makes an "add_product" a call for its matrix's smallest form, and leaves any other operation.
void mere_choose_form(mere_program *program, mere_operation *operation);

#endif
