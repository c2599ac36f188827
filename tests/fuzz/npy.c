// .npy files. An input is the header's dictionary, a line end and the items; the magic and the
// header's length are put before it, unless it has its own.
#include "table/npy.h"
#include "base/memory.h"
#include "base/text.h"
#include "fuzz.h"
#include "tables.h"

static mere_text framed(span input) {
    mere_text file = {0};
    if (!is_npy(input)) {
        span rest = input;
        const uint16_t length = (uint16_t)(span_length(next_piece(&rest, '\n')) + 1);
        mere_text_append(&file, "\x93NUMPY\1\0", 8);
        mere_text_append(&file, (const char *)&length, sizeof length);
    }
    mere_text_append(&file, input.start, span_length(input));
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const mere_text file = framed((span){(const char *)data, (const char *)data + size});
    char *exact = mere_clone(file.data, file.length, 1);  // so that reading past the end shows
    try_table((span){exact, exact + file.length});
    free(exact);
    free(file.data);
    return 0;
}
