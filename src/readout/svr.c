// Fits a support-vector readout with LIBSVM, one regression for each output.
#include "readout/training.h"

#ifndef MERE_HAVE_LIBSVM

mere_status mere_train_svr(mere_model *model, const mere_training *training) {
    (void)model;
    (void)training;
    return mere_fail(MERE_EINVAL, "fitting an svr readout needs LIBSVM, and this mere was built "
                                  "without it: install it (libsvm-dev) and build mere again");
}

#else

#include "base/threads.h"
#include "linalg/dense.h"

#include <float.h>
#include <limits.h>
#include <string.h>
#include <svm.h>

enum { CACHE_MEGABYTES = 256 };

// LIBSVM takes the product of two rows a term at a time, so it is given the kernel of long rows
// ready made, while that takes no more than 400 MB.
enum { LEAST_TABULATED_FEATURES = 24, MOST_TABULATED_ROWS = 5000 };

typedef struct {
    mere_model *model;
    const mere_training *training;
    size_t rows;
    double *features;  // rows x features
    bool tabulated;
    size_t stride;           // of the nodes
    struct svm_node *nodes;  // each row's features, or its number and kernel; then an index of -1
    struct svm_problem problem;
    size_t *places;        // the row behind each of the problem's
    double *coefficients;  // outputs x rows
    mere_matrix *bias;
    double gamma;
} fitting;

static void list_features(const fitting *f) {
    const size_t width = f->model->features;
    for (size_t r = 0; r < f->rows; r++) {
        struct svm_node *row = f->nodes + r * f->stride;
        for (size_t j = 0; j < width; j++) {
            row[j] = (struct svm_node){(int)j + 1, f->features[r * width + j]};
        }
        row[width].index = -1;
    }
}

// Of two rows with this product, and this sum of their squared lengths.
static double kernel_of(const fitting *f, double product, double squares) {
    const mere_svr_options *given = f->model->readout->options;
    switch (given->kernel) {
    case MERE_KERNEL_RBF:
        return exp(-f->gamma * (squares - 2 * product));
    case MERE_KERNEL_POLYNOMIAL:
        return pow(f->gamma * product + given->offset, (double)given->degree);
    case MERE_KERNEL_SIGMOID:
        return tanh(f->gamma * product + given->offset);
    default:
        return product;
    }
}

// Takes a block of rows with all those up to its end, and fills in both sides of the diagonal.
static mere_status list_kernel(const fitting *f) {
    enum { BLOCK = 128 };
    const size_t width = f->model->features;
    double *squares = mere_alloc((1 + BLOCK) * f->rows, sizeof *squares);
    if (!squares) {
        return MERE_ENOMEM;
    }
    double *products = squares + f->rows;
    for (size_t first = 0; first < f->rows; first += BLOCK) {
        const size_t count = mere_min(BLOCK, f->rows - first);
        const size_t end = first + count;
        mere_dense_product(MERE_A_BT, end, count, width, f->features, f->features + first * width,
                           products);
        for (size_t r = first; r < end; r++) {
            squares[r] = products[r * count + r - first];
            f->nodes[r * f->stride] = (struct svm_node){0, (double)(r + 1)};
            f->nodes[r * f->stride + f->rows + 1].index = -1;
        }
#pragma omp parallel for num_threads(mere_workers_for(20.0 * (double)(end * count)))
        for (size_t j = 0; j < end; j++) {
            for (size_t r = mere_max(first, j); r < end; r++) {
                const double value =
                    kernel_of(f, products[j * count + r - first], squares[r] + squares[j]);
                f->nodes[r * f->stride + j + 1] = (struct svm_node){(int)j + 1, value};
                f->nodes[j * f->stride + r + 1] = (struct svm_node){(int)r + 1, value};
            }
        }
    }
    free(squares);
    return MERE_OK;
}

static double mean_square(const double *values, size_t count, size_t stride, bool centred,
                          double *mean) {
    *mean = 0;
    for (size_t r = 0; centred && r < count; r++) {
        *mean += (values[r * stride] - *mean) / (double)(r + 1);
    }
    double sum = 0;
    for (size_t r = 0; r < count; r++) {
        sum += (values[r * stride] - *mean) * (values[r * stride] - *mean);
    }
    return sum / (double)count;
}

static mere_status choose_gamma(fitting *f) {
    const mere_svr_options *given = f->model->readout->options;
    double length = 0;
    for (size_t j = 0; j < f->model->features; j++) {
        double mean = 0;
        length += mean_square(f->features + j, f->rows, f->model->features,
                              given->kernel == MERE_KERNEL_RBF, &mean);
    }
    // LIBSVM keeps the kernel's values in single precision
    if (!(length * (double)f->rows < FLT_MAX)) {
        return mere_fail(MERE_ENUMERIC, "svr: the features are too large; standardise the data");
    }
    f->gamma = given->gamma > 0 ? given->gamma : 1 / (length > DBL_MIN ? length : 1);
    return MERE_OK;
}

