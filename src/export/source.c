// Puts the layers' code together with scaling and an interface.
#include "export/source.h"

#include "base/file.h"
#include "export/target.h"
#include "io/replace.h"
#include "model/missing.h"

#include <float.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAME = 48, COMMENT_WIDTH = 100 };

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

mere_status mere_source_name(const char *path, mere_export_report *report) {
    const char *file = file_name(path);
    const size_t length = strlen(file);
    if (length < 3 || strcmp(file + length - 2, ".c") != 0) {
        return mere_fail(MERE_EINVAL, "the exported file must be named NAME.c, not \"%s\"", file);
    }
    if (strpbrk(file, "\"\\\n\r") || strstr(file, "??")) {
        return mere_fail(MERE_EINVAL, "C cannot #include a file whose name has a double quote, a "
                                      "backslash, a line break or \"??\"");
    }
    size_t used = is_letter(file[0]) ? 0 : (size_t)snprintf(report->name, MOST_NAME, "model_");
    for (size_t i = 0; i < length - 2 && used < MOST_NAME; i++) {
        if (is_letter(file[i]) || (file[i] >= '0' && file[i] <= '9')) {
            report->name[used++] = file[i];
        } else if (report->name[used - 1] != '_') {
            report->name[used++] = '_';
        }
    }
    report->name[used - (report->name[used - 1] == '_')] = '\0';
    return MERE_OK;
}

static mere_text header_beside(const char *path) {
    mere_text header = {0};
    mere_text_add(&header, "%.*sh", (int)strlen(path) - 1, path);
    return header;
}

static bool is_writable(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    (void)context;
    if (!layer->ops->write) {
        mere_set_error("a %s layer cannot be written as C", layer->ops->kind.name);
    }
    return layer->ops->write != NULL;
}

mere_status mere_source_check(const mere_model *model, const char *path) {
    MERE_TRY(mere_model_check_ready(model));
    if (!mere_model_walk(model, is_writable, NULL)) {
        return MERE_EINVAL;
    }
    MERE_TRY(mere_check_replaceable(path, MERE_FILE_SOURCE));
    const mere_text header = header_beside(path);
    const mere_status status = header.failed
                                   ? mere_fail(MERE_ENOMEM, "out of memory while writing C")
                                   : mere_check_replaceable(header.data, MERE_FILE_HEADER);
    free(header.data);
    return status;
}

