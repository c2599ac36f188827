// What exported code needs of a compiler and its processor.
#ifndef MERE_EXPORT_TARGET_H
#define MERE_EXPORT_TARGET_H

#include "layers/code/code.h"

// Adds the lines that stop a compilation whose numbers would be wrong.
void mere_add_target_checks(mere_text *to, const mere_code *code);

#endif
