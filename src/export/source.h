// The C files of a model.
#ifndef MERE_EXPORT_SOURCE_H
#define MERE_EXPORT_SOURCE_H

#include "model/model.h"

// Refuses a path that cannot be NAME.c, and makes NAME into an identifier in report->name.
mere_status mere_source_name(const char *path, mere_export_report *report);

// Refuses an unfitted model, a layer that cannot be written, and a NAME.c or NAME.h that mere did
// not write.
mere_status mere_source_check(const mere_model *model, const char *path);

// Writes both files of a checked model in its own precision, under the report's name and with its
// summary as a comment, and fills in the report's sizes.
mere_status mere_source_write(const mere_model *model, const char *path,
                              mere_export_report *report);

#endif
