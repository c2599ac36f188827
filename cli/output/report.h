// Reports on standard output: labelled lines for people, or one JSON object for programs.
#ifndef CLI_OUTPUT_REPORT_H
#define CLI_OUTPUT_REPORT_H

#include <jansson.h>
#include <stdbool.h>

// Prints a label and a text in two columns. An empty label goes on from the line above.
void print_field(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The same for text from a file, which may hold anything.
void print_text_field(const char *label, const char *prefix, const char *text);

// Four significant digits, or a dash for NaN.
typedef struct {
    char text[16];
} figure;
figure figure_of(double value);

// JSON has no NaN or infinity, so they become null.
json_t *json_number(double value);
json_t *json_numbers(const double *values, size_t count);
json_t *json_count(size_t value);
json_t *json_names(const char *const *names, size_t count);

// These own the value that they are given, which is NULL if jansson had no memory for it.
void json_put(json_t *object, const char *key, json_t *value);
void json_add(json_t *array, json_t *value);
bool print_json(json_t *object);

#endif
