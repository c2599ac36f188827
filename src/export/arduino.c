#include "export/arduino.h"

#include "base/file.h"
#include "export/listener.h"
#include "export/print.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *stem_of(const char *path, int *length) {
    const char *slash = strrchr(path, '/');
    const char *stem = slash ? slash + 1 : path;
    *length = (int)strlen(stem) - 2;
    return stem;
}

void mere_arduino_source_path(mere_text *to, const char *path) {
    int length = 0;
    mere_text_add(to, "%.*s/src/%s", (int)strlen(path) - 2, path, stem_of(path, &length));
}

static const char properties[] = "name=$\n"
                                 "version=1.0.0\n"
                                 "author=\n"
                                 "maintainer=\n"
                                 "sentence=A reservoir model, written by mere.\n"
                                 "paragraph=It needs no heap, and keeps its weights in flash.\n"
                                 "category=Data Processing\n"
                                 "url=\n"
                                 "architectures=*\n";

static void print_sketch(mere_text *to, const mere_code *code, const char *path, const char *name) {
    const bool integers = mere_is_integer(code->program.precision);
    const mere_task_options *task = mere_model_task(code->model);
    int length = 0;
    const char *stem = stem_of(path, &length);
    mere_text_add(to,
                  "// Reads rows of numbers from the serial port, and prints the model's answers.\n"
                  "// To use a sensor, change read_row.\n#include \"%.*s.h\"\n\n",
                  length, stem);
    const bool listens = mere_open_windows(code->model) > 0;
    mere_print_named(to, name,
                     listens ? "static $_stream stream;\n\n" : "static $_state state;\n\n");
    mere_print_named(to, name,
                     "static void read_row($_real *row) {\n"
                     "    for (int i = 0; i < $_inputs; i++) {\n");
    mere_print_named(to, name,
                     integers ? "        row[i] = $_encode(i, Serial.parseFloat());\n"
                              : "        row[i] = Serial.parseFloat();\n");
    mere_print_named(to, name,
                     "    }\n}\n\n"
                     "void setup() {\n"
                     "    Serial.begin(115200);\n"
                     "    Serial.setTimeout(0x7fffffff);\n");
    if (listens) {
        mere_print_named(to, name,
                         "    $_stream_reset(&stream);\n}\n\n"
                         "void loop() {\n"
                         "    $_real row[$_inputs];\n"
                         "    int percent;\n"
                         "    read_row(row);\n"
                         "    const int label = $_listen(&stream, row, &percent);\n"
                         "    if (label >= 0) {\n"
                         "        Serial.println($_classes[label]);\n"
                         "    }\n}\n");
        return;
    }
    mere_print_named(to, name,
                     "    $_reset(&state);\n"
                     "}\n\n"
                     "void loop() {\n"
                     "    $_real row[$_inputs], output[$_outputs];\n");
    if (task && task->sequences) {
        mere_print_named(to, name, "    $_reset(&state);\n");
        mere_text_add(to, "    for (long t = 0; t < %zu; t++) {  // the rows of one sequence\n",
                      task->steps ? task->steps : 100);
        mere_print_named(to, name,
                         "        read_row(row);\n        $_step(&state, row, output);\n    }\n");
    } else {
        mere_print_named(to, name, "    read_row(row);\n    $_step(&state, row, output);\n");
    }
    if (task && task->classes) {
        mere_print_named(to, name,
                         "    int percent;\n"
                         "    Serial.print($_classes[$_label(output, &percent)]);\n"
                         "    Serial.print(' ');\n"
                         "    Serial.println(percent);\n}\n");
        return;
    }
    mere_print_named(to, name, "    for (int i = 0; i < $_outputs; i++) {\n");
    mere_print_named(to, name,
                     integers ? "        Serial.print($_decode(i, output[i]), 4);\n"
                              : "        Serial.print(output[i], 4);\n");
    mere_text_add(to, "        Serial.print(' ');\n    }\n    Serial.println();\n}\n");
}

// Makes a folder in the library, or with `content` a file.
static mere_status make(const char *path, const char *inside, const mere_text *content) {
    mere_text whole = {0};
    mere_text_add(&whole, "%.*s%s", (int)strlen(path) - 2, path, inside);
    mere_status status = MERE_OK;
    if (whole.failed || (content && content->failed)) {
        status = mere_fail(MERE_ENOMEM, "out of memory while writing C");
    } else if (!content && mkdir(whole.data, 0777) != 0 && errno != EEXIST) {
        status = mere_file_failure("make", whole.data, errno);
    } else if (content && access(whole.data, F_OK) != 0) {
        const mere_bytes bytes = {content->data, content->length};
        status = mere_write_files(&(mere_file){whole.data, &bytes, 1}, 1);
    }
    free(whole.data);
    return status;
}

mere_status mere_arduino_prepare(const mere_code *code, const char *path, const char *name) {
    static const char *const folders[] = {"", "/src", "/examples", "/examples/Serial"};
    for (size_t k = 0; k < MERE_LENGTH(folders); k++) {
        MERE_TRY(make(path, folders[k], NULL));
    }
    mere_text about = {0};
    mere_text sketch = {0};
    mere_print_named(&about, name, properties);
    print_sketch(&sketch, code, path, name);
    mere_status status = make(path, "/library.properties", &about);
    status = status == MERE_OK ? make(path, "/examples/Serial/Serial.ino", &sketch) : status;
    free(about.data);
    free(sketch.data);
    return status;
}
