// All of an export but its files.
#ifndef MERE_EXPORT_EXPORT_H
#define MERE_EXPORT_EXPORT_H

#include "export/code.h"

typedef struct {
    mere_model *model;  // a copy, which may have been refitted
    mere_code code;
} mere_exported;

// Fills in a zeroed report, but for its name. Release what is made even after a failure.
mere_status mere_export_code(const mere_model *model, const mere_export_options *options,
                             mere_exported *made, mere_export_report *report);
void mere_exported_release(mere_exported *made);

#endif
