// Writes sound inputs for each fuzzer to start from, into the folder of its name.
#include "../layers/samples.h"
#include "base/file.h"
#include "base/memory.h"
#include "support/models.h"

#include <stdio.h>
#include <string.h>

#define BYTES(text)                                                                                \
    { text, sizeof(text) - 1 }

static const mere_bytes tables[] = {
    BYTES("date,\"a, b\",c\r\n2020-01-02 10:00,1.5,NA\r\n2020-01-01 10:00,,-2e3\r\n"),
    BYTES("A title\n\nDate;Time;x;;\n13/03/2004;18.00.00;2,6;;\n14/03/2004;19.00.00;-200;;\n"),
    BYTES("1 2\n3 4\n5 6\n"),
    BYTES("\x93NUMPY\1\0\x3c\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), "
          "}\n\1\0\2\0\3\0\4\0"),
};

static const mere_bytes sequences[] = {
    BYTES("# a note\n@problemName p\n@dimensions 2\n@classLabel true a "
          "b\n@data\n1,2,?:3,4,5:a\n6:7:b\n"),
    BYTES("1\t1\t2\t3\t4\t5\t6\t7\t8\t9\t10\t11\t12\n2\t1\t2\t3\t4\t5\t6\t7\t8\t9\t10\t11\tNaN\n"),
};

static void write_seed(const char *folder, size_t index, mere_bytes bytes) {
    char path[64];
    snprintf(path, sizeof path, "%s/seed%zu", folder, index);
    assert_ok(mere_write_files(&(mere_file){path, &bytes, 1}, 1));
}

int main(void) {
    for (size_t i = 0; i < MERE_LENGTH(tables); i++) {
        write_seed("table", i, tables[i]);
    }
    for (size_t i = 0; i < MERE_LENGTH(sequences); i++) {
        write_seed("sequences", i, sequences[i]);
    }
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        write_seed("description", i, (mere_bytes){samples[i], strlen(samples[i])});
        mere_spec *spec = NULL;
        assert_ok(mere_spec_parse(samples[i], strlen(samples[i]), &spec));
        mere_model *model = built(spec);
        mere_state *state = rested(model);
        void *bytes = NULL;
        size_t size = 0;
        assert_ok(mere_save_bytes(model, i % 2 ? state : NULL, &bytes, &size));
        write_seed("model_file", i, (mere_bytes){bytes, size});
        free(bytes);
        mere_state_free(state);
        mere_model_free(model);
    }
    return 0;
}