// Lists the rows that have this target, in the model's scaled units.
static void pose(fitting *f, size_t output) {
    const size_t outputs = f->model->outputs;
    const double *scaling = f->model->output_scaling;
    f->problem.l = 0;
    for (size_t s = 0, r = 0; s < f->training->count; s++) {
        for (size_t row = mere_training_first(f->training, s); row < f->training->series[s].rows;
             row++, r++) {
            const double y = mere_training_targets(f->training, outputs, s, row)[output];
            if (!isnan(y)) {
                const int k = f->problem.l++;
                f->places[k] = r;
                f->problem.x[k] = f->nodes + r * f->stride;
                f->problem.y[k] = scaling ? (y - scaling[output]) / scaling[outputs + output] : y;
            }
        }
    }
}

// For targets that are measured in `unit`.
static struct svm_parameter parameters(const fitting *f, double unit) {
    static const int kernels[] = {[MERE_KERNEL_RBF] = RBF,
                                  [MERE_KERNEL_LINEAR] = LINEAR,
                                  [MERE_KERNEL_POLYNOMIAL] = POLY,
                                  [MERE_KERNEL_SIGMOID] = SIGMOID};
    const mere_spec *spec = f->model->readout->spec;
    const mere_svr_options *given = spec->options;
    return (struct svm_parameter){.svm_type = mere_spec_has(spec, "nu") ? NU_SVR : EPSILON_SVR,
                                  .kernel_type =
                                      f->tabulated ? PRECOMPUTED : kernels[given->kernel],
                                  .degree = (int)given->degree,
                                  .gamma = f->gamma,
                                  .coef0 = given->offset,
                                  .cache_size = CACHE_MEGABYTES,
                                  .eps = given->tolerance,
                                  .C = mere_spec_has(spec, "cost") ? given->cost / unit : 1,
                                  .nu = given->nu,
                                  .p = mere_spec_has(spec, "epsilon") ? given->epsilon / unit : 0.1,
                                  .shrinking = 1};
}

static void say_nothing(const char *text) {
    (void)text;
}

static mere_status fit_output(fitting *f, size_t output) {
    MERE_TRY(mere_report(f->training->options.progress, "finding support vectors",
                         (double)output / (double)f->model->outputs));
    pose(f, output);
    if (f->problem.l == 0) {
        return mere_refuse_empty_target(output);
    }
    double mean = 0;
    const double deviation = sqrt(mean_square(f->problem.y, (size_t)f->problem.l, 1, true, &mean));
    if (!isfinite(deviation)) {
        return mere_fail(MERE_ENUMERIC, "svr: the targets are too large; standardise the data");
    }
    const double unit = deviation > 0 ? deviation : 1;
    for (int k = 0; k < f->problem.l; k++) {
        f->problem.y[k] = (f->problem.y[k] - mean) / unit;
    }
    const struct svm_parameter settings = parameters(f, unit);
    const char *objection = svm_check_parameter(&f->problem, &settings);
    if (objection) {
        return mere_fail(MERE_EINVAL, "svr: %s", objection);
    }
    // LIBSVM reports on standard output unless this setting, which the process shares, is changed
    svm_set_print_string_function(say_nothing);
    struct svm_model *fitted = svm_train(&f->problem, &settings);
    for (int k = 0; k < fitted->l; k++) {
        const size_t row = f->places[fitted->sv_indices[k] - 1];
        f->coefficients[output * f->rows + row] = unit * fitted->sv_coef[0][k];
    }
    f->bias->values[output] = mean - unit * fitted->rho[0];
    svm_free_and_destroy_model(&fitted);
    return isfinite(f->bias->values[output])
               ? MERE_OK
               : mere_fail(MERE_ENUMERIC, "svr: the kernel overflows; lower \"gamma\"");
}

// Keeps the rows that any output leans on, or the last if there are none.
static void take_support(const fitting *f, mere_matrix **vectors, mere_matrix **weights) {
    const size_t outputs = f->model->outputs;
    const size_t width = f->model->features;
    size_t count = 0;
    for (size_t r = 0; r < f->rows; r++) {
        bool used = count == 0 && r + 1 == f->rows;
        for (size_t m = 0; m < outputs; m++) {
            used |= f->coefficients[m * f->rows + r] != 0;
        }
        f->places[count] = r;
        count += used;
    }
    *vectors = mere_matrix_dense(count, width);
    *weights = mere_matrix_dense(outputs, count);
    for (size_t k = 0; *vectors && *weights && k < count; k++) {
        memcpy((*vectors)->values + k * width, f->features + f->places[k] * width,
               width * sizeof(double));
        for (size_t m = 0; m < outputs; m++) {
            (*weights)->values[m * count + k] = f->coefficients[m * f->rows + f->places[k]];
        }
    }
}

