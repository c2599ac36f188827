// Lines and cycles: reservoirs made of a few diagonal stripes.
#include "base/memory.h"
#include "weights/edges.h"
#include "weights/recipe.h"

// Entry e lies at (row + e step, column + e step), wrapping round. A stripe overwrites earlier
// ones.
typedef struct {
    const mere_spec *weights;  // NULL for no stripe
    size_t count, row, column, step;
    bool mirrored;     // the transposed places get the same weights
    bool last_turned;  // the last entry goes to its transposed place instead
} stripe;

static mere_status lay(stripe line, size_t n, mere_drawing *draw, mere_edges *edges) {
    mere_matrix *weights = NULL;
    MERE_TRY(mere_draw_list(line.weights, line.count, draw, &weights));
    size_t i = line.row % n;
    size_t j = line.column % n;
    for (size_t e = 0; e < line.count; e++) {
        const bool turned = line.last_turned && e + 1 == line.count;
        if (!turned) {
            mere_edges_add(edges, i, j, weights->values[e]);
        }
        if (turned || line.mirrored) {
            mere_edges_add(edges, j, i, weights->values[e]);
        }
        i += i + line.step < n ? line.step : line.step - n;
        j += j + line.step < n ? line.step : line.step - n;
    }
    mere_matrix_free(weights);
    return MERE_OK;
}

enum { MOST_STRIPES = 4 };

static mere_status wire(const stripe stripes[MOST_STRIPES], size_t n, mere_drawing *draw,
                        mere_matrix **matrix) {
    mere_edges edges = {0};
    mere_status status = MERE_OK;
    for (size_t s = 0; status == MERE_OK && s < MOST_STRIPES; s++) {
        status = stripes[s].weights ? lay(stripes[s], n, draw, &edges) : MERE_OK;
    }
    *matrix = mere_edges_finish(&edges, n, n);
    return *matrix ? status : MERE_ENOMEM;
}

static mere_status check_reach(const char *option, size_t reach, size_t n) {
    return reach < n ? MERE_OK
                     : mere_fail(MERE_EINVAL, "a \"%s\" of %zu needs more than %zu neurons", option,
                                 reach, n);
}

// The options of any recipe; those that it lacks are zero.
typedef struct {
    const mere_spec *weight, *back, *self, *jump;
    size_t shift, back_shift, jump_size;
} wiring;

static wiring wiring_of(const mere_spec *spec) {
    return (wiring){mere_weights_option(spec, "weight"), mere_weights_option(spec, "back"),
                    mere_weights_option(spec, "self"),   mere_weights_option(spec, "jump"),
                    mere_count_option(spec, "shift"),    mere_count_option(spec, "back_shift"),
                    mere_count_option(spec, "jump_size")};
}

static mere_status draw_line(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                             mere_matrix **matrix) {
    const wiring given = wiring_of(spec);
    MERE_TRY(check_reach("shift", given.shift, n));
    MERE_TRY(check_reach("back_shift", given.back_shift, n));
    const stripe stripes[MOST_STRIPES] = {
        {given.self, cols, .step = 1},
        {given.weight, n - given.shift, .row = given.shift, .step = 1},
        {given.back, n - given.back_shift, .column = given.back_shift, .step = 1},
    };
    return wire(stripes, n, draw, matrix);
}

static mere_status draw_cycle(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                              mere_matrix **matrix) {
    const wiring given = wiring_of(spec);
    const size_t size = given.jump_size;
    MERE_TRY(check_reach("jump_size", size, n));
    const stripe stripes[MOST_STRIPES] = {
        {given.self, cols, .step = 1},
        {given.weight, n, .row = 1, .step = 1},
        {given.back, n, .row = n - 1, .step = 1},
        {given.jump, size ? n / size : 0, .row = size, .step = size, .mirrored = true},
    };
    return wire(stripes, n, draw, matrix);
}

static mere_status draw_crossed_cycles(const mere_spec *spec, size_t n, size_t cols,
                                       mere_drawing *draw, mere_matrix **matrix) {
    const wiring given = wiring_of(spec);
    const stripe stripes[MOST_STRIPES] = {
        {given.weight, n, .row = 1, .step = 1, .last_turned = true},
        {given.back, cols, .column = 1, .step = 1, .last_turned = true},
    };
    return wire(stripes, n, draw, matrix);
}

static mere_status draw_alternating_cycle(const mere_spec *spec, size_t n, size_t cols,
                                          mere_drawing *draw, mere_matrix **matrix) {
    const wiring given = wiring_of(spec);
    const stripe stripes[MOST_STRIPES] = {
        {given.weight, cols, .row = 1, .step = 1},
        {given.self, mere_divide_up(n, 2), .step = 2},
        {given.back, n / 2, .column = 1, .step = 2},
    };
    return wire(stripes, n, draw, matrix);
}

