#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

mere_status mere_file_failure(const char *verb, const char *path, int error) {
    char reason[128] = "";
    strerror_r(error, reason, sizeof reason);
    return mere_fail(MERE_EIO, "cannot %s %s: %s", verb, path, reason);
}

// Opens a new file in the folder of `path`. mkstemp would ignore the umask.
static int open_partial(const char *path, char **partial) {
    const char *slash = strrchr(path, '/');
    const int folder = slash ? (int)(slash - path) + 1 : 0;
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST; attempt++) {
        mere_text name = {0};
        mere_text_add(&name, "%.*s.mere-%ld-%u.partial", folder, path, (long)getpid(), attempt);
        const int descriptor = mere_text_finish(&name, partial) == MERE_OK
                                   ? open(*partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                                   : -1;
        if (descriptor >= 0) {
            return descriptor;
        }
        error = errno;
        free(*partial);
        *partial = NULL;
    }
    errno = error;
    return -1;
}

static int open_staged(const char *path, mere_output *staged) {
    struct stat earlier;
    if (stat(path, &earlier) != 0) {
        return errno == ENOENT ? open_partial(path, &staged->partial) : -1;
    }
    if (!S_ISREG(earlier.st_mode)) {
        return open(path, O_WRONLY | O_CLOEXEC);
    }
    staged->resolved = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    const int descriptor = staged->resolved ? open_partial(staged->resolved, &staged->partial) : -1;
    if (descriptor >= 0) {
        fchmod(descriptor, earlier.st_mode & 0777);
    }
    return descriptor;
}

// Puts a closed file in place if the status allows, and otherwise removes it.
static mere_status settle(mere_output *output, mere_status status) {
    const char *target = output->resolved ? output->resolved : output->path;
    if (status == MERE_OK && output->partial && rename(output->partial, target) != 0) {
        status = mere_file_failure("write", output->path, errno);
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
    const int descriptor = open_staged(path, output);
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

static mere_status close_stream(const mere_output *output) {
    const bool written = fflush(output->stream) == 0 && !ferror(output->stream) &&
                         (!output->partial || fsync(fileno(output->stream)) == 0);
    const int error = errno;
    const bool closed = fclose(output->stream) == 0;
    return written && closed ? MERE_OK
                             : mere_file_failure("write", output->path, written ? errno : error);
}

mere_status mere_output_close(mere_output *output) {
    return settle(output, close_stream(output));
}

static mere_status stage(const mere_file *file, mere_output *output) {
    MERE_TRY(mere_output_open(file->path, output));
    for (size_t i = 0; i < file->piece_count && !ferror(output->stream); i++) {
        if (file->pieces[i].size > 0) {
            fwrite(file->pieces[i].data, 1, file->pieces[i].size, output->stream);
        }
    }
    return close_stream(output);
}

mere_status mere_write_files(const mere_file *files, size_t count) {
    mere_output *outputs = mere_alloc(count, sizeof *outputs);
    if (!outputs) {
        return MERE_ENOMEM;
    }
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < count; i++) {
        status = stage(&files[i], &outputs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        status = settle(&outputs[i], status);
    }
    free(outputs);
    return status;
}
