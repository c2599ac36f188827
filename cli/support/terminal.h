// Standard error and signals: progress, notes, and leaving nothing behind after Ctrl-C.
#ifndef CLI_SUPPORT_TERMINAL_H
#define CLI_SUPPORT_TERMINAL_H

#include "mere.h"

void terminal_start(void);

// For the library's long calls. It draws only on a terminal, and only once the work has lasted.
const mere_progress *terminal_progress(void);
void show_progress(const char *stage, double fraction);
void clear_progress(void);

// Between these two, the first Ctrl-C only cancels the call. The second says whether one came.
const mere_progress *interruptible_progress(void);
bool end_interruptible(void);

// Tells the user something that is no part of the result.
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Names the half-written file to remove if the program is ended; NULL for none.
void remove_if_ended(const char *path);

// Between these two, Ctrl-C waits. For library calls that write a file.
void hold_signals(void);
void release_signals(void);

// Clears the progress line and removes the half-written file. Safe in a signal handler.
void leave_tidy(void);

#endif
