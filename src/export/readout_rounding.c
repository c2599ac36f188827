// Ridge regression, and then Babai's nearest-plane rounding, in which each weight makes up for the
// rounding of those after it (as in GPTQ, Frantar et al. 2023). The penalty pulls either towards
// zero, which cures large weights that cancel, or towards the model's own weights, which suits few
// rows. Held-out rows choose.
#include "export/readout_rounding.h"

#include "base/threads.h"
#include "export/machine.h"
#include "linalg/dense.h"
#include "linalg/symmetric.h"

#include <string.h>

enum { MOST_FEATURES = 2500, MOST_VALUES = 1 << 23, LEAST_ROWS = 20, HELD_OUT_EVERY = 5 };

// Penalties for each row, as powers of 10. The features' own rounding has a variance of 1 / 12.
enum { LEAST_POWER = -1, GREATEST_POWER = 7 };

typedef struct {
    double *features, *targets;
    size_t count;
} sample;

typedef struct {
    const mere_code *code;
    size_t width, outputs;
    size_t seen, every, room;
    sample parts[2];  // to fit, and held out
    double *means;    // of the first part's features and then its targets, taken from both parts
    double *gram, *factor, *cross, *own, *exact, *whole, *predicted;
    double *memory;
} problem;

static void take_row(void *context, const mere_machine *machine, const double *targets,
                     const double *outputs) {
    (void)outputs;
    problem *p = context;
    const size_t index = p->seen++;
    sample *part = &p->parts[index / p->every % HELD_OUT_EVERY == HELD_OUT_EVERY - 1];
    if (index % p->every != 0 || part->count == p->room) {
        return;
    }
    const double *scaling = p->code->model->output_scaling;
    for (size_t j = 0; j < p->width; j++) {
        part->features[part->count * p->width + j] =
            mere_machine_value(machine, p->code->features, j);
    }
    for (size_t m = 0; m < p->outputs; m++) {
        part->targets[part->count * p->outputs + m] =
            scaling ? (targets[m] - scaling[m]) / scaling[p->outputs + m] : targets[m];
    }
    part->count++;
}

static mere_status allocate(problem *p, const mere_rows *rows) {
    const size_t most = mere_takes_sequences(p->code->model) ? rows->count : mere_rows_total(rows);
    p->every = mere_max(mere_divide_up(mere_times(most, p->width + p->outputs), MOST_VALUES), 1);
    p->room = most / p->every + 1;
    const size_t weights = p->width * p->outputs;
    const struct {
        double **array;
        size_t count;
    } arrays[] = {{&p->parts[0].features, p->room * p->width},
                  {&p->parts[1].features, (p->room / HELD_OUT_EVERY + 1) * p->width},
                  {&p->parts[0].targets, p->room * p->outputs},
                  {&p->parts[1].targets, p->room * p->outputs},
                  {&p->predicted, p->room * p->outputs},
                  {&p->means, p->width + p->outputs},
                  {&p->gram, p->width * p->width},
                  {&p->factor, p->width * p->width},
                  {&p->cross, weights},
                  {&p->own, weights},
                  {&p->exact, weights},
                  {&p->whole, weights}};
    size_t total = 0;
    for (size_t k = 0; k < MERE_LENGTH(arrays); k++) {
        total += arrays[k].count;
    }
    double *next = p->memory = mere_alloc(total, sizeof *next);
    for (size_t k = 0; next && k < MERE_LENGTH(arrays); next += arrays[k++].count) {
        *arrays[k].array = next;
    }
    return p->memory ? MERE_OK : MERE_ENOMEM;
}

static void centre(double *fitted, size_t fitted_count, double *held, size_t held_count,
                   size_t width, double *means) {
    for (size_t k = 0; k < fitted_count * width; k++) {
        means[k % width] += fitted[k] / (double)fitted_count;
    }
    for (size_t k = 0; k < fitted_count * width; k++) {
        fitted[k] -= means[k % width];
    }
    for (size_t k = 0; k < held_count * width; k++) {
        held[k] -= means[k % width];
    }
}

static void form_equations(problem *p) {
    const sample *fitted = &p->parts[0];
    const sample *held = &p->parts[1];
    centre(fitted->features, fitted->count, held->features, held->count, p->width, p->means);
    centre(fitted->targets, fitted->count, held->targets, held->count, p->outputs,
           p->means + p->width);
    mere_gram_add(p->width, p->width, fitted->count, fitted->features, p->gram);
    mere_dense_product(MERE_AT_B, p->outputs, p->width, fitted->count, fitted->targets,
                       fitted->features, p->cross);
    const mere_matrix *own = mere_spec_held(p->code->model->readout->spec, "weights");
    for (size_t m = 0; m < p->outputs; m++) {
        for (size_t k = mere_row_start(own, m); k < mere_row_start(own, m + 1); k++) {
            const size_t j = mere_column_of(own, m, k);
            p->own[m * p->width + j] = own->values[k] * p->code->feature_units[j];
        }
    }
}

