#include "support/folder.h"

#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    char path[PATH_MAX], before[PATH_MAX];
} visit;

int enter_folder(void **folder) {
    visit *made = *folder = mere_alloc(1, sizeof *made);
    const char *base = getenv("TMPDIR");
    assert_that(made && getcwd(made->before, sizeof made->before));
    snprintf(made->path, sizeof made->path, "%s/mere-test-XXXXXX", base ? base : "/tmp");
    assert_that(mkdtemp(made->path));
    return chdir(made->path);
}

int leave_folder(void **folder) {
    visit *made = *folder;
    const int result = chdir(made->before) || shell("rm -r '%s'", made->path);
    free(made);
    return result;
}

int shell(const char *format, ...) {
    mere_text command = {0};
    va_list arguments;
    va_start(arguments, format);
    mere_text_add_list(&command, format, arguments);
    va_end(arguments);
    const int result = command.failed ? -1 : system(command.data);
    free(command.data);
    return result;
}
