// Random reservoirs with a particular spectrum or geometry.
#include "base/memory.h"
#include "linalg/orthogonal.h"
#include "weights/edges.h"
#include "weights/recipe.h"

static mere_status draw_orthogonal(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                                   mere_matrix **matrix) {
    *matrix = mere_matrix_dense(n, cols);
    MERE_TRY(*matrix ? mere_random_orthogonal(n, &draw->random, draw->progress, (*matrix)->values)
                     : MERE_ENOMEM);
    mere_scale_entries(*matrix, ((const mere_orthogonal_options *)spec->options)->radius);
    return MERE_OK;
}

static const mere_option orthogonal_options[] = {{MERE_UNIT_RADIUS(orthogonal)}, {0}};
const mere_weights_ops mere_orthogonal_ops = {
    MERE_INITIALISER(orthogonal, .help = "a uniformly random orthogonal matrix"), .square = true,
    .dense = true, .scales_itself = true};

static mere_status draw_wigner(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                               mere_matrix **matrix) {
    const mere_wigner_options *given = spec->options;
    const double unit = 1 / sqrt((double)n);
    *matrix = mere_matrix_dense(n, cols);
    for (size_t i = 0; *matrix && i < n; i++) {
        double *values = (*matrix)->values;
        for (size_t j = 0; j <= i; j++) {
            const double deviation = unit * (j < i ? given->scale : given->diagonal_scale);
            values[i * n + j] = values[j * n + i] = deviation * mere_random_normal(&draw->random);
        }
    }
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static const mere_option wigner_options[] = {
    {MERE_OPTION(wigner, scale, MERE_REAL), .fallback = 1, MERE_NOT_NEGATIVE,
     .help = "the entries' deviation times the root of the size; the radius nears twice this"},
    {MERE_OPTION(wigner, diagonal_scale, MERE_REAL), .fallback = 0.5, MERE_NOT_NEGATIVE,
     .help = "the same for the diagonal"},
    {MERE_OPTIONAL_RADIUS(wigner)},
    {0},
};
const mere_weights_ops mere_wigner_ops = {
    MERE_INITIALISER(wigner, .help = "symmetric, with normal entries (Verzelli 2022)"),
    .square = true, .dense = true};

static int compare_reals(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Rotates two different random lines of a dense matrix, and returns how many zeros that fills.
static size_t rotate_pair(double *lines, size_t n, mere_drawing *draw) {
    const size_t first = mere_random_below(&draw->random, n);
    double *a = lines + first * n;
    double *b = lines + (first + 1 + mere_random_below(&draw->random, n - 1)) % n * n;
    const double angle = mere_random_between(&draw->random, -1, 1);
    const double cosine = cos(angle);
    const double sine = sin(angle);
    size_t filled = 0;
    for (size_t k = 0; k < n; k++) {
        const double x = a[k];
        filled += (x == 0) != (b[k] == 0);
        a[k] = cosine * x + sine * b[k];
        b[k] = cosine * b[k] - sine * x;
    }
    return filled;
}

static mere_status draw_pseudo_svd(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                                   mere_matrix **matrix) {
    const mere_pseudo_svd_options *given = spec->options;
    double *columns = mere_alloc(mere_times(n, cols + 1), sizeof *columns);
    if (!columns) {
        return MERE_ENOMEM;
    }
    double *singular = columns + n * n;
    for (size_t i = 0; i < n; i++) {
        singular[i] = 1 - mere_random_unit(&draw->random);
    }
    if (given->sorted) {
        qsort(singular, n, sizeof *singular, compare_reals);
        singular[n - 1] = 1;
    }
    for (size_t i = 0; i < n; i++) {
        columns[i * n + i] = singular[i];
    }
    for (size_t filled = n; n > 1 && (double)filled < given->density * (double)(n * n);) {
        filled += rotate_pair(columns, n, draw);
    }
    mere_edges edges = {0};
    for (size_t k = 0; k < n * n; k++) {
        if (columns[k] != 0) {
            mere_edges_add(&edges, k % n, k / n, given->largest * columns[k]);
        }
    }
    free(columns);
    *matrix = mere_edges_finish(&edges, n, n);
    return *matrix ? MERE_OK : MERE_ENOMEM;
}

static const mere_option pseudo_svd_options[] = {
    {MERE_OPTION(pseudo_svd, largest, MERE_REAL), .fallback = 1, MERE_POSITIVE,
     .help = "the bound on the singular values"},
    {MERE_OPTION(pseudo_svd, density, MERE_REAL), .fallback = 0.1, MERE_SHARE,
     .help = "rotations go on until this share of the entries is not zero"},
    {MERE_OPTION(pseudo_svd, sorted, MERE_FLAG), .fallback = true,
     .help = "the singular values rise, and the last equals the bound"},
    {0},
};
const mere_weights_ops mere_pseudo_svd_ops = {
    MERE_INITIALISER(pseudo_svd, .help = "chosen singular values, mixed by rotations (Yang 2018)"),
    .square = true};

// in the Poincare disc
typedef struct {
    double x, y;
    double room;  // 1 - x^2 - y^2
} point;

// Keeps in `far` and `columns` the `degree` nearest others, with the cosh of their distances.
static void find_nearest(const point *points, size_t n, size_t i, size_t degree, double *far,
                         uint32_t *columns) {
    for (size_t j = 0, kept = 0; j < n; j++) {
        const double dx = points[i].x - points[j].x;
        const double dy = points[i].y - points[j].y;
        const double distance = 1 + 2 * (dx * dx + dy * dy) / (points[i].room * points[j].room);
        if (j == i || (kept == degree && distance >= far[kept - 1])) {
            continue;
        }
        kept += kept < degree;
        size_t place = kept - 1;
        // the order matters only where some must go
        for (; degree < n - 1 && place > 0 && far[place - 1] > distance; place--) {
            far[place] = far[place - 1];
            columns[place] = columns[place - 1];
        }
        far[place] = distance;
        columns[place] = (uint32_t)j;
    }
}

static mere_status draw_hyperbolic(const mere_spec *spec, size_t n, size_t cols, mere_drawing *draw,
                                   mere_matrix **matrix) {
    const mere_hyperbolic_options *given = spec->options;
    const size_t degree = given->degree ? mere_min(given->degree, n - 1) : n - 1;
    point *points = mere_alloc(n, sizeof *points);
    mere_matrix *near = *matrix = points ? mere_matrix_sparse(n, cols, n * degree) : NULL;
    for (size_t i = 0; near && i < n; i++) {
        const double length = tanh(mere_random_unit(&draw->random) * atanh(0.99));
        const double angle = 2 * M_PI * mere_random_unit(&draw->random);
        points[i] = (point){length * cos(angle), length * sin(angle), 1 - length * length};
    }
    for (size_t i = 0; near && i < n; i++) {
        find_nearest(points, n, i, degree, near->values + i * degree, near->columns + i * degree);
        near->starts[i + 1] = (i + 1) * degree;
    }
    for (size_t k = 0; near && k < n * degree; k++) {
        near->values[k] = exp(-acosh(near->values[k]) / given->sigma);
    }
    free(points);
    return near ? MERE_OK : MERE_ENOMEM;
}

static const mere_option hyperbolic_options[] = {
    {MERE_UNIT_RADIUS(hyperbolic)},
    {MERE_OPTION(hyperbolic, sigma, MERE_REAL), .fallback = 1, MERE_POSITIVE,
     .help = "the distance over which a weight falls by a factor of e"},
    {MERE_OPTION(hyperbolic, degree, MERE_COUNT), .optional = true, .min = 1,
     .max = MERE_MOST_WIDTH, .help = "how many nearest neurons feed each; all if absent"},
    {0},
};
const mere_weights_ops mere_hyperbolic_ops = {
    MERE_INITIALISER(hyperbolic, .help = "weights that fall with hyperbolic distance (Singh 2025)"),
    .square = true};
