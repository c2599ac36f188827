#include "export/print.h"

#include "export/listener.h"
#include "export/routines.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

const char *mere_type_name(const mere_program *program, mere_value_type type) {
    const size_t size = mere_type_size(program, type);
    if (type == MERE_TYPE_PLACE || type == MERE_TYPE_COUNTER) {
        return size == 1 ? "uint8_t" : size == 2 ? "uint16_t" : "uint32_t";
    }
    if (type == MERE_TYPE_DOUBLE || !mere_is_integer(program->precision)) {
        return size == sizeof(float) ? "float" : "double";
    }
    return size == 1 ? "int8_t" : size == 2 ? "int16_t" : "int32_t";
}

void mere_print_named(mere_text *to, const char *name, const char *text) {
    for (size_t length = 0; *text; text += length + (text[length] == '$')) {
        length = strcspn(text, "$");
        mere_text_add(to, "%.*s%s", (int)length, text, text[length] ? name : "");
    }
}

// Adds an item of a list, on a new line with that indent if it does not fit.
static void add_item(mere_text *to, const char *item, bool first, int indent) {
    const bool breaks = mere_text_column(to) + strlen(item) + strlen(", );") > LINE_WIDTH;
    mere_text_add(to, "%s%s%*s%s", first ? "" : ",", breaks ? "\n" : "", breaks ? indent : !first,
                  "", item);
}

void mere_print_values(mere_text *to, const double *values, size_t count,
                       mere_precision precision) {
    mere_text_add(to, count > 3 ? "{\n    " : "{");
    for (size_t i = 0; i < count; i++) {
        char item[48];
        if (mere_is_integer(precision)) {
            snprintf(item, sizeof item, "%" PRId64, (int64_t)values[i]);
        } else {
            const mere_digits digits = mere_shortest(values[i], precision);
            snprintf(item, sizeof item, "%s%s%s", digits.text,
                     strpbrk(digits.text, ".e") ? "" : ".0", precision == MERE_F32 ? "f" : "");
        }
        add_item(to, item, i == 0, 4);
    }
    mere_text_add(to, "};\n");
}

void mere_print_members(mere_text *to, const mere_program *program) {
    for (size_t size = sizeof(double); size > 0; size /= 2) {
        for (size_t k = 0; k < program->array_count; k++) {
            const mere_program_array *array = &program->arrays[k];
            if (mere_is_in_state(program, k) && mere_type_size(program, array->type) == size) {
                mere_text_add(to, "    %s %s[%zu];\n", mere_type_name(program, array->type),
                              array->name, array->count);
            }
        }
    }
}

// ---- Operations

static void spell(mere_text *to, const mere_program *program, const mere_slice *slice) {
    if (slice->array == MERE_WHOLE_NUMBER) {
        mere_text_add(to, slice->first > UINT32_MAX ? "UINT64_C(0x%zx)" : "%zu", slice->first);
        return;
    }
    const bool member = slice->array != MERE_WORK_ARRAY && mere_is_in_state(program, slice->array);
    mere_text_add(to, "%s%s", member ? "state->" : "", program->arrays[slice->array].name);
    if (slice->first > 0) {
        mere_text_add(to, " + %zu", slice->first);
    }
    for (size_t d = 0; d < MERE_MOST_LOOPS; d++) {
        if (slice->strides[d] != 0) {
            mere_text_add(to, " %c %td * turn%zu", slice->strides[d] < 0 ? '-' : '+',
                          labs(slice->strides[d]), d);
        }
    }
}

static void print_call(mere_text *to, const mere_program *program, const mere_operation *call) {
    mere_text_add(to, "%s(", call->routine);
    const int indent = (int)mere_text_column(to);
    mere_text item = {0};
    for (size_t a = 0; a < call->argument_count; a++) {
        mere_text_cut(&item, 0);
        spell(&item, program, &call->arguments[a]);
        add_item(to, mere_text_chars(&item), a == 0, indent);
    }
    to->failed |= item.failed;
    free(item.data);
    mere_text_add(to, ");\n");
}

static void print_operations(mere_text *to, const mere_program *program, size_t first, size_t end,
                             int indent) {
    const mere_layer *layer = NULL;
    int depth = 0;
    for (const mere_operation *o = program->operations + first; o < program->operations + end;
         o++) {
        depth -= o->kind == MERE_END;
        if (o->layer && o->layer != layer && o->kind != MERE_END) {
            mere_text_add(to, "%*s// layer %zu, %s\n", 4 * depth + indent, "", o->number,
                          (layer = o->layer)->ops->kind.name);
        }
        mere_text_add(to, "%*s", 4 * depth + indent, "");
        switch (o->kind) {
        case MERE_CALL:
            print_call(to, program, o);
            break;
        case MERE_REPEAT:
            mere_text_add(to, "for (%s turn%d = 0; turn%d < %zu; turn%d++) {\n",
                          o->arguments[0].first > UINT16_MAX ? "uint32_t" : "size_t", depth, depth,
                          o->arguments[0].first, depth);
            break;
        case MERE_IF_SET:
            mere_text_add(to, "if (*(");
            spell(to, program, &o->arguments[0]);
            mere_text_add(to, ")) {\n");
            break;
        case MERE_IF_WANTED:
            mere_text_add(to, "if (output) {\n");
            break;
        case MERE_END:
            mere_text_add(to, "}\n");
            break;
        }
        depth += o->kind != MERE_CALL && o->kind != MERE_END;
    }
}

