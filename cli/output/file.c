#include "output/file.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *name, int error) {
    return fail("cannot write %s: %s", name, strerror(error));
}

// A new file in the folder of the path, where a rename can move it into place.
static char *partial_name(const char *path) {
    char *copy = format_text("%s", path);
    char *name = format_text("%s/.mere-XXXXXX", dirname(copy));
    free(copy);
    return name;
}

static mode_t new_file_mode(void) {
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static void forget_partial(output_file *opened) {
    remove_if_ended(NULL);
    free(opened->partial);
    free(opened->path);
}

static bool open_partial(output_file *opened, mode_t mode) {
    opened->path = realpath(opened->name, NULL);  // so that a link stays a link
    opened->path = opened->path ? opened->path : format_text("%s", opened->name);
    opened->partial = partial_name(opened->path);
    remove_if_ended(opened->partial);
    const int file = mkstemp(opened->partial);
    if (file >= 0 && (opened->stream = fdopen(file, "w"))) {
        fchmod(file, mode);
        return true;
    }
    const int error = errno;
    if (file >= 0) {
        close(file);
        unlink(opened->partial);
    }
    forget_partial(opened);
    return cannot_write(opened->name, error);
}

bool output_open(const char *path, output_file *opened) {
    clear_progress();
    if (!path || strcmp(path, "-") == 0) {
        *opened = (output_file){.stream = stdout, .name = "standard output"};
        return true;
    }
    *opened = (output_file){.name = path};
    struct stat existing;
    if (stat(path, &existing) != 0) {
        return open_partial(opened, new_file_mode());
    }
    if (S_ISREG(existing.st_mode)) {
        return open_partial(opened, existing.st_mode & 0777);
    }
    opened->stream = fopen(path, "w");
    return opened->stream || cannot_write(path, errno);
}

bool output_close(output_file *opened) {
    bool ok = fflush(opened->stream) == 0 && !ferror(opened->stream);
    ok = ok && (!opened->partial || fsync(fileno(opened->stream)) == 0);
    ok = (opened->stream == stdout || fclose(opened->stream) == 0) && ok;
    ok = ok && (!opened->partial || rename(opened->partial, opened->path) == 0);
    const int error = errno;
    if (!ok && opened->partial) {
        unlink(opened->partial);
    }
    forget_partial(opened);
    return ok || cannot_write(opened->name, error);
}

bool check_writable(const char *path) {
    struct stat existing;
    if (strcmp(path, "-") == 0) {
        return true;
    }
    if (stat(path, &existing) == 0) {
        return S_ISDIR(existing.st_mode) ? cannot_write(path, EISDIR)
                                         : access(path, W_OK) == 0 || cannot_write(path, errno);
    }
    char *copy = format_text("%s", path);
    const bool ok =
        (errno == ENOENT && access(dirname(copy), W_OK | X_OK) == 0) || cannot_write(path, errno);
    free(copy);
    return ok;
}

bool same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0) {
        return strcmp(a, b) == 0 && strcmp(a, "-") != 0;
    }
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
