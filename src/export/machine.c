#include "export/machine.h"

#include "base/threads.h"
#include "export/routines.h"
#include "model/missing.h"

#include <float.h>
#include <string.h>

struct mere_machine {
    const mere_code *code;
    const mere_watcher *watcher;
    bool integers;
    double mark;
    char **arrays;
    size_t *sizes;               // of their values
    const mere_routine **calls;  // for each operation
    double *outputs;
};

static size_t size_in_library(const mere_machine *machine, mere_value_type type) {
    return type == MERE_TYPE_DOUBLE                        ? sizeof(double)
           : type <= MERE_TYPE_WEIGHT && machine->integers ? sizeof(int16_t)
                                                           : sizeof(int32_t);
}

static void put(const mere_machine *machine, size_t array, size_t index, double value) {
    const mere_value_type type = machine->code->program.arrays[array].type;
    void *values = machine->arrays[array];
    if (type == MERE_TYPE_DOUBLE) {
        ((double *)values)[index] = value;
    } else if (type == MERE_TYPE_PLACE || type == MERE_TYPE_COUNTER) {
        ((uint32_t *)values)[index] = (uint32_t)value;
    } else if (machine->integers) {
        ((int16_t *)values)[index] = (int16_t)value;
    } else {
        ((float *)values)[index] = fabs(value) <= FLT_MAX ? (float)value : NAN;
    }
}

double mere_machine_value(const mere_machine *machine, mere_slice slice, size_t index) {
    const void *values = machine->arrays[slice.array];
    return machine->integers ? (double)((const int16_t *)values)[slice.first + index]
                             : ((const float *)values)[slice.first + index];
}

static mere_status load_arrays(mere_machine *machine) {
    const mere_program *program = &machine->code->program;
    for (size_t k = MERE_INPUT_ARRAY; k < program->array_count; k++) {
        const mere_program_array *array = &program->arrays[k];
        machine->sizes[k] = size_in_library(machine, array->type);
        machine->arrays[k] = mere_alloc(array->count, machine->sizes[k]);
        MERE_TRY(machine->arrays[k] ? MERE_OK : MERE_ENOMEM);
        for (size_t i = 0; array->storage <= MERE_PLAIN && i < array->count; i++) {
            put(machine, k, i, array->values[i]);
        }
    }
    return MERE_OK;
}

static mere_status prepare(mere_machine *machine) {
    const mere_program *program = &machine->code->program;
    machine->arrays = mere_alloc(program->array_count, sizeof *machine->arrays);
    machine->sizes = mere_alloc(program->array_count, sizeof *machine->sizes);
    machine->calls = mere_alloc(program->operation_count, sizeof(const mere_routine *));
    machine->outputs = mere_alloc(machine->code->model->outputs, sizeof(double));
    if (!machine->arrays || !machine->sizes || !machine->calls || !machine->outputs) {
        return MERE_ENOMEM;
    }
    for (size_t k = 0; k < program->operation_count; k++) {
        const mere_routine *routine = !machine->integers               ? mere_f32_routines
                                      : program->precision == MERE_I16 ? mere_i16_routines
                                                                       : mere_i8_routines;
        while (routine->name && strcmp(routine->name, program->operations[k].routine) != 0) {
            routine++;
        }
        machine->calls[k] = routine;
    }
    return load_arrays(machine);
}

static void release(mere_machine *machine) {
    for (size_t k = 0; machine->arrays && k < machine->code->program.array_count; k++) {
        free(machine->arrays[k]);
    }
    free(machine->arrays);
    free(machine->sizes);
    free(machine->calls);
    free(machine->outputs);
}

// ---- Running

typedef struct {
    size_t depth;
    size_t turns[MERE_MOST_LOOPS];  // that are done
    bool wanted;
} position;

static mere_argument resolve(const mere_machine *machine, const mere_slice *slice,
                             const position *at) {
    if (slice->array < MERE_INPUT_ARRAY) {
        return slice->array ? (mere_argument){.whole = slice->first} : (mere_argument){NULL};
    }
    size_t first = slice->first;
    for (size_t d = 0; d < at->depth; d++) {
        first += (size_t)slice->strides[d] * at->turns[d];
    }
    return (mere_argument){machine->arrays[slice->array] + first * machine->sizes[slice->array]};
}

static size_t end_of_block(const mere_program *program, size_t k) {
    for (size_t depth = 1; depth > 0;) {
        const int kind = program->operations[++k].kind;
        depth = kind == MERE_END ? depth - 1 : depth + (kind != MERE_CALL);
    }
    return k;
}

static void make_call(const mere_machine *machine, size_t k, const position *at) {
    const mere_operation *operation = &machine->code->program.operations[k];
    mere_argument arguments[MERE_MOST_ARGUMENTS] = {0};
    for (size_t a = 0; a < operation->argument_count; a++) {
        arguments[a] = resolve(machine, &operation->arguments[a], at);
    }
    if (operation->own) {
        operation->own->run(operation->layer, arguments);
    } else {
        machine->calls[k]->run(arguments);
    }
    if (machine->watcher->call) {
        machine->watcher->call(machine->watcher->context, k, arguments[0].pointer);
    }
}