// With a linear kernel, each output's support vectors add up to one.
static void sum_support(const fitting *f, mere_matrix **vectors, mere_matrix **weights) {
    const size_t outputs = f->model->outputs;
    *vectors = mere_matrix_dense(outputs, f->model->features);
    *weights = mere_matrix_dense(outputs, outputs);
    if (*vectors && *weights) {
        mere_dense_product(MERE_A_B, outputs, f->model->features, f->rows, f->coefficients,
                           f->features, (*vectors)->values);
        for (size_t m = 0; m < outputs; m++) {
            (*weights)->values[m * outputs + m] = 1;
        }
    }
}

static mere_status install(const fitting *f) {
    static const char *const names[] = {"support_vectors", "weights", "bias", "chosen_gamma"};
    mere_layer *readout = f->model->readout;
    const bool linear = ((const mere_svr_options *)readout->options)->kernel == MERE_KERNEL_LINEAR;
    mere_matrix *held[] = {NULL, NULL, mere_matrix_share(f->bias),
                           mere_matrix_copy((mere_array){1, 1, &f->gamma, NULL, NULL})};
    (linear ? sum_support : take_support)(f, &held[0], &held[1]);
    mere_status status = MERE_OK;
    for (size_t i = 0; i < MERE_LENGTH(names); i++) {
        status = status == MERE_OK ? mere_spec_unset(readout->spec, names[i]) : status;
        const mere_status holding = mere_spec_hold(readout->spec, names[i], held[i]);
        status = status == MERE_OK ? holding : status;
    }
    return status == MERE_OK ? mere_layer_repack(readout) : status;
}

static mere_status fit(fitting *f) {
    mere_stream stream = mere_training_stream(f->training);
    stream.out = f->features;
    MERE_TRY(mere_stream_run(f->model, &stream));
    MERE_TRY(choose_gamma(f));
    if (f->tabulated) {
        MERE_TRY(list_kernel(f));
    } else {
        list_features(f);
    }
    for (size_t m = 0; m < f->model->outputs; m++) {
        MERE_TRY(fit_output(f, m));
    }
    return install(f);
}

mere_status mere_train_svr(mere_model *model, const mere_training *training) {
    size_t rows = 0;
    for (size_t s = 0; s < training->count; s++) {
        rows += training->series[s].rows - mere_training_first(training, s);
    }
    if (rows > INT_MAX / 2) {
        return mere_fail(MERE_EINVAL, "svr: LIBSVM takes up to %d rows", INT_MAX / 2);
    }
    // LIBSVM does not survive a failed allocation, so its share is checked here too
    const bool tabulated =
        model->features >= LEAST_TABULATED_FEATURES && rows <= MOST_TABULATED_ROWS;
    const size_t stride = tabulated ? rows + 2 : model->features + 1;
    const double per_row = 24.0 * (double)(model->features + model->outputs) +
                           16.0 * (double)(stride + model->outputs) + 256;
    const double cache = fmin(CACHE_MEGABYTES * 1048576.0, 4.0 * (double)rows * (double)rows);
    MERE_TRY(mere_require_memory((double)rows * per_row + cache, "the rows of an svr fit"));
    fitting f = {.model = model,
                 .training = training,
                 .rows = rows,
                 .features = mere_alloc(rows, model->features * sizeof(double)),
                 .tabulated = tabulated,
                 .stride = stride,
                 .nodes = mere_alloc_aligned(rows, stride * sizeof(struct svm_node)),
                 .problem = {.y = mere_alloc(rows, sizeof(double)),
                             .x = (struct svm_node **)mere_alloc(rows, sizeof(struct svm_node *))},
                 .places = mere_alloc(rows, sizeof(size_t)),
                 .coefficients = mere_alloc(rows, model->outputs * sizeof(double)),
                 .bias = mere_matrix_dense(model->outputs, 1)};
    const bool made =
        f.features && f.nodes && f.problem.y && f.problem.x && f.places && f.coefficients && f.bias;
    const mere_status status = made ? fit(&f) : MERE_ENOMEM;
    mere_matrix_free(f.bias);
    free(f.coefficients);
    free(f.places);
    free((void *)f.problem.x);
    free(f.problem.y);
    free(f.nodes);
    free(f.features);
    return status;
}

#endif
