// The header of exported code, which is also its documentation.
#ifndef MERE_EXPORT_HEADER_H
#define MERE_EXPORT_HEADER_H

#include "base/text.h"
#include "export/code.h"

void mere_print_header(mere_text *to, const mere_code *code, const mere_export_report *report);

// Writes a user's text as a string literal, which is also safe in a // comment.
void mere_print_quoted(mere_text *to, const char *text);

#endif
