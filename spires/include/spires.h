// The interface of the Spires library for spiking reservoirs, implemented by mere.
//
// With N neurons: W is N x N, W[i][j] being the weight from j to i, and the readout is outputs x N.
// Arrays are row-major, and a series has a row for each step. The caller owns every array that it
// passes, and none is used after the call. A call that fails changes nothing.
#ifndef SPIRES_H
#define SPIRES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct spires_reservoir spires_reservoir;

typedef enum {
    SPIRES_OK,
    SPIRES_ERR_INVALID_ARG,
    SPIRES_ERR_ALLOC,
    SPIRES_ERR_INTERNAL,  // a computation diverged
} spires_status;

typedef enum {
    SPIRES_CONN_RANDOM,
    SPIRES_CONN_SMALL_WORLD,
    SPIRES_CONN_SCALE_FREE,
} spires_connectivity_type;

// Each with its neuron_params. A T_mem of 0 or less selects the default.
typedef enum {
    SPIRES_NEURON_LIF_DISCRETE,    // V_0, V_th, leak_rate, bias
    SPIRES_NEURON_LIF_BIO,         // V_0, V_th, tau, bias
    SPIRES_NEURON_FLIF_CAPUTO,     // C_m, g_l, V_l, V_th, V_reset, V_peak, alpha, t_ref, T_mem
    SPIRES_NEURON_FLIF_GL,         // V_th, V_reset, V_rest, tau_m, alpha, T_mem, bias, t_ref
    SPIRES_NEURON_FLIF_DIFFUSIVE,  // V_th, V_reset, V_rest, tau_m, alpha, T_mem, bias
    SPIRES_NEURON_LIF_POWERLAW_REFRACTORY = SPIRES_NEURON_FLIF_DIFFUSIVE,
} spires_neuron_type;

// Each with its synapse_params, and the values that NULL stands for.
typedef enum {
    SPIRES_SYNAPSE_SIMPLE,
    SPIRES_SYNAPSE_PSC_HOMOGENEOUS,      // tau_syn = 1
    SPIRES_SYNAPSE_PSC_HETEROGENEOUS,    // tau_min = 1, tau_max = 1
    SPIRES_SYNAPSE_FRACTIONAL,           // alpha = 1, tau_syn = 1, T_mem = 10
    SPIRES_SYNAPSE_FRACTIONAL_MULTIEXP,  // alpha = 0.5, tau_syn = 1, tau_min = 1, tau_max = 20, K =
                                         // 8
} spires_synapse_type;

// Both give the same storage and the same results.
typedef enum { SPIRES_SYNAPSE_SPARSE, SPIRES_SYNAPSE_DENSE } spires_synapse_backend;

// Whether each weight has its own sign, or all weights from a neuron share one (Dale's law).
typedef enum { SPIRES_EI_PER_SYNAPSE, SPIRES_EI_PER_NEURON } spires_ei_mode;

// STDP needs SPIRES_EI_PER_NEURON and any synapse but the heterogeneous. Its plasticity_params are
// tau_plus, tau_minus, lambda, alpha, mu_plus, mu_minus, tau, eta, rho_0, w_max.
typedef enum { SPIRES_PLASTICITY_NONE, SPIRES_PLASTICITY_STDP } spires_plasticity_type;

typedef struct {
    size_t num_neurons, num_inputs, num_outputs;
    double spectral_radius;
    double ei_ratio;  // the chance that a weight is positive
    double input_strength;
    double connectivity;  // the share of possible connections that exist
    double dt;            // a step is 1 / dt micro steps, which must be a whole number
    spires_connectivity_type connectivity_type;
    spires_neuron_type neuron_type;
    double *neuron_params;
    spires_synapse_type synapse_type;
    spires_synapse_backend synapse_backend;
    spires_ei_mode ei_mode;
    spires_plasticity_type plasticity_type;
    double *plasticity_params;
    double *synapse_params;
    uint64_t seed;    // the same seed gives the same reservoir; 0 is a seed like any other
    int use_washout;  // if set, training does not learn from the first `washout` steps
    size_t washout;
} spires_reservoir_config;

// ---- Making and running

// A seed that differs from call to call.
uint64_t spires_random_seed(void);

spires_status spires_reservoir_create(const spires_reservoir_config *config,
                                      spires_reservoir **reservoir);
void spires_reservoir_destroy(spires_reservoir *reservoir);

// Restores the whole initial state, and keeps all weights.
spires_status spires_reservoir_reset(spires_reservoir *reservoir);

// Feeds one row; NULL stands for zeros.
spires_status spires_step(spires_reservoir *reservoir, const double *input);

