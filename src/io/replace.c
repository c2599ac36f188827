// Tells mere's own earlier output from a user's file.
//
// Models, code and plots are known by how they begin. A table or a description has no room for a
// signature, so it gets its size as an extended attribute. Copying loses that, and then a table is
// known by having the new one's columns, and a description by being laid out as mere prints it.
#include "io/replace.h"

#include "base/memory.h"
#include "io/tensors.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { HEAD_SIZE = 8192 };

static const char attribute[] = "user.mere.size";

// The start of a file, which is empty if nothing can be lost there.
typedef struct {
    char text[HEAD_SIZE + 1];
    size_t length;
    bool marked;
} head;

typedef struct {
    char text[24];
} mark;

static mark mark_for(int descriptor) {
    struct stat about;
    mark made = {""};
    if (fstat(descriptor, &about) == 0) {
        snprintf(made.text, sizeof made.text, "%lld", (long long)about.st_size);
    }
    return made;
}

static mere_status read_head(int descriptor, const char *path, head *found) {
    const ssize_t length = descriptor >= 0 ? pread(descriptor, found->text, HEAD_SIZE, 0) : -1;
    if (length < 0) {
        return mere_file_failure("tell who wrote", path, errno);
    }
    found->length = (size_t)length;
    found->text[length] = '\0';
    mark held = {""};
    found->marked = fgetxattr(descriptor, attribute, held.text, sizeof held.text - 1) > 0 &&
                    strcmp(held.text, mark_for(descriptor).text) == 0;
    return MERE_OK;
}

static mere_status read_earlier(const char *path, head *found) {
    *found = (head){0};
    struct stat about;
    if (!mere_output_replaces(path) || stat(path, &about) != 0 || about.st_size == 0) {
        return MERE_OK;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const mere_status status = read_head(descriptor, path, found);
    if (descriptor >= 0) {
        close(descriptor);
    }
    return status;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Exported code begins "// NAME" and its signature.
static bool is_signed(const char *text, const char *signature) {
    return starts_with(text, "// ") && starts_with(text + 3 + strcspn(text + 3, ": \n"), signature);
}

static mere_file_kind kind_of(const head *file) {
    return is_signed(file->text, MERE_SOURCE_SIGNATURE)         ? MERE_FILE_SOURCE
           : is_signed(file->text, MERE_HEADER_SIGNATURE)       ? MERE_FILE_HEADER
           : mere_tensors_begin_model(file->text, file->length) ? MERE_FILE_MODEL
           : starts_with(file->text, "<svg xmlns='http://www.w3.org/2000/svg' width='")
               ? MERE_FILE_PLOT
           : file->text[0] == '{' && strchr("\"\n", file->text[1]) ? MERE_FILE_DESCRIPTION
                                                                   : MERE_FILE_TABLE;
}

static mere_status is_as_printed(const head *file, bool *same) {
    mere_spec *spec = NULL;
    char *printed = NULL;
    mere_status status = mere_spec_parse(file->text, file->length, &spec);
    status = status == MERE_OK ? mere_spec_print(spec, &printed) : status;
    *same = printed && file->length == strlen(printed) + 1 && starts_with(file->text, printed);
    free(printed);
    mere_spec_free(spec);
    return status == MERE_ENOMEM ? status : MERE_OK;
}

static bool has_columns_of(const head *file, const head *next) {
    return strncmp(file->text, next->text, strcspn(next->text, "\n") + 1) == 0;
}

// `next` is the new file, or NULL if that is not written yet.
static mere_status check(const char *path, mere_file_kind kind, const head *next) {
    static const char *const nouns[] = {
        [MERE_FILE_TABLE] = "a table",   [MERE_FILE_MODEL] = "a model",
        [MERE_FILE_SOURCE] = "C source", [MERE_FILE_HEADER] = "a C header",
        [MERE_FILE_PLOT] = "a plot",     [MERE_FILE_DESCRIPTION] = "a description"};
    head earlier = {0};
    MERE_TRY(read_earlier(path, &earlier));
    bool own = kind_of(&earlier) == kind;
    if (own && !earlier.marked && kind == MERE_FILE_TABLE) {
        own = !next || has_columns_of(&earlier, next);
    } else if (own && !earlier.marked && kind == MERE_FILE_DESCRIPTION) {
        MERE_TRY(is_as_printed(&earlier, &own));
    }
    return own || earlier.length == 0
               ? MERE_OK
               : mere_fail(MERE_EINVAL,
                           "%s would be replaced, but mere did not write it as %s: remove it, or "
                           "choose another name",
                           path, nouns[kind]);
}

mere_status mere_check_replaceable(const char *path, mere_file_kind kind) {
    return check(path, kind, NULL);
}

mere_status mere_output_close_own(mere_output *output) {
    // a failed write is for the closing to report
    if (!mere_output_is_staged(output) || fflush(output->stream) != 0 || ferror(output->stream)) {
        return mere_output_close(output);
    }
    const int descriptor = fileno(output->stream);
    head next = {0};
    mere_status status = read_head(descriptor, output->path, &next);
    status = status == MERE_OK ? check(output->path, kind_of(&next), &next) : status;
    if (status != MERE_OK) {
        mere_output_discard(output);
        return status;
    }
    // where the file system keeps no attributes, the content alone must do
    const mark size = mark_for(descriptor);
    fsetxattr(descriptor, attribute, size.text, strlen(size.text), 0);
    return mere_output_close(output);
}
