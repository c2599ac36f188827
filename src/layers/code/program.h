// A model lowered to a list of typed operations. Each is a call of a routine in export/routines/ on
// slices of arrays. Export prints that list as C, runs it for the check, counts its bytes, and
// rewrites it for integers, so a layer's `lower` slot knows nothing of text or precision.
//
// No call here needs checking: the first failure is kept in the program, and ends the export.
#ifndef MERE_LAYERS_CODE_PROGRAM_H
#define MERE_LAYERS_CODE_PROGRAM_H

#include "layers/layer.h"

enum { MERE_MOST_LOOPS = 4, MERE_MOST_ARGUMENTS = 10 };

// The routines' types. The first three are all `real` in floating point.
typedef enum {
    MERE_TYPE_REAL,     // int16_t in integer code
    MERE_TYPE_WEIGHT,   // int16_t or int8_t
    MERE_TYPE_WIDE,     // int32_t
    MERE_TYPE_PLACE,    // the narrowest unsigned type that holds every place of the program
    MERE_TYPE_COUNTER,  // uint32_t
    MERE_TYPE_DOUBLE,
} mere_value_type;

typedef enum {
    MERE_CONSTANT,  // kept in flash, and read through GET
    MERE_PLAIN,     // a constant that is read through a plain pointer
    MERE_STATE,
    MERE_CLOCK,  // state that counts the steps, and may outlast a layer's restart
    MERE_GIVEN,  // one of the arrays below
} mere_storage;

enum { MERE_NULL_ARRAY, MERE_WHOLE_NUMBER, MERE_INPUT_ARRAY, MERE_OUTPUT_ARRAY, MERE_WORK_ARRAY };

// Part of an array, or as an argument also a whole number, which is then `first`.
struct mere_slice {
    size_t array, first, count;
    ptrdiff_t strides[MERE_MOST_LOOPS];  // how far it moves with each turn of the enclosing loops
};

typedef struct {
    char name[48];
    mere_value_type type;
    mere_storage storage;
    mere_slice slice;  // as it was declared
    size_t count;      // with all copies
    double *values;    // a constant's, or a state's at rest; NULL for zeros
    bool tabulated;    // it holds a function, and no weights
} mere_program_array;

// What a routine is given when the library runs it.
typedef union {
    void *pointer;
    uint64_t whole;
} mere_argument;

// A routine that a layer brings itself, in floating point only. `source` is C that defines it, in
// parts that are each printed once; `run` is the same for floats.
typedef struct {
    const char *name;
    const char *source[5];
    void (*run)(const mere_layer *layer, const mere_argument *arguments);
} mere_own_routine;

typedef struct {
    enum { MERE_CALL, MERE_REPEAT, MERE_IF_SET, MERE_IF_WANTED, MERE_END } kind;
    const char *routine;
    const mere_own_routine *own;
    mere_slice arguments[MERE_MOST_ARGUMENTS];  // the first is what it chiefly writes
    size_t argument_count;
    mere_matrix *matrix;          // of "add_product", until export chooses its form
    char name[48];                // for that matrix
    size_t multiply_adds, turns;  // in one call, and the calls in a step
    const mere_layer *layer;      // NULL for the model's own
    size_t number;                // of that layer
} mere_operation;

struct mere_program {
    mere_program_array *arrays;
    mere_operation *operations;  // those of a step, then those that follow the zeroing at a reset
    size_t array_count, operation_count, step_count;
    size_t largest_place;
    mere_precision precision;

    mere_slice feedback;  // the model's previous output
    mere_slice origin;    // among a cell's modifiers, that cell's input

    const mere_layer *layer;  // the one being lowered
    mere_slice in;            // its input
    size_t number, layers, work_used, depth;
    size_t turns[MERE_MOST_LOOPS];
    bool copies[MERE_MOST_LOOPS];
    mere_status status;
};

void mere_program_init(mere_program *program, mere_precision precision, size_t inputs,
                       size_t outputs);
void mere_program_release(mere_program *program);

// Refuses the export: mere_lower_fail(program, mere_fail(MERE_EINVAL, ...)). MERE_OK does nothing.
void mere_lower_fail(mere_program *program, mere_status status);

// ---- Slices

#define MERE_NOTHING ((mere_slice){0})

static inline mere_slice mere_whole(size_t number) {
    return (mere_slice){MERE_WHOLE_NUMBER, number, 0, {0}};
}