static mere_status draw_diagonal(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                                 mere_matrix **matrix) {
    const mere_diagonal_options *given = spec->options;
    return wire((stripe[MOST_STRIPES]){{given->weight, cols, .step = 1}}, n, draw, matrix);
}

#define WEIGHTS(kind, field, text)                                                                 \
    MERE_OPTION(kind, field, MERE_WEIGHTS), .fallback_spec = mere_one_tenth, .help = (text)
#define REACH(kind, field, usual, text)                                                            \
    MERE_OPTION(kind, field, MERE_COUNT), .fallback = (usual), .min = 1, .max = MERE_MOST_WIDTH,   \
                                          .help = (text)
#define BACK(kind) WEIGHTS(kind, back, "the weights that lead backwards")
#define SELF(kind) WEIGHTS(kind, self, "the weights from neurons to themselves")
#define SHIFT(kind, usual) REACH(kind, shift, usual, "how many places ahead each neuron feeds")
#define BACK_SHIFT(kind, usual)                                                                    \
    REACH(kind, back_shift, usual, "how many places behind each neuron feeds")

// A recipe is a way to draw, and the options after "weight" that it has.
#define RECIPE(name, how, text, ...)                                                               \
    static const mere_option name##_options[] = {                                                  \
        {WEIGHTS(name, weight, "the weights that lead forwards")}, __VA_ARGS__, {0}};              \
    const mere_weights_ops mere_##name##_ops = {                                                   \
        .kind = {MERE_KIND(name, MERE_FAMILY_WEIGHTS, name##_options), .help = (text)},            \
        .square = true,                                                                            \
        .draw = (how)}

RECIPE(delay_line, draw_line, "each neuron feeds the next (Rodan and Tino 2011)",
       {SHIFT(delay_line, 1)});
RECIPE(delay_line_backward, draw_line, "a line that runs both ways (Rodan and Tino 2011)",
       {BACK(delay_line_backward)}, {SHIFT(delay_line_backward, 1)},
       {BACK_SHIFT(delay_line_backward, 1)}, {MERE_OPTIONAL_RADIUS(delay_line_backward)});
RECIPE(self_loop_delay_line_backward, draw_line,
       "a line with self-loops and longer links back (Elsarraj 2019)",
       {BACK(self_loop_delay_line_backward)}, {SELF(self_loop_delay_line_backward)},
       {SHIFT(self_loop_delay_line_backward, 1)}, {BACK_SHIFT(self_loop_delay_line_backward, 2)},
       {MERE_OPTIONAL_RADIUS(self_loop_delay_line_backward)});
RECIPE(self_loop_forward, draw_line, "self-loops and links two places ahead (Elsarraj 2019)",
       {SELF(self_loop_forward)}, {SHIFT(self_loop_forward, 2)},
       {MERE_OPTIONAL_RADIUS(self_loop_forward)});
RECIPE(simple_cycle, draw_cycle, "a ring (Rodan and Tino 2011)",
       {MERE_OPTIONAL_RADIUS(simple_cycle)});
RECIPE(cycle_jumps, draw_cycle, "a ring with regular two-way jumps (Rodan and Tino 2012)",
       {WEIGHTS(cycle_jumps, jump, "the weights of the jumps")},
       {REACH(cycle_jumps, jump_size, 3, "the length of a jump")},
       {MERE_OPTIONAL_RADIUS(cycle_jumps)});
RECIPE(double_cycle, draw_crossed_cycles,
       "two opposite rings that swap weights where they close (Fu 2023)", {BACK(double_cycle)},
       {MERE_OPTIONAL_RADIUS(double_cycle)});
RECIPE(true_double_cycle, draw_cycle, "two opposite rings", {BACK(true_double_cycle)},
       {MERE_OPTIONAL_RADIUS(true_double_cycle)});
RECIPE(self_loop_cycle, draw_cycle, "a ring with self-loops (Elsarraj 2019)",
       {SELF(self_loop_cycle)}, {MERE_OPTIONAL_RADIUS(self_loop_cycle)});
RECIPE(self_loop_backward_cycle, draw_alternating_cycle,
       "a ring with a self-loop and a link back at every other neuron (Elsarraj 2019)",
       {BACK(self_loop_backward_cycle)}, {SELF(self_loop_backward_cycle)},
       {MERE_OPTIONAL_RADIUS(self_loop_backward_cycle)});

static mere_spec *standard_normal(void) {
    return mere_normal(1);
}

static const mere_option diagonal_options[] = {
    {MERE_OPTION(diagonal, weight, MERE_WEIGHTS), .fallback_spec = standard_normal,
     .help = "the weights from neurons to themselves"},
    {MERE_OPTIONAL_RADIUS(diagonal)},
    {0},
};
const mere_weights_ops mere_diagonal_ops = {
    MERE_INITIALISER(diagonal, .help = "self-loops alone (Fette and Eggert 2005)"), .square = true};
