// Delimited text.
#include "tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_table((span){(const char *)data, (const char *)data + size});
    return 0;
}
