// The lists of arrays and operations.
#include "layers/code/program.h"

#include <stdio.h>
#include <string.h>

void mere_lower_fail(mere_program *program, mere_status status) {
    program->status = program->status == MERE_OK ? status : program->status;
}

// Makes room for one more item, by doubling. NULL after any failure.
static void *grown(mere_program *program, void *items, size_t count, size_t size) {
    if (program->status != MERE_OK) {
        return NULL;
    }
    const size_t least = 32;
    const bool full = count == 0 || (count >= least && (count & (count - 1)) == 0);
    items = full ? mere_resize(items, mere_max(2 * count, least), size) : items;
    mere_lower_fail(program, items ? MERE_OK : MERE_ENOMEM);
    return items;
}

void mere_program_init(mere_program *program, mere_precision precision, size_t inputs,
                       size_t outputs) {
    *program = (mere_program){.precision = precision};
    const char *const names[] = {"NULL", "", "input", "output", "work"};
    const size_t counts[] = {0, 0, inputs, outputs, 0};
    for (size_t k = 0; k < MERE_LENGTH(names); k++) {
        mere_lower_array(program, names[k], MERE_GIVEN, MERE_TYPE_REAL, NULL, counts[k]);
    }
}

void mere_program_release(mere_program *program) {
    for (size_t k = 0; k < program->array_count; k++) {
        free(program->arrays[k].values);
    }
    for (size_t k = 0; k < program->operation_count; k++) {
        mere_matrix_free(program->operations[k].matrix);
    }
    free(program->arrays);
    free(program->operations);
    *program = (mere_program){0};
}

// ---- Slices

mere_slice mere_moving(const mere_program *program, mere_slice slice, ptrdiff_t stride) {
    if (program->status == MERE_OK) {
        slice.strides[program->depth - 1] += stride;
    }
    return slice;
}

double *mere_lower_doubles(mere_program *program, size_t count) {
    double *values = program->status == MERE_OK ? mere_alloc(count, sizeof *values) : NULL;
    mere_lower_fail(program, values ? MERE_OK : MERE_ENOMEM);
    return values;
}