static inline mere_slice mere_part(mere_slice slice, size_t first, size_t count) {
    slice.first += slice.array ? first : 0;
    slice.count = count;
    return slice;
}

// The same slice, which moves on by `stride` with each turn of the innermost loop.
mere_slice mere_moving(const mere_program *program, mere_slice slice, ptrdiff_t stride);

// `values` are copied; NULL stands for zeros.
mere_slice mere_lower_array(mere_program *program, const char *name, mere_storage storage,
                            mere_value_type type, const double *values, size_t count);

static inline mere_slice mere_lower_reals(mere_program *program, const char *name,
                                          const double *values, size_t count) {
    return mere_lower_array(program, name, MERE_CONSTANT, MERE_TYPE_REAL, values, count);
}

static inline mere_slice mere_lower_state(mere_program *program, const char *name, size_t count,
                                          const double *rest) {
    return mere_lower_array(program, name, MERE_STATE, MERE_TYPE_REAL, rest, count);
}

static inline mere_slice mere_lower_clock(mere_program *program, const char *name, size_t count) {
    return mere_lower_array(program, name, MERE_CLOCK, MERE_TYPE_COUNTER, NULL, count);
}

mere_slice mere_lower_places(mere_program *program, const char *name, const size_t *places,
                             size_t count);

// A constant of `rows` x `width` reals, or of one row if all are alike. *step is the routines'
// argument for the distance between rows: `width`, or 0.
mere_slice mere_lower_rows(mere_program *program, const char *name, const double *values,
                           size_t rows, size_t width, mere_slice *step);

// Reals that start undefined, and last until the layer's `lower` slot returns.
mere_slice mere_lower_work(mere_program *program, size_t count);

// Zeroed doubles in which to prepare constants, which the caller frees; NULL after a failure.
double *mere_lower_doubles(mere_program *program, size_t count);

// ---- Calls and control

// Adds a call. The result is NULL after a failure, and lasts until the next operation is added.
#define mere_lower_call(program, routine, multiply_adds, ...)                                      \
    mere_lower_listed(program, routine, multiply_adds, (const mere_slice[]){__VA_ARGS__},          \
                      MERE_LENGTH(((mere_slice[]){__VA_ARGS__})))
mere_operation *mere_lower_listed(mere_program *program, const char *routine, size_t multiply_adds,
                                  const mere_slice *arguments, size_t count);

// Lowers a child. Do so for each child once, in order.
void mere_lower_layer(mere_program *program, const mere_layer *layer, mere_slice in,
                      mere_slice out);

// These open a block, which mere_lower_end closes. With `copies`, each turn of a loop has its own
// copy of the state that is declared within it.
void mere_lower_repeat(mere_program *program, size_t turns, bool copies);
void mere_lower_if_set(mere_program *program, mere_slice counter);
void mere_lower_if_wanted(mere_program *program);  // the caller asked for the outputs
void mere_lower_end(mere_program *program);

// Puts back to rest the state that was declared since the program had `first` arrays.
void mere_lower_restart(mere_program *program, size_t first, bool clocks);

// Ends the step, and adds the operations of a reset.
void mere_lower_finish(mere_program *program);

// ---- Arithmetic, on as many values as `out` has

void mere_lower_copy(mere_program *program, mere_slice out, mere_slice in);

// out = values, or zeros if that is NULL.
void mere_lower_load(mere_program *program, mere_slice out, const char *name, const double *values);

// out += matrix x in, where `in` is apart from `out`. The matrix will take its smallest form.
void mere_lower_product(mere_program *program, mere_slice out, const char *name,
                        mere_matrix *matrix, mere_slice in);

// out = keep a + gain b, where `out` may be either. `factors` has a pair for each value.
void mere_lower_mix_each(mere_program *program, mere_slice out, mere_slice a, mere_slice b,
                         const double *factors);
void mere_lower_mix(mere_program *program, mere_slice out, double keep, mere_slice a, double gain,
                    mere_slice b);

// out = a b, at every `every`th value.
void mere_lower_multiply(mere_program *program, mere_slice out, mere_slice a, mere_slice b,
                         size_t every);

void mere_lower_activate(mere_program *program, mere_slice values, mere_activation function);

// Fills `taps`, which begins with `width` present values, with those of earlier steps, `stride`
// apart.
void mere_lower_taps(mere_program *program, mere_slice taps, size_t width, size_t stride);

#endif
