// Saves and loads a model: its description, the matrices that this holds, and a state.
#include "internal/files.h"
#include "io/description.h"
#include "io/tensors.h"
#include "model/state.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "row starts are stored as they lie in memory");

static const char clock_name[] = "state.clock";

// ---- The parts of a state, each without the padding that follows it in memory

typedef struct part_walk {
    mere_status (*visit)(const struct part_walk *walk, const char *name, size_t offset,
                         mere_tensor part);
    const mere_model *model;
    void *file;
    char *reals;  // of the state; may be NULL while loading
    size_t layer;
    const mere_layer *owner;  // of the part, if that is a layer's state
    mere_status status;
} part_walk;

static bool visit_part(part_walk *walk, const char *name, size_t first, size_t count) {
    const mere_target target = walk->model->target;
    const mere_tensor part = {target.precision == MERE_F32 ? MERE_TENSOR_F32 : MERE_TENSOR_F64,
                              count, MERE_VECTOR, NULL};
    walk->status = count ? walk->visit(walk, name, first * mere_real_size(target), part) : MERE_OK;
    return walk->status == MERE_OK;
}

static bool visit_layer(mere_layer *layer, size_t depth, void *context) {
    (void)depth;
    part_walk *walk = context;
    char state[48];
    char history[48];
    snprintf(state, sizeof state, "state.%zu", walk->layer);
    snprintf(history, sizeof history, "state.%zu.history", walk->layer);
    walk->layer += layer->spec != NULL;
    walk->owner = layer;
    const bool going = visit_part(walk, state, layer->at.state, layer->needs.state);
    walk->owner = NULL;
    return going && visit_part(walk, history, walk->model->size.state + layer->at.history,
                               layer->needs.history);
}

static mere_status each_part(part_walk walk) {
    const mere_model *model = walk.model;
    if (mere_model_walk(model, visit_layer, &walk) &&
        visit_part(&walk, "state.input", model->known_input.state, model->inputs)) {
        visit_part(&walk, "state.output", model->last_output.state, model->outputs);
    }
    return walk.status;
}

static mere_status check_finite(const char *name, mere_precision precision, const void *reals,
                                size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(mere_real_get((mere_target){.precision = precision}, reals, i))) {
            return mere_fail(MERE_EINVAL, "\"%s\" holds a value that is not finite", name);
        }
    }
    return MERE_OK;
}

// A few digits in a description can ask for any amount of memory, so a file may stand for only so
// much beyond its own size. Saving checks this too, so that whatever is saved can be loaded.
static mere_status check_proportion(double reals, size_t file_size) {
    const double allowed = 256e6 + 4096 * (double)file_size;
    const double needed = reals * sizeof(double);
    return needed <= allowed ? MERE_OK
                             : mere_fail(MERE_EINVAL,
                                         "a model file of %zu bytes may stand for a state of %.0f "
                                         "MB, but this one needs %.0f MB",
                                         file_size, allowed / 1e6, needed / 1e6);
}

static double reals_in_state(const mere_model *model) {
    const mere_layout size = model->size;
    return (double)size.state + (double)size.history + (double)size.buffer +
           (double)size.scratch / sizeof(double);
}

// ---- Saving

static mere_status put_matrix(void *file, const char *name, const mere_matrix *matrix) {
    const size_t entries = mere_matrix_entries(matrix);
    MERE_TRY(check_finite(name, MERE_F64, matrix->values, entries));
    if (!matrix->starts) {
        return mere_tensors_add(
            file, name, "",
            (mere_tensor){MERE_TENSOR_F64, matrix->rows, matrix->cols, matrix->values});
    }
    MERE_TRY(mere_tensors_add(
        file, name, ".indptr",
        (mere_tensor){MERE_TENSOR_U64, matrix->rows + 1, MERE_VECTOR, matrix->starts}));
    MERE_TRY(
        mere_tensors_add(file, name, ".indices",
                         (mere_tensor){MERE_TENSOR_U32, entries, MERE_VECTOR, matrix->columns}));
    return mere_tensors_add(file, name, ".data",
                            (mere_tensor){MERE_TENSOR_F64, entries, MERE_VECTOR, matrix->values});
}

