#define _GNU_SOURCE  // for O_TMPFILE
#include "../layers/samples.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/tensors.h"
#include "support/folder.h"
#include "support/models.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 20 };

typedef struct {
    mere_model *model;
    mere_state *state;
    char *bytes;
    size_t size;
} saved;

// A model with given, drawn, sparse and dense matrices, saved part of the way through a series.
static saved sample(mere_precision precision) {
    const mere_array sparse = {3, 3, (const double[]){0.5, -0.4, 0.3}, (const size_t[]){0, 2, 2, 3},
                               (const uint32_t[]){2, 0, 1}};
    mere_spec *cell =
        mere_esn(3, .weights = mere_weights_from(&sparse), .leak = mere_constant(0.5),
                 .feedback_weights = mere_uniform(0.1), .modifiers = mere_list(mere_delay(2)));
    mere_spec *readout = mere_ridge(.weights = mere_uniform(1));
    saved made = {0};
    assert_ok(mere_model_new(
        mere_network(.layers = mere_list(cell, readout), .inputs = 1, .precision = precision),
        &made.model));
    assert_ok(mere_state_new(made.model, &made.state));
    assert_ok(mere_run(made.model, made.state, 3, (const double[]){1, 2, 3}, (double[3]){0}, NULL));
    void *bytes = NULL;
    assert_ok(mere_save_bytes(made.model, made.state, &bytes, &made.size));
    made.bytes = bytes;
    return made;
}

static void release(saved file) {
    mere_model_free(file.model);
    mere_state_free(file.state);
    free(file.bytes);
}

static void assert_saves_as(const mere_model *model, const mere_state *state, saved file) {
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(mere_save_bytes(model, state, &bytes, &size));
    assert_int_equal(size, file.size);
    assert_memory_equal(bytes, file.bytes, size);
    free(bytes);
}

static void a_loaded_model_goes_on_where_it_was_on_any_instruction_set(void **unused) {
    (void)unused;
    double *inputs = noise(ROWS, 1);
    inputs[0] = NAN;
    for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
        const saved file = sample(precision);
        double wanted[ROWS];
        double got[ROWS];
        assert_ok(mere_run(file.model, file.state, ROWS, inputs, wanted, NULL));
        for (size_t i = 0; use_instruction_set(i); i++) {
            saved loaded = {.bytes = mere_alloc(file.size + 1, 1)};
            memcpy(loaded.bytes + 1, file.bytes, file.size);
            assert_ok(mere_load_bytes(loaded.bytes + 1, file.size, &loaded.model, &loaded.state));
            assert_saves_as(loaded.model, loaded.state, file);
            assert_ok(mere_run(loaded.model, loaded.state, ROWS, inputs, got, NULL));
            assert_all_close(got, wanted, ROWS, precision == MERE_F32 ? 1e-5 : 1e-13);
            release(loaded);
        }
        release(file);
    }
    free(inputs);
}

static void every_cut_and_every_changed_byte_is_refused(void **unused) {
    (void)unused;
    const saved file = sample(MERE_F64);
    mere_model *model = NULL;
    for (size_t i = 0; i < file.size; i++) {
        assert_refused(mere_load_bytes(file.bytes, i, &model, NULL), MERE_EINVAL,
                       i > 8 ? "truncated" : "model file");
        file.bytes[i] ^= 1;
        assert_refused(mere_load_bytes(file.bytes, file.size, &model, NULL), MERE_EINVAL,
                       i + 200 > file.size ? "altered" : "model file");
        file.bytes[i] ^= 1;
    }
    assert_null(model);
    release(file);
}

