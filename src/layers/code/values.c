// Constants, the members of the state, and buffers.
#include "layers/code/code.h"

#include <float.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_STACK_BYTES = 4096 };

static size_t real_size(const mere_code *code) {
    return mere_real_size((mere_target){.precision = code->precision});
}

mere_phrase mere_code_real(mere_code *code, double value) {
    const bool single = code->precision == MERE_F32;
    if (!(fabs(value) <= (single ? FLT_MAX : DBL_MAX))) {
        if (code->status == MERE_OK) {
            code->status = mere_fail(MERE_EINVAL, "the model holds %g, which is too large for a %s",
                                     value, single ? "float" : "double");
        }
        value = 0;
    }
    const mere_digits digits = mere_shortest(value, code->precision);
    return mere_phrase_of("%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0",
                          single ? "f" : "");
}

static void open_array(mere_code *code, const char *type, const char *name, size_t count) {
    mere_text_add(&code->definitions, "static const %s %s%s[%zu] = {", type, code->function.prefix,
                  name, mere_max(count, 1));
}

// A short array stays on the line of its name.
static void add_item(mere_code *code, const char *item, size_t index, size_t count) {
    mere_text *text = &code->definitions;
    const bool breaks =
        index ? mere_text_column(text) + strlen(item) + strlen(", };") > LINE_WIDTH : count > 3;
    mere_text_add(text, "%s%s%s", index ? "," : "", breaks ? "\n    " : index ? " " : "", item);
}

static void close_array(mere_code *code, size_t count, size_t size) {
    mere_text_add(&code->definitions, "%s};\n\n", count ? "" : "0");
    code->constant_bytes += count * size;
}

void mere_code_reals(mere_code *code, const char *name, const double *values, size_t count) {
    open_array(code, "real", name, count);
    for (size_t i = 0; i < count; i++) {
        add_item(code, mere_code_real(code, values[i]).text, i, count);
    }
    close_array(code, count, real_size(code));
}

size_t mere_code_index_size(size_t largest) {
    return largest <= UINT8_MAX ? 1 : largest <= UINT16_MAX ? 2 : largest <= UINT32_MAX ? 4 : 8;
}

const char *mere_code_index_type(size_t largest) {
    static const char *const types[] = {
        [1] = "uint8_t", [2] = "uint16_t", [4] = "uint32_t", [8] = "uint64_t"};
    return types[mere_code_index_size(largest)];
}

void mere_code_indices(mere_code *code, const char *name, const size_t *values, size_t count) {
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = mere_max(largest, values[i]);
    }
    open_array(code, mere_code_index_type(largest), name, count);
    for (size_t i = 0; i < count; i++) {
        add_item(code, mere_phrase_of("%zu%s", values[i], values[i] > INT64_MAX ? "u" : "").text, i,
                 count);
    }
    close_array(code, count, mere_code_index_size(largest));
}

bool mere_all_alike(const double *values, size_t count) {
    size_t alike = 0;
    while (alike < count && values[alike] == values[0]) {
        alike++;
    }
    return alike == count;
}

mere_phrase mere_code_entry(mere_code *code, const char *name, const double *values, size_t count) {
    if (mere_all_alike(values, count)) {
        return mere_code_real(code, values[0]);
    }
    mere_code_reals(code, name, values, count);
    return mere_phrase_of("%s%s[i]", code->function.prefix, name);
}

static void add_member(mere_code *code, const char *type, const char *name, size_t count,
                       size_t size) {
    mere_text_add(&code->members, "    %s %s%s[%zu];\n", type, code->function.prefix, name,
                  mere_max(count, 1));
    code->state_bytes = mere_round_up(code->state_bytes, size) + mere_max(count, 1) * size;
}

void mere_code_state(mere_code *code, const char *name, size_t count, const double *rest) {
    add_member(code, mere_phrase_of("%s_real", code->name).text, name, count, real_size(code));
    if (rest && count && !(rest[0] == 0 && mere_all_alike(rest, count))) {
        const mere_phrase value =
            mere_code_entry(code, mere_phrase_of("%s_at_rest", name).text, rest, count);
        mere_text_add(
            &code->resets,
            "    for (size_t i = 0; i < %zu; i++) {\n        state->%s%s[i] = %s;\n    }\n", count,
            code->function.prefix, name, value.text);
    }
}

void mere_code_counters(mere_code *code, const char *name, size_t count, size_t largest) {
    add_member(code, mere_code_index_type(largest), name, count, mere_code_index_size(largest));
}

mere_code_mark mere_code_mark_state(const mere_code *code) {
    return (mere_code_mark){code->members.length, code->resets.length};
}

void mere_code_reset_since(mere_code *code, mere_code_mark mark) {
    // add_member writes each name between a space and a bracket
    const char *members = mere_text_chars(&code->members) + mark.members;
    for (const char *end = strchr(members, '['); end; end = strchr(end + 1, '[')) {
        int length = 0;
        while (end[-length - 1] != ' ') {
            length++;
        }
        mere_code_add(code, "memset(state->%.*s, 0, sizeof state->%.*s);", length, end - length,
                      length, end - length);
    }
    if (code->resets.length > mark.resets) {
        mere_code_add(code, "%s", code->resets.data + mark.resets);
    }
}

void mere_code_buffer(mere_code *code, const char *name, size_t count) {
    if (count * real_size(code) <= MOST_STACK_BYTES) {
        mere_code_add(code, "real %s[%zu];", name, count);
        return;
    }
    mere_code_state(code, mere_phrase_of("%s_buffer", name).text, count, NULL);
    mere_code_add(code, "real *const %s = state->$%s_buffer;", name, name);
}

void mere_code_taps(mere_code *code, const char *array, size_t width, size_t delays,
                    size_t stride) {
    const size_t taps = delays * width;
    if (taps == 0) {
        return;
    }
    mere_code_state(code, "past", taps * stride, NULL);
    const char *past = "state->$past";
    if (stride > 1) {
        mere_code_counters(code, "phase", 1, stride);
        mere_code_add(code, "// the steps take turns at %zu separate lines of taps", stride);
        mere_code_add(code, "real *const past = state->$past + (size_t)state->$phase[0] * %zu;",
                      taps);
        mere_code_add(code, "if (++state->$phase[0] == %zu) {\n state->$phase[0] = 0;\n}", stride);
        past = "past";
    }
    mere_code_copy(code, mere_phrase_of("%s + %zu", array, width).text, past, taps);
    mere_code_copy(code, past, array, taps);
}
