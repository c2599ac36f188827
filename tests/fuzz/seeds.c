// Writes sound inputs for each fuzzer to start from, into the folder of its name, and the words
// that its reader knows, into NAME.dict.
#include "../layers/samples.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "summed.h"
#include "support/fitting.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BYTES(text)                                                                                \
    { text, sizeof(text) - 1 }

static const mere_bytes tables[] = {
    BYTES("date,\"a, b\",c\r\n2020-01-02 10:00,1.5,NA\r\n2020-01-01 10:00,,-2e3\r\n"),
    BYTES("A title\n\nDate;Time;x;;\n13/03/2004;18.00.00;2,6;;\n14/03/2004;19.00.00;-200;;\n"),
    BYTES("1 2\n3 4\n5 6\n"),
    BYTES("sep=;\na;b\nkg;[m/s]\n1.234,5;1 000\n2,25;10\n"),
    BYTES("# run 7\n# a b\n1.5 -20\n2.25 10\n# a remark\n0.5 30\n"),
    BYTES("\"a\" \"b\"\n\"1\" 1.5 -20\n\"2\" 2.25 10\n"),
    BYTES("Year,Month,a\n9,3,0.5\n9,2,2.25\n9,1,1.5\n"),
    BYTES("Date\tx\n20240102\t2\n20240103\t5\n20240101\t1\n"),
    BYTES("d|a\n2024-10-27T02:30+02:00|1\n2024-10-27T02:00:00.25Z|2\n"),
    BYTES("t,a\n\"Tue, 3rd Mar 1998 1:30 PM GMT\",1\n02-Mar-98,2\n1998Q1,3\n1997M12,4\n"),
    BYTES("when a\n2024-01-01 01:00 1.5\n2024-01-01 02:00 \xe2\x88\x92"
          "2\nTotal 3\n"),
};

static const mere_bytes arrays[] = {
    BYTES("\x93NUMPY\2\0\x3c\0\0\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), "
          "}\n\1\0\2\0\3\0\4\0"),
    BYTES("{'descr': '>f8', 'fortran_order': True, 'shape': (2,), "
          "}\n?\xf0\0\0\0\0\0\0@\0\0\0\0\0\0\0"),
    BYTES("{'descr': '<f2', 'fortran_order': True, 'shape': (3, 2), }\n\0<\0@\0B\0~\1\0\0|"),
    BYTES("{'descr': '|b1', 'fortran_order': False, 'shape': (3L, 1L), }\n\1\0\1"),
};

static const mere_bytes sequences[] = {
    BYTES("# a note\n@problemName p\n@dimensions 2\n@classLabel true a "
          "b\n@data\n1,2,?:3,4,5:a\n6:7:b\n"),
    BYTES("@targetLabel true\n@data\n1,2,NaN:0.5\n3,-200:1e3\n"),
    BYTES("1\t1\t2\t3\t4\t5\t6\t7\t8\t9\t10\t11\t12\n2\t1\t2\t3\t4\t5\t6\t7\t8\t9\t10\t11\tNaN\n"),
    BYTES("A title,,\n-1.0e+00,1,\"2\",3\n1,4,5,\n"),
};

// Four 16-bit samples at 11025 Hz.
static const mere_bytes recording = BYTES("RIFF\x2c\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x11\x2b\0\0"
                                          "\x22\x56\0\0\2\0\x10\0data\x08\0\0\0\0\1\0\2\0\3\0\4");

static void write_file(const char *path, mere_bytes bytes) {
    assert_ok(mere_write_files(&(mere_file){path, &bytes, 1}, 1));
}

static void write_seeds(const char *folder, const mere_bytes *seeds, size_t count) {
    static size_t written;
    for (size_t i = 0; i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/seed%zu", folder, written++);
        write_file(path, seeds[i]);
    }
}

// It owns the model.
static void write_model(mere_model *model, bool with_state) {
    mere_state *state = with_state ? rested(model) : NULL;
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(mere_save_bytes(model, state, &bytes, &size));
    write_seeds("model_file", &(mere_bytes){bytes, size}, 1);
    free(bytes);
    mere_state_free(state);
    mere_model_free(model);
}

static void write_samples(void) {
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        write_seeds("description", &(mere_bytes){samples[i], strlen(samples[i])}, 1);
        mere_spec *spec = NULL;
        assert_ok(mere_spec_parse(samples[i], strlen(samples[i]), &spec));
        assert_ok(mere_spec_set_text(spec, "precision", i % 3 ? "f64" : "f32"));
        write_model(built(spec), i % 2);
    }
}

// Of no rows, then of complete rows, then also of rows that lack a target.
static void write_sums(void) {
    mere_model *model = built(summed_network());
    mere_sums *sums = NULL;
    assert_ok(mere_sums_new(model, &sums));
    double *values = noise(24, 1);
    for (size_t round = 0; round < 3; round++) {
        void *bytes = NULL;
        size_t size = 0;
        assert_ok(mere_sums_to_bytes(sums, &bytes, &size));
        write_seeds("sums", &(mere_bytes){bytes, size}, 1);
        free(bytes);
        assert_ok(
            mere_sums_add(sums, model, NULL, &(mere_series){6, values, values + 12}, 1, NULL));
        values[12] = values[15] = NAN;
    }
    free(values);
    mere_sums_free(sums);
    mere_model_free(model);
}

