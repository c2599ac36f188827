// Copies a table's values into the series of a data set, with categories as one-hot columns.
#include "base/memory.h"
#include "data/arranged.h"
#include "data/calendar_inputs.h"
#include "data/words.h"

#include <math.h>

enum { MOST_CATEGORIES = 200 };

// One column of the data set.
typedef struct {
    const mere_column *column;
    enum { AS_NUMBER, AS_FLAG, AS_CATEGORY } form;
    uint32_t code;  // of the category; MERE_ABSENT if the table does not have it
} feature;

typedef struct {
    mere_arrangement *made;
    const mere_table *table;
    const mere_selection *selection;
    feature *inputs;
    size_t count;     // of those
    size_t calendar;  // the inputs after them
} filling;

// Takes over the name.
static mere_status add_input(filling *work, feature added, mere_text *name) {
    work->inputs[work->count] = added;
    return mere_text_finish(name, &work->made->input_names[work->count++]);
}

static mere_status add_category(filling *work, const mere_column *column, const char *name,
                                const char *label) {
    feature added = {column, AS_CATEGORY, MERE_ABSENT};
    for (size_t code = 0; column->codes && code < column->label_count; code++) {
        added.code = strcmp(column->labels[code], label) == 0 ? (uint32_t)code : added.code;
    }
    mere_text full = {0};
    mere_text_add(&full, "%s=%s", name, label);
    return add_input(work, added, &full);
}

static bool is_true(const char *label) {
    return mere_word_is(mere_word_of(label), "true yes y");
}

