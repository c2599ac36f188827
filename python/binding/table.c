// The columns of a data frame, as the library arranges them into series on a time axis.
#include "table.h"

#include "arrays.h"
#include "call.h"

#include <math.h>
#include <string.h>

typedef struct {
    mere_table table;
    PyObject *columns;  // which hold the table's memory
    mere_arranged *arranged;
    bool filled;
} frame;

static void frame_free(void *pointer) {
    frame *self = pointer;
    mere_arranged_free(self->arranged);
    for (size_t i = 0; self->table.columns && i < self->table.width; i++) {
        PyMem_Free(self->table.columns[i].labels);
    }
    PyMem_Free(self->table.columns);
    Py_XDECREF(self->columns);
    PyMem_Free(self);
}

static const handle_kind FRAME = {"mere.table", frame_free};

int as_arranged(PyObject *object, void *arranged) {
    const frame *self = object == Py_None ? NULL : handle_get(&FRAME, object);
    *(const mere_arranged **)arranged = self ? self->arranged : NULL;
    return self || object == Py_None;
}

// None gives NULL.
static bool vector_from_python(PyObject *object, int type, size_t length, void *values) {
    const bool sound =
        is_plain_array(object, type) && (size_t)PyArray_SIZE((PyArrayObject *)object) == length;
    *(void **)values = sound ? PyArray_DATA((PyArrayObject *)object) : NULL;
    if (!sound && object != Py_None) {
        PyErr_SetString(PyExc_TypeError, "a vector has the wrong type or length");
    }
    return sound || object == Py_None;
}

// The tuple is a mere._columns.Column.
static bool column_from_python(PyObject *tuple, size_t rows, mere_column *column) {
    PyObject *values = NULL, *offsets = NULL, *codes = NULL, *labels = NULL, *problem = NULL;
    int kind = 0, role = 0, input = 0, target = 0;
    if (!PyArg_ParseTuple(tuple, "ziOOIOOOipp", &column->name, &kind, &values, &offsets,
                          &column->clues, &codes, &labels, &problem, &role, &input, &target) ||
        !vector_from_python(values, NPY_DOUBLE, rows, &column->values) ||
        !vector_from_python(offsets, NPY_INT32, rows, &column->offsets) ||
        !vector_from_python(codes, NPY_UINT32, rows, &column->codes) ||
        !texts_from_python(labels, (const char ***)&column->labels)) {
        return false;
    }
    column->label_count = column->labels ? (size_t)PyTuple_Size(labels) : 0;
    column->kind = (mere_column_kind)kind;
    column->role = (mere_column_role)role;
    column->input = input;
    column->target = target;
    column->level = role == MERE_ROLE_INDEX;
    bool sound = kind == MERE_COLUMN_TEXT ? column->codes && !column->values
                                          : column->values || kind == MERE_COLUMN_EMPTY;
    for (size_t row = 0; column->codes && row < rows; row++) {
        sound &= column->codes[row] < column->label_count;
    }
    if (!sound) {
        PyErr_SetString(PyExc_ValueError, "a column's cells are not of its kind");
    }
    return sound;
}

static bool arrange(frame *self) {
    mere_table *table = &self->table;
    if (!(table->columns = PyMem_Calloc(table->width + 1, sizeof *table->columns))) {
        return PyErr_NoMemory();
    }
    for (size_t i = 0; i < table->width; i++) {
        if (!column_from_python(PyTuple_GetItem(self->columns, (Py_ssize_t)i), table->rows,
                                &table->columns[i])) {
            return false;
        }
    }
    call c;
    if (!call_begin(&c, NULL, READS, Py_None)) {
        return false;
    }
    const mere_status status = mere_arrange(table, &self->arranged);
    if (!call_end(&c, table->faulty_row == SIZE_MAX ? status : MERE_OK)) {
        return false;
    }
    if (status != MERE_OK) {
        const char *name = table->columns[table->faulty_column].name;
        PyErr_Format(PyExc_ValueError, "row %zu of %s%s: %s", table->faulty_row,
                     name ? "column " : "the index", name ? name : "", mere_last_error());
    }
    return status == MERE_OK;
}

