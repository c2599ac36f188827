#include "export/header.h"

#include "export/listener.h"
#include "export/print.h"
#include "io/replace.h"
#include "model/missing.h"

#include <float.h>
#include <jansson.h>
#include <string.h>

enum { COMMENT_WIDTH = 100 };

// Letters beyond ASCII stay readable, except for the blocks that hold marks of direction and line
// separators.
void mere_print_quoted(mere_text *to, const char *text) {
    json_t *as_utf8 = json_string(text);
    const bool readable = as_utf8 && !strstr(text, "\xe2\x80") && !strstr(text, "\xe2\x81");
    json_decref(as_utf8);
    mere_text_append(to, "\"", 1);
    for (const char *at = text; *at; at++) {
        const unsigned char c = (unsigned char)*at;
        if (c == '"' || c == '\\' || (c == '?' && at > text && at[-1] == '?')) {
            mere_text_add(to, "\\%c", c);
        } else if (c < ' ' || c == 0x7f || (c > 0x7f && !readable)) {
            mere_text_add(to, "\\%03o", c);
        } else {
            mere_text_append(to, at, 1);
        }
    }
    mere_text_append(to, "\"", 1);
}

static void add_comment(mere_text *to, const char *words) {
    mere_text_add(to, "//");
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        mere_text_add(to, "%s %.*s", mere_text_column(to) + length >= COMMENT_WIDTH ? "\n//" : "",
                      (int)length, words);
    }
    mere_text_add(to, "\n");
}

static void add_columns(mere_text *to, const char *array, const char *const *names) {
    for (size_t i = 0; names && names[i]; i++) {
        mere_text_add(to, "//   %s[%zu]  ", array, i);
        mere_print_quoted(to, names[i]);
        mere_text_add(to, "\n");
    }
}

static void add_step_comment(mere_text *to, const mere_code *code) {
    const mere_model *model = code->model;
    const mere_task_options *task = mere_model_task(model);
    const bool integers = mere_is_integer(code->program.precision);
    mere_text_add(to, "// Feeds one row and writes the output%s.\n",
                  integers ? "" : ", both in the data's own units");
    mere_text_add(to, "// Where the output is not needed, NULL in its place saves time.\n");
    if (mere_sample_rate(model) > 0) {
        mere_text_add(to, "// A row is the next %zu samples of sound at %.0f Hz, %s.\n",
                      model->inputs, mere_sample_rate(model),
                      code->pcm ? "as 16-bit PCM" : "from -1 to 1");
    }
    if (!code->pcm) {
        mere_text_add(to, "// An input that is %s counts as missing, and %s.\n",
                      integers ? "INT16_MIN" : "NaN or infinite",
                      mere_takes_gaps(model) ? "the forecast moves on a step"
                                             : "takes the last known value");
    }
    if (!task) {
        return;
    }
    if (!integers && isfinite(mere_model_mark(model))) {
        mere_text_add(to, "// So does one that is %s.\n",
                      mere_shortest(mere_model_mark(model), MERE_F64).text);
    }
    if (task->horizon > 0) {
        mere_text_add(to, "// The output estimates the targets %zu %s ahead.\n", task->horizon,
                      task->horizon == 1 ? "step" : "steps");
    }
    if (task->known > 0) {
        mere_text_add(to, "// The last %zu inputs are those of the row that is forecast.\n",
                      task->known);
    }
    if (task->warmup > 0) {
        mere_text_add(to,
                      "// The first %zu steps after a reset are a warm-up, which was not fitted.\n",
                      task->warmup);
    }
    if (task->sequences) {
        mere_text_add(
            to, "// Reset before each sequence. The output for its last row is the answer.\n");
    }
    if (task->classes && !integers) {
        mere_text_add(to, "// Probabilities are in proportion to exp(%s * output).\n",
                      mere_shortest(task->sharpness, MERE_F32).text);
    }
    add_columns(to, "input", task->input_names);
    add_columns(to, "output", task->classes ? task->classes : task->target_names);
}

// Defines `mean` and `unit`, with one entry where all columns are alike, and then `at`.
static void add_units(mere_text *to, const double *scaling, const double *units, size_t count) {
    size_t alike = 1;
    while (!scaling && alike < count && units[alike] == units[0]) {
        alike++;
    }
    count = alike == count ? 1 : count;
    if (scaling) {
        mere_text_add(to, "    static const double mean[] = ");
        mere_print_values(to, scaling, count, MERE_F64);
    }
    mere_text_add(to, "    static const double unit[] = ");
    mere_print_values(to, units, count, MERE_F64);
    mere_text_add(to, "    const int at = column%s;\n", count == 1 ? " * 0" : "");
}