static void print_step(mere_text *to, const mere_code *code) {
    const mere_program *program = &code->program;
    if (!code->primed.array) {
        print_operations(to, program, 0, program->step_count, 4);
        return;
    }
    const char *primed = program->arrays[code->primed.array].name;
    mere_text_add(to,
                  "    do {  // the first row after a reset is fed until the state has settled\n");
    print_operations(to, program, 0, program->step_count, 8);
    mere_text_add(to, "    } while (state->%s[0] < %zu && ++state->%s[0]);\n", primed,
                  code->model->priming, primed);
}

static void print_listener(mere_text *to, const mere_code *code, const char *name) {
    const mere_task_options *task = mere_model_task(code->model);
    mere_print_named(
        to, name,
        "\ntypedef struct {\n    $_stream *stream;\n    const real *input;\n} feeding;\n\n"
        "static int feed(void *context, size_t window, int fresh, int *percent) {\n"
        "    const feeding *const given = (const feeding *)context;\n"
        "    $_state *const state = &given->stream->windows[window];\n"
        "    real output[$_outputs];\n"
        "    if (fresh) {\n        $_reset(state);\n    }\n"
        "    $_step(state, given->input, percent ? output : NULL);\n"
        "    return percent ? $_label(output, percent) : 0;\n}\n\n"
        "void $_stream_reset($_stream *stream) {\n"
        "    memset(stream->memory, 0, sizeof stream->memory);\n}\n\n"
        "int $_listen($_stream *stream, const real *input, int *percent) {\n"
        "    feeding given = {stream, input};\n"
        "    *percent = 0;\n"
        "    const int label =\n");
    if (task->hop) {
        mere_text_add(to, "        slide_windows(stream->memory, %zu, %zu, %zu,",
                      mere_open_windows(code->model), task->window, task->hop);
    } else {
        mere_text_add(to, "        gate_window(stream->memory, sound_level(input, %zu, %d), %zu,",
                      code->model->inputs, mere_is_integer(code->program.precision) ? 1 : 32768,
                      task->window);
    }
    mere_text_add(
        to, " feed, &given, percent);\n    return label >= 0 && *percent < %d ? -1 : label;\n}\n",
        mere_least_percent(code->model));
}

void mere_print_functions(mere_text *to, const mere_code *code, const char *name) {
    const mere_program *program = &code->program;
    mere_text_add(to, "void %s_reset(%s_state *state) {\n    memset(state, 0, sizeof *state);\n",
                  name, name);
    print_operations(to, program, program->step_count, program->operation_count, 4);
    mere_text_add(to, "}\n\nvoid %s_step(%s_state *state, const real *input, real *output) {\n",
                  name, name);
    if (mere_is_in_state(program, MERE_WORK_ARRAY)) {
        mere_text_add(to, "    real *const work = state->work;\n");
    } else {
        mere_text_add(to, "    real work[%zu];\n", program->arrays[MERE_WORK_ARRAY].count);
    }
    print_step(to, code);
    mere_text_add(to, "}\n");
    if (code->sharpness.array) {
        mere_text_add(to,
                      "\nint %s_label(const real *output, int *percent) {\n"
                      "    return likeliest(output, %s_outputs, %s, percent);\n}\n",
                      name, name, program->arrays[code->sharpness.array].name);
    }
    if (mere_open_windows(code->model) > 0) {
        print_listener(to, code, name);
    }
}

// ---- What they need

// Apart from rounding, these options drop the test for missing inputs, and add up the two parts of
// a large mean before subtracting them. clang has no macro for the second alone.
static const char exact_arithmetic[] =
    "#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST) || \\\n"
    "    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)\n"
    "#error \"this code needs IEEE arithmetic: compile it with -fno-fast-math, and -O3 for "
    "-Ofast\"\n"
    "#elif defined(__clang__) && __clang_major__ >= 13\n"
    "#pragma clang fp reassociate(off)\n"
    "#endif\n";

static const char ieee_float[] = "#if FLT_RADIX != 2 || FLT_MANT_DIG != 24 || FLT_MAX_EXP != 128\n"
                                 "#error \"this code needs a 32-bit IEEE float\"\n"
                                 "#endif\n";