static bool holds_flags(const mere_column *column) {
    bool flags = column->codes != NULL;
    for (size_t code = 0; flags && code < column->label_count; code++) {
        const char *label = column->labels[code];
        flags = !*label || is_true(label) || mere_word_is(mere_word_of(label), "false no n");
    }
    return flags;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// They are sorted, so that the order of the rows does not matter. A blank is in no category.
static mere_status add_own_categories(filling *work, const mere_column *column, const char *name) {
    const char *labels[MOST_CATEGORIES];
    if (column->label_count > MOST_CATEGORIES) {
        return mere_fail(MERE_EINVAL, "column %s has %zu categories, and the limit is %d", name,
                         column->label_count, MOST_CATEGORIES);
    }
    memcpy(labels, column->labels, column->label_count * sizeof *labels);
    qsort(labels, column->label_count, sizeof *labels, by_text);
    for (size_t i = 0; i < column->label_count; i++) {
        MERE_TRY(*labels[i] ? add_category(work, column, name, labels[i]) : MERE_OK);
    }
    return MERE_OK;
}

static mere_status add_model_categories(filling *work, const mere_column *column,
                                        const char *name) {
    const size_t first = work->count;
    const size_t length = strlen(name);
    for (const char *const *input = work->selection->model_inputs; *input; input++) {
        if (strncmp(*input, name, length) == 0 && (*input)[length] == '=' &&
            work->count - first < MOST_CATEGORIES) {
            MERE_TRY(add_category(work, column, name, *input + length + 1));
        }
    }
    if (work->count > first && !column->codes && column->kind != MERE_COLUMN_EMPTY) {
        return mere_fail(MERE_EINVAL, "column %s holds numbers, but the model has categories",
                         name);
    }
    for (size_t code = 0; work->count > first && code < column->label_count; code++) {
        bool seen = !*column->labels[code];
        for (size_t i = first; i < work->count; i++) {
            seen |= work->inputs[i].code == code;
        }
        if (!seen) {
            mere_text_add(&work->made->notes,
                          "column %s has a category that the model was not fitted on, and takes "
                          "for none: %s\n",
                          name, column->labels[code]);
            break;
        }
    }
    return MERE_OK;
}

static mere_status add_column(filling *work, size_t index, const char *name, bool known) {
    const mere_column *column = &work->table->columns[index];
    const bool text = column->kind == MERE_COLUMN_TEXT;
    const size_t first = work->count;
    if (known && work->selection->model_inputs) {
        MERE_TRY(add_model_categories(work, column, name));
    } else if (known && text && !holds_flags(column)) {
        MERE_TRY(add_own_categories(work, column, name));
    }
    if (work->count > first) {
        return MERE_OK;
    }
    if (!(column->kind <= MERE_COLUMN_NUMBERS || (text && holds_flags(column)))) {
        return mere_fail(MERE_EINVAL, "column %s holds no numbers", name);
    }
    mere_text copy = {0};
    mere_text_add(&copy, "%s", name);
    return add_input(work, (feature){column, .form = text ? AS_FLAG : AS_NUMBER}, &copy);
}

static double value_of(const feature *from, uint32_t row) {
    const mere_column *column = from->column;
    return row == MERE_ABSENT          ? NAN
           : from->form == AS_NUMBER   ? column->values[row]
           : from->form == AS_CATEGORY ? column->codes && column->codes[row] == from->code
                                       : is_true(column->labels[column->codes[row]]);
}

// Writes a row-major matrix, in blocks that stay in the cache.
static void gather(const feature *features, size_t width, const uint32_t *sources, size_t rows,
                   double *matrix, size_t stride) {
    enum { BLOCK = 64 };
    for (size_t first = 0; first < rows; first += BLOCK) {
        for (size_t i = 0; i < width; i++) {
            for (size_t row = first; row < mere_min(first + BLOCK, rows); row++) {
                matrix[row * stride + i] = value_of(&features[i], sources[row]);
            }
        }
    }
}

const char *mere_cell_text(const mere_column *column, size_t row, char room[MERE_DATE_SIZE]) {
    if (column->codes) {
        return column->labels[column->codes[row]];
    }
    const double value = column->values ? column->values[row] : NAN;
    if (!isfinite(value)) {
        return "";
    }
    const bool numbers = column->kind == MERE_COLUMN_NUMBERS;
    const mere_time_spelling spelling = {
        .dated = !numbers,
        .form = {fmod(value, MERE_DAY) == 0 ? MERE_TO_DAY : MERE_TO_SECOND,
                 .clock_only = column->kind == MERE_COLUMN_CLOCK}};
    return memcpy(room, mere_show_time(&spelling, (mere_moment){.time = value}).text,
                  MERE_DATE_SIZE);
}

static void add_id(mere_text *text, const mere_table *table, size_t row) {
    const char *mark = "";
    for (const mere_column *each = table->columns; each < table->columns + table->width; each++) {
        if (each->role == MERE_ROLE_ID) {
            char room[MERE_DATE_SIZE];
            mere_text_add(text, "%s%s", mark, mere_cell_text(each, row, room));
            mark = ", ";
        }
    }
    mere_text_append(text, "", 1);
}

// Makes the lists, and parts each series' rows from its future ones, whose number it gives.
static mere_status list_series(const filling *work, size_t *future_rows) {
    mere_arrangement *made = work->made;
    const mere_selection *chosen = work->selection;
    const mere_time_axis *axis = &made->axis;
    if (!(made->series = mere_alloc(2 * axis->count, sizeof *made->series)) ||
        !(made->future = mere_alloc(2 * axis->count, sizeof *made->future)) ||
        !(made->ids = mere_alloc(2 * axis->count, sizeof *made->ids)) ||
        !(made->times = mere_alloc(2 * axis->count, sizeof *made->times)) ||
        !(made->origins = mere_alloc(axis->count, sizeof *made->origins)) ||
        !(made->latest_series = mere_alloc(axis->count, sizeof *made->latest_series))) {
        return MERE_ENOMEM;
    }
    const bool targets = chosen->target_count > 0;
    for (size_t s = 0; s < axis->count; s++) {
        const mere_stretch *each = &axis->stretches[s];
        const bool latest = s + 1 == axis->count || each[1].id != each->id;
        made->series[s].rows =
            latest && chosen->known_count > 0 && chosen->input_count > 0
                ? mere_rows_with_values(axis, each, work->table,
                                        targets ? chosen->targets : chosen->inputs,
                                        targets ? chosen->target_count : chosen->input_count)
                : each->rows;
        made->future[s].rows = each->rows - made->series[s].rows;
        if (latest) {
            made->shown.planned = made->shown.latest.count == 0
                                      ? made->future[s].rows
                                      : mere_min(made->shown.planned, made->future[s].rows);
        }
        if (latest && work->calendar > 0 && chosen->known_count == 0) {
            made->future[s].rows = work->table->steps;
        }
        *future_rows += made->future[s].rows;
        made->times[s] = axis->times ? axis->times + each->start : NULL;
        made->origins[s] =
            (mere_origin){each->id, axis->sources[each->start], axis->sources + each->start};
        add_id(&made->id_texts, work->table, made->origins[s].first_row);
        if (latest) {
            made->latest_series[made->shown.latest.count++] = s;
        }
    }
    return made->id_texts.failed ? mere_fail(MERE_ENOMEM, "out of memory for the ids") : MERE_OK;
}

static void show(mere_arrangement *made, const mere_table *table, mere_data data) {
    const size_t count = made->axis.count;
    bool has_id = false;
    for (size_t i = 0; i < table->width; i++) {
        has_id |= table->columns[i].role == MERE_ROLE_ID;
    }
    const char *id = made->id_texts.data;
    for (size_t s = 0; s < count; s++, id += strlen(id) + 1) {
        made->ids[s] = id;
    }
    for (size_t k = 0; k < made->shown.latest.count; k++) {
        const size_t s = made->latest_series[k];
        made->series[count + k] = made->series[s];
        made->future[count + k] = made->future[s];
        made->ids[count + k] = made->ids[s];
        made->times[count + k] = made->times[s];
    }
    for (size_t first = 0; first <= count; first += count) {
        data.count = first ? made->shown.latest.count : count;
        data.series = made->series + first;
        data.future = data.known > 0 ? made->future + first : NULL;
        data.ids = has_id ? made->ids + first : NULL;
        data.times = made->axis.times ? made->times + first : NULL;
        *(first ? &made->shown.latest : &made->shown.data) = data;
    }
    made->shown.origins = made->origins;
    made->shown.latest_series = made->latest_series;
    made->shown.input_names = (const char *const *)made->input_names;
}

// Writes the inputs from number `first` on, for some rows of a stretch.
static void write_inputs(const filling *work, size_t stretch, size_t first_row, size_t rows,
                         size_t first, double *matrix) {
    const mere_time_axis *axis = &work->made->axis;
    const size_t width = work->count - first;
    const size_t stride = width + work->calendar;
    gather(work->inputs + first, width, axis->sources + axis->stretches[stretch].start + first_row,
           rows, matrix, stride);
    for (size_t row = 0; work->calendar > 0 && row < rows; row++) {
        mere_arranged_calendar(&work->made->shown, stretch, first_row + row,
                               matrix + row * stride + width);
    }
}

static mere_status copy_values(const filling *work, const feature *targets) {
    mere_arrangement *made = work->made;
    const mere_selection *chosen = work->selection;
    const mere_time_axis *axis = &made->axis;
    size_t future_rows = 0;
    MERE_TRY(list_series(work, &future_rows));
    const size_t rows =
        axis->stretches[axis->count - 1].start + axis->stretches[axis->count - 1].rows;
    const size_t inputs = work->count + work->calendar;
    const size_t known = inputs - chosen->input_count;
    const size_t width = chosen->target_count;
    const bool own_targets =
        width > 0 && (width != work->count || known > 0 ||
                      memcmp(chosen->inputs, chosen->targets, width * sizeof(size_t)) != 0);
    if (!(made->inputs = mere_alloc_aligned(rows, inputs * sizeof(double))) ||
        !(made->targets = mere_alloc_aligned(own_targets ? rows : 0, width * sizeof(double))) ||
        !(made->known = mere_alloc_aligned(future_rows, known * sizeof(double)))) {
        return MERE_ENOMEM;
    }
    double *future = made->known;
    for (size_t s = 0; s < axis->count; s++) {
        const size_t start = axis->stretches[s].start;
        const uint32_t *sources = axis->sources + start;
        mere_series *each = &made->series[s];
        each->inputs = made->inputs + start * inputs;
        write_inputs(work, s, 0, each->rows, 0, made->inputs + start * inputs);
        if (own_targets) {
            each->targets = made->targets + start * width;
            gather(targets, width, sources, each->rows, made->targets + start * width, width);
        }
        made->future[s].inputs = future;
        write_inputs(work, s, each->rows, made->future[s].rows, chosen->input_count, future);
        future += made->future[s].rows * known;
    }
    show(made, work->table,
         (mere_data){.inputs = inputs, .targets = width ? width : inputs, .known = known});
    return mere_show_notes(made);
}

static mere_status add_calendar(filling *work) {
    const mere_calendar *calendar = &work->made->axis.calendar;
    for (; work->calendar < mere_calendar_input_count(calendar); work->calendar++) {
        mere_text name = {0};
        mere_text_add(&name, MERE_CALENDAR "=");
        mere_add_calendar_input_name(&name, calendar, work->calendar);
        MERE_TRY(mere_text_finish(&name, &work->made->input_names[work->count + work->calendar]));
    }
    return MERE_OK;
}

mere_status mere_arranged_fill(mere_arranged *arranged, const mere_table *table,
                               const mere_selection *selection) {
    filling work = {(mere_arrangement *)arranged, table, .selection = selection};
    const size_t plain = selection->input_count;
    const size_t most = plain + mere_times(selection->known_count, MOST_CATEGORIES);
    work.made->input_names =
        mere_alloc(most + MERE_MOST_CALENDAR_INPUTS + 1, sizeof *work.made->input_names);
    work.inputs = mere_alloc(most + selection->target_count, sizeof *work.inputs);
    mere_status status = work.made->input_names && work.inputs ? MERE_OK : MERE_ENOMEM;
    for (size_t i = 0; status == MERE_OK && i < plain + selection->known_count; i++) {
        status = add_column(&work, i < plain ? selection->inputs[i] : selection->known[i - plain],
                            selection->input_names[i], i >= plain);
    }
    for (size_t i = 0; status == MERE_OK && i < selection->target_count; i++) {
        work.inputs[most + i].column = &table->columns[selection->targets[i]];
    }
    status = status == MERE_OK && table->calendar ? add_calendar(&work) : status;
    status = status == MERE_OK ? copy_values(&work, work.inputs + most) : status;
    free(work.inputs);
    return status;
}
