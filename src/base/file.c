#define _GNU_SOURCE  // for O_TMPFILE
#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"
#include "internal/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

mere_status mere_file_failure(const char *verb, const char *path, int error) {
    return mere_fail(error == ENOMEM ? MERE_ENOMEM : MERE_EIO, "cannot %s %s: %s", verb, path,
                     strerror(error));
}

typedef struct {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int descriptor) {
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// Gives a name beside the target to an unnamed file, or if that is -1 to a new one, which it opens.
// mkstemp would ignore the umask.
static int name_partial(mere_output *output, int unnamed) {
    const char *path = output->resolved;
    int result = -1;
    errno = EEXIST;
    for (unsigned attempt = 0; result < 0 && errno == EEXIST; attempt++) {
        mere_text name = {0};
        mere_text_add(&name, "%.*s.mere-%ld-%u.partial", folder_length(path), path, (long)getpid(),
                      attempt);
        if (mere_text_finish(&name, &output->partial) != MERE_OK) {
            errno = ENOMEM;
            return -1;
        }
        result = unnamed < 0 ? open(output->partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                             : linkat(AT_FDCWD, path_of(unnamed).text, AT_FDCWD, output->partial,
                                      AT_SYMLINK_FOLLOW);
        if (result < 0) {
            const int error = errno;
            free(output->partial);
            output->partial = NULL;
            errno = error;
        }
    }
    return result;
}

// A file without a name vanishes if the program is killed. Some file systems, such as NFS, have
// none.
static int open_beside(mere_output *output) {
    const char *path = output->resolved;
    char folder[PATH_MAX];
    const bool named =
        snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path) < (int)sizeof folder;
    const int descriptor = named ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666) : -1;
    output->unnamed = descriptor >= 0 && access(path_of(descriptor).text, F_OK) == 0;
    if (descriptor >= 0 && !output->unnamed) {
        close(descriptor);
    }
    return output->unnamed ? descriptor : name_partial(output, -1);
}

// Whether a link stands for an open file, as those do to which /dev/stdout and /dev/fd/3 lead.
static bool is_descriptor(const char *link) {
    struct stat found;
    struct stat own;
    return lstat(link, &found) == 0 && stat("/proc/self/fd", &own) == 0 &&
           found.st_dev == own.st_dev;
}

// Such a file must not be replaced: the shell may be appending to it, and others writing. Where the
// descriptor is ours as well, we share its position.
static int open_descriptor(const char *link) {
    const int descriptor = (int)strtol(link + folder_length(link), NULL, 10);
    struct stat target;
    struct stat own;
    const bool ours = stat(link, &target) == 0 && fstat(descriptor, &own) == 0 &&
                      own.st_dev == target.st_dev && own.st_ino == target.st_ino;
    return ours ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0)
                : open(link, O_WRONLY | O_APPEND | O_CLOEXEC);
}

static int open_target(mere_output *output) {
    const char *path = output->resolved;
    struct stat earlier;
    if (stat(path, &earlier) != 0) {
        return errno == ENOENT ? open_beside(output) : -1;
    }
    if (!S_ISREG(earlier.st_mode)) {
        return open(path, O_WRONLY | O_CLOEXEC);
    }
    const int descriptor = access(path, W_OK) == 0 ? open_beside(output) : -1;
    if (descriptor >= 0) {
        fchmod(descriptor, earlier.st_mode & 0777);
    }
    return descriptor;
}

typedef struct {
    char path[PATH_MAX];
    bool descriptor;
} destination;

// realpath neither follows links to where a file is yet to be, nor stops at a descriptor.
static bool follow_links(const char *path, destination *end) {
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX];
    int length = snprintf(end->path, PATH_MAX, "%s", path);
    for (int followed = 0; followed < MOST_LINKS && length < PATH_MAX; followed++) {
        const ssize_t size = readlink(end->path, link, sizeof link);
        end->descriptor = size > 0 && is_descriptor(end->path);
        if (size <= 0 || end->descriptor) {
            return true;
        }
        const int kept = link[0] == '/' ? 0 : folder_length(end->path);
        length =
            kept + snprintf(end->path + kept, (size_t)(PATH_MAX - kept), "%.*s", (int)size, link);
    }
    errno = length < PATH_MAX ? ELOOP : ENAMETOOLONG;
    return false;
}

