#include "export/footprint.h"

#include "export/listener.h"
#include "export/print.h"
#include "export/routines.h"

#include <string.h>

// No compiler is at hand, so machine code is bounded from the operators in the source. These
// figures lie above what gcc -Os gave for many models, as tests/cli/test_devices.py checks.
static const struct {
    double operator_bytes, call_bytes, argument_bytes;
    size_t fixed_bytes, frame_bytes;  // the C library's memset and the like; the deepest calls
} processors[] = {{3.4, 6, 4.5, 300, 200}, {10.5, 6, 5, 500, 120}};

static size_t count_operators(const char *source) {
    size_t count = 0;
    for (const char *at = source; *at;) {
        const bool comment = at[0] == '/' && at[1] == '/';
        const size_t length = comment ? strcspn(at, "\n") : strspn(at, "+-*/%<>=!&|^?[");
        count += !comment && length > 0;
        at += mere_max(length, 1);
    }
    return count;
}

static void count_arrays(const mere_code *code, mere_footprint *footprint) {
    const mere_program *program = &code->program;
    size_t widest = 1;
    for (size_t k = 0; k < program->array_count; k++) {
        const mere_program_array *array = &program->arrays[k];
        const size_t size = mere_type_size(program, array->type);
        if (array->storage <= MERE_PLAIN) {
            footprint->constant_bytes += array->count * size;
            footprint->weight_bytes += array->tabulated ? 0 : array->count * size;
            footprint->flash_bytes += mere_round_up(array->count * size, 4);
        } else if (mere_is_in_state(program, k)) {
            footprint->state_bytes += array->count * size;
            widest = mere_max(widest, size);
        }
    }
    footprint->state_bytes = mere_round_up(footprint->state_bytes, widest);
    const mere_task_options *task = mere_model_task(code->model);
    for (size_t c = 0; task && task->classes && task->classes[c]; c++) {
        footprint->flash_bytes += strlen(task->classes[c]) + 1 + sizeof(uint32_t);
    }
}

mere_status mere_code_footprint(const mere_code *code, bool avr, mere_footprint *footprint) {
    const mere_program *program = &code->program;
    *footprint = (mere_footprint){0};
    count_arrays(code, footprint);
    mere_text functions = {0};
    mere_text routines = {0};
    mere_print_functions(&functions, code, "model");
    mere_print_routines(&routines, code, &functions);
    double bytes =
        processors[avr].operator_bytes * (double)count_operators(mere_text_chars(&routines));
    for (size_t k = 0; k < program->operation_count; k++) {
        const mere_operation *operation = &program->operations[k];
        bytes += processors[avr].call_bytes +
                 processors[avr].argument_bytes * (double)operation->argument_count;
        footprint->multiply_adds += mere_times(operation->multiply_adds, operation->turns);
    }
    footprint->flash_bytes += (size_t)bytes + processors[avr].fixed_bytes;
    footprint->stack_bytes =
        processors[avr].frame_bytes +
        (mere_is_in_state(program, MERE_WORK_ARRAY) ? 0 : mere_work_bytes(program));
    const size_t windows = mere_open_windows(code->model);
    if (windows > 0) {
        const size_t outputs = code->model->outputs * mere_type_size(program, MERE_TYPE_REAL);
        footprint->state_bytes = mere_round_up(
            windows * footprint->state_bytes + (MERE_STREAM_COUNTERS + 1) * sizeof(uint32_t), 8);
        footprint->stack_bytes += processors[avr].frame_bytes + outputs;
        footprint->flash_bytes += processors[avr].fixed_bytes / 2;
    }
    footprint->ram_bytes = footprint->state_bytes + footprint->stack_bytes;
    const bool failed = functions.failed || routines.failed;
    free(functions.data);
    free(routines.data);
    return failed ? mere_fail(MERE_ENOMEM, "out of memory while writing C") : MERE_OK;
}