// Gives a handle, each column's role and kind, and whether the calendar is an input. The mark is
// NaN if there is none.
FUNCTION(table_arrange) {
    PyObject *columns = NULL;
    mere_table table = {.keywords = true};
    int no_time = 0, no_id = 0, no_known = 0, calendar = 0, seek_calendar = 0;
    if (!PyArg_ParseTuple(args, "O!O&pppppO&d", &PyTuple_Type, &columns, as_size, &table.rows,
                          &no_time, &no_id, &no_known, &calendar, &seek_calendar, as_size,
                          &table.steps, &table.mark)) {
        return NULL;
    }
    table.width = (size_t)PyTuple_Size(columns);
    table.no_time = no_time;
    table.no_id = no_id;
    table.no_known = no_known;
    table.calendar = calendar;
    table.seek_calendar = seek_calendar;
    table.has_mark = !isnan(table.mark);
    frame *self = PyMem_Calloc(1, sizeof *self);
    if (!self) {
        return PyErr_NoMemory();
    }
    *self = (frame){table, .columns = Py_NewRef(columns)};
    PyObject *handle = handle_new(&FRAME, self);
    PyObject *found = handle && arrange(self) ? PyList_New(0) : NULL;
    for (size_t i = 0; found && i < table.width; i++) {
        const mere_column *each = &self->table.columns[i];
        append(&found, Py_BuildValue("ii", (int)each->role, (int)each->kind));
    }
    PyObject *result =
        found ? Py_BuildValue("ONN", handle, found, PyBool_FromLong(self->table.calendar)) : NULL;
    Py_XDECREF(handle);
    return result;
}

// A matrix in the memory of a handle.
static PyObject *view(PyObject *handle, size_t rows, size_t cols, const double *values) {
    npy_intp shape[] = {(npy_intp)rows, (npy_intp)cols};
    PyObject *array = values ? PyArray_SimpleNewFromData(2, shape, NPY_DOUBLE, (void *)values)
                             : Py_NewRef(Py_None);
    if (values && array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(handle)) < 0) {
        Py_CLEAR(array);
    }
    return array;
}

// For each series: its inputs, targets, known future, id, and first row in the table.
static PyObject *series_to_python(PyObject *handle, const mere_arranged *arranged) {
    const mere_data *data = &arranged->data;
    PyObject *list = PyList_New(0);
    for (size_t s = 0; list && s < data->count; s++) {
        const mere_series *each = &data->series[s];
        const mere_series future = data->future ? data->future[s] : (mere_series){0};
        append(&list, Py_BuildValue("NNNzn", view(handle, each->rows, data->inputs, each->inputs),
                                    view(handle, each->rows, data->targets, each->targets),
                                    view(handle, future.rows, data->known, future.inputs),
                                    data->ids ? data->ids[s] : NULL,
                                    (Py_ssize_t)arranged->origins[s].first_row));
    }
    return list;
}

static PyObject *arranged_to_python(PyObject *handle, const mere_arranged *arranged) {
    const mere_time_spelling *time = &arranged->time;
    // clang-format off
    return Py_BuildValue("{sN sN sN sn sN sN sN sN sN sN sn ss}",
        "series", series_to_python(handle, arranged),
        "latest", copy_counts(arranged->latest.count, arranged->latest_series),
        "input_names", texts_to_python(arranged->input_names),
        "known", (Py_ssize_t)arranged->data.known,
        "time_columns", copy_counts(time->count, time->columns),
        "as_dates", PyBool_FromLong(time->parts[0] == MERE_PART_DATE),
        "dated", PyBool_FromLong(time->dated),
        "has_offsets", PyBool_FromLong(time->form.offset),
        "by_local_clock", PyBool_FromLong(arranged->by_local_clock),
        "seasons", copy_counts(arranged->season_count, arranged->seasons),
        "planned", (Py_ssize_t)arranged->planned,
        "notes", arranged->notes);
    // clang-format on
}

static bool places_from_python(PyObject *object, size_t limit, const size_t **places,
                               size_t *count) {
    bool sound = is_plain_array(object, NPY_INTP);
    *count = sound ? (size_t)PyArray_SIZE((PyArrayObject *)object) : 0;
    *places = sound ? PyArray_DATA((PyArrayObject *)object) : NULL;
    for (size_t i = 0; i < *count; i++) {
        sound &= (*places)[i] < limit;
    }
    if (!sound) {
        PyErr_SetString(PyExc_ValueError, "a vector of positions is out of range");
    }
    return sound;
}

static bool fill(frame *self, const mere_selection *chosen, size_t names) {
    bool sound = !self->filled && names > 0 && names == chosen->input_count + chosen->known_count;
    for (size_t i = 0; i < chosen->input_count + chosen->known_count; i++) {
        const size_t k =
            i < chosen->input_count ? chosen->inputs[i] : chosen->known[i - chosen->input_count];
        sound &= self->table.columns[k].values || self->table.columns[k].codes;
    }
    for (size_t i = 0; i < chosen->target_count; i++) {
        sound &= self->table.columns[chosen->targets[i]].values != NULL;
    }
    if (!sound) {
        PyErr_SetString(PyExc_ValueError, "the table cannot be filled with those columns");
        return false;
    }
    self->filled = true;
    call c;
    return call_begin(&c, NULL, READS, Py_None) &&
           call_end(&c, mere_arranged_fill(self->arranged, &self->table, chosen));
}

