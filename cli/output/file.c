#include "output/file.h"

#include "internal/files.h"
#include "support/failure.h"
#include "support/terminal.h"

#include <errno.h>
#include <string.h>

bool cannot_write(const char *name, int error) {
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
    const bool ok = check(mere_output_close_own(opened));
    release_signals();
    return ok;
}