static mere_status put_part(const part_walk *walk, const char *name, size_t offset,
                            mere_tensor part) {
    part.data = walk->reals + offset;
    MERE_TRY(check_finite(name, walk->model->target.precision, part.data, part.rows));
    return mere_tensors_add(walk->file, name, "", part);
}

static mere_status put_state(mere_tensor_writer *file, const mere_model *model,
                             const mere_state *state) {
    MERE_TRY(mere_state_check(model, state));
    MERE_TRY(each_part((part_walk){
        .visit = put_part, .model = model, .file = file, .reals = state->memory.state}));
    return mere_tensors_add(file, clock_name, "",
                            (mere_tensor){MERE_TENSOR_U64, 1, MERE_VECTOR, state->memory.clock});
}

static mere_status compose(mere_tensor_writer *file, const mere_model *model,
                           const mere_state *state) {
    char *description = NULL;
    MERE_TRY(mere_description_store(model->spec, &(mere_store){.put = put_matrix, .context = file},
                                    &description));
    mere_status status = state ? put_state(file, model, state) : MERE_OK;
    if (status == MERE_OK) {
        status = mere_tensors_seal(file, description);
    }
    free(description);
    return status == MERE_OK ? check_proportion(reals_in_state(model), file->size) : status;
}

mere_status mere_save(const mere_model *model, const mere_state *state, const char *path) {
    MERE_TRY(mere_check_replaceable(path, MERE_FILE_MODEL));
    mere_tensor_writer file = {0};
    mere_status status = compose(&file, model, state);
    if (status == MERE_OK) {
        status = mere_write_files(&(mere_file){path, file.pieces, file.count + 1}, 1);
    }
    mere_tensors_release(&file);
    return status;
}

static mere_status concatenate(const mere_tensor_writer *file, void **bytes, size_t *size) {
    *bytes = mere_alloc(file->size, 1);
    for (size_t i = 0; *bytes && i <= file->count; i++) {
        memcpy((char *)*bytes + *size, file->pieces[i].data, file->pieces[i].size);
        *size += file->pieces[i].size;
    }
    return *bytes ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_save_bytes(const mere_model *model, const mere_state *state, void **bytes,
                            size_t *size) {
    *bytes = NULL;
    *size = 0;
    mere_tensor_writer file = {0};
    mere_status status = compose(&file, model, state);
    if (status == MERE_OK) {
        status = concatenate(&file, bytes, size);
    }
    mere_tensors_release(&file);
    return status;
}

// ---- Loading

static mere_status take_matrix(void *file, const char *name, size_t rows, size_t cols,
                               mere_matrix **matrix) {
    mere_tensor values = {MERE_TENSOR_F64, rows, cols, NULL};
    mere_tensor starts = {MERE_TENSOR_U64, rows + 1, MERE_VECTOR, NULL};
    mere_tensor columns = {MERE_TENSOR_U32, 0, MERE_VECTOR, NULL};
    const bool dense = mere_tensors_have(file, name);
    if (!dense) {
        MERE_TRY(check_proportion((double)cols, ((const mere_tensor_reader *)file)->size));
        MERE_TRY(mere_tensors_take(file, name, ".indptr", &starts));
        columns.rows = values.rows = ((const size_t *)starts.data)[rows];
        values.cols = MERE_VECTOR;
        MERE_TRY(mere_tensors_take(file, name, ".indices", &columns));
    }
    MERE_TRY(mere_tensors_take(file, name, dense ? "" : ".data", &values));
    return mere_matrix_import(&(mere_array){rows, cols, values.data, starts.data, columns.data},
                              matrix);
}

static mere_status take_part(const part_walk *walk, const char *name, size_t offset,
                             mere_tensor part) {
    MERE_TRY(mere_tensors_take(walk->file, name, "", &part));
    MERE_TRY(check_finite(name, walk->model->target.precision, part.data, part.rows));
    if (walk->owner && walk->owner->ops->check_state) {
        MERE_TRY(walk->owner->ops->check_state(walk->owner, part.data));
    }
    if (walk->reals) {
        memcpy(walk->reals + offset, part.data, part.rows * mere_real_size(walk->model->target));
    }
    return MERE_OK;
}

static mere_status take_state(mere_tensor_reader *file, const mere_model *model,
                              mere_state *state) {
    mere_tensor clock = {MERE_TENSOR_U64, 1, MERE_VECTOR, NULL};
    MERE_TRY(mere_tensors_take(file, clock_name, "", &clock));
    if (state) {
        state->memory.clock[0] = *(const uint64_t *)clock.data;
    }
    return each_part((part_walk){.visit = take_part,
                                 .model = model,
                                 .file = file,
                                 .reals = state ? state->memory.state : NULL});
}

static void set_complete(mere_spec *spec, bool complete) {
    spec->complete = complete;
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(spec, o, i)); i++) {
            set_complete(child, complete);
        }
    }
}