// Takes the members of a mere_selection.
FUNCTION(table_fill) {
    PyObject *handle = NULL, *inputs = NULL, *targets = NULL, *known = NULL, *names[2];
    if (!PyArg_ParseTuple(args, "OOOOO!O", &handle, &inputs, &targets, &known, &PyTuple_Type,
                          &names[0], &names[1])) {
        return NULL;
    }
    frame *self = handle_get(&FRAME, handle);
    const size_t width = self ? self->table.width : 0;
    mere_selection chosen = {0};
    const char **texts[2] = {0};
    bool ok = self && places_from_python(inputs, width, &chosen.inputs, &chosen.input_count) &&
              places_from_python(targets, width, &chosen.targets, &chosen.target_count) &&
              places_from_python(known, width, &chosen.known, &chosen.known_count) &&
              texts_from_python(names[0], &texts[0]) && texts_from_python(names[1], &texts[1]);
    chosen.input_names = texts[0];
    chosen.model_inputs = texts[1];
    ok = ok && fill(self, &chosen, (size_t)PyTuple_Size(names[0]));
    PyMem_Free(texts[0]);
    PyMem_Free(texts[1]);
    return ok ? arranged_to_python(handle, self->arranged) : NULL;
}

// For rows of series, which may lie past their ends, gives vectors: the table's row or -1, the
// local time, its offset, what each column of the time would hold, and any inputs of the calendar.
FUNCTION(table_places) {
    PyObject *handle = NULL, *given[2];
    int with_calendar = 0;
    frame *self = PyArg_ParseTuple(args, "OOO|p", &handle, &given[0], &given[1], &with_calendar)
                      ? handle_get(&FRAME, handle)
                      : NULL;
    const mere_arranged *arranged = self ? self->arranged : NULL;
    const size_t *series = NULL, *rows = NULL;
    size_t count = 0;
    if (!self || !places_from_python(given[0], arranged->data.count, &series, &count) ||
        !vector_from_python(given[1], NPY_INTP, count, &rows)) {
        return NULL;
    }
    const size_t before = 3 + arranged->time.count;
    const size_t inputs =
        self->table.calendar && with_calendar ? mere_arranged_calendar(arranged, 0, 0, NULL) : 0;
    double *calendar = PyMem_Calloc(inputs + 1, sizeof *calendar);
    if (!calendar) {
        return PyErr_NoMemory();
    }
    PyObject *result = new_matrix(before + inputs, count);
    for (size_t k = 0; result && rows && k < count; k++) {
        double *out = values_of(result) + k;
        const uint32_t source = rows[k] < arranged->data.series[series[k]].rows
                                    ? arranged->origins[series[k]].rows[rows[k]]
                                    : MERE_ABSENT;
        const mere_moment moment = mere_arranged_time(arranged, series[k], rows[k]);
        out[0] = source == MERE_ABSENT ? -1.0 : source;
        out[count] = moment.time;
        out[2 * count] = moment.offset;
        for (size_t i = 0; i < arranged->time.count; i++) {
            out[(3 + i) * count] = mere_time_cell(&arranged->time, i, moment.time);
        }
        mere_arranged_calendar(arranged, series[k], rows[k], inputs ? calendar : NULL);
        for (size_t i = 0; i < inputs; i++) {
            out[(before + i) * count] = calendar[i];
        }
    }
    PyMem_Free(calendar);
    return result;
}

// Writes the times, and then the offsets; NaN for a text that is not of the kind.
static unsigned parse_all(const char *const *texts, size_t count, bool clock, bool month_first,
                          double *out) {
    unsigned clues = 0;
    for (size_t k = 0; k < count; k++) {
        mere_moment moment;
        const size_t length = strlen(texts[k]);
        const bool read = clock ? mere_parse_clock(texts[k], length, &moment)
                                : mere_parse_date(texts[k], length, month_first, &moment);
        out[k] = read ? moment.time : NAN;
        out[count + k] = read ? moment.offset : 0;
        clues |= read ? moment.clues : 0;
    }
    return clues;
}

// Reads texts as dates, or as times of day. Gives the times over their offsets, and the clues.
FUNCTION(parse_times) {
    PyObject *tuple = NULL;
    int clock = 0;
    const char **texts = NULL;
    if (!PyArg_ParseTuple(args, "O!p", &PyTuple_Type, &tuple, &clock) ||
        !texts_from_python(tuple, &texts)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(tuple);
    PyObject *result = new_matrix(2, count);
    unsigned clues = result ? parse_all(texts, count, clock, false, values_of(result)) : 0;
    if (result && mere_is_month_first(values_of(result), count, clues)) {
        clues = parse_all(texts, count, clock, true, values_of(result));
    }
    PyMem_Free(texts);
    return result ? Py_BuildValue("NI", result, clues) : NULL;
}

PyMethodDef table_functions[] = {
    ENTRY(table_arrange), ENTRY(table_fill), ENTRY(table_places), ENTRY(parse_times), {0}};
