#include "output/report.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"
#include "support/text.h"

#include <math.h>

enum { LABEL_WIDTH = 12 };

void print_field(const char *label, const char *format, ...) {
    clear_progress();
    printf("%-*s ", LABEL_WIDTH, label);
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    putchar('\n');
}

void print_text_field(const char *label, const char *prefix, const char *text) {
    char *shown = printable_copy(span_of(text));
    print_field(label, "%s%s", prefix, shown);
    free(shown);
}

figure figure_of(double value) {
    figure shown = {"-"};
    if (!isnan(value)) {
        snprintf(shown.text, sizeof shown.text, "%#.4g", value);
    }
    return shown;
}

json_t *json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_numbers(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_add(array, json_number(values[i]));
    }
    return array;
}

json_t *json_count(size_t value) {
    return json_integer((json_int_t)value);
}

json_t *json_names(const char *const *names, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_add(array, json_string(names[i]));
    }
    return array;
}

void json_put(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        out_of_memory(BUFSIZ);
    }
}

void json_add(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) != 0) {
        out_of_memory(BUFSIZ);
    }
}

bool print_json(json_t *object) {
    char *text = json_dumps(object, JSON_INDENT(2));
    json_decref(object);
    if (!text) {
        return fail("out of memory for the report");
    }
    clear_progress();
    puts(text);
    free(text);
    return true;
}
