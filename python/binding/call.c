#include "call.h"

#include <stdatomic.h>
#include <time.h>

// taking the interpreter's lock from a busy thread takes 5 ms, so Ctrl-C is looked for this seldom
static const double seconds_between_checks = 0.1;

static unsigned forks;
static atomic_int threads_in_library;
static _Thread_local bool in_library;

static void after_fork(void) {
    forks++;
    threads_in_library = 0;
}

// OpenBLAS unmaps its buffers when the process exits, which a daemon thread must not be using.
// Such a thread ends at its next progress report.
static void wait_for_daemons(void) {
    while (threads_in_library > 0) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

bool calls_init(void) {
    if (pthread_atfork(NULL, NULL, after_fork) != 0 || Py_AtExit(wait_for_daemons) != 0) {
        PyErr_NoMemory();
        return false;
    }
    return true;
}

static bool must_wait(const call *self) {
    for (const call *earlier = self->queue->first; earlier != self; earlier = earlier->next) {
        if (earlier->access == CHANGES || self->access == CHANGES) {
            return true;
        }
    }
    return false;
}

static void leave_queue(call *self) {
    for (call **place = &self->queue->first; *place;) {
        if (*place == self) {
            *place = self->next;
            continue;
        }
        if ((*place)->wake) {
            sem_post((*place)->wake);
        }
        place = &(*place)->next;
    }
}

static bool wait_for_turn(call *self) {
    sem_t wake;
    sem_init(&wake, 0, 0);
    self->wake = &wake;
    bool interrupted = false;
    while (!interrupted && must_wait(self)) {
        PyThreadState *released = PyEval_SaveThread();
        // a signal that came just before the wait would not end it
        struct timespec soon;
        clock_gettime(CLOCK_REALTIME, &soon);
        soon.tv_sec++;
        sem_timedwait(&wake, &soon);
        PyEval_RestoreThread(released);
        interrupted = PyErr_CheckSignals() < 0;
    }
    self->wake = NULL;
    sem_destroy(&wake);
    if (interrupted) {
        leave_queue(self);
    }
    return !interrupted;
}

static bool refuse(const char *message) {
    PyErr_SetString(PyExc_RuntimeError, message);
    return false;
}

// The threads whose calls were queued at a fork do not exist in the child.
static bool forget_other_process(call_queue *queue) {
    if (queue->changing) {
        return refuse(
            "the model was being changed when this process was forked, so it is lost here");
    }
    *queue = (call_queue){.forks = forks};
    return true;
}

bool call_enter(call *self, call_queue *queue, call_access access) {
    *self = (call){.queue = queue, .access = access, .thread = pthread_self()};
    if (!queue) {
        return true;
    }
    if (queue->forks != forks && !forget_other_process(queue)) {
        return false;
    }
    call **place = &queue->first;
    for (; *place; place = &(*place)->next) {
        if (pthread_equal((*place)->thread, self->thread)) {
            self->queue = NULL;  // the outer call's turn covers this one
            return (access == READS && (*place)->access == READS && !(*place)->wake) ||
                   refuse("the model is busy with the call from which this one was made");
        }
    }
    *place = self;
    if (must_wait(self) && !wait_for_turn(self)) {
        return false;
    }
    queue->changing = access == CHANGES;
    return true;
}

static void set_in_library(bool inside) {
    threads_in_library += inside - in_library;
    in_library = inside;
}

static void release_interpreter(call *self) {
    set_in_library(true);
    self->released = PyEval_SaveThread();
}

static void take_interpreter(call *self) {
    set_in_library(false);
    PyEval_RestoreThread(self->released);
    self->released = NULL;
}

interlude callback_begin(void) {
    const bool was_in_library = in_library;
    set_in_library(false);
    return (interlude){was_in_library, PyGILState_Ensure()};
}

void callback_end(interlude before) {
    set_in_library(before.in_library);
    PyGILState_Release(before.lock);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool report(void *context, const char *stage, double fraction) {
    call *self = context;
    if (self->callback == Py_None && now() < self->next_check) {
        return true;
    }
    take_interpreter(self);
    if (!PyErr_Occurred() && PyErr_CheckSignals() == 0 && self->callback != Py_None) {
        Py_XDECREF(PyObject_CallFunction(self->callback, "sd", stage, fraction));
    }
    const bool going = !PyErr_Occurred();
    release_interpreter(self);
    self->next_check = going ? now() + seconds_between_checks : 0;
    return going;
}

bool call_begin(call *self, call_queue *queue, call_access access, PyObject *callback) {
    if (!call_enter(self, queue, access)) {
        return false;
    }
    self->progress = (mere_progress){report, self};
    self->callback = callback;
    self->next_check = now() + seconds_between_checks;
    release_interpreter(self);
    return true;
}

bool call_end(call *self, mere_status status) {
    if (self->released) {
        take_interpreter(self);
    }
    if (self->queue) {
        self->queue->changing = false;
        if (self->queue->forks == forks) {
            leave_queue(self);
        }
    }
    return succeeded(status);
}

PyObject *begin_with(call *self, call_queue *queue, call_access access, PyObject *callback,
                     PyObject *result) {
    if (result && !call_begin(self, queue, access, callback)) {
        Py_CLEAR(result);
    }
    return result;
}

PyObject *end_with(call *self, mere_status status, PyObject *result) {
    if (!call_end(self, status)) {
        Py_CLEAR(result);
    }
    return result;
}
