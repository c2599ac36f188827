// A model's circuit, run over the pieces of a lesson side by side.
#ifndef MERE_SHRINK_COURSE_H
#define MERE_SHRINK_COURSE_H

#include "layers/trace.h"
#include "shrink/lesson.h"

typedef struct {
    const mere_tracer *tracer;
    const mere_lesson *lesson;
    mere_target target;
    size_t features;
    double *factors;  // on each feature, after which all are penalised alike

    uint32_t *given_nodes;
    size_t given_count;
    double *given;   // a row of their values for each step, piece after piece
    size_t *starts;  // each piece's first step, and then the number of steps

    int workers;
    size_t room;  // reals for each worker
    double *rooms;
} mere_course;

// `tracer` is that of the model, and must not be blocked. Release the course even after a failure.
mere_status mere_course_init(mere_course *course, const mere_model *model,
                             const mere_tracer *tracer, const mere_lesson *lesson);
void mere_course_release(mere_course *course);

// The root mean square of the index-th given node.
double mere_course_size_of(const mere_course *course, size_t index);

// Where a piece's first step is on a tape, in floats; past the last piece, the tape's length. Each
// piece is preceded by zeros for the longest lag.
static inline size_t mere_tape_start(const mere_course *course, size_t piece) {
    const mere_circuit *circuit = &course->tracer->circuit;
    return (course->starts[piece] + (piece + 1) * circuit->longest_lag) * 2 * circuit->node_count;
}

// Writes the features of each scored row, times their factors. `tape` may be NULL.
void mere_course_run(const mere_course *course, double *features, float *tape);

#endif
