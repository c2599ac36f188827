// Finds the recordings in a folder, among whatever else has gathered there.
#include "table/sound.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"
#include "table/source.h"

#include <errno.h>
#include <fts.h>
#include <math.h>
#include <sys/stat.h>

// Enough for speech and most other sounds; memory and a device's work grow with the rate.
enum { USUAL_RATE = 16000 };

static span ending_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return span_of(dot ? dot + 1 : "");
}

// The last few cannot be decoded, and should fail rather than be passed over.
static bool is_named_as_sound(const char *path) {
    return is_one_of(
        ending_of(path),
        "wav wave w64 rf64 flac ogg oga opus mp3 aif aiff aifc au caf m4a aac wma amr");
}

static bool is_folder(const char *path) {
    struct stat about;
    return strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

bool is_sound_path(const char *path) {
    return is_folder(path) || is_named_as_sound(path);
}

// Files of one kind that were left out.
typedef struct {
    size_t count;
    char *first;
} omitted;

static void omit(omitted *kind, const char *path) {
    if (kind->count++ == 0) {
        kind->first = printable_copy(span_of(path));
    }
}

static void note_omitted(const omitted *kind, const char *reason) {
    if (kind->count == 1) {
        note("%s is left out: %s", kind->first, reason);
    } else if (kind->count > 1) {
        note("%s and %zu more are left out: %s", kind->first, kind->count - 1, reason);
    }
}

typedef struct {
    struct {
        char *path;
        char *label;  // NULL outside the subfolders
    } * files;
    size_t count, capacity;
    omitted strays, unlabelled, empty;
} listing;

static void add_file(listing *found, const char *path, const char *label) {
    found->files = reserve(found->files, &found->capacity, found->count + 1, sizeof *found->files);
    found->files[found->count].path = format_text("%s", path);
    found->files[found->count++].label = label ? format_text("%s", label) : NULL;
}

static bool take_file(const FTSENT *entry, bool labelled, listing *found) {
    const FTSENT *top = entry;
    while (top->fts_level > 1) {
        top = top->fts_parent;
    }
    if (!is_named_as_sound(entry->fts_name) || entry->fts_info == FTS_DEFAULT) {
        omit(&found->strays, entry->fts_path);
    } else if (labelled && top == entry) {
        omit(&found->unlabelled, entry->fts_path);
    } else if (labelled && entry->fts_level > 2 &&
               is_one_of(span_of(top->fts_name),
                         "train training test testing val valid validation dev")) {
        return fail("its folder %s looks like a part of a data set, not a class: name that folder "
                    "itself, and another with --test",
                    top->fts_name);
    } else {
        add_file(found, entry->fts_path, top == entry ? NULL : top->fts_name);
    }
    return true;
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool list_folder(const char *path, bool labelled, listing *found) {
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    bool ok = walk || fail("%s", strerror(errno));
    for (FTSENT *entry; ok && (errno = 0, entry = fts_read(walk));) {
        const int kind = entry->fts_info;
        // what file managers and archivers leave behind, such as ._word.wav
        const bool hidden = entry->fts_level > 0 &&
                            (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "__MACOSX") == 0);
        if (hidden) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
            ok = fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (kind != FTS_D && kind != FTS_DP && kind != FTS_DC) {
            ok = take_file(entry, labelled, found);
        }
    }
    ok = ok && (errno == 0 || fail("%s", strerror(errno)));
    if (walk) {
        fts_close(walk);
    }
    return ok;
}

static bool decode_file(const char *path, bool alone, double rate, recording *decoded) {
    *decoded = (recording){0};
    source file;
    const bool ok = source_open(path, &file) && decode_sound(file.bytes, rate, decoded);
    source_close(&file);
    return ok || (!alone && fail_in(path));
}

// The lowest, so that no class can be told by the high notes that only some files can hold.
static bool choose_rate(const listing *found, double *rate) {
    double lowest = INFINITY;
    double highest = 0;
    for (size_t i = 0; i < found->count; i++) {
        recording header;
        if (!decode_file(found->files[i].path, false, 0, &header)) {
            return false;
        }
        lowest = header.rate > 0 ? fmin(lowest, header.rate) : lowest;
        highest = fmax(highest, header.rate);
    }
    *rate = fmin(lowest, USUAL_RATE);
    if (highest > *rate) {
        note("recordings at up to %g Hz are resampled to %g; --rate chooses another", highest,
             *rate);
    }
    return true;
}

static bool read_listed(listing *found, bool alone, sequence_set *set) {
    size_t slower = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < found->count; i++) {
        const char *label = found->files[i].label;
        recording sound;
        ok = decode_file(found->files[i].path, alone, set->sample_rate, &sound);
        const size_t rows = sound.count / set->channels;
        if (ok && rows == 0) {
            omit(&found->empty, found->files[i].path);
        } else if (ok) {
            memcpy(add_sequence(set, rows), sound.samples, rows * set->channels * sizeof(double));
            add_id(set, span_of(source_name(found->files[i].path)));
            ok = !label || add_label(set, span_of(label));
            slower += sound.rate < set->sample_rate;
        }
        free(sound.samples);
    }
    if (ok && slower > 0) {
        note("%zu recording%s a lower rate than the model's %g Hz, and nothing in its upper bands",
             slower, slower == 1 ? " has" : "s have", set->sample_rate);
    }
    return ok && (set->count > 0 || fail("it has no sound as long as one step"));
}

bool read_sounds(const char *path, const sequence_options *options, sequence_set *read) {
    *read = sequences_start(options);
    read->id_name = format_text("file");
    read->sample_rate = options->sample_rate;
    listing found = {0};
    const bool alone = !is_folder(path);
    if (alone && !options->labelled) {
        add_file(&found, path, NULL);
    }
    bool ok = alone || list_folder(path, options->labelled, &found);
    ok =
        ok && (found.count > 0 ||
               fail(alone || found.unlabelled.count > 0
                        ? "labelled sound is a folder with a subfolder of recordings for each class"
                        : "the folder has no recordings, such as .wav files"));
    ok = ok && (read->sample_rate > 0 || choose_rate(&found, &read->sample_rate));
    read->channels = options->channels ? options->channels : mere_sound_step(read->sample_rate);
    ok = ok && read_listed(&found, alone, read) && sequences_finish(read);
    if (ok) {
        note_omitted(&found.strays, "not named as sound");
        note_omitted(&found.unlabelled, "in no class's subfolder");
        note_omitted(&found.empty, "empty, or shorter than one step");
    }
    for (size_t i = 0; i < found.count; i++) {
        free(found.files[i].path);
        free(found.files[i].label);
    }
    free(found.files);
    free(found.strays.first);
    free(found.unlabelled.first);
    free(found.empty.first);
    return ok;
}
