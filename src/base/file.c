#include "base/file.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdio.h>

typedef struct {
    char *resolved;  // the path of an earlier file, with links followed
    char *partial;   // exists on the disk while this is not NULL
} staged_file;

mere_status mere_file_failure(const char *verb, const char *path, int error) {
    char reason[128] = "";
    strerror_r(error, reason, sizeof reason);
    return mere_fail(MERE_EIO, "cannot %s %s: %s", verb, path, reason);
}

static bool write_all(int descriptor, mere_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t count = write(descriptor, (const char *)bytes.data + done, bytes.size - done);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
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

static int open_staged(const char *path, staged_file *staged) {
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

static mere_status stage(const mere_file *file, staged_file *staged) {
    const int descriptor = open_staged(file->path, staged);
    if (descriptor < 0) {
        return mere_file_failure("write", file->path, errno);
    }
    bool written = true;
    for (size_t i = 0; written && i < file->piece_count; i++) {
        written = write_all(descriptor, file->pieces[i]);
    }
    if (!written || (staged->partial && fsync(descriptor) != 0)) {
        const int error = errno;
        close(descriptor);
        return mere_file_failure("write", file->path, error);
    }
    return close(descriptor) == 0 ? MERE_OK : mere_file_failure("write", file->path, errno);
}

mere_status mere_write_files(const mere_file *files, size_t count) {
    staged_file *staged = mere_alloc(count, sizeof *staged);
    if (!staged) {
        return MERE_ENOMEM;
    }
    mere_status status = MERE_OK;
    for (size_t i = 0; status == MERE_OK && i < count; i++) {
        status = stage(&files[i], &staged[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const char *target = staged[i].resolved ? staged[i].resolved : files[i].path;
        if (status == MERE_OK && staged[i].partial && rename(staged[i].partial, target) != 0) {
            status = mere_file_failure("write", files[i].path, errno);
        }
        if (status != MERE_OK && staged[i].partial) {
            unlink(staged[i].partial);
        }
        free(staged[i].partial);
        free(staged[i].resolved);
    }
    free(staged);
    return status;
}
