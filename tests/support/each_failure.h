// Fails the allocations of a call in turn. The outcome is an error that leaves the model and the
// state as they were, or else the usual result: never a crash or a leak.
#ifndef TESTS_SUPPORT_EACH_FAILURE_H
#define TESTS_SUPPORT_EACH_FAILURE_H

#include "base/memory.h"
#include "support/models.h"

// What a call leaves here is released for it.
typedef struct {
    const char *json;
    mere_model *model, *made;
    mere_state *state, *made_state;
    void *bytes;
    double result[8192];
} workspace;

typedef mere_status call(workspace *w);

// Fills `values`, and keeps to one thread so that the allocations come in the same order.
int set_up_failures(void **unused);

// Each try starts from a copy of the model, if there is one, and a state that has run a little.
void fail_each_with(call *tried, const char *json, const mere_model *model);

// It owns the model, which may be NULL.
#define fail_each(model, ...) fail_calls(model, (call *[]){__VA_ARGS__, NULL})
void fail_calls(mere_model *model, call *const *calls);

// ---- Data, models and calls that several tests use

enum { LONG = 600, SHORT = 40, WIDTH = 2, PIECES = 6 };
extern double values[(LONG + 1) * WIDTH];
extern const mere_series short_rows, pieces[PIECES];
extern const char plain[], spiking[];

mere_model *described(const char *json);
mere_model *fitted(const char *json);

mere_status run_made(workspace *w);
call save_and_load, export_code;

#endif
