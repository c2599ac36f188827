// What must hold for every layer, checked on each sample.
#include "base/memory.h"
#include "samples.h"
#include "spec/spec.h"
#include "support/exported.h"
#include "support/models.h"

#include <stdio.h>
#include <string.h>

enum { INPUTS = 2, ROWS = 900 };

typedef struct {
    mere_spec *spec;
    mere_model *model;
    size_t width;
    double *inputs;
    double *stepped;  // the outputs of single steps from rest, which all else must equal
} subject;

static mere_spec *parsed(const char *json) {
    mere_spec *spec = NULL;
    assert_ok(mere_spec_parse(json, strlen(json), &spec));
    return spec;
}

static void on_every_sample(void (*check)(const subject *)) {
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        print_message("sample %zu\n", i);
        subject s = {.spec = parsed(samples[i]), .inputs = noise((size_t)ROWS * INPUTS, i)};
        s.inputs[41] = NAN;
        s.model = built(mere_spec_copy(s.spec));
        s.width = mere_model_about(s.model).outputs;
        s.stepped = stepped_outputs_of(s.model, NULL, ROWS, s.inputs);
        check(&s);
        free(s.stepped);
        free(s.inputs);
        mere_model_free(s.model);
        mere_spec_free(s.spec);
    }
}

#define FOR_EVERY_SAMPLE(name)                                                                     \
    static void check_##name(const subject *s);                                                    \
    static void name(void **unused) {                                                              \
        (void)unused;                                                                              \
        on_every_sample(check_##name);                                                             \
    }                                                                                              \
    static void check_##name(const subject *s)

// Runs rows first to end, and compares them with the single steps.
static void check_rows(const subject *s, const mere_model *model, mere_state *state, size_t first,
                       size_t end) {
    double *got = outputs_of(model, state, end - first, s->inputs + first * INPUTS);
    assert_all_close(got, s->stepped + first * s->width, (end - first) * s->width, 1e-9);
    free(got);
}

FOR_EVERY_SAMPLE(runs_in_parts_equal_single_steps) {
    mere_state *state = rested(s->model);
    const size_t cuts[] = {0, 1, 3, 20, 21, 150, ROWS};
    for (size_t c = 0; c + 1 < MERE_LENGTH(cuts); c++) {
        check_rows(s, s->model, state, cuts[c], cuts[c + 1]);
    }
    assert_ok(mere_reset(s->model, state));
    double *again = stepped_outputs_of(s->model, state, ROWS, s->inputs);
    assert_all_close(again, s->stepped, ROWS * s->width, 0);
    free(again);
    mere_state_free(state);
}

FOR_EVERY_SAMPLE(a_failed_step_leaves_no_trace) {
    mere_state *state = rested(s->model);
    double *out = zeros(s->width);
    check_rows(s, s->model, state, 0, 20);
    assert_refused(mere_step(s->model, state, (double[]){9, INFINITY}, out), MERE_EINVAL,
                   "infinite");
    check_rows(s, s->model, state, 20, 60);
    free(out);
    mere_state_free(state);
}

FOR_EVERY_SAMPLE(a_batch_equals_each_series_alone) {
    enum { COUNT = 37 };
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_model *model = built(mere_spec_copy(s->spec));
        mere_series series[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            series[i] = (mere_series){5 + i * 7 % 23, s->inputs + i * INPUTS, NULL};
        }
        double *got = zeros(COUNT * s->width);
        assert_ok(
            mere_run_batch(model, series, COUNT, &(mere_batch_options){.last_only = true}, got));
        for (size_t i = 0; i < COUNT; i++) {
            double *alone = stepped_outputs_of(s->model, NULL, series[i].rows, series[i].inputs);
            assert_all_close(got + i * s->width, alone + (series[i].rows - 1) * s->width, s->width,
                             1e-9);
            free(alone);
        }
        free(got);
        mere_model_free(model);
    }
}

FOR_EVERY_SAMPLE(single_precision_is_close_and_really_single) {
    enum { FEW = 12 };  // before rounding can move a spike
    assert_ok(mere_spec_set_text(s->spec, "precision", "f32"));
    mere_model *model = built(mere_spec_copy(s->spec));
    double *got = outputs_of(model, NULL, FEW, s->inputs);
    assert_all_close(got, s->stepped, FEW * s->width, 1e-4);
    for (size_t k = 0; k < FEW * s->width; k++) {
        assert_that(got[k] == (float)got[k]);
    }
    free(got);
    mere_model_free(model);
}

