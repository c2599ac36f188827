#include "output/csv.h"

#include "output/file.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"

#include <csv.h>
#include <math.h>

enum { BLOCK_BYTES = 1 << 20 };

char *text_cell(const char *text) {
    double number = 0;
    const bool formula =
        text[0] && strchr("=+-@", text[0]) && !parse_number(span_of(text), &number);
    char *cell = format_text("%s%s", formula ? "'" : "", text);
    if (cell[0] && cell[0] != '#' && !strpbrk(cell, ",;|\"\t\r\n")) {
        return cell;
    }
    const size_t length = strlen(cell);
    char *quoted = allocate(2 * length + 3, 1);
    csv_write(quoted, 2 * length + 2, cell, length);
    free(cell);
    return quoted;
}

void write_text_cell(FILE *stream, const char *text) {
    char *cell = text_cell(text);
    fputs(cell, stream);
    free(cell);
}

static size_t format_rows(const row_labels *labels, const double *values, size_t first, size_t last,
                          size_t width, char *text) {
    char *at = text;
    for (size_t row = first; row < last; row++) {
        at = labels->columns > 0 ? labels->put(labels->context, row, at) : at;
        for (size_t i = 0; i < width; i++) {
            if (!isnan(values[row * width + i])) {
                at += format_number(values[row * width + i], at);
            } else if (labels->columns + width == 1) {  // a blank line would not count as a row
                *at++ = '"';
                *at++ = '"';
            }
            *at++ = i + 1 < width ? ',' : '\n';
        }
    }
    return (size_t)(at - text);
}

// Formats a block of rows on each thread, then writes the blocks in order.
static void write_rows(FILE *stream, const row_labels *labels, const double *values, size_t rows,
                       size_t width) {
    const size_t row_size = labels->longest + width * (NUMBER_SIZE + 1);
    const size_t block = smaller(rows, BLOCK_BYTES / larger(row_size, 1)) + 1;
    const size_t threads = smaller(mere_threads(), rows / block + 1);
    char *text = resize(NULL, threads, block * row_size);
    size_t *lengths = allocate(threads, sizeof *lengths);
    for (size_t done = 0; done < rows && !ferror(stream); done += threads * block) {
#pragma omp parallel for num_threads((int)threads)
        for (size_t i = 0; i < threads; i++) {
            const size_t first = done + i * block;
            lengths[i] = format_rows(labels, values, first, smaller(first + block, rows), width,
                                     text + i * block * row_size);
        }
        for (size_t i = 0; i < threads; i++) {
            fwrite(text + i * block * row_size, 1, lengths[i], stream);
        }
    }
    free(lengths);
    free(text);
}

bool write_labelled_csv(const char *path, const char *const *names, const row_labels *labels,
                        size_t width, const double *values, size_t rows) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    for (size_t i = 0; i < labels->columns + width; i++) {
        write_text_cell(file.stream, names[i]);
        fputc(i + 1 < labels->columns + width ? ',' : '\n', file.stream);
    }
    write_rows(file.stream, labels, values, rows, width);
    return output_close(&file);
}

bool write_csv(const char *path, const char *const *names, size_t width, const double *values,
               size_t rows) {
    return write_labelled_csv(path, names, &(row_labels){0}, width, values, rows);
}