static void add_conversions(mere_text *to, const mere_code *code, const char *name) {
    const mere_model *model = code->model;
    mere_print_named(to, name,
                     "// These convert from and to the data's units, and are the only floating "
                     "point here. Firmware\n"
                     "// without any can fold their constants into its own scaling.\n"
                     "static inline $_real $_encode(int column, double value) {\n");
    add_units(to, model->input_scaling, code->input_units, model->inputs);
    mere_text_add(to, "    const double x = %s / unit[at];\n    if (!(value - value == 0)",
                  model->input_scaling ? "(value - mean[at])" : "value");
    if (fabs(mere_model_mark(model)) <= FLT_MAX) {
        mere_text_add(to, " || value == %s || value == %s",
                      mere_shortest(mere_model_mark(model), MERE_F64).text,
                      mere_shortest((float)mere_model_mark(model), MERE_F64).text);
    }
    mere_text_add(to, ") {\n        return %s;\n    }\n", code->pcm ? "0" : "-32767 - 1");
    mere_print_named(to, name,
                     "    return ($_real)(x > 32767 ? 32767 : x < -32767 ? -32767 : x < 0 ? x - "
                     "0.5 : x + 0.5);\n"
                     "}\n\nstatic inline double $_decode(int column, $_real output) {\n");
    add_units(to, model->output_scaling, code->output_units, model->outputs);
    mere_text_add(to, "    return output * unit[at]%s;\n}\n\n",
                  model->output_scaling ? " + mean[at]" : "");
}

void mere_print_header(mere_text *to, const mere_code *code, const mere_export_report *report) {
    const char *name = report->name;
    const mere_model *model = code->model;
    const bool integers = mere_is_integer(code->program.precision);
    mere_text_add(to, "// %s%s %s. It needs only C99%s.\n", name, MERE_HEADER_SIGNATURE,
                  mere_version(), integers ? "" : " and libm");
    if (report->summary[0]) {
        add_comment(to, report->summary);
    }
    mere_print_named(to, name,
                     "#ifndef $_h_included\n#define $_h_included\n\n#include <stdint.h>\n\n"
                     "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    mere_text_add(to, "enum { %s_inputs = %zu, %s_outputs = %zu };\n\n", name, model->inputs, name,
                  model->outputs);
    mere_text_add(to, "typedef %s %s_real;\n\n", mere_type_name(&code->program, MERE_TYPE_REAL),
                  name);
    mere_text_add(to, "// All that one stream remembers. It may be copied.\ntypedef struct {\n");
    mere_print_members(to, &code->program);
    mere_print_named(to, name,
                     "} $_state;\n\n// Puts a state at rest. Call it before the first step.\n"
                     "void $_reset($_state *state);\n\n");
    add_step_comment(to, code);
    mere_print_named(to, name,
                     "void $_step($_state *state, const $_real *input, $_real *output);\n\n");
    if (code->sharpness.array) {
        mere_print_named(to, name,
                         "// The likeliest class for an output, as an index of $_classes, and in "
                         "*percent its probability.\n"
                         "int $_label(const $_real *output, int *percent);\n"
                         "extern const char *const $_classes[$_outputs];\n\n");
    }
    if (mere_open_windows(model) > 0) {
        mere_text_add(to,
                      "// The windows of an endless stream.\ntypedef struct {\n    uint32_t "
                      "memory[%d];\n    %s_state windows[%zu];\n",
                      MERE_STREAM_COUNTERS, name, mere_open_windows(model));
        mere_print_named(
            to, name,
            "} $_stream;\n\nenum { $_none = -1, $_pending = -2 };\n\n"
            "// Call it before the first row.\nvoid $_stream_reset($_stream *stream);\n\n"
            "// Feeds one row. Where a window ends, it returns the class, or $_none if that is "
            "not\n"
            "// likely enough, and sets *percent. Elsewhere it returns $_pending.\n"
            "int $_listen($_stream *stream, const $_real *input, int *percent);\n\n");
    }
    if (integers) {
        add_conversions(to, code, name);
    }
    mere_text_add(to, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}
