#include "support/terminal.h"

#include <math.h>
#include <omp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };
static const double QUIET_SECONDS = 0.25;
static const double REDRAW_SECONDS = 0.1;

static atomic_bool drawn, holding, interruptible, interrupted;
static atomic_int held_signal;
static _Atomic(const char *) partial_file;
static double next_draw = INFINITY;

void clear_progress(void) {
    static const char erase[] = "\r\033[K";
    if (atomic_exchange(&drawn, false)) {
        (void)!write(STDERR_FILENO, erase, sizeof erase - 1);
    }
}

void leave_tidy(void) {
    clear_progress();
    const char *path = partial_file;
    if (path) {
        unlink(path);
    }
}

// dies of the signal itself, so that a shell loop around the command stops too
static void end_by_signal(int number) {
    if (number == SIGINT && interruptible && !atomic_exchange(&interrupted, true)) {
        return;
    }
    if (holding) {
        held_signal = number;
        return;
    }
    leave_tidy();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_unless_ignored(int number) {
    const struct sigaction action = {.sa_handler = end_by_signal, .sa_flags = SA_RESTART};
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
        sigaction(number, &action, NULL);
    }
}

void terminal_start(void) {
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
    catch_unless_ignored(SIGHUP);
    signal(SIGPIPE, SIG_DFL);  // a closed pipe ends the command quietly, whatever the parent set
    signal(SIGXFSZ, SIG_IGN);  // a limit on file size is a failed write, like a full disk
    if (isatty(STDERR_FILENO)) {
        next_draw = omp_get_wtime() + QUIET_SECONDS;
    }
}

void show_progress(const char *stage, double fraction) {
    const double now = omp_get_wtime();
    if (now < next_draw) {
        return;
    }
    next_draw = now + REDRAW_SECONDS;
    fraction = fmin(fmax(fraction, 0), 1);
    const int done = (int)(fraction * BAR_WIDTH);
    drawn = true;
    fprintf(stderr, "\r[%-*.*s] %3.0f%% %.40s\033[K", BAR_WIDTH, done, "########################",
            100 * fraction, stage);
}

static bool report(void *context, const char *stage, double fraction) {
    (void)context;
    show_progress(stage, fraction);
    return !interrupted;
}

const mere_progress *terminal_progress(void) {
    static const mere_progress progress = {.report = report};
    return &progress;
}

const mere_progress *interruptible_progress(void) {
    interruptible = true;
    return terminal_progress();
}

bool end_interruptible(void) {
    interruptible = false;
    return atomic_exchange(&interrupted, false);
}

void note(const char *format, ...) {
    clear_progress();
    va_list values;
    va_start(values, format);
    fputs("mere: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
}

void remove_if_ended(const char *path) {
    partial_file = path;
}

void hold_signals(void) {
    holding = true;
}

void release_signals(void) {
    holding = false;
    if (held_signal) {
        end_by_signal(held_signal);
    }
}