// Writes a user's text as a string literal, which is also safe in a // comment. Letters beyond
// ASCII stay readable, except for the blocks that hold marks of direction and line separators.
static void add_quoted(mere_text *to, const char *text) {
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

// ---- The step

typedef struct {
    mere_phrase mean, remainder, factor;  // the remainder is empty where the mean alone is enough
} scaling_code;

// A float cannot hold a mean that is large beside its deviation, so that takes two.
static scaling_code write_scaling(mere_code *code, const char *side, const double *scaling,
                                  size_t width, bool inverse) {
    scaling_code written = {0};
    double *values = mere_alloc(2 * width, sizeof *values);
    if (!values) {
        mere_code_fail(code, MERE_ENOMEM);
        return written;
    }
    written.mean = mere_code_entry(code, mere_phrase_of("%s_mean", side).text, scaling, width);
    bool splits = false;
    for (size_t i = 0; code->status == MERE_OK && i < width; i++) {
        const double deviation = scaling[width + i];
        values[i] = inverse ? 1 / deviation : deviation;
        values[width + i] = code->precision == MERE_F32 ? scaling[i] - (float)scaling[i] : 0;
        splits |= fabs(values[width + i]) > 0x1p-24 * deviation;
    }
    written.factor = mere_code_entry(code, mere_phrase_of("%s_scale", side).text, values, width);
    if (splits) {
        const mere_phrase name = mere_phrase_of("%s_mean_remainder", side);
        written.remainder =
            mere_phrase_of(" %c %s", inverse ? '-' : '+',
                           mere_code_entry(code, name.text, values + width, width).text);
    }
    free(values);
    return written;
}

// Any larger mark would come as an infinity.
static bool has_mark(const mere_model *model) {
    return fabs(mere_model_mark(model)) <=
           (model->target.precision == MERE_F32 ? FLT_MAX : DBL_MAX);
}

// The marks are variables, since a constant may be compared with more precision than its type has.
static const char *write_marks(mere_code *code, const mere_model *model) {
    if (!has_mark(model)) {
        return "";
    }
    const double mark = mere_model_mark(model);
    const double marks[] = {mark, (float)mark};
    const bool both = code->precision == MERE_F64 && isfinite(marks[1]) && marks[1] != mark;
    mere_code_reals(code, "missing", marks, both ? 2 : 1);
    return both ? " && input[i] != missing[0] && input[i] != missing[1]"
                : " && input[i] != missing[0]";
}

static void write_input(mere_code *code, const mere_model *model) {
    mere_code_state(code, "input", model->inputs, NULL);
    if (!mere_takes_gaps(model)) {
        mere_code_add(code, "// a missing input keeps its last known value");
    }
    mere_code_for(code, model->inputs);
    if (model->input_scaling) {
        const scaling_code by =
            write_scaling(code, "input", model->input_scaling, model->inputs, true);
        mere_code_add(code, "const real value = (input[i] - %s%s) * %s;", by.mean.text,
                      by.remainder.text, by.factor.text);
    } else {
        mere_code_add(code, "const real value = input[i];");
    }
    if (mere_takes_gaps(model)) {
        mere_code_add(code, "state->input[i] = (real)NAN;");
    }
    mere_code_add(code, "if (isfinite(value)%s) {\n state->input[i] = value;\n}",
                  write_marks(code, model));
    mere_code_end(code);
}

static void write_step(mere_code *code, const mere_model *model) {
    write_input(code, model);
    const char *result = model->feedback ? "state->output" : "output";
    if (model->readout) {
        mere_code_buffer(code, "features", model->features);
        mere_code_call(code, model->body, "state->input", "features");
        mere_code_call(code, model->readout, "features", result);
    } else {
        mere_code_call(code, model->body, "state->input", result);
    }
    if (model->output_scaling) {
        const scaling_code by =
            write_scaling(code, "output", model->output_scaling, model->outputs, false);
        mere_code_for(code, model->outputs);
        mere_code_add(code, "output[i] = %s[i] * %s%s + %s;", result, by.factor.text,
                      by.remainder.text, by.mean.text);
        mere_code_end(code);
    } else if (model->feedback) {
        mere_code_copy(code, "output", result, model->outputs);
    }
    if (model->feedback) {
        mere_code_state(code, "output", model->outputs, NULL);
    }
    if (mere_code_mentions(&code->definitions, "state->clock")) {
        mere_text_add(&code->members, "    uint64_t clock;\n");
        code->state_bytes = mere_round_up(code->state_bytes, sizeof(uint64_t)) + sizeof(uint64_t);
        mere_code_add(code, "state->clock++;");
    }
}

// ---- The files

static void add_columns(mere_text *to, const char *array, const char *const *names) {
    for (size_t i = 0; names && names[i]; i++) {
        mere_text_add(to, "//   %s[%zu]  ", array, i);
        add_quoted(to, names[i]);
        mere_text_add(to, "\n");
    }
}

static void add_step_comment(mere_text *to, const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    mere_text_add(to,
                  "// Feeds one row and writes the output, both in the data's own units. An "
                  "input that is NaN or\n"
                  "// infinite counts as missing, and %s.\n",
                  mere_takes_gaps(model) ? "the forecast moves on a step"
                                         : "takes the last known value");
    if (!task) {
        return;
    }
    if (has_mark(model)) {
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
    if (task->classes) {
        mere_text_add(to, "// Probabilities are in proportion to exp(%s * output).\n",
                      mere_shortest(task->sharpness, MERE_F32).text);
    }
    add_columns(to, "input", task->input_names);
    add_columns(to, "output", task->classes ? task->classes : task->target_names);
}

static void compose_header(mere_text *to, const mere_code *code, const mere_model *model,
                           const mere_task_options *task, const char *summary) {
    const char *name = code->name;
    mere_text_add(to, "// %s%s %s. It needs only C99 and libm.\n", name, MERE_HEADER_SIGNATURE,
                  mere_version());
    if (summary[0]) {
        add_comment(to, summary);
    }
    mere_text_add(to,
                  "#ifndef %s_h_included\n#define %s_h_included\n\n#include <stdint.h>\n\n"
                  "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
                  name, name);
    mere_text_add(to, "enum { %s_inputs = %zu, %s_outputs = %zu };\n\n", name, model->inputs, name,
                  model->outputs);
    mere_text_add(to, "typedef %s %s_real;\n\n", code->precision == MERE_F32 ? "float" : "double",
                  name);
    mere_text_add(
        to,
        "// All that one stream remembers. It may be copied.\ntypedef struct {\n%s} %s_state;\n\n",
        mere_text_chars(&code->members), name);
    mere_text_add(to,
                  "// Puts a state at rest. Call it before the first step.\nvoid %s_reset(%s_state "
                  "*state);\n\n",
                  name, name);
    add_step_comment(to, model);
    mere_text_add(to, "void %s_step(%s_state *state, const %s_real *input, %s_real *output);\n\n",
                  name, name, name, name);
    if (task && task->classes) {
        mere_text_add(to,
                      "// After a sequence's last row, the largest output is that of its class.\n"
                      "extern const char *const %s_classes[%s_outputs];\n\n",
                      name, name);
    }
    mere_text_add(to, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

static void add_classes(mere_text *to, const char *name, const char *const *classes, size_t count) {
    mere_text_add(to, "\nconst char *const %s_classes[%s_outputs] = {\n", name, name);
    for (size_t i = 0; i < count && classes[i]; i++) {
        mere_text_add(to, "    ");
        add_quoted(to, classes[i]);
        mere_text_add(to, ",\n");
    }
    mere_text_add(to, "};\n");
}

static void compose_source(mere_text *to, const mere_code *code, const char *header_path) {
    const char *name = code->name;
    mere_text_add(to, "// %s%s %s.\n#include \"%s\"\n\n", name, MERE_SOURCE_SIGNATURE,
                  mere_version(), file_name(header_path));
    mere_text_add(to, "#include <float.h>\n#include <math.h>\n#include <string.h>\n\n");
    mere_add_target_checks(to, code);
    mere_text_add(to, "typedef %s_real real;\n\n%s", name, mere_text_chars(&code->helpers));
    mere_text_append(to, mere_text_chars(&code->definitions), code->definitions.length);
    mere_text_add(to,
                  "void %s_reset(%s_state *state) {\n    memset(state, 0, sizeof *state);\n%s}\n\n",
                  name, name, mere_text_chars(&code->resets));
    mere_text_add(to, "void %s_step(%s_state *state, const real *input, real *output) {\n%s}\n",
                  name, name, mere_text_chars(&code->function.body));
    to->failed |= code->helpers.failed || code->definitions.failed || code->members.failed ||
                  code->resets.failed || code->function.body.failed;
}

static mere_status write_both(const mere_code *code, const mere_model *model, const char *path,
                              const char *summary) {
    const mere_task_options *task = mere_model_task(model);
    const mere_text header_path = header_beside(path);
    mere_text header = {0};
    mere_text source = {0};
    compose_header(&header, code, model, task, summary);
    compose_source(&source, code, mere_text_chars(&header_path));
    if (task && task->classes) {
        add_classes(&source, code->name, task->classes, model->outputs);
    }
    const mere_file files[] = {{path, &(mere_bytes){source.data, source.length}, 1},
                               {header_path.data, &(mere_bytes){header.data, header.length}, 1}};
    const mere_status status = header_path.failed || header.failed || source.failed
                                   ? mere_fail(MERE_ENOMEM, "out of memory while writing C")
                                   : mere_write_files(files, MERE_LENGTH(files));
    free(header_path.data);
    free(header.data);
    free(source.data);
    return status;
}

mere_status mere_source_write(const mere_model *model, const char *path,
                              mere_export_report *report) {
    mere_code code = {
        .precision = model->target.precision, .name = report->name, .function.depth = 1};
    write_step(&code, model);
    report->precision = code.precision;
    report->constant_bytes = code.constant_bytes;
    report->state_bytes = code.state_bytes;
    const mere_status status =
        code.status == MERE_OK ? write_both(&code, model, path, report->summary) : code.status;
    mere_code_release(&code);
    return status;
}