static void run_block(const mere_machine *machine, size_t first, size_t end, position at) {
    const mere_program *program = &machine->code->program;
    for (size_t k = first; k < end; k++) {
        const mere_operation *operation = &program->operations[k];
        if (operation->kind == MERE_CALL) {
            make_call(machine, k, &at);
            continue;
        }
        const mere_argument given = resolve(machine, &operation->arguments[0], &at);
        const size_t turns = operation->kind == MERE_REPEAT   ? given.whole
                             : operation->kind == MERE_IF_SET ? *(uint32_t *)given.pointer != 0
                                                              : at.wanted;
        const size_t close = end_of_block(program, k);
        position inner = at;
        inner.depth++;
        for (inner.turns[at.depth] = 0; inner.turns[at.depth] < turns; inner.turns[at.depth]++) {
            run_block(machine, k + 1, close, inner);
        }
        k = close;
    }
}

static void reset(const mere_machine *machine) {
    const mere_program *program = &machine->code->program;
    for (size_t k = 0; k < program->array_count; k++) {
        if (program->arrays[k].storage == MERE_STATE || program->arrays[k].storage == MERE_CLOCK) {
            memset(machine->arrays[k], 0, program->arrays[k].count * machine->sizes[k]);
        }
    }
    run_block(machine, program->step_count, program->operation_count, (position){0});
}

// As the header's NAME_encode.
static double encode(const mere_machine *machine, size_t column, double value) {
    const mere_code *code = machine->code;
    if (!isfinite(value) || value == machine->mark || value == (float)machine->mark) {
        return code->pcm ? 0 : INT16_MIN;
    }
    const double scaled =
        (value - mere_mean_in(code->model->input_scaling, column)) / code->input_units[column];
    return trunc(fmin(fmax(scaled, -INT16_MAX), INT16_MAX) + (scaled < 0 ? -0.5 : 0.5));
}

static void step(const mere_machine *machine, const double *inputs, bool wanted) {
    const mere_code *code = machine->code;
    const mere_model *model = code->model;
    for (size_t j = 0; j < model->inputs; j++) {
        put(machine, MERE_INPUT_ARRAY, j,
            machine->integers ? encode(machine, j, inputs[j]) : inputs[j]);
    }
    uint32_t *primed = resolve(machine, &code->primed, &(position){0}).pointer;
    do {
        run_block(machine, 0, code->program.step_count, (position){.wanted = wanted});
    } while (primed && *primed < model->priming && ++*primed);
    for (size_t m = 0; wanted && m < model->outputs; m++) {
        const double value =
            mere_machine_value(machine, (mere_slice){.array = MERE_OUTPUT_ARRAY}, m);
        machine->outputs[m] = machine->integers ? value * code->output_units[m] +
                                                      mere_mean_in(model->output_scaling, m)
                                                : value;
    }
}

static bool has_target(const double *targets, size_t count) {
    size_t m = 0;
    while (m < count && isnan(targets[m])) {
        m++;
    }
    return m < count;
}

static mere_status run_series(const mere_machine *machine, const mere_rows *rows, size_t s) {
    const mere_model *model = machine->code->model;
    const mere_watcher *watcher = machine->watcher;
    const mere_series *series = &rows->series[s];
    reset(machine);
    for (size_t t = 0; t < series->rows; t++) {
        if (t % 4096 == 0) {
            const double done =
                ((double)s + (double)t / (double)series->rows) / (double)rows->count;
            MERE_TRY(mere_report(watcher->progress, "running the exported code", done));
        }
        const double *targets = series->targets + t * model->outputs;
        const bool wanted = t >= rows->first[s] && has_target(targets, model->outputs);
        step(machine, series->inputs + t * model->inputs, wanted);
        if (wanted && watcher->row) {
            watcher->row(watcher->context, machine, targets, machine->outputs);
        }
    }
    return MERE_OK;
}

mere_status mere_code_run(const mere_code *code, const mere_rows *rows,
                          const mere_watcher *watcher) {
    mere_machine machine = {code, watcher, mere_is_integer(code->program.precision),
                            .mark = mere_model_mark(code->model)};
    mere_status status = prepare(&machine);
    for (size_t s = 0; status == MERE_OK && s < rows->count; s += mere_max(watcher->every, 1)) {
        status = run_series(&machine, rows, s);
    }
    release(&machine);
    return status;
}

size_t mere_code_sampling(const mere_code *code, const mere_rows *rows) {
    const double affordable = 1e9;
    const size_t fewest_series = 200;
    const size_t call_cost = 50;
    double work = 0;
    for (size_t k = 0; k < (code->readout ? code->readout : code->program.step_count); k++) {
        const mere_operation *operation = &code->program.operations[k];
        work += (double)(operation->multiply_adds + call_cost) * (double)operation->turns;
    }
    double steps = 0;
    for (size_t s = 0; s < rows->count; s++) {
        steps += (double)rows->series[s].rows;
    }
    // an odd number, lest it fall in step with classes that take turns
    return mere_min((size_t)fmin(work * steps / affordable, 1e9), rows->count / fewest_series) | 1;
}
