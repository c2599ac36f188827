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

bool output_open(const char *path, mere_output *opened) {
    clear_progress();
    if (!path || strcmp(path, "-") == 0) {
        *opened = (mere_output){.stream = stdout};
        return true;
    }
    if (!check(mere_output_open(path, opened))) {
        return false;
    }
    remove_if_ended(opened->partial);
    return true;
}

bool output_close(mere_output *opened) {
    if (opened->stream == stdout) {
        return (fflush(stdout) == 0 && !ferror(stdout)) || cannot_write("standard output", errno);
    }
    hold_signals();
    remove_if_ended(NULL);
    const bool ok = check(mere_output_close(opened));
    release_signals();
    return ok;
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