static const char flash_access[] =
    "// An AVR keeps constants in flash only if they are marked, and read by special "
    "instructions.\n"
    "#ifdef __AVR__\n"
    "#include <avr/pgmspace.h>\n"
    "#define IN_FLASH PROGMEM\n"
    "#define GET(x) __extension__({ \\\n"
    "    const union { uint32_t bits; __typeof__(x) value; } got = { \\\n"
    "        sizeof(x) == 1 ? pgm_read_byte(&(x)) : \\\n"
    "        sizeof(x) == 2 ? pgm_read_word(&(x)) : pgm_read_dword(&(x))}; \\\n"
    "    got.value; })\n"
    "#else\n"
    "#define IN_FLASH\n"
    "#define GET(x) (x)\n"
    "#endif\n";

// Adds the lines that stop a compilation whose numbers would be wrong.
static void print_target_checks(mere_text *to, const mere_program *program) {
    if (mere_is_integer(program->precision)) {
        mere_text_add(to, "typedef char shifts_must_keep_the_sign[-3 >> 1 == -2 ? 1 : -1];\n");
        return;
    }
    const bool single = program->precision == MERE_F32;
    bool doubles = !single;
    for (size_t k = 0; k < program->array_count; k++) {
        doubles |= program->arrays[k].type == MERE_TYPE_DOUBLE;
    }
    mere_text_add(to, "%s%s", exact_arithmetic, single ? ieee_float : "");
    if (doubles) {
        mere_text_add(to,
                      "#if FLT_RADIX != 2 || DBL_MANT_DIG != 53 || DBL_MAX_EXP != 1024\n"
                      "#error \"this code needs a 64-bit IEEE double%s\"\n"
                      "#endif\n"
                      "typedef char compile_without_single_precision_constants[sizeof 0.1 == "
                      "sizeof(double) ? 1 : -1];\n",
                      single ? ", for its random spikes" : ": export it with --precision f32");
    }
}

static void print_types(mere_text *to, const mere_program *program, const char *name) {
    mere_text_add(to, "typedef %s_real real;\ntypedef %s weight_type;\ntypedef %s sum_type;\n",
                  name, mere_type_name(program, MERE_TYPE_WEIGHT),
                  mere_type_name(program, MERE_TYPE_WIDE));
    mere_text_add(to, "typedef %s index_type;\n", mere_type_name(program, MERE_TYPE_PLACE));
    if (mere_is_integer(program->precision)) {
        mere_text_add(to, "#define ONE ((real)%d)\n#define DROPPED %d\n", MERE_ONE_IN_INTEGERS,
                      program->precision == MERE_I16 ? MERE_DROPPED_IN_I16 : 0);
    } else {
        const bool single = program->precision == MERE_F32;
        mere_text_add(to, "typedef uint%d_t real_bits;\n#define ONE ((real)1)\n", single ? 32 : 64);
        mere_text_add(to, "#ifdef __cplusplus\n#define restrict __restrict\n#endif\n");
        mere_text_add(to, "#define LIBM(name) name%s\n", single ? "##f" : "");
    }
}

void mere_print_routines(mere_text *to, const mere_code *code, const mere_text *functions) {
    const mere_program *program = &code->program;
    mere_add_routines(to, mere_text_chars(functions), mere_is_integer(program->precision));
    for (size_t k = 0; k < program->operation_count; k++) {
        const mere_own_routine *own = program->operations[k].own;
        for (size_t s = 0; own && s < MERE_LENGTH(own->source) && own->source[s]; s++) {
            if (!strstr(mere_text_chars(to), own->source[s])) {
                mere_text_add(to, "%s\n", own->source[s]);
            }
        }
    }
}

void mere_print_definitions(mere_text *to, const mere_code *code, const char *name,
                            const mere_text *functions) {
    static const char *const types[] = {"real",       "weight_type", "sum_type",
                                        "index_type", "uint32_t",    "double"};
    const mere_program *program = &code->program;
    mere_text_add(to, "%s#include <string.h>\n\n",
                  mere_is_integer(program->precision) ? ""
                                                      : "#include <float.h>\n#include <math.h>\n");
    print_target_checks(to, program);
    mere_text_add(to, "\n%s\n", flash_access);
    print_types(to, program, name);
    mere_text_add(to, "\n");
    mere_print_routines(to, code, functions);
    for (const mere_program_array *a = program->arrays; a < program->arrays + program->array_count;
         a++) {
        if (a->storage <= MERE_PLAIN && a->count > 0) {
            mere_text_add(to, "static const %s %s[%zu]%s = ", types[a->type], a->name, a->count,
                          a->storage == MERE_CONSTANT ? " IN_FLASH" : "");
            mere_print_values(to, a->values, a->count,
                              a->type == MERE_TYPE_DOUBLE ? MERE_F64
                              : a->type <= MERE_TYPE_WIDE ? program->precision
                                                          : MERE_I16);
            mere_text_add(to, "\n");
        }
    }
}
