// Statements, and the functions that layers become.
#include "layers/code/code.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

void mere_code_release(mere_code *code) {
    free(code->helpers.data);
    free(code->definitions.data);
    free(code->members.data);
    free(code->resets.data);
    free(code->function.body.data);
}

void mere_code_fail(mere_code *code, mere_status status) {
    code->status = code->status == MERE_OK ? status : code->status;
}

mere_phrase mere_phrase_of(const char *format, ...) {
    mere_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static void add_expanded(const mere_code *code, mere_text *to, const char *line, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (line[i] == '$') {
            mere_text_add(to, "%s", code->function.prefix);
        } else if (line[i] != '@' || code->precision == MERE_F32) {
            mere_text_append(to, line[i] == '@' ? "f" : line + i, 1);
        }
    }
}

static void add_lines(const mere_code *code, mere_text *to, int *depth, const char *lines) {
    do {
        lines += strspn(lines, " ");
        const size_t length = strcspn(lines, "\n");
        *depth -= lines[0] == '}';
        mere_text_add(to, "%*s", length ? 4 * *depth : 0, "");
        add_expanded(code, to, lines, length);
        mere_text_append(to, "\n", 1);
        *depth += length && lines[length - 1] == '{';
        lines += length + (lines[length] == '\n');
    } while (*lines);
}

void mere_code_add(mere_code *code, const char *format, ...) {
    mere_text lines = {0};
    va_list arguments;
    va_start(arguments, format);
    mere_text_add_list(&lines, format, arguments);
    va_end(arguments);
    add_lines(code, &code->function.body, &code->function.depth, mere_text_chars(&lines));
    code->function.body.failed |= lines.failed;
    free(lines.data);
}

void mere_code_for(mere_code *code, size_t count) {
    mere_code_add(code, "for (size_t i = 0; i < %zu; i++) {", count);
}

void mere_code_end(mere_code *code) {
    mere_code_add(code, "}");
}

void mere_code_copy(mere_code *code, const char *to, const char *from, size_t count) {
    mere_code_add(code, "memcpy(%s, %s, %zu * sizeof(real));", to, from, count);
}

void mere_code_helper(mere_code *code, const char *source) {
    mere_text helper = {0};
    add_lines(code, &helper, &(int){0}, source);
    if (!strstr(mere_text_chars(&code->helpers), mere_text_chars(&helper))) {
        mere_text_add(&code->helpers, "%s\n", helper.data);
    }
    code->helpers.failed |= helper.failed;
    free(helper.data);
}

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

bool mere_code_mentions(const mere_text *statements, const char *name) {
    const char *start = mere_text_chars(statements);
    const size_t length = strlen(name);
    for (const char *at = start; *at; at += *at != '\0') {
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (*at == *name && (at == start || !is_in_name(at[-1])) &&
                   strncmp(at, name, length) == 0 && !is_in_name(at[length])) {
            return true;
        }
    }
    return false;
}

static mere_phrase introduce(mere_code *code, const mere_layer *layer, size_t number) {
    if (layer->spec) {
        mere_text_add(&code->definitions, "// Layer %zu, %s, from %zu to %zu values.\n", number,
                      layer->ops->kind.name, layer->inputs, layer->outputs);
        return mere_phrase_of("run_layer%zu", number);
    }
    return mere_phrase_of("run_layers%zu_to_%zu", number, code->layers - 1);
}

// Defines the function with only the parameters that it uses, and lists the arguments to match.
static void define(mere_code *code, const char *name, const mere_text *body, const char *in,
                   const char *out, mere_text *arguments) {
    const mere_phrase state = mere_phrase_of("%s_state *", code->name);
    const char *const parameters[][3] = {{state.text, "state", "state"},
                                         {"const real *", "origin", "in"},
                                         {"const real *restrict ", "in", in},
                                         {"real *restrict ", "out", out}};
    mere_text_add(&code->definitions, "static void %s(", name);
    for (size_t i = 0; i < MERE_LENGTH(parameters); i++) {
        if (mere_code_mentions(body, parameters[i][1])) {
            const char *comma = arguments->length ? ", " : "";
            mere_text_add(&code->definitions, "%s%s%s", comma, parameters[i][0], parameters[i][1]);
            mere_text_add(arguments, "%s%s", comma, parameters[i][2]);
        }
    }
    mere_text_add(&code->definitions, ") {\n%s}\n\n", mere_text_chars(body));
    code->definitions.failed |= body->failed || arguments->failed;
}

void mere_code_call(mere_code *code, const mere_layer *child, const char *in, const char *out) {
    if (code->status != MERE_OK) {
        return;
    }
    if (!child->spec && child->child_count == 1) {
        mere_code_call(code, child->children[0], in, out);
        return;
    }
    if (!child->spec && child->child_count == 0) {
        mere_code_copy(code, out, in, child->inputs);
        return;
    }
    const size_t number = code->layers;
    code->layers += child->spec != NULL;
    const struct mere_function outer = code->function;
    code->function = (struct mere_function){.depth = 1};
    snprintf(code->function.prefix, sizeof code->function.prefix,
             child->spec ? "layer%zu_" : "chain%zu_", child->spec ? number : code->chains++);
    child->ops->write(child, code);
    const mere_text body = code->function.body;
    code->function = outer;

    const mere_phrase name = introduce(code, child, number);
    mere_text arguments = {0};
    define(code, name.text, &body, in, out, &arguments);
    mere_code_add(code, "%s(%s);", name.text, mere_text_chars(&arguments));
    free(arguments.data);
    free(body.data);
}
