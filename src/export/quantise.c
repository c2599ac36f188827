// A step reads state before it writes it, so the operations are gone through until the units
// settle. Only then does a last pass change them.
#include "export/quantise.h"

#include "export/routines.h"

enum { MOST_PASSES = 24 };

mere_status mere_check_quantisable(const mere_code *code) {
    for (size_t k = 0; k < code->program.operation_count; k++) {
        const mere_operation *operation = &code->program.operations[k];
        bool moves = false;
        for (size_t d = 0; d < MERE_MOST_LOOPS; d++) {
            moves |= operation->arguments[0].strides[d] != 0;
        }
        if (!mere_integer_rule_for(operation) || moves) {
            return mere_fail(MERE_EINVAL,
                             "this %s layer cannot be computed in integers, since it needs %s; "
                             "export it as f32, or fit a plain reservoir with --neurons N",
                             operation->layer->ops->kind.name,
                             moves ? "a loop" : operation->routine);
        }
    }
    return MERE_OK;
}

// Returns a number that changes if any unit does.
static double go_through(mere_integer_pass *p, size_t arrays) {
    for (p->at = 0; p->at < p->program->operation_count && p->program->status == MERE_OK; p->at++) {
        const mere_operation *operation = &p->program->operations[p->at];
        p->program->layer = operation->layer;
        p->program->number = operation->number;
        mere_integer_rule_for(operation)(p);
    }
    double digest = 0;
    for (size_t k = 0; k < arrays; k++) {
        for (size_t i = 0; p->units[k] && i < p->program->arrays[k].count; i++) {
            digest += p->units[k][i] > 0 ? log(p->units[k][i]) : 1;
        }
    }
    return digest;
}

static double *in_data_units(const double *units, const double *scaling, size_t width) {
    double *made = mere_clone(units, width, sizeof *units);
    for (size_t j = 0; made && scaling && j < width; j++) {
        made[j] *= scaling[width + j];
    }
    return made;
}

static mere_status settle(mere_integer_pass *p, size_t arrays) {
    mere_code *code = p->code;
    const mere_model *model = code->model;
    for (size_t j = 0; code->pcm && j < model->inputs; j++) {
        p->units[MERE_INPUT_ARRAY][j] = 0x1p-15;
    }
    for (double before = NAN; p->program->status == MERE_OK; p->pass++) {
        const double digest = go_through(p, arrays);
        if (digest == before && p->pass >= MERE_FREE_PASSES) {
            break;
        }
        MERE_TRY(p->pass < MOST_PASSES
                     ? MERE_OK
                     : mere_fail(MERE_ENUMERIC, "the model's values span too much for integers"));
        before = digest;
    }
    p->last = true;
    go_through(p, arrays);
    MERE_TRY(p->program->status);
    const double *outputs = p->units[MERE_OUTPUT_ARRAY];
    code->input_units =
        in_data_units(p->units[MERE_INPUT_ARRAY], model->input_scaling, model->inputs);
    code->output_units = in_data_units(outputs, model->output_scaling, model->outputs);
    code->feature_units =
        in_data_units(p->units[MERE_WORK_ARRAY] + code->features.first, NULL, model->features);
    if (code->sharpness.array) {
        p->program->layer = NULL;
        const double unit = fmax(mere_model_task(model)->sharpness * outputs[0], 1e-30);
        code->sharpness =
            mere_lower_table(p->program, (mere_tabulation){mere_falling, 7, 0.35, unit,
                                                           1.0 / MERE_ONE_IN_INTEGERS, UINT16_MAX});
    }
    return code->input_units && code->output_units && code->feature_units ? p->program->status
                                                                          : MERE_ENOMEM;
}

mere_status mere_quantise(mere_code *code, double *const *ranges,
                          const mere_rounded_readout *readout) {
    mere_program *program = &code->program;
    const size_t arrays = program->array_count;
    mere_integer_pass p = {code,
                           program,
                           ranges,
                           readout,
                           .units = mere_alloc(arrays, sizeof(double *)),
                           .chosen = mere_lower_doubles(program, program->operation_count)};
    for (size_t k = 0; p.units && k < arrays; k++) {
        if (program->arrays[k].storage > MERE_PLAIN) {
            p.units[k] = mere_lower_doubles(program, program->arrays[k].count);
        }
    }
    mere_status status = p.units ? program->status : MERE_ENOMEM;
    status = status == MERE_OK ? settle(&p, arrays) : status;
    for (size_t k = 0; p.units && k < arrays; k++) {
        free(p.units[k]);
    }
    free(p.units);
    free(p.chosen);
    return status;
}