// The least unit for some weights.
static double unit_of(const problem *p, const double *weights) {
    double greatest = 0;
    double row_sum = 0;
    for (size_t m = 0; m < p->outputs; m++) {
        double sum = 0;
        for (const double *w = weights + m * p->width; w < weights + (m + 1) * p->width; w++) {
            greatest = fmax(greatest, fabs(*w));
            sum += fabs(*w);
        }
        row_sum = fmax(row_sum, sum);
    }
    return mere_weight_unit(p->code->program.precision, greatest, row_sum);
}

// Rounds p->exact into p->whole, and gives the unit. `factor` is Cholesky's, or NULL for plain
// rounding.
static double round_weights(const problem *p, const double *factor) {
    const double unit = unit_of(p, p->exact);
    const double most = mere_greatest_weight(p->code->program.precision);
    for (size_t m = 0; m < p->outputs; m++) {
        const double *exact = p->exact + m * p->width;
        double *whole = p->whole + m * p->width;
        for (size_t i = p->width; i-- > 0;) {
            double owed = 0;
            for (size_t j = i + 1; factor && j < p->width; j++) {
                owed += factor[i * p->width + j] * (exact[j] - whole[j]);
            }
            const double wanted = exact[i] + (factor ? owed / factor[i * p->width + i] : 0);
            whole[i] = unit * fmin(fmax(round(wanted / unit), -most), most);
        }
    }
    return unit;
}

// Infinite for weights whose sums could overflow. mere_weight_unit leaves them twice the room.
static double held_out_error(const problem *p, double unit) {
    const sample *held = &p->parts[1];
    mere_dense_product(MERE_A_BT, held->count, p->outputs, p->width, held->features, p->whole,
                       p->predicted);
    double error = 0;
    for (size_t k = 0; k < held->count * p->outputs; k++) {
        error += pow(p->predicted[k] - held->targets[k], 2);
    }
    return unit > 0 && unit_of(p, p->whole) <= 2 * unit ? error : INFINITY;
}

static mere_status keep(const problem *p, double unit, mere_rounded_readout *readout) {
    if (!readout->weights) {
        readout->weights = mere_matrix_dense(p->outputs, p->width);
        readout->bias = mere_alloc(p->outputs, sizeof *readout->bias);
        MERE_TRY(readout->weights && readout->bias ? MERE_OK : MERE_ENOMEM);
    }
    readout->unit = unit;
    for (size_t m = 0; m < p->outputs; m++) {
        readout->bias[m] = p->means[p->width + m];
        for (size_t j = 0, k = m * p->width; j < p->width; j++, k++) {
            const double feature_unit = p->code->feature_units[j];
            readout->weights->values[k] = feature_unit > 0 ? p->whole[k] / feature_unit : 0;
            readout->bias[m] -= p->whole[k] * p->means[j];
        }
    }
    return MERE_OK;
}

static mere_status offer(const problem *p, const double *factor, double *least,
                         mere_rounded_readout *readout) {
    const double unit = round_weights(p, factor);
    const double error = held_out_error(p, unit);
    if (!(error < *least)) {
        return MERE_OK;
    }
    *least = error;
    return keep(p, unit, readout);
}

static mere_status search(const problem *p, const mere_progress *progress,
                          mere_rounded_readout *readout) {
    const size_t weights = p->width * p->outputs;
    double least = INFINITY;
    memcpy(p->exact, p->own, weights * sizeof(double));
    MERE_TRY(offer(p, NULL, &least, readout));
    for (int power = LEAST_POWER; power <= GREATEST_POWER; power++) {
        const double done = (double)(power - LEAST_POWER) / (GREATEST_POWER - LEAST_POWER + 1);
        MERE_TRY(mere_report(progress, "rounding the readout", done));
        const double penalty = (double)p->parts[0].count * pow(10, power);
        memcpy(p->factor, p->gram, p->width * p->width * sizeof(double));
        memcpy(p->exact, p->cross, weights * sizeof(double));
        MERE_TRY(mere_symmetric_solve(p->width, p->factor, penalty, p->outputs, p->exact));
        MERE_TRY(offer(p, p->factor, &least, readout));
        for (size_t k = 0; k < weights; k++) {
            p->exact[k] = p->cross[k] + penalty * p->own[k];
        }
        MERE_TRY(mere_symmetric_solve_again(p->width, p->factor, p->outputs, p->exact));
        MERE_TRY(offer(p, p->factor, &least, readout));
    }
    return MERE_OK;
}

mere_status mere_round_readout(const mere_code *code, const mere_rows *rows,
                               const mere_progress *progress, mere_rounded_readout *readout) {
    problem p = {.code = code, .width = code->model->features, .outputs = code->model->outputs};
    if (p.width > MOST_FEATURES) {
        return MERE_OK;
    }
    const mere_watcher watcher = {take_row, NULL, &p, progress, mere_code_sampling(code, rows)};
    mere_status status = allocate(&p, rows);
    status = status == MERE_OK ? mere_code_run(code, rows, &watcher) : status;
    if (status == MERE_OK && p.parts[0].count >= LEAST_ROWS) {
        form_equations(&p);
        status = search(&p, progress, readout);
    }
    free(p.memory);
    return status;
}