// Loads the file with some bytes of its header replaced, under a checksum that is right.
static mere_status load_spliced(saved file, const char *found, size_t count,
                                const char *replacement, mere_model **model, mere_state **state) {
    uint64_t length = 0;
    memcpy(&length, file.bytes, sizeof length);
    const char *data = file.bytes + sizeof length + length;
    mere_text edited = {0};
    mere_text_append(&edited, file.bytes, (size_t)(found - file.bytes));
    mere_text_add(&edited, "%s%.*s", replacement, (int)(data - found - (ptrdiff_t)count),
                  found + count);
    mere_text_add(&edited, "%*s", (int)(-edited.length % 8), "");
    length = edited.length - sizeof length;
    memcpy(edited.data, &length, sizeof length);
    mere_text_append(&edited, data, (size_t)(file.bytes + file.size - data));
    mere_tensors_stamp(edited.data, &(mere_bytes){edited.data, edited.length}, 1);
    const mere_status status = mere_load_bytes(edited.data, edited.length, model, state);
    free(edited.data);
    return status;
}

static mere_status load_edited(saved file, const char *old, const char *replacement,
                               mere_model **model) {
    const char *found = strstr(file.bytes + sizeof(uint64_t), old);
    assert_that(found);
    return load_spliced(file, found, strlen(old), replacement, model, NULL);
}

// Replaces each number in the description in turn. The file may load or not.
static void load_with_each_number_as(saved file, const char *number) {
    const char *description = strstr(file.bytes + sizeof(uint64_t), "\"description\"");
    const char *end = strstr(description, "}\"}");
    for (const char *at = description; at < end; at++) {
        if (strchr(" [", at[-1]) && strchr("0123456789", *at)) {
            saved loaded = {0};
            load_spliced(file, at, strcspn(at, ",]}"), number, &loaded.model, &loaded.state);
            release(loaded);
        }
    }
}

static void no_number_in_a_file_costs_absurd_memory(void **unused) {
    (void)unused;
    static const char *const numbers[] = {"0", "1e-300", "1000000", "200000000"};
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        mere_spec *spec = NULL;
        assert_ok(mere_spec_parse(samples[i], strlen(samples[i]), &spec));
        saved file = {.model = built(spec)};
        assert_ok(mere_save_bytes(file.model, NULL, (void **)&file.bytes, &file.size));
        for (size_t k = 0; k < MERE_LENGTH(numbers); k++) {
            load_with_each_number_as(file, numbers[k]);
        }
        release(file);
        struct rusage usage;
        assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
        assert_in_range(usage.ru_maxrss, 1, 1000000);  // kilobytes
    }
}

// Gives the status of loading. The file may load or not, but what loads must be safe to run.
static mere_status run_with_state_of(saved file, double value) {
    mere_tensor_reader reader;
    assert_ok(mere_tensors_open(&reader, file.bytes, file.size));
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(reader.header, name, entry) {
        json_int_t at = 0;
        json_int_t end = 0;
        json_unpack(entry, "{s[II]}", "data_offsets", &at, &end);
        for (; strncmp(name, "state.", strlen("state.")) == 0 && at < end; at += sizeof value) {
            memcpy((char *)reader.data + at, &value, sizeof value);
        }
    }
    json_decref(reader.header);
    mere_tensors_stamp(file.bytes, &(mere_bytes){file.bytes, file.size}, 1);
    saved loaded = {0};
    const mere_status status = mere_load_bytes(file.bytes, file.size, &loaded.model, &loaded.state);
    if (status == MERE_OK) {
        mere_adapt(loaded.model, loaded.state, 2, (const double[]){1, 2, 3, 4}, NULL, NULL);
    }
    release(loaded);
    return status;
}

static void no_saved_state_leads_a_layer_out_of_bounds(void **unused) {
    (void)unused;
    const double values[] = {-1, 0.5, 2, 1e9, -1e300};
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        mere_spec *spec = NULL;
        assert_ok(mere_spec_parse(samples[i], strlen(samples[i]), &spec));
        saved file = {.model = built(spec)};
        file.state = rested(file.model);
        assert_ok(mere_save_bytes(file.model, file.state, (void **)&file.bytes, &file.size));
        for (size_t k = 0; k < MERE_LENGTH(values); k++) {
            assert_int_equal(run_with_state_of(file, values[k]),
                             strstr(samples[i], "automaton") ? MERE_EINVAL : MERE_OK);
        }
        release(file);
    }
}

