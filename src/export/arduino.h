// The rest of an Arduino library: its folders, its properties and an example sketch.
#ifndef MERE_EXPORT_ARDUINO_H
#define MERE_EXPORT_ARDUINO_H

#include "base/text.h"
#include "export/code.h"

// The library is the folder whose name is `path` without its ".c". This adds its source's path.
void mere_arduino_source_path(mere_text *to, const char *path);

// Makes whatever is not there yet. A sketch may have been edited, so none is replaced.
mere_status mere_arduino_prepare(const mere_code *code, const char *path, const char *name);

#endif
