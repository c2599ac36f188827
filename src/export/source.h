// The C files of a model.
#ifndef MERE_EXPORT_SOURCE_H
#define MERE_EXPORT_SOURCE_H

#include "export/code.h"

// Refuses a path that cannot be NAME.c, and makes NAME into an identifier in report->name.
mere_status mere_source_name(const char *path, mere_export_report *report);

// Refuses a NAME.c or NAME.h that mere did not write.
mere_status mere_source_check(const char *path);

// Writes both files of complete code, under the report's name and with its summary as a comment.
mere_status mere_source_write(const mere_code *code, const char *path,
                              const mere_export_report *report);

#endif
