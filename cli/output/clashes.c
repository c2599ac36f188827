#include "output/clashes.h"

#include "internal/files.h"
#include "output/file.h"
#include "support/failure.h"
#include "support/memory.h"

#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

static const char standard_input[] = "/proc/self/fd/0";
static const char standard_output[] = "/proc/self/fd/1";
static const char standard_error[] = "/proc/self/fd/2";

static const arguments *checked;

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool is_output(const arguments *given, size_t i) {
    return given->options[i].option->type == OPTION_OUTPUT;
}

static bool reads(const char *input, const char *path) {
    return mere_same_file(is_standard(input) ? standard_input : input, path);
}

static bool is_input(const arguments *given, const char *path) {
    bool found = false;
    for (size_t i = 0; i < MOST_OPERANDS && given->operands[i]; i++) {
        const char *usage = given->command->operands[i];
        const bool file = strstr(usage, "MODEL") || strstr(usage, "DATA");
        found |= file && reads(given->operands[i], path);
    }
    for (size_t i = 0; i < given->option_count; i++) {
        found |=
            given->options[i].option->type == OPTION_INPUT && reads(given->options[i].text, path);
    }
    return found;
}

static bool is_other_output(const arguments *given, size_t output) {
    const char *path = given->options[output].text;
    bool found = false;
    for (size_t i = 0; i < output; i++) {
        const char *other = given->options[i].text;
        found |= is_output(given, i) &&
                 (is_standard(path) || is_standard(other) ? strcmp(path, other) == 0
                                                          : mere_same_file(path, other));
    }
    // what is printed would go to the file that was replaced
    return found ||
           (!is_standard(path) && mere_output_replaces(path) &&
            (mere_same_file(path, standard_output) || mere_same_file(path, standard_error)));
}

static bool check_writable(const char *path) {
    struct stat existing;
    if (stat(path, &existing) == 0) {
        return S_ISDIR(existing.st_mode) ? cannot_write(path, EISDIR)
                                         : access(path, W_OK) == 0 || cannot_write(path, errno);
    }
    char *copy = format_text("%s", path);
    const bool ok =
        (errno == ENOENT && access(dirname(copy), W_OK | X_OK) == 0) || cannot_write(path, errno);
    free(copy);
    return ok;
}

// An option's usage, such as FILE.svg, says what it writes.
static mere_file_kind kind_written_by(const option *entry) {
    const char *ending = strrchr(entry->value, '.');
    return !ending                        ? MERE_FILE_TABLE
           : strcmp(ending, ".mere") == 0 ? MERE_FILE_MODEL
           : strcmp(ending, ".c") == 0    ? MERE_FILE_SOURCE
           : strcmp(ending, ".svg") == 0  ? MERE_FILE_PLOT
           : strcmp(ending, ".json") == 0 ? MERE_FILE_DESCRIPTION
                                          : MERE_FILE_TABLE;
}

static bool check_output(const arguments *given, size_t output) {
    const option *entry = given->options[output].option;
    const char *path = given->options[output].text;
    if (is_standard(path) && option_given(given, "json")) {
        return misuse("--%s and --json cannot both go to standard output", entry->name);
    }
    if (is_standard(path) && kind_written_by(entry) == MERE_FILE_MODEL) {
        return misuse("a model cannot go to standard output; give -o the name of a file");
    }
    if (is_other_output(given, output) || (!is_standard(path) && is_input(given, path))) {
        return misuse("--%s would overwrite %s, which this command also uses", entry->name,
                      is_standard(path) ? "standard output" : path);
    }
    return is_standard(path) ||
           (check_writable(path) && check(mere_check_replaceable(path, kind_written_by(entry))));
}

bool check_outputs(const arguments *given) {
    checked = given;
    if (is_input(given, standard_output)) {
        return misuse("standard output goes to a file that this command reads");
    }
    for (size_t i = 0; i < given->option_count; i++) {
        if (is_output(given, i) && !check_output(given, i)) {
            return false;
        }
    }
    return true;
}

static bool holds(const char *path, span bytes) {
    struct stat about;
    const bool alike = stat(path, &about) == 0 && S_ISREG(about.st_mode) && about.st_size > 0 &&
                       (size_t)about.st_size == span_length(bytes);
    FILE *file = alike ? fopen(path, "rb") : NULL;
    if (!file) {
        return false;
    }
    while (bytes.start < bytes.end && getc_unlocked(file) == (unsigned char)*bytes.start) {
        bytes.start++;
    }
    fclose(file);
    return bytes.start == bytes.end;
}

bool check_piped(span bytes) {
    for (size_t i = 0; checked && i < checked->option_count; i++) {
        if (is_output(checked, i) && holds(checked->options[i].text, bytes)) {
            return misuse("--%s would overwrite %s, which holds this same data",
                          checked->options[i].option->name, checked->options[i].text);
        }
    }
    return true;
}