static bool is_taken(const mere_program *program, const char *name) {
    for (size_t k = 0; k < program->array_count; k++) {
        if (strcmp(program->arrays[k].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void name_array(const mere_program *program, const char *name, mere_program_array *array) {
    char prefix[24] = "";
    if (program->layer) {
        snprintf(prefix, sizeof prefix, "layer%u_", (unsigned)program->number);
    }
    const int length = snprintf(array->name, sizeof array->name, "%.16s%.20s", prefix, name);
    for (unsigned again = 2; is_taken(program, array->name); again++) {
        snprintf(array->name + length, sizeof array->name - (size_t)length, "%u", again);
    }
}

mere_slice mere_lower_array(mere_program *program, const char *name, mere_storage storage,
                            mere_value_type type, const double *values, size_t count) {
    mere_program_array *arrays =
        grown(program, program->arrays, program->array_count, sizeof *arrays);
    if (!arrays || (count == 0 && storage != MERE_GIVEN)) {
        program->arrays = arrays ? arrays : program->arrays;
        return mere_part(MERE_NOTHING, 0, count);
    }
    program->arrays = arrays;
    mere_program_array made = {
        .type = type, .storage = storage, .slice = {program->array_count, 0, count, {0}}, count};
    name_array(program, name, &made);
    const bool is_state = storage == MERE_STATE || storage == MERE_CLOCK;
    for (size_t d = program->depth; is_state && d-- > 0;) {
        made.slice.strides[d] = program->copies[d] ? (ptrdiff_t)made.count : 0;
        made.count = mere_times(made.count, program->copies[d] ? program->turns[d] : 1);
    }
    size_t zeros = 0;
    while (values && zeros < count && values[zeros] == 0) {
        zeros++;
    }
    if (is_state ? values && zeros < count : storage != MERE_GIVEN) {
        made.values = mere_lower_doubles(program, made.count);
    }
    for (size_t i = 0; made.values && values && i < made.count; i++) {
        made.values[i] = values[i % count];
    }
    arrays[program->array_count++] = made;
    return made.slice;
}

mere_slice mere_lower_places(mere_program *program, const char *name, const size_t *places,
                             size_t count) {
    const mere_slice made =
        mere_lower_array(program, name, MERE_CONSTANT, MERE_TYPE_PLACE, NULL, count);
    for (size_t i = 0; program->status == MERE_OK && i < count; i++) {
        program->arrays[made.array].values[i] = (double)places[i];
        program->largest_place = mere_max(program->largest_place, places[i]);
    }
    return made;
}

mere_slice mere_lower_rows(mere_program *program, const char *name, const double *values,
                           size_t rows, size_t width, mere_slice *step) {
    bool alike = true;
    for (size_t k = width; values && alike && k < rows * width; k++) {
        alike = values[k] == values[k - width];
    }
    *step = mere_whole(alike ? 0 : width);
    return mere_lower_reals(program, name, values, alike ? width : rows * width);
}

mere_slice mere_lower_work(mere_program *program, size_t count) {
    // on multiples of four values, for compilers that vectorise
    const size_t first = mere_round_up(program->work_used, program->precision > MERE_F32 ? 1 : 4);
    program->work_used = first + count;
    if (program->status == MERE_OK) {
        mere_program_array *work = &program->arrays[MERE_WORK_ARRAY];
        work->count = mere_max(work->count, program->work_used);
    }
    return (mere_slice){MERE_WORK_ARRAY, first, count, {0}};
}

// ---- Calls and control

mere_operation *mere_lower_listed(mere_program *program, const char *routine, size_t multiply_adds,
                                  const mere_slice *arguments, size_t count) {
    mere_operation *all =
        grown(program, program->operations, program->operation_count, sizeof *all);
    if (!all) {
        return NULL;
    }
    program->operations = all;
    size_t turns = 1;
    for (size_t d = 0; d < program->depth; d++) {
        turns = mere_times(turns, program->turns[d]);
    }
    mere_operation *made = &all[program->operation_count++];
    *made = (mere_operation){.routine = routine,
                             .argument_count = count,
                             .multiply_adds = multiply_adds,
                             .turns = turns,
                             .layer = program->layer,
                             .number = program->number};
    memcpy(made->arguments, arguments, count * sizeof *arguments);
    return made;
}

void mere_lower_layer(mere_program *program, const mere_layer *layer, mere_slice in,
                      mere_slice out) {
    if (program->status == MERE_OK && !layer->ops->lower) {
        program->status =
            mere_fail(MERE_EINVAL, "a %s layer cannot be written as C", layer->ops->kind.name);
    }
    if (program->status != MERE_OK) {
        return;
    }
    const mere_layer *outer = program->layer;
    const size_t number = program->number;
    const size_t work_used = program->work_used;
    if (layer->spec) {
        program->layer = layer;
        program->number = program->layers++;
    }
    const mere_slice outer_in = program->origin = program->in;
    program->in = in;
    layer->ops->lower(layer, program, in, out);
    program->in = outer_in;
    program->layer = outer;
    program->number = number;
    program->work_used = work_used;
}

// Every block takes a level of depth, as a loop of one turn if it is none.
static void open_block(mere_program *program, int kind, mere_slice argument, size_t turns,
                       bool copies) {
    if (program->status == MERE_OK && program->depth == MERE_MOST_LOOPS) {
        program->status =
            mere_fail(MERE_EINVAL, "exported code cannot nest more than %d loops", MERE_MOST_LOOPS);
    }
    mere_operation *made = mere_lower_call(program, "", 0, argument);
    if (made) {
        made->kind = kind;
        program->turns[program->depth] = turns;
        program->copies[program->depth++] = copies;
    }
}

void mere_lower_repeat(mere_program *program, size_t turns, bool copies) {
    open_block(program, MERE_REPEAT, mere_whole(turns), turns, copies);
}

void mere_lower_if_set(mere_program *program, mere_slice counter) {
    open_block(program, MERE_IF_SET, counter, 1, false);
}

void mere_lower_if_wanted(mere_program *program) {
    open_block(program, MERE_IF_WANTED, MERE_NOTHING, 1, false);
}

void mere_lower_end(mere_program *program) {
    mere_operation *made = mere_lower_call(program, "", 0, MERE_NOTHING);
    if (made) {
        made->kind = MERE_END;
        program->depth--;
    }
}

// Puts a state array at rest, with the copies that belong to loops which have closed.
static void restore(mere_program *program, size_t index) {
    const mere_program_array array = program->arrays[index];
    mere_slice all = array.slice;
    all.count = array.count;
    for (size_t d = 0; d < MERE_MOST_LOOPS; d++) {
        all.strides[d] = d < program->depth ? all.strides[d] : 0;
        all.count = all.strides[d] ? (size_t)all.strides[d] : all.count;
    }
    if (array.values) {
        mere_slice step;
        const mere_slice rest = mere_lower_rows(program, "rest", array.values, all.count, 1, &step);
        mere_lower_call(program, "restore", 0, all, mere_whole(all.count), rest, step);
        return;
    }
    static const char *const routines[] = {[MERE_TYPE_REAL] = "clear",
                                           [MERE_TYPE_WIDE] = "clear_wide",
                                           [MERE_TYPE_PLACE] = "clear_places",
                                           [MERE_TYPE_COUNTER] = "clear_counters"};
    mere_lower_call(program, routines[array.type], 0, all, mere_whole(all.count));
}

void mere_lower_restart(mere_program *program, size_t first, bool clocks) {
    for (size_t k = first, end = program->array_count; k < end; k++) {
        const mere_storage storage = program->arrays[k].storage;
        if (storage == MERE_STATE || (storage == MERE_CLOCK && clocks)) {
            restore(program, k);
        }
    }
}

void mere_lower_finish(mere_program *program) {
    program->step_count = program->operation_count;
    for (size_t k = 0, end = program->array_count; k < end; k++) {
        if (program->arrays[k].storage == MERE_STATE && program->arrays[k].values) {
            restore(program, k);
        }
    }
}
