// The operations that many layers share.
#include "layers/code/program.h"

#include <stdio.h>

void mere_lower_copy(mere_program *program, mere_slice out, mere_slice in) {
    if (out.count > 0) {
        mere_lower_call(program, "copy", 0, out, mere_whole(out.count), in);
    }
}

void mere_lower_load(mere_program *program, mere_slice out, const char *name,
                     const double *values) {
    mere_slice step;
    const mere_slice constants = mere_lower_rows(program, name, values, out.count, 1, &step);
    mere_lower_call(program, "load", 0, out, mere_whole(out.count), constants, step);
}

void mere_lower_product(mere_program *program, mere_slice out, const char *name,
                        mere_matrix *matrix, mere_slice in) {
    mere_lower_fail(program, matrix ? MERE_OK : MERE_ENOMEM);
    size_t entries = 0;
    for (size_t k = 0; matrix && k < mere_matrix_entries(matrix); k++) {
        entries += matrix->values[k] != 0;
    }
    mere_operation *made =
        entries ? mere_lower_call(program, "add_product", entries, out, mere_whole(out.count), in)
                : NULL;
    if (made) {
        made->matrix = mere_matrix_share(matrix);
        snprintf(made->name, sizeof made->name, "%s", name);
    }
}

static void mix(mere_program *program, mere_slice out, mere_slice a, mere_slice b,
                const double *factors, size_t rows) {
    mere_slice step;
    const mere_slice constants = mere_lower_rows(program, "mix", factors, rows, 2, &step);
    mere_lower_call(program, "mix", 2 * out.count, out, mere_whole(out.count), a, b, constants,
                    step);
}

void mere_lower_mix_each(mere_program *program, mere_slice out, mere_slice a, mere_slice b,
                         const double *factors) {
    mix(program, out, a, b, factors, out.count);
}

void mere_lower_mix(mere_program *program, mere_slice out, double keep, mere_slice a, double gain,
                    mere_slice b) {
    mix(program, out, a, b, (const double[]){keep, gain}, 1);
}

void mere_lower_multiply(mere_program *program, mere_slice out, mere_slice a, mere_slice b,
                         size_t every) {
    mere_lower_call(program, "multiply", mere_divide_up(out.count, every), out,
                    mere_whole(out.count), a, b, mere_whole(every));
}

void mere_lower_activate(mere_program *program, mere_slice values, mere_activation function) {
    static const char *const routines[] = {[MERE_TANH] = "apply_tanh",
                                           [MERE_SIGMOID] = "apply_sigmoid",
                                           [MERE_RELU] = "apply_relu",
                                           [MERE_SOFTPLUS] = "apply_softplus",
                                           [MERE_SOFTMAX] = "apply_softmax"};
    if (function != MERE_IDENTITY) {
        mere_lower_call(program, routines[function], values.count, values,
                        mere_whole(values.count));
    }
}

void mere_lower_taps(mere_program *program, mere_slice taps, size_t width, size_t stride) {
    const size_t older = taps.count - width;
    if (older > 0) {
        const mere_slice past = mere_lower_state(program, "past", mere_times(older, stride), NULL);
        const mere_slice phase = mere_lower_clock(program, "phase", stride > 1);
        mere_lower_call(program, "fill_taps", 0, taps, mere_whole(width), mere_whole(older), past,
                        phase, mere_whole(stride));
    }
}
