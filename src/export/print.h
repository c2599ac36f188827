// Complete code as C, and the memory that it will take.
#ifndef MERE_EXPORT_PRINT_H
#define MERE_EXPORT_PRINT_H

#include "base/text.h"
#include "export/code.h"

// A step's working values go on the stack up to this size, and otherwise in the state.
enum { MERE_MOST_STACK_BYTES = 4096 };

static inline size_t mere_work_bytes(const mere_program *program) {
    return program->arrays[MERE_WORK_ARRAY].count * mere_type_size(program, MERE_TYPE_REAL);
}

static inline bool mere_is_in_state(const mere_program *program, size_t array) {
    return program->arrays[array].storage == MERE_STATE ||
           program->arrays[array].storage == MERE_CLOCK ||
           (array == MERE_WORK_ARRAY && mere_work_bytes(program) > MERE_MOST_STACK_BYTES);
}

// A type by its name in <stdint.h>, or float or double.
const char *mere_type_name(const mere_program *program, mere_value_type type);

// The members of the state struct, the widest first, so that there is no padding between them.
void mere_print_members(mere_text *to, const mere_program *program);

// The public functions.
void mere_print_functions(mere_text *to, const mere_code *code, const char *name);

// The routines that those need.
void mere_print_routines(mere_text *to, const mere_code *code, const mere_text *functions);

// All that comes between the #include of the header and the public functions.
void mere_print_definitions(mere_text *to, const mere_code *code, const char *name,
                            const mere_text *functions);

// Adds a text with `name` in place of each $.
void mere_print_named(mere_text *to, const char *name, const char *text);

// An initialiser list.
void mere_print_values(mere_text *to, const double *values, size_t count, mere_precision precision);

#endif
