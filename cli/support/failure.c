#include "support/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 2048 };

static _Thread_local char message[MESSAGE_SIZE];
static _Thread_local int exit_status = STATUS_FAILURE;

void set_failure(int status, const char *format, ...) {
    char text[MESSAGE_SIZE] = "";
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, sizeof message);
    exit_status = status;
}

const char *failure_message(void) {
    return message;
}

int failure_status(void) {
    return exit_status;
}
