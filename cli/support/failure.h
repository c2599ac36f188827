// Failures: a function that fails keeps a message and returns false, and main prints the message.
#ifndef CLI_SUPPORT_FAILURE_H
#define CLI_SUPPORT_FAILURE_H

#include "mere.h"

enum { STATUS_FAILURE = 1, STATUS_MISUSE = 2 };

// The arguments may include failure_message(), to put context in front of it.
void set_failure(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *failure_message(void);
int failure_status(void);

static inline bool failed(void) {
    return false;
}

// They are macros so that analysers see the false.
#define fail(...) (set_failure(STATUS_FAILURE, __VA_ARGS__), failed())
#define misuse(...) (set_failure(STATUS_MISUSE, __VA_ARGS__), failed())
#define fail_in(place) (set_failure(failure_status(), "%s: %s", place, failure_message()), failed())

// Turns the status of a library call into the command's kind of result.
static inline bool check(mere_status status) {
    return status == MERE_OK || fail("%s", mere_last_error());
}

#endif
