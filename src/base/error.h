// Failures: a status, and a message kept for the thread that failed.
#ifndef MERE_BASE_ERROR_H
#define MERE_BASE_ERROR_H

#include "base/c_locale.h"
#include "mere.h"

enum { MERE_MESSAGE_SIZE = 512 };

// The arguments may include mere_last_error(), to put context in front of it.
void mere_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Sets the message and gives the status. It is a macro so that analysers see the status.
#define mere_fail(status, ...) (mere_set_error(__VA_ARGS__), (status))

// Withholds a result that falls short of its original. `summary` says how, in whole sentences.
#define mere_fail_worse(summary)                                                                   \
    mere_fail(MERE_EWORSE, "%s To have it all the same, set force (--force, force=True).", summary)

// Returns a failure to the caller. For functions that have nothing to release.
#define MERE_TRY(call)                                                                             \
    do {                                                                                           \
        const mere_status tried_ = (call);                                                         \
        if (tried_ != MERE_OK) {                                                                   \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

// Reports progress, and fails with MERE_ECANCELLED if the caller asks to stop.
mere_status mere_report(const mere_progress *progress, const char *stage, double fraction);

#endif
