// Calling the library safely: taking turns at a model, and letting go of the interpreter meanwhile.
#ifndef MERE_PYTHON_CALL_H
#define MERE_PYTHON_CALL_H

#include "binding.h"

#include <pthread.h>
#include <semaphore.h>

typedef enum { READS, CHANGES } call_access;

// The calls that use a model or wait for it, in order of arrival. The interpreter's lock guards it.
typedef struct {
    struct call *first;
    unsigned forks;  // how many this process had been through when the queue was last used
    bool changing;
} call_queue;

typedef struct call {
    mere_progress progress;  // for the library: it runs the callback, and stops on Ctrl-C

    struct call *next;
    call_queue *queue;
    call_access access;
    pthread_t thread;
    sem_t *wake;  // while it waits for its turn

    PyObject *callback;
    PyThreadState *released;  // while the interpreter's lock is let go
    double next_check;
} call;

bool calls_init(void);

// Waits for a turn: calls that read share the model, and one that changes it has it alone. Fails if
// this thread is already inside a call that it would have to wait for. `queue` may be NULL.
bool call_enter(call *self, call_queue *queue, call_access access);

// As call_enter, and then lets other threads run: touch no Python object until call_end. `callback`
// is None, or takes a stage and a fraction.
bool call_begin(call *self, call_queue *queue, call_access access, PyObject *callback);

// Ends what either began, and raises as succeeded() does.
bool call_end(call *self, mere_status status);

// The same two for a call that fills `result`: they return it, or release it on failure. A NULL
// result stands for a failure to make it.
PyObject *begin_with(call *self, call_queue *queue, call_access access, PyObject *callback,
                     PyObject *result);
PyObject *end_with(call *self, mere_status status, PyObject *result);

// These bracket Python code that the library calls back, with or without the interpreter's lock.
typedef struct {
    bool in_library;
    PyGILState_STATE lock;
} interlude;
interlude callback_begin(void);
void callback_end(interlude before);

#endif
