#include "table/npy.h"

#include "support/failure.h"
#include "support/memory.h"

#include <math.h>

static const char MAGIC[] = "\x93NUMPY";
enum { VERSION_AT = sizeof MAGIC - 1, LENGTH_AT = VERSION_AT + 2, BLOCK_ROWS = 256 };

typedef struct {
    char kind;  // f, i, u or b
    size_t size;
    bool big_endian, by_columns;
    size_t rows, width;
} array_header;

bool is_npy(span bytes) {
    return span_length(bytes) >= VERSION_AT && memcmp(bytes.start, MAGIC, VERSION_AT) == 0;
}

static inline uint64_t read_unsigned(const char *bytes, size_t size, bool big_endian) {
    uint64_t bits = 0;
    if (size == sizeof bits) {
        memcpy(&bits, bytes, sizeof bits);
        return big_endian == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) ? bits
                                                                      : __builtin_bswap64(bits);
    }
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | (unsigned char)bytes[big_endian ? i : size - 1 - i];
    }
    return bits;
}

static double from_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 0    ? ldexp(fraction, -24)
                        : exponent < 31  ? ldexp(1024 + fraction, exponent - 25)
                        : fraction == 0. ? INFINITY
                                         : NAN;
    return bits >> 15 ? -size : size;
}

static double read_item(const char *bytes, const array_header *header) {
    const uint64_t bits = read_unsigned(bytes, header->size, header->big_endian);
    if (header->kind != 'f') {
        const uint64_t sign = header->kind == 'i' ? 1ULL << (8 * header->size - 1) : 0;
        return bits & sign ? -(double)((sign << 1) - bits) : (double)bits;
    }
    const union {
        uint64_t bits;
        double value;
    } full = {bits};
    const union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    return header->size == 8 ? full.value : header->size == 4 ? single.value : from_half(bits);
}

// What follows a key in the header's dictionary; empty if the key is not there.
static const char *value_of(const char *dictionary, const char *key) {
    const char *at = strstr(dictionary, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *type, array_header *header) {
    const span name = {type, type + strcspn(type, "'\"")};
    if (span_length(name) != 3 || !strchr("<>|", type[0]) ||
        !is_one_of((span){type + 1, name.end}, "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1") ||
        !strchr("fiub", type[1])) {
        return fail("its type is \"%s\"; save plain floats or integers", excerpt_of(name).text);
    }
    header->big_endian = type[0] == '>';
    header->kind = type[1];
    header->size = (size_t)(type[2] - '0');
    return true;
}

static bool parse_shape(const char *shape, array_header *header) {
    size_t sizes[2] = {1, 1};
    size_t count = 0;
    const char *at = shape + (*shape == '(');
    for (char *end = NULL; is_digit(*at); at = end + strspn(end, ", L"), count++) {
        sizes[smaller(count, 1)] = strtoull(at, &end, 10);
    }
    if (*shape != '(' || *at != ')') {
        return fail("its .npy header has no shape");
    }
    if (count < 1 || count > 2) {
        return fail("it has %zu dimensions, and a table has 1 or 2", count);
    }
    header->rows = sizes[0];
    header->width = sizes[1];
    return (header->rows > 0 && header->width > 0) || fail("it has no rows of data");
}

// Takes the header off the bytes.
static bool take_header(span *bytes, array_header *header) {
    const size_t size = span_length(*bytes);
    const size_t length_size = size > VERSION_AT && bytes->start[VERSION_AT] == 1 ? 2 : 4;
    const size_t start = LENGTH_AT + length_size;
    const size_t length =
        size < start ? 0 : read_unsigned(bytes->start + LENGTH_AT, length_size, false);
    if (size < start + length) {
        return fail("it ends inside its .npy header");
    }
    char *dictionary = printable_copy((span){bytes->start + start, bytes->start + start + length});
    header->by_columns = *value_of(dictionary, "fortran_order") == 'T';
    const bool ok = parse_type(value_of(dictionary, "descr"), header) &&
                    parse_shape(value_of(dictionary, "shape"), header);
    free(dictionary);
    bytes->start += start + length;
    return ok;
}

static void read_block(const char *items, const array_header *header, size_t index, size_t first,
                       table *parsed) {
    mere_column *filled = &parsed->cells.columns[index];
    char **problem = &parsed->about[index].problem;
    for (size_t row = first; row < smaller(first + BLOCK_ROWS, header->rows); row++) {
        const size_t item =
            header->by_columns ? index * header->rows + row : row * header->width + index;
        const double value = filled->values[row] = read_item(items + item * header->size, header);
        filled->kind = isnan(value) ? filled->kind : MERE_COLUMN_NUMBERS;
        if (isinf(value) && !*problem) {
            *problem = format_text("row %zu, column %zu is infinite", row + 1, index + 1);
        }
    }
}

bool parse_npy(span bytes, table *parsed) {
    array_header header = {0};
    if (!take_header(&bytes, &header)) {
        return false;
    }
    if (span_length(bytes) / header.size / header.width < header.rows) {
        return fail("it is cut short: %zu bytes do not hold %zu x %zu numbers", span_length(bytes),
                    header.rows, header.width);
    }
    if (!table_create(parsed, header.width, header.rows)) {
        return false;
    }
    parsed->cells.rows = header.rows;
    for (size_t first = 0; first < header.rows; first += BLOCK_ROWS) {
        for (size_t i = 0; i < header.width; i++) {
            read_block(bytes.start, &header, i, first, parsed);
        }
    }
    return true;
}
