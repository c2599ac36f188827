#include "export/code.h"

#include "export/forms.h"
#include "model/missing.h"

#include <float.h>
#include <string.h>

// For each column, the mean in two parts and then the deviation or its inverse.
static mere_slice lower_scaling(mere_program *program, const double *scaling, size_t width,
                                bool inverse, mere_slice *step) {
    double *table = mere_lower_doubles(program, 3 * width);
    for (size_t i = 0; table && i < width; i++) {
        const double mean = mere_mean_in(scaling, i);
        const double deviation = scaling ? scaling[width + i] : 1;
        const bool splits = program->precision != MERE_F64 && fabs(mean) <= FLT_MAX;
        table[3 * i] = splits ? (float)mean : mean;
        table[3 * i + 1] = mean - table[3 * i];
        table[3 * i + 2] = inverse ? 1 / deviation : deviation;
    }
    const mere_slice made = mere_lower_rows(program, inverse ? "input_scaling" : "output_scaling",
                                            table, width, 3, step);
    free(table);
    return made;
}

static mere_slice lower_input(mere_program *program, const mere_model *model, mere_slice input) {
    const mere_slice known = mere_lower_state(program, "known", model->inputs, NULL);
    mere_slice step;
    const mere_slice scaling =
        lower_scaling(program, model->input_scaling, model->inputs, true, &step);
    // any larger mark would come as an infinity
    const double mark = mere_model_mark(model);
    const bool marked = fabs(mark) <= (program->precision == MERE_F64 ? DBL_MAX : FLT_MAX);
    const double marks[] = {mark, fabs(mark) <= FLT_MAX ? (float)mark : mark};
    mere_lower_call(program, "take_input", model->inputs, known, mere_whole(known.count), input,
                    scaling, step, mere_lower_reals(program, "missing", marks, marked ? 2 : 0),
                    mere_whole(mere_takes_gaps(model)));
    return known;
}

static void lower_output(mere_program *program, const mere_model *model, mere_slice result) {
    const mere_slice output = {MERE_OUTPUT_ARRAY, 0, model->outputs, {0}};
    if (!model->output_scaling || mere_is_integer(program->precision)) {
        mere_lower_copy(program, output, result);
        return;
    }
    mere_slice step;
    const mere_slice scaling =
        lower_scaling(program, model->output_scaling, model->outputs, false, &step);
    mere_lower_call(program, "give_output", output.count, output, mere_whole(output.count), result,
                    scaling, step);
}

static void lower_readout(mere_code *code, mere_slice result) {
    code->readout = code->program.operation_count;
    mere_lower_layer(&code->program, code->model->readout, code->features, result);
}

mere_status mere_code_lower(mere_code *code, const mere_model *model, mere_precision precision) {
    *code = (mere_code){.model = model,
                        .pcm = mere_is_integer(precision) && mere_sample_rate(model) > 0 &&
                               !model->input_scaling};
    mere_program *program = &code->program;
    mere_program_init(program, precision, model->inputs, model->outputs);
    mere_slice input = {MERE_INPUT_ARRAY, 0, model->inputs, {0}};
    input = code->pcm ? input : lower_input(program, model, input);
    program->feedback =
        mere_lower_state(program, "fed_back", model->outputs * model->feedback, NULL);
    if (model->priming > 0) {
        code->primed = mere_lower_array(program, "primed", MERE_STATE, MERE_TYPE_COUNTER, NULL, 1);
    }
    code->features = mere_lower_work(program, model->features);
    mere_lower_layer(program, model->body, input, code->features);

    mere_slice result = code->features;
    if (model->feedback && model->readout) {
        lower_readout(code, result = program->feedback);
    } else if (model->feedback) {
        mere_lower_copy(program, program->feedback, result);
    }
    mere_lower_if_wanted(program);
    if (!model->feedback && model->readout) {
        lower_readout(code, result = mere_lower_work(program, model->outputs));
    }
    lower_output(program, model, result);
    mere_lower_end(program);
    mere_lower_finish(program);

    const mere_task_options *task = mere_model_task(model);
    if (task && task->classes) {
        code->sharpness = mere_lower_reals(program, "sharpness", &task->sharpness, 1);
    }
    return program->status;
}

void mere_code_release(mere_code *code) {
    mere_program_release(&code->program);
    free(code->input_units);
    free(code->output_units);
    free(code->feature_units);
    *code = (mere_code){0};
}

size_t mere_type_size(const mere_program *program, mere_value_type type) {
    static const size_t sizes[][3] = {[MERE_F64] = {8, 8, 8},
                                      [MERE_F32] = {4, 4, 4},
                                      [MERE_I16] = {2, 2, 4},
                                      [MERE_I8] = {2, 1, 4}};
    return type <= MERE_TYPE_WIDE      ? sizes[program->precision][type]
           : type == MERE_TYPE_PLACE   ? mere_place_size(program->largest_place)
           : type == MERE_TYPE_COUNTER ? sizeof(uint32_t)
                                       : sizeof(double);
}

static bool is_same(const mere_program_array *a, const mere_program_array *b) {
    return a->values && b->values && a->storage == b->storage && a->type == b->type &&
           a->count == b->count && memcmp(a->values, b->values, a->count * sizeof(double)) == 0;
}

static bool is_constant(const mere_program_array *array) {
    return array->storage == MERE_CONSTANT || array->storage == MERE_PLAIN;
}

// Points a slice at the first constant that equals its own, and notes that one as used.
static void merge(const mere_program *program, mere_slice *slice, bool *used) {
    const mere_program_array *own = &program->arrays[slice->array];
    for (size_t k = 0; is_constant(own) && !used[slice->array] && k < slice->array; k++) {
        slice->array = is_same(&program->arrays[k], own) ? k : slice->array;
    }
    used[slice->array] = true;
}

static mere_status check_sizes(const mere_program *program, const mere_program_array *array) {
    const bool single = program->precision == MERE_F32 && array->type != MERE_TYPE_DOUBLE;
    for (size_t i = 0; array->values && i < array->count; i++) {
        if (!(fabs(array->values[i]) <= (single ? FLT_MAX : DBL_MAX))) {
            return mere_fail(MERE_EINVAL, "the model holds %g, which is too large for a %s",
                             array->values[i], single ? "float" : "double");
        }
    }
    return MERE_OK;
}

mere_status mere_code_finish(mere_code *code) {
    mere_program *program = &code->program;
    for (size_t k = 0; k < program->operation_count && program->status == MERE_OK; k++) {
        mere_choose_form(program, &program->operations[k]);
    }
    MERE_TRY(program->status);
    bool *used = mere_alloc(program->array_count, sizeof *used);
    MERE_TRY(used ? MERE_OK : MERE_ENOMEM);
    for (size_t k = 0; k < program->operation_count; k++) {
        for (size_t a = 0; a < program->operations[k].argument_count; a++) {
            merge(program, &program->operations[k].arguments[a], used);
        }
    }
    merge(program, &code->sharpness, used);
    for (size_t k = 0; k < program->array_count; k++) {
        mere_program_array *array = &program->arrays[k];
        array->count = is_constant(array) && !used[k] ? 0 : array->count;
        mere_lower_fail(program, program->status ? MERE_OK : check_sizes(program, array));
    }
    free(used);
    return program->status;
}

mere_status mere_code_of_reals(mere_code *code, const mere_model *model, mere_precision precision) {
    MERE_TRY(mere_code_lower(code, model, precision));
    return mere_code_finish(code);
}
