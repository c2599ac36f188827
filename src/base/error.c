#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MERE_MESSAGE_SIZE];

const char *mere_last_error(void) {
    return message;
}

const char *mere_version(void) {
    return MERE_VERSION;
}

void mere_set_error(const char *format, ...) {
    char text[MERE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

mere_status mere_report(const mere_progress *progress, const char *stage, double fraction) {
    if (progress && progress->report && !progress->report(progress->context, stage, fraction)) {
        return mere_fail(MERE_ECANCELLED, "cancelled while %s", stage);
    }
    return MERE_OK;
}