static int open_through_links(mere_output *output) {
    destination end;
    if (!follow_links(output->path, &end)) {
        return -1;
    }
    if (end.descriptor) {
        return open_descriptor(end.path);
    }
    output->resolved = mere_clone(end.path, strlen(end.path) + 1, 1);
    errno = ENOMEM;
    return output->resolved ? open_target(output) : -1;
}

bool mere_output_replaces(const char *path) {
    destination end;
    struct stat earlier;
    return follow_links(path, &end) && !end.descriptor &&
           (stat(path, &earlier) != 0 || S_ISREG(earlier.st_mode));
}

// A file that is yet to be is known by its folder and its name there.
static bool find_place(const char *path, struct stat *place, char name[PATH_MAX]) {
    destination end;
    name[0] = '\0';
    if (stat(path, place) == 0) {
        return S_ISREG(place->st_mode);
    }
    if (!follow_links(path, &end)) {
        return false;
    }
    const int folder = folder_length(end.path);
    snprintf(name, PATH_MAX, "%s", end.path + folder);
    end.path[folder] = '\0';
    return stat(folder ? end.path : ".", place) == 0;
}

bool mere_same_file(const char *a, const char *b) {
    struct stat places[2];
    char names[2][PATH_MAX];
    return find_place(a, &places[0], names[0]) && find_place(b, &places[1], names[1]) &&
           places[0].st_dev == places[1].st_dev && places[0].st_ino == places[1].st_ino &&
           strcmp(names[0], names[1]) == 0;
}

static mere_status require(bool done, const mere_output *output) {
    return done ? MERE_OK : mere_file_failure("write", output->path, errno);
}

static mere_status flush(const mere_output *output) {
    return require(fflush(output->stream) == 0 && !ferror(output->stream) &&
                       (!mere_output_is_staged(output) || fsync(fileno(output->stream)) == 0),
                   output);
}

// A file that is to be kept gets a name first.
static mere_status close_stream(mere_output *output, mere_status status) {
    if (status == MERE_OK && output->unnamed) {
        status = require(name_partial(output, fileno(output->stream)) == 0, output);
    }
    const bool closed = !output->stream || fclose(output->stream) == 0;
    return status == MERE_OK ? require(closed, output) : status;
}

// Puts a closed file in place if the status allows, and otherwise removes it.
static mere_status settle(mere_output *output, mere_status status) {
    if (status == MERE_OK && output->partial) {
        status = require(rename(output->partial, output->resolved) == 0, output);
    }
    if (status != MERE_OK && output->partial) {
        unlink(output->partial);
    }
    free(output->partial);
    free(output->resolved);
    *output = (mere_output){0};
    return status;
}

mere_status mere_output_open(const char *path, mere_output *output) {
    *output = (mere_output){.path = path};
    const int descriptor = open_through_links(output);
    output->stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (output->stream) {
        return MERE_OK;
    }
    const mere_status status = mere_file_failure("write", path, errno);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return settle(output, status);
}

mere_status mere_output_close(mere_output *output) {
    return settle(output, close_stream(output, flush(output)));
}

void mere_output_discard(mere_output *output) {
    settle(output, close_stream(output, MERE_ECANCELLED));
}

static mere_status stage(const mere_file *file, mere_output *output) {
    MERE_TRY(mere_output_open(file->path, output));
    for (size_t i = 0; i < file->piece_count && !ferror(output->stream); i++) {
        if (file->pieces[i].size > 0) {
            fwrite(file->pieces[i].data, 1, file->pieces[i].size, output->stream);
        }
    }
    return flush(output);
}

mere_status mere_write_files(const mere_file *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++) {
            if (mere_same_file(files[k].path, files[i].path)) {
                return mere_fail(MERE_EINVAL, "%s and %s are one file", files[k].path,
                                 files[i].path);
            }
        }
    }
    mere_output *outputs = mere_alloc(count, sizeof *outputs);
    if (!outputs) {
        return MERE_ENOMEM;
    }
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < count; i++) {
        status = stage(&files[i], &outputs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        status = close_stream(&outputs[i], status);
    }
    for (size_t i = 0; i < count; i++) {
        status = settle(&outputs[i], status);
    }
    free(outputs);
    return status;
}
