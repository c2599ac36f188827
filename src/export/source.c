#include "export/source.h"

#include "base/file.h"
#include "export/header.h"
#include "export/print.h"
#include "io/replace.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NAME = 48 };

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

mere_status mere_source_check(const char *path) {
    MERE_TRY(mere_check_replaceable(path, MERE_FILE_SOURCE));
    const mere_text header = header_beside(path);
    const mere_status status = header.failed
                                   ? mere_fail(MERE_ENOMEM, "out of memory while writing C")
                                   : mere_check_replaceable(header.data, MERE_FILE_HEADER);
    free(header.data);
    return status;
}

static void add_classes(mere_text *to, const char *name, const char *const *classes, size_t count) {
    mere_text_add(to, "\nconst char *const %s_classes[%s_outputs] = {\n", name, name);
    for (size_t i = 0; i < count && classes[i]; i++) {
        mere_text_add(to, "    ");
        mere_print_quoted(to, classes[i]);
        mere_text_add(to, ",\n");
    }
    mere_text_add(to, "};\n");
}

static void compose_source(mere_text *to, const mere_code *code, const char *name,
                           const char *header_path) {
    mere_text functions = {0};
    mere_print_functions(&functions, code, name);
    mere_text_add(to, "// %s%s %s.\n#include \"%s\"\n\n", name, MERE_SOURCE_SIGNATURE,
                  mere_version(), file_name(header_path));
    mere_print_definitions(to, code, name, &functions);
    mere_text_add(to, "%s", mere_text_chars(&functions));
    if (code->sharpness.array) {
        add_classes(to, name, mere_model_task(code->model)->classes, code->model->outputs);
    }
    to->failed |= functions.failed;
    free(functions.data);
}

mere_status mere_source_write(const mere_code *code, const char *path,
                              const mere_export_report *report) {
    const mere_text header_path = header_beside(path);
    mere_text header = {0};
    mere_text source = {0};
    mere_print_header(&header, code, report);
    compose_source(&source, code, report->name, mere_text_chars(&header_path));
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
