// How a layer writes itself as C99. Its `write` slot adds the statements of one step, and declares
// the constants and the state that they use. The statements become a function that can name:
//
//   real            float or double, which is the layer's own precision
//   in, out         arrays of layer->inputs and layer->outputs reals; out starts undefined
//   origin          among a cell's modifiers, that cell's input
//   state->output   the model's previous output, as block->feedback
//   state->clock    a uint64_t that counts the steps since rest, before this one
//
// In statements and operands, $ stands for the layer's own prefix, and @ for the f that marks a
// float: "state->$x[i] = 0.5@ * exp@($bias[i]);". <math.h>, <stdint.h> and <string.h> are included.
// The code must pass -Wconversion and -Wdouble-promotion. No call here needs checking: the first
// failure is kept, and ends the export.
#ifndef MERE_LAYERS_CODE_CODE_H
#define MERE_LAYERS_CODE_CODE_H

#include "base/text.h"
#include "layers/layer.h"

struct mere_code {
    mere_precision precision;
    const char *name;       // of the model
    mere_text helpers;      // functions that layers share
    mere_text definitions;  // each layer's constants, then its function
    mere_text members;      // of the state struct
    mere_text resets;       // statements for the members that are not zero at rest
    size_t constant_bytes, state_bytes;
    size_t layers, chains;  // begun so far, with a description and without
    struct mere_function {
        mere_text body;
        char prefix[32];
        int depth;  // of braces
    } function;     // the one being written
    mere_status status;
};

void mere_code_release(mere_code *code);

// A short expression, which lasts to the end of the statement that makes it.
typedef struct {
    char text[96];
} mere_phrase;

mere_phrase mere_phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

// ---- Statements

// Adds one or more lines, which it indents by their braces.
void mere_code_add(mere_code *code, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Opens a loop of `i` from 0 to count - 1, which mere_code_end closes.
void mere_code_for(mere_code *code, size_t count);
void mere_code_end(mere_code *code);

void mere_code_copy(mere_code *code, const char *to, const char *from, size_t count);

// Writes a child as a function, and calls it on the given arrays. Call each child once, in order.
void mere_code_call(mere_code *code, const mere_layer *child, const char *in, const char *out);

// Defines a static function, unless the same source is there already.
void mere_code_helper(mere_code *code, const char *source);

// Refuses the export: mere_code_fail(code, mere_fail(MERE_EINVAL, ...)). MERE_OK does nothing.
void mere_code_fail(mere_code *code, mere_status status);

// Whether the statements so far use a name, such as "state->clock".
bool mere_code_mentions(const mere_text *statements, const char *name);

// ---- Values and memory

// A number as a literal of type real.
mere_phrase mere_code_real(mere_code *code, double value);

// Defines the constant array $name.
void mere_code_reals(mere_code *code, const char *name, const double *values, size_t count);

// The same for whole numbers, in the narrowest unsigned type that holds them.
void mere_code_indices(mere_code *code, const char *name, const size_t *values, size_t count);
const char *mere_code_index_type(size_t largest);
size_t mere_code_index_size(size_t largest);

bool mere_all_alike(const double *values, size_t count);

// Entry i of a vector: a literal if all are alike, and otherwise "$name[i]", which it defines.
mere_phrase mere_code_entry(mere_code *code, const char *name, const double *values, size_t count);

// Adds the array state->$name. At rest it holds `rest`, or zeros if that is NULL.
void mere_code_state(mere_code *code, const char *name, size_t count, const double *rest);

// The same for whole numbers from 0 to `largest`, of mere_code_index_type, which are 0 at rest.
void mere_code_counters(mere_code *code, const char *name, size_t count, size_t largest);

// Adds statements that put back to rest all of the state that was added since a mark.
typedef struct {
    size_t members, resets;
} mere_code_mark;
mere_code_mark mere_code_mark_state(const mere_code *code);
void mere_code_reset_since(mere_code *code, mere_code_mark mark);

// Declares a local array of reals, which starts undefined. A long one lives in the state instead.
void mere_code_buffer(mere_code *code, const char *name, size_t count);

// Fills an array, which begins with `width` present values, with those of so many earlier steps,
// `stride` apart. It keeps them in the state.
void mere_code_taps(mere_code *code, const char *array, size_t width, size_t delays, size_t stride);

// ---- Arithmetic

typedef struct {
    const char *name;  // for the matrix's constants
    const mere_matrix *matrix;
    const char *operand;  // an array, to which [index] can be appended
} mere_code_term;

// Within a loop over the rows `i`, adds row i of matrix x operand to a real named `sum`. The matrix
// is written in its smallest form: dense, sparse, a band, or with one value for all entries.
void mere_code_row(mere_code *code, mere_code_term term);

// out = bias + the terms, of which there is at least one. `out` is none of the operands. The bias
// may be NULL; its constants take `bias_name`.
void mere_code_affine(mere_code *code, const char *out, const mere_code_term *terms, size_t count,
                      const char *bias_name, const double *bias);

// The sum that the code for a dense row computes in single precision, in the same order.
float mere_code_dense_sum(float bias, const double *weights, const double *operand, size_t count);

// f(argument), for any activation but softmax.
mere_phrase mere_code_activation(mere_code *code, mere_activation function, const char *argument);

// Replaces each entry of an array by its activation.
void mere_code_activate(mere_code *code, mere_activation function, const char *array, size_t count);

#endif
