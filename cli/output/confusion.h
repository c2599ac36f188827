// A confusion matrix as SVG.
#ifndef CLI_OUTPUT_CONFUSION_H
#define CLI_OUTPUT_CONFUSION_H

#include <stdbool.h>
#include <stddef.h>

// `counts` has a row for each true class, and a column for each predicted one.
bool write_confusion(const char *path, const char *title, const char *const *classes, size_t count,
                     const size_t *counts);

#endif