static void a_model_that_could_not_be_loaded_is_not_saved(void **unused) {
    (void)unused;
    mere_model *model =
        built(mere_network(mere_list(mere_delay(1000000, .stride = 50)), .inputs = 1));
    void *bytes = NULL;
    assert_refused(mere_save_bytes(model, NULL, &bytes, &(size_t){0}), MERE_EINVAL,
                   "may stand for a state of");
    mere_model_free(model);
}

// The file was saved by mere 0.1.0, after fitting a forecaster of the Hénon map. Never replace it:
// a change that breaks this test needs a new format version, and must still read this one.
static void format_version_1_still_loads(void **unused) {
    (void)unused;
    saved file = {0};
    assert_ok(mere_load(MERE_TESTS_FOLDER "/io/version1.mere", &file.model, &file.state));
    const mere_task_options *task = mere_model_task(file.model);
    assert_that(task && task->horizon == 1 && task->test_fraction == 0.2);
    assert_string_equal(task->input_names[0], "Hénon x");
    double got[4];
    assert_ok(mere_forecast(file.model, file.state, 1, got, NULL));
    assert_ok(mere_run(file.model, file.state, 3, (double[]){NAN, 0.5, -1}, got + 1, NULL));
    const double wanted[] = {1.0704163871446388, 0.6818047603037517, 0.69133474805147666,
                             -0.10927462614935804};
    assert_all_close(got, wanted, 4, 1e-12);
    release(file);
}

// The outputs are those of release 0.2.0, which brought these layers.
static void predictors_and_filters_of_version_1_still_load(void **unused) {
    (void)unused;
    enum { STEPS = 30 };
    static const struct {
        const char *path;
        double level, last;
    } files[] = {{MERE_TESTS_FOLDER "/io/version1_predictors.mere", 50, 46.69347217232006},
                 {MERE_TESTS_FOLDER "/io/version1_filters.mere", 0, 1.3240748799558488}};
    for (size_t k = 0; k < MERE_LENGTH(files); k++) {
        double rows[STEPS][2];
        for (size_t t = 0; t < STEPS; t++) {
            rows[t][0] = files[k].level + 9 * sin((double)(t * t));
            rows[t][1] = t % 5 == 0;
        }
        mere_model *model = NULL;
        assert_ok(mere_load(files[k].path, &model, NULL));
        double *got = outputs_of(model, NULL, STEPS, rows[0]);
        assert_close(got[(STEPS - 1) * mere_model_about(model).outputs], files[k].last, 1e-9);
        mere_model_free(model);
        free(got);
    }
}

static void a_right_checksum_does_not_excuse_wrong_content(void **unused) {
    (void)unused;
    static const char *const edits[][3] = {
        {"\"version\":\"1\"", "\"version\":\"2\"", "from a newer mere"},
        {"\\\"neurons\\\": 3", "\\\"neurons\\\": 200000000", "is needed"},
        {"[3, 3]", "[3, 2]", "out of range"},
        {"[3, 3]", "[200000000, 3]", "type and shape"},
        {"\\\"delays\\\": 2", "\\\"delays\\\": 3", "is needed"},
        {"\"data_offsets\":[0,", "\"data_offsets\":[8,", "end to end"},
        {"\\\"inputs\\\": 1",
         "\\\"inputs\\\": 1, \\\"task\\\": {\\\"type\\\": \\\"task\\\", \\\"target_names\\\": []}",
         "one name for each"},
        {"\"U32\"", "\"F32\"", "type and shape"},
        {"\"state.clock\"", "\"state.other\"", "no part of the model"},
        {"\\\"bias\\\": [3, 1], ", "", "\"bias\" is not in the file"},
    };
    const saved file = sample(MERE_F64);
    for (size_t i = 0; i < MERE_LENGTH(edits); i++) {
        mere_model *model = NULL;
        assert_refused(load_edited(file, edits[i][0], edits[i][1], &model), MERE_EINVAL,
                       edits[i][2]);
    }
    release(file);
}

