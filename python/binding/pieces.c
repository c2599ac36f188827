// The states between the pieces of a long series, for mere.dask.
#include "internal/pieces.h"
#include "train.h"

FUNCTION(seek) {
    engine *self = NULL;
    size_t row = 0;
    call c;
    return none_if(PyArg_ParseTuple(args, "O&O&", as_engine, &self, as_size, &row) &&
                   call_enter(&c, &self->calls, CHANGES) &&
                   call_end(&c, mere_state_seek(self->model, self->state, row)));
}

FUNCTION(drive) {
    fitting fit;
    return none_if(begin_fitting(&fit, args, CHANGES) &&
                   end_fitting(&fit, mere_drive(fit.engine->model, fit.engine->state,
                                                fit.data.series, fit.options.progress)));
}

FUNCTION(states_meet) {
    engine *a = NULL, *b = NULL;
    call first, second;
    if (!PyArg_ParseTuple(args, "O&O&", as_engine, &a, as_engine, &b) ||
        !call_enter(&first, &a->calls, READS)) {
        return NULL;
    }
    const bool entered = call_enter(&second, &b->calls, READS);
    const bool meet = entered && mere_states_meet(a->model, a->state, b->state);
    if (entered) {
        call_end(&second, MERE_OK);
    }
    call_end(&first, MERE_OK);
    return entered ? PyBool_FromLong(meet) : NULL;
}

PyMethodDef pieces_functions[] = {ENTRY(seek), ENTRY(drive), ENTRY(states_meet), {0}};