FOR_EVERY_SAMPLE(copies_and_printed_descriptions_are_the_same_model) {
    mere_model *copy = NULL;
    assert_ok(mere_model_copy(s->model, &copy));
    check_rows(s, copy, NULL, 0, 50);
    char *json = NULL;
    assert_ok(mere_spec_print(mere_model_spec(s->model), &json));
    mere_model *rebuilt = built(parsed(json));
    check_rows(s, rebuilt, NULL, 0, 50);
    free(json);
    mere_model_free(rebuilt);
    mere_model_free(copy);
}

FOR_EVERY_SAMPLE(a_saved_model_goes_on_from_its_state) {
    mere_state *state = rested(s->model);
    check_rows(s, s->model, state, 0, 33);
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(mere_save_bytes(s->model, state, &bytes, &size));
    mere_state_free(state);
    mere_model *loaded = NULL;
    assert_ok(mere_load_bytes(bytes, size, &loaded, &state));
    check_rows(s, loaded, state, 33, 90);
    free(bytes);
    mere_state_free(state);
    mere_model_free(loaded);
}

FOR_EVERY_SAMPLE(exported_code_equals_the_library) {
    if (mere_model_parts(s->model) > 0) {
        return;  // parts_test.c checks that these are refused
    }
    assert_export_matches(s->model, ROWS, s->inputs, 1e-9);
}

static bool changes_the_output(const subject *s) {
    mere_model *model = NULL;
    if (mere_model_new(mere_spec_copy(s->spec), &model) != MERE_OK) {
        return true;  // a refusal is not silence
    }
    bool changed = mere_model_about(model).outputs != s->width;
    if (!changed) {
        double *got = stepped_outputs_of(model, NULL, ROWS, s->inputs);
        for (size_t k = 0; k < ROWS * s->width; k++) {
            changed |= got[k] != s->stepped[k];
        }
        free(got);
    }
    mere_model_free(model);
    return changed;
}

// Moves each number that the sample sets, one at a time.
static void check_options_of(const subject *s, const mere_spec *spec) {
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        if (!mere_spec_has(spec, o->name)) {
            continue;
        }
        const mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(spec, o, i)); i++) {
            check_options_of(s, child);
        }
        if (o->type != MERE_REAL && o->type != MERE_COUNT) {
            continue;
        }
        mere_value *value = mere_option_field(spec, o);
        const mere_value kept = *value;
        if (o->type == MERE_REAL) {
            value->real = kept.real == 0 ? 0.25 : kept.real / 2;
        } else {
            value->count++;
        }
        // the inputs only fit the width that they were made for
        const bool heeded = spec == s->spec || changes_the_output(s);
        *value = kept;
        if (!heeded) {
            fail_at(__FILE__, __LINE__, "%s ignores \"%s\"", spec->kind->name, o->name);
        }
    }
}

FOR_EVERY_SAMPLE(no_option_is_ignored) {
    check_options_of(s, s->spec);
}

static bool takes_a_pointer(const mere_kind *kind) {
    for (const mere_option *o = kind->options; o && o->name; o++) {
        if (o->type == MERE_POINTER) {
            return true;
        }
    }
    return false;
}

static void every_layer_has_a_sample_and_help(void **unused) {
    (void)unused;
    const mere_kind *kind = NULL;
    for (size_t k = 0; (kind = mere_kind_at(k)); k++) {
        assert_ptr_equal(mere_kind_named(kind->name), kind);
        assert_non_null(kind->help);
        for (const mere_option *o = kind->options; o && o->name; o++) {
            assert_non_null(o->help);
        }
        char type[80];
        snprintf(type, sizeof type, "\"type\": \"%s\"", kind->name);
        // JSON cannot hold a callback, so a layer that takes one has tests of its own
        bool covered = kind->family != MERE_FAMILY_LAYER || takes_a_pointer(kind);
        for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
            covered |= strstr(samples[i], type) != NULL;
        }
        if (!covered) {
            fail_at(__FILE__, __LINE__, "samples.h has no %s", kind->name);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layer_has_a_sample_and_help),
        cmocka_unit_test(runs_in_parts_equal_single_steps),
        cmocka_unit_test(a_failed_step_leaves_no_trace),
        cmocka_unit_test(a_batch_equals_each_series_alone),
        cmocka_unit_test(single_precision_is_close_and_really_single),
        cmocka_unit_test(copies_and_printed_descriptions_are_the_same_model),
        cmocka_unit_test(a_saved_model_goes_on_from_its_state),
        cmocka_unit_test(exported_code_equals_the_library),
        cmocka_unit_test(no_option_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