// The readout times the present voltages.
spires_status spires_compute_output(spires_reservoir *reservoir, double *output);

// These go on from the present state and give rows x outputs. Here and below, a returned array is
// the caller's to free, and NULL means failure.
double *spires_run(spires_reservoir *reservoir, const double *inputs, size_t rows);
spires_status spires_run_into(spires_reservoir *reservoir, const double *inputs, size_t rows,
                              double *outputs);

// ---- Training the readout, which has no bias

// These two reset first, and leave the state at the end of the series. For recursive least squares,
// `delta` is the initial penalty and `lambda`, above 0 and at most 1, the forgetting factor.
spires_status spires_train_ridge(spires_reservoir *reservoir, const double *inputs,
                                 const double *targets, size_t rows, double lambda);
spires_status spires_train_rls(spires_reservoir *reservoir, const double *inputs,
                               const double *targets, size_t rows, double delta, double lambda);

// One update by the delta rule, for the present voltages. It does not step.
spires_status spires_train_online(spires_reservoir *reservoir, const double *target, double rate);

// ---- Coarse-graining

// Makes a smaller reservoir by merging neurons that a weight above the threshold joins. It inherits
// the state, but not STDP. Its readout is fitted to the original's outputs on the inputs that the
// original was trained on, of which a reservoir keeps a bounded number.
spires_status spires_coarse_grain(const spires_reservoir *reservoir, double weight_threshold,
                                  spires_reservoir **smaller);

// The same, but a group takes the sum of its members' readout weights, which is seldom any good.
spires_status spires_coarse_grain_summed(const spires_reservoir *reservoir, double weight_threshold,
                                         spires_reservoir **smaller);

// ---- Looking inside

double *spires_copy_reservoir_state(spires_reservoir *reservoir);
spires_status spires_read_reservoir_state(spires_reservoir *reservoir, double *voltages);

// 1 for each neuron that fired in the last micro step, else 0. With dt < 1 that is only some
// spikes.
spires_status spires_read_spike_state(spires_reservoir *reservoir, double *flags);

double *spires_copy_weights(const spires_reservoir *reservoir);
spires_status spires_read_weights(const spires_reservoir *reservoir, double *weights);
double *spires_copy_readout(const spires_reservoir *reservoir);
spires_status spires_read_readout(const spires_reservoir *reservoir, double *weights);

// These give 0 for NULL.
size_t spires_num_neurons(const spires_reservoir *reservoir);
size_t spires_num_inputs(const spires_reservoir *reservoir);
size_t spires_num_outputs(const spires_reservoir *reservoir);

// ---- The optimiser

enum spires_metric_kind { SPIRES_METRIC_AUROC, SPIRES_METRIC_AUPRC };

struct spires_opt_budget {
    double data_fraction;
    int num_seeds;
    double time_limit_sec;  // 0 for none
    int _reserved_i0;
    double _reserved_d0;
};

struct spires_opt_score {
    double lambda_var, lambda_cost;
    int metric, _reserved_i0;
};

struct spires_opt_result {
    spires_reservoir_config best_config;
    double best_log10_ridge, best_score, metric_mean, metric_std;
};

// Searches the size, topology, spectral_radius, input_strength, connectivity, ei_ratio, ridge
// penalty and, for a fractional neuron, alpha. Each budget in turn gets 48 trials or its time
// limit, and starts from the best so far. A trial trains on the first data_fraction of the rows,
// resets, and takes 1 / (1 + MSE) on the rest, whatever `metric` says, for the seeds from the
// base's on. It scores mean - lambda_var std - lambda_cost connections / 1e7.
//
// best_config shares the base's arrays, so on success the best alpha is written into the base's
// neuron_params. It gives 0, -1 for a bad argument or if nothing was feasible, or -2 for no memory.
int spires_optimize(const spires_reservoir_config *base_config,
                    const struct spires_opt_budget *budgets, int num_budgets,
                    const struct spires_opt_score *score, struct spires_opt_result *out,
                    const double *inputs, const double *targets, size_t rows);

// ---- Additions, which Spires itself lacks

// As spires_reservoir_create, but refuses parameter arrays that are shorter than the types need.
spires_status spires_reservoir_create_sized(const spires_reservoir_config *config,
                                            size_t neuron_param_count, size_t synapse_param_count,
                                            size_t plasticity_param_count,
                                            spires_reservoir **reservoir);

// How often each neuron fired in all the micro steps of the last step.
spires_status spires_read_spike_counts(spires_reservoir *reservoir, double *counts);

// Describes this thread's latest failure.
const char *spires_last_error(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
