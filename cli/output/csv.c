#include "output/csv.h"

#include "output/file.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"

#include <csv.h>
#include <math.h>

enum { BLOCK_CELLS = 1 << 14 };

void write_text_cell(FILE *stream, const char *text) {
    double number = 0;
    const bool formula =
        text[0] && strchr("=+-@", text[0]) && !parse_number(span_of(text), &number);
    char *cell = format_text("%s%s", formula ? "'" : "", text);
    if (!cell[0] || cell[0] == '#' || strpbrk(cell, ",;|\"\t\r\n")) {
        csv_fwrite(stream, cell, strlen(cell));
    } else {
        fputs(cell, stream);
    }
    free(cell);
}

static size_t format_cells(const double *values, size_t first, size_t last, size_t width,
                           char *text) {
    char *at = text;
    for (size_t i = first, column = first % width; i < last; i++) {
        if (!isnan(values[i])) {
            at += format_number(values[i], at);
        } else if (width == 1) {  // a blank line would not count as a row
            *at++ = '"';
            *at++ = '"';
        }
        column = column + 1 < width ? column + 1 : 0;
        *at++ = column > 0 ? ',' : '\n';
    }
    return (size_t)(at - text);
}

// Formats a block of cells on each thread, then writes the blocks in order.
static void write_cells(FILE *stream, const double *values, size_t count, size_t width) {
    const size_t threads = smaller(mere_threads(), count / BLOCK_CELLS + 1);
    const size_t block_size = smaller(count, BLOCK_CELLS) * (NUMBER_SIZE + 1);
    char *text = resize(NULL, threads, block_size);
    size_t *lengths = allocate(threads, sizeof *lengths);
    for (size_t done = 0; done < count && !ferror(stream); done += threads * BLOCK_CELLS) {
#pragma omp parallel for num_threads((int)threads)
        for (size_t i = 0; i < threads; i++) {
            const size_t first = done + i * BLOCK_CELLS;
            lengths[i] = format_cells(values, first, smaller(first + BLOCK_CELLS, count), width,
                                      text + i * block_size);
        }
        for (size_t i = 0; i < threads; i++) {
            fwrite(text + i * block_size, 1, lengths[i], stream);
        }
    }
    free(lengths);
    free(text);
}

bool write_csv(const char *path, const char *const *names, size_t width, const double *values,
               size_t rows) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    for (size_t i = 0; i < width; i++) {
        write_text_cell(file.stream, names[i]);
        fputc(i + 1 < width ? ',' : '\n', file.stream);
    }
    write_cells(file.stream, values, rows * width, width);
    return output_close(&file);
}