// Models with a task, a scaling, and what a readout keeps of its learning.
static void write_fitted(void) {
    double *values = henon_series(81, 0);
    const char *const names[] = {"x", NULL};
    const mere_task_settings settings = {MERE_TASK_DEFAULTS, .neurons = 3, .input_names = names,
                                         .target_names = names, .missing = "-200"};
    mere_model *model = NULL;
    assert_ok(mere_task_fit(&(mere_data){&(mere_series){80, values, NULL}, 1, 1, .targets = 1},
                            &settings, &model, NULL));
    write_model(model, false);

    const mere_series pieces[] = {
        {9, values, NULL}, {7, values + 9, NULL}, {9, values + 20, NULL}, {8, values + 40, NULL}};
    const mere_sequences labelled = {pieces, 4, 1, .labels = (const char *[]){"a", "b", "a", "b"}};
    assert_ok(mere_sequences_fit(&labelled, &(mere_sequences_settings){.neurons = 3}, &model));
    write_model(model, false);

    model = built(mere_network(mere_list(mere_esn(3), mere_spec_new("rls")), .inputs = 1));
    assert_ok(mere_fit(model, NULL, &(mere_series){80, values, values + 1}, 1, NULL));
    write_model(model, true);
    free(values);
}

// An option as JSON, with a value of its type.
static void add_option(mere_text *text, const mere_option *option, const char *quote) {
    static const char *const values[] = {[MERE_FLAG] = "true",
                                         [MERE_COUNT] = "2",
                                         [MERE_REAL] = "0.5",
                                         [MERE_WEIGHTS] = "0.5",
                                         [MERE_POINTER] = NULL};
    mere_text_add(text, ",%s%s%s:%s", quote, option->name, quote,
                  values[option->type] ? values[option->type] : "");
}

// Each initialiser, as recurrent and as input weights.
static void write_initialisers(void) {
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i / 2)); i++) {
        if (kind->family != MERE_FAMILY_WEIGHTS) {
            continue;
        }
        mere_text text = {0};
        mere_text_add(&text,
                      "{\"inputs\":3,\"layers\":[{\"type\":\"esn\",\"neurons\":12,"
                      "\"%sweights\":{\"type\":\"%s\"",
                      i % 2 ? "input_" : "", kind->name);
        for (const mere_option *o = kind->options; o && o->name; o++) {
            if (o->required || (i % 2 && (o->type == MERE_COUNT || o->type == MERE_REAL))) {
                add_option(&text, o, "\"");
            }
        }
        mere_text_add(&text, "}}]}");
        write_seeds("description", &(mere_bytes){text.data, text.length}, 1);
        free(text.data);
    }
}

// `quote` is a quotation mark as a dictionary spells it.
static void write_description_words(const char *path, const char *quote) {
    mere_text text = {0};
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_kind_at(i)); i++) {
        mere_text_add(&text, "\"%s\"\n", kind->name);
        for (const mere_option *o = kind->options; o && o->name; o++) {
            mere_text_add(&text, "\"");
            add_option(&text, o, quote);
            mere_text_add(&text, "\"\n");
            for (const char *const *choice = o->choices; choice && *choice; choice++) {
                mere_text_add(&text, "\",%s%s%s:%s%s%s\"\n", quote, o->name, quote, quote, *choice,
                              quote);
            }
        }
    }
    mere_text_add(&text,
                  "\"1e308\"\n\"e-320\"\n\"null\"\n\"268435456\"\n\"9223372036854775807\"\n");
    write_file(path, (mere_bytes){text.data, text.length});
    free(text.data);
}

static void write_words(const char *path, const char *words) {
    mere_text text = {0};
    for (int length = 0; *words; words += length + (words[length] == ' ')) {
        length = (int)strcspn(words, " ");
        mere_text_add(&text, "\"%.*s\"\n", length, words);
    }
    write_file(path, (mere_bytes){text.data, text.length});
    free(text.data);
}

int main(void) {
    write_seeds("table", tables, MERE_LENGTH(tables));
    write_seeds("npy", arrays, MERE_LENGTH(arrays));
    write_seeds("sequences", sequences, MERE_LENGTH(sequences));
    write_seeds("sound", &recording, 1);
    const mere_bytes sparse = BYTES(
        "{\"inputs\":1,\"layers\":[{\"type\":\"esn\",\"neurons\":2,\"weights\":{\"type\":\"array\","
        "\"rows\":2,\"cols\":2,\"entries\":[[1,0,0.5],[0,1,1]]}}]}");
    write_seeds("description", &sparse, 1);
    write_samples();
    write_fitted();
    write_sums();
    write_initialisers();
    write_description_words("description.dict", "\\\"");
    write_description_words("model_file.dict", "\\\\\\\"");
    write_words("table.dict",
                "time date timestamp epoch year month day hour minute step total NaN "
                "N/A inf Jan September Mon AM PM UTC sep= 1e308 1e-320 \\xef\\xbb\\xbf "
                "\\xc2\\xa0 2024-02-29 23:59:60 18446744073709551616");
    // NaN, infinity and the greatest double, as their last two bytes
    write_words("sums.dict", "\\xf8\\x7f \\xf0\\x7f \\xef\\x7f");
    write_words("npy.dict", "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 True 20001 4294967296 "
                            "18446744073709551615");
    write_words("sound.dict", "RF64 FORM AIFF fLaC OggS fact LIST");
    write_words("sequences.dict", "@timeStamps @missing @univariate @dimensions @equalLength "
                                  "@seriesLength @classLabel @targetLabel @data true false NaN inf "
                                  "1e308 \\xef\\xbb\\xbf \\xe2\\x88\\x92");
    return 0;
}
