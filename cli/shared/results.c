#include "shared/results.h"

#include "output/csv.h"
#include "support/memory.h"
#include "support/number.h"

// Rows of the result, from number `start`, that are for consecutive rows of one series.
typedef struct {
    size_t start, series, first_row;
} piece;

typedef struct {
    const dataset *data;
    piece *pieces;
    size_t count, capacity, rows;
} placing;

static void add_piece(placing *places, size_t series, size_t first_row) {
    places->pieces = reserve(places->pieces, &places->capacity, places->count + 1, sizeof(piece));
    places->pieces[places->count++] = (piece){places->rows, series, first_row};
}

static const piece *piece_of(const placing *places, size_t row) {
    size_t low = 0;
    for (size_t high = places->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(places->pieces[middle].start <= row ? &low : &high) = middle;
    }
    return &places->pieces[low];
}

static char *put_labels(const void *context, size_t row, char *at) {
    const placing *places = context;
    const piece *part = piece_of(places, row);
    const mere_arranged *arranged = places->data->arranged;
    const mere_time_spelling *time = &arranged->time;
    const char *ids = places->data->id_cells[part->series];
    at = ids ? stpcpy(at, ids) : at;
    const mere_moment moment =
        mere_arranged_time(arranged, part->series, part->first_row + row - part->start);
    for (size_t i = 0; i < time->count; i++) {
        at += time->parts[i] == MERE_PART_DATE
                  ? mere_format_date(moment, time->form, at)
                  : format_number(mere_time_cell(time, i, moment.time), at);
        *at++ = ',';
    }
    return at;
}

static bool write_placed(const char *path, placing *places, const char *const *names,
                         const double *values) {
    const dataset *data = places->data;
    const mere_time_spelling *time = &data->arranged->time;
    const mere_column *columns = data->table.cells.columns;
    row_labels labels = {.put = put_labels, .context = places};
    const size_t width = count_names(names);
    const char **header = allocate(data->ids.count + time->count + width, sizeof *header);
    for (size_t i = 0; i < data->ids.count; i++) {
        const char *name = columns[data->ids.indices[i]].name;
        header[labels.columns++] = name ? name : "id";
    }
    for (size_t i = 0; i < time->count; i++) {
        const char *name = columns[time->columns[i]].name;
        header[labels.columns++] = name ? name : "time";
    }
    memcpy(header + labels.columns, names, width * sizeof *names);
    for (char **ids = data->id_cells; *ids; ids++) {
        labels.longest = larger(labels.longest, strlen(*ids));
    }
    labels.longest += 1 + time->count * (larger(MERE_DATE_SIZE, NUMBER_SIZE) + 1);
    const bool ok = write_labelled_csv(path, header, &labels, width, values, places->rows);
    free(header);
    free(places->pieces);
    return ok;
}

bool write_rows(const char *path, const dataset *data, const char *const *names, double *values,
                size_t lead, bool with_absent) {
    const size_t width = count_names(names);
    placing places = {.data = data};
    for (size_t s = 0, read = 0; s < data->data.count; s++) {
        const uint32_t *sources = data->arranged->origins[s].rows;
        for (size_t row = 0, next = SIZE_MAX; row < data->data.series[s].rows; row++, read++) {
            if (!with_absent && sources[row] == MERE_ABSENT) {
                continue;
            }
            if (row != next) {
                add_piece(&places, s, row + lead);
            }
            next = row + 1;
            if (places.rows++ < read) {
                memcpy(values + (places.rows - 1) * width, values + read * width,
                       width * sizeof *values);
            }
        }
    }
    return write_placed(path, &places, names, values);
}

bool write_following(const char *path, const dataset *data, const char *const *names,
                     const double *values, size_t steps) {
    const mere_arranged *arranged = data->arranged;
    placing places = {.data = data};
    for (size_t k = 0; k < arranged->latest.count; k++, places.rows += steps) {
        add_piece(&places, arranged->latest_series[k], arranged->latest.series[k].rows);
    }
    return write_placed(path, &places, names, values);
}