static bool names_all(const char *const *names, size_t columns) {
    size_t count = 0;
    while (names && names[count]) {
        count++;
    }
    return !names || count == columns;
}

// Callers look names up by column.
static mere_status check_task(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    const bool sound = !task || (names_all(task->input_names, model->inputs) &&
                                 names_all(task->target_names, model->outputs) &&
                                 names_all(task->classes, model->outputs));
    return sound ? MERE_OK
                 : mere_fail(MERE_EINVAL, "the task does not have one name for each column");
}

static mere_status rebuild(mere_tensor_reader *file, mere_model **model, mere_state **state) {
    mere_spec *spec = NULL;
    const mere_store store = {.take = take_matrix, .context = file};
    MERE_TRY(mere_description_read(file->description, strlen(file->description), &store, &spec));
    set_complete(spec, true);
    MERE_TRY(mere_model_new(spec, model));
    set_complete(spec, false);
    MERE_TRY(check_task(*model));
    MERE_TRY(check_proportion(reals_in_state(*model), file->size));
    if (state) {
        MERE_TRY(mere_state_new(*model, state));
    }
    if (mere_tensors_have(file, clock_name)) {
        MERE_TRY(take_state(file, *model, state ? *state : NULL));
    }
    return mere_tensors_check_spent(file);
}

static void clear(mere_model **model, mere_state **state) {
    *model = NULL;
    if (state) {
        *state = NULL;
    }
}

static mere_status load_aligned(const char *bytes, size_t size, mere_model **model,
                                mere_state **state) {
    mere_tensor_reader file;
    mere_status status = mere_tensors_open(&file, bytes, size);
    if (status == MERE_OK) {
        status = rebuild(&file, model, state);
    }
    json_decref(file.header);
    if (status != MERE_OK) {
        mere_state_free(state ? *state : NULL);
        mere_model_free(*model);
        clear(model, state);
    }
    return status;
}

mere_status mere_load_bytes(const void *bytes, size_t size, mere_model **model,
                            mere_state **state) {
    clear(model, state);
    if ((uintptr_t)bytes % sizeof(double) == 0) {
        return load_aligned(bytes, size, model, state);
    }
    char *copy = mere_clone(bytes, size, 1);
    const mere_status status = copy ? load_aligned(copy, size, model, state) : MERE_ENOMEM;
    free(copy);
    return status;
}

// Stops after the first chunk of something that is no model file, however long it is.
static mere_status read_model_file(const char *path, char **bytes, size_t *size) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return mere_file_failure("read", path, errno);
    }
    mere_text content = {0};
    char chunk[1 << 14];
    do {
        mere_text_append(&content, chunk, fread(chunk, 1, sizeof chunk, stream));
    } while (!feof(stream) && !ferror(stream) && !content.failed &&
             mere_tensors_check_lead(content.data, content.length) == MERE_OK);
    const int error = ferror(stream) ? errno : 0;
    fclose(stream);
    *size = content.length;
    MERE_TRY(mere_text_finish(&content, bytes));
    return error ? mere_file_failure("read", path, error) : MERE_OK;
}

mere_status mere_load(const char *path, mere_model **model, mere_state **state) {
    clear(model, state);
    char *bytes = NULL;
    size_t size = 0;
    mere_status status = read_model_file(path, &bytes, &size);
    if (status == MERE_OK && (status = load_aligned(bytes, size, model, state)) != MERE_OK) {
        mere_set_error("%s: %s", path, mere_last_error());
    }
    free(bytes);
    return status;
}