static void a_model_keeps_the_defaults_that_it_was_saved_with(void **unused) {
    (void)unused;
    const saved file = sample(MERE_F64);
    mere_model *model = NULL;
    mere_model *copy = NULL;
    assert_ok(load_edited(file, "tanh", "relu", &model));
    assert_ok(mere_model_copy(model, &copy));
    const mere_spec *cell = mere_model_layer(copy, 0).spec;
    assert_int_equal(((const mere_esn_options *)mere_spec_options(cell))->activation, MERE_RELU);
    assert_false(mere_spec_has(cell, "activation"));
    mere_model_free(model);
    mere_model_free(copy);
    release(file);
}

// Saves in a child that may write only 100 bytes, and returns how it ended.
static int save_on_a_full_disk(const mere_model *model, const char *path, void (*on_full)(int)) {
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, on_full);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
        _exit(mere_save(model, NULL, path));
    }
    int ending = 0;
    assert_int_equal(waitpid(child, &ending, 0), child);
    return ending;
}

static bool has_unnamed_files(void) {
    const int descriptor = open(".", O_TMPFILE | O_WRONLY, 0600);
    return descriptor >= 0 && close(descriptor) == 0;
}

static void a_failed_or_killed_save_leaves_the_earlier_file(void **unused) {
    (void)unused;
    const saved file = sample(MERE_F64);
    assert_ok(mere_save(file.model, file.state, "model"));
    assert_int_equal(WEXITSTATUS(save_on_a_full_disk(file.model, "model", SIG_IGN)), MERE_EIO);
    assert_int_equal(shell("test \"$(ls -A)\" = model"), 0);
    assert_true(WIFSIGNALED(save_on_a_full_disk(file.model, "model", SIG_DFL)));
    assert_true(!has_unnamed_files() || shell("test \"$(ls -A)\" = model") == 0);
    saved loaded = {0};
    assert_ok(mere_load("model", &loaded.model, &loaded.state));
    assert_saves_as(loaded.model, loaded.state, file);
    release(loaded);
    release(file);
}

static void saving_keeps_links_and_permissions_and_names_a_bad_path(void **unused) {
    (void)unused;
    const saved file = sample(MERE_F64);
    assert_int_equal(shell("echo some text > private && chmod 600 private && ln -s private link"),
                     0);
    mere_model *model = NULL;
    assert_refused(mere_load("link", &model, NULL), MERE_EINVAL, "link: this is not a mere model");
    assert_refused(mere_load("absent", &model, NULL), MERE_EIO, "cannot read absent");
    assert_refused(mere_load(".", &model, NULL), MERE_EIO, "directory");
    assert_refused(mere_save(file.model, NULL, "absent/model"), MERE_EIO,
                   "cannot write absent/model");
    assert_refused(mere_save(file.model, NULL, "link"), MERE_EINVAL, "did not write it as a model");
    assert_int_equal(shell("grep -q 'some text' private && : > private"), 0);
    assert_ok(mere_save(file.model, file.state, "link"));
    struct stat target;
    assert_int_equal(lstat("private", &target), 0);
    assert_int_equal(target.st_mode & 0777, 0600);
    assert_int_equal(target.st_size, file.size);
    release(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_model_goes_on_where_it_was_on_any_instruction_set),
        cmocka_unit_test(every_cut_and_every_changed_byte_is_refused),
        cmocka_unit_test(predictors_and_filters_of_version_1_still_load),
        cmocka_unit_test(a_right_checksum_does_not_excuse_wrong_content),
        cmocka_unit_test(a_model_keeps_the_defaults_that_it_was_saved_with),
        cmocka_unit_test(no_number_in_a_file_costs_absurd_memory),
        cmocka_unit_test(no_saved_state_leads_a_layer_out_of_bounds),
        cmocka_unit_test(a_model_that_could_not_be_loaded_is_not_saved),
        cmocka_unit_test(format_version_1_still_loads),
        test_in_folder(a_failed_or_killed_save_leaves_the_earlier_file),
        test_in_folder(saving_keeps_links_and_permissions_and_names_a_bad_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
