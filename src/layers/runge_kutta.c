#include "layers/runge_kutta.h"

const mere_tableau mere_tableaus[] = {
    [MERE_RK4] = {4, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}, {0.5, 0.5, 1}},
    [MERE_HEUN] = {2, {0.5, 0.5}, {1}},
    [MERE_EULER] = {1, {1}, {0}},
};
const char *const mere_method_names[] = {"rk4", "heun", "euler", NULL};

size_t mere_substeps(size_t given, double dt) {
    const double longest = 0.25;
    return given ? given : (size_t)ceil(dt / longest);
}
