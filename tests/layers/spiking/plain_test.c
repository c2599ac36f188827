// The layer against a plain implementation: dense weights, filters before them, whole sums.
#include "layers/spiking/rig.h"

#include <math.h>
#include <string.h>

enum { N = 19, MOST_TICKS = 1300 };

typedef struct {
    mere_spiking_options o;
    double dt;
    size_t tick;
    double *w, *w_in, *bias;
    double lag_weights[MOST_TICKS], synapse_weights[MOST_TICKS];
    double v[MOST_TICKS][N], x[MOST_TICKS][N];
    double s[N], held[N], plus[N], minus[N], inhibitory[N], trace[N];
    bool connected[N * N];
    size_t spikes;
} plain;

static void grunwald_weights(double order, double *g) {
    g[0] = 1;
    for (size_t k = 1; k < MOST_TICKS; k++) {
        g[k] = g[k - 1] * (1 - (order + 1) / (double)k);
    }
}

static double filtered(const plain *p, size_t j) {
    const size_t n = p->tick;
    const double before = p->x[n - 1][j];
    const double d = exp(-p->dt / p->o.synapse_tau);
    if (p->o.synapse != MERE_SYNAPSE_FRACTIONAL) {
        return p->o.synapse == MERE_SYNAPSE_SIMPLE
                   ? p->s[j]
                   : d * before + (p->o.synapse == MERE_SYNAPSE_JUMP ? 1 : 1 - d) * p->s[j];
    }
    double x = pow(p->dt, p->o.synapse_order) * (p->s[j] - before) / p->o.synapse_tau;
    for (size_t k = 1; k < n && k < (size_t)lround(p->o.synapse_memory / p->dt); k++) {
        x -= p->synapse_weights[k] * p->x[n - k][j];
    }
    return x;
}

static double candidate(const plain *p, size_t i, double current) {
    const mere_spiking_options *o = &p->o;
    const size_t n = p->tick;
    const size_t length = (size_t)lround(o->memory / p->dt);
    const double before = p->v[n - 1][i];
    if (o->neuron == MERE_LIF_DISCRETE) {
        return 0.8 * before + current;
    }
    if (o->neuron == MERE_LIF_BIOPHYSICAL) {
        return before + p->dt * (o->rest - before + o->resistance * current) / o->tau;
    }
    if (o->neuron == MERE_LIF_GRUNWALD) {
        double v = o->rest + pow(p->dt, o->order) * ((o->rest - before) / o->tau + current);
        for (size_t k = 1; k < n && k < length; k++) {
            v -= p->lag_weights[k] * (p->v[n - k][i] - o->rest);
        }
        return v;
    }
    double v = before + pow(p->dt, o->order) * tgamma(2 - o->order) *
                            (o->conductance * (o->rest - before) + current) / o->capacitance;
    for (size_t k = 1; k < n && k + 2 <= length; k++) {
        v -= p->lag_weights[k] * (p->v[n - k][i] - p->v[n - k - 1][i]);
    }
    return v;
}

static double soft(double base, double mu) {
    return base > 0 ? pow(base, mu) : 0;
}

static bool inhibits(size_t j) {
    return j % 4 == 0;
}

static void learn(plain *p) {
    const mere_spiking_options *o = &p->o;
    for (size_t i = 0; i < N; i++) {
        p->plus[i] *= exp(-p->dt / o->stdp_tau_plus);
        p->minus[i] *= exp(-p->dt / o->stdp_tau_minus);
        p->inhibitory[i] *= exp(-p->dt / o->stdp_inhibitory_tau);
    }
    for (size_t k = 0; k < (size_t)N * N; k++) {
        const size_t i = k / N;
        const size_t j = k % N;
        double w = fabs(p->w[k]);
        if (inhibits(j)) {
            w += p->s[i] * o->stdp_inhibitory_rate * p->inhibitory[j];
            w += p->s[j] * o->stdp_inhibitory_rate *
                 (p->inhibitory[i] - 2 * o->stdp_inhibitory_tau * o->stdp_target_rate);
        } else {
            w += p->s[i] * o->stdp_rate * soft(1 - w / o->stdp_max_weight, o->stdp_mu_plus) *
                 p->plus[j];
            w -= p->s[j] * o->stdp_rate * o->stdp_asymmetry *
                 soft(w / o->stdp_max_weight, o->stdp_mu_minus) * p->minus[i];
        }
        w = p->connected[k] ? fmin(fmax(w, 0), o->stdp_max_weight) : 0;
        p->w[k] = inhibits(j) ? -w : w;
    }
    for (size_t i = 0; i < N; i++) {
        p->plus[i] += p->s[i];
        p->minus[i] += p->s[i];
        p->inhibitory[i] += p->s[i];
    }
}

static void micro_step(plain *p, double input) {
    const size_t n = ++p->tick;
    for (size_t j = 0; j < N; j++) {
        p->x[n][j] = filtered(p, j);
    }
    for (size_t i = 0; i < N; i++) {
        double current = p->o.input_strength * p->w_in[i] * input + p->bias[i];
        for (size_t j = 0; j < N; j++) {
            current += p->w[i * N + j] * p->x[n][j];
        }
        const double v = candidate(p, i, current);
        const bool held = p->held[i] > 0;
        const bool fires = !held && v >= p->o.threshold;
        p->held[i] = fires ? round(p->o.refractory / p->dt) : p->held[i] - held;
        p->v[n][i] = held || fires ? p->o.reset : v;
        p->s[i] = fires;
        p->trace[i] = p->trace[i] * exp(-p->dt / p->o.feature_tau) + p->s[i];
        p->spikes += fires;
    }
    if (p->o.stdp) {
        learn(p);
    }
}

static plain *plain_of(rig r) {
    plain *p = (plain *)zeros(sizeof *p / sizeof(double) + 1);
    p->o = *(const mere_spiking_options *)mere_spec_options(mere_model_layer(r.model, 0).spec);
    p->dt = 1 / (double)p->o.micro_steps;
    p->w = rig_weights(r, "weights");
    p->w_in = rig_weights(r, "input_weights");
    p->bias = rig_weights(r, "bias");
    grunwald_weights(p->o.order, p->lag_weights);
    grunwald_weights(p->o.synapse_order, p->synapse_weights);
    for (size_t k = 0; p->o.neuron == MERE_LIF_CAPUTO && k < MOST_TICKS; k++) {
        p->lag_weights[k] = pow((double)k + 1, 1 - p->o.order) - pow((double)k, 1 - p->o.order);
    }
    for (size_t k = 0; k < (size_t)N * N; k++) {
        p->connected[k] = p->w[k] != 0;
        p->v[0][k % N] = p->o.neuron == MERE_LIF_GRUNWALD ? p->o.rest : p->o.reset;
    }
    return p;
}

static mere_spec *dale_weights(void) {
    double *w = noise((size_t)N * N, 3);
    for (size_t k = 0; k < (size_t)N * N; k++) {
        w[k] = w[k] < 0.3 ? 0 : (w[k] - 0.3) * (inhibits(k % N) ? -0.8 : 0.3);
    }
    mere_spec *weights = mere_values(N, N, w);
    free(w);
    return weights;
}

// Takes rows singly and in threes by turns, so that both ways of adapting are used.
static void compare(mere_spec *layer, size_t rows) {
    assert_ok(mere_spec_set_spec(layer, "weights", dale_weights()));
    assert_ok(mere_spec_set_text(layer, "features", "filtered_spikes"));
    if (((const mere_spiking_options *)mere_spec_options(layer))->neuron == MERE_LIF_DISCRETE) {
        assert_ok(mere_spec_set_spec(layer, "leak", mere_constant(0.2)));
    }
    const rig r = rig_of(layer, MERE_F64);
    plain *p = plain_of(r);
    double *inputs = noise(rows, 5);
    double out[3 * N];
    double voltages[N];
    for (size_t t = 0, count = 1; t + count <= rows; t += count, count = 4 - count) {
        assert_ok(p->o.stdp ? mere_adapt(r.model, r.state, count, inputs + t, NULL, out)
                            : mere_run(r.model, r.state, count, inputs + t, out, NULL));
        for (size_t m = 0; m < count * p->o.micro_steps; m++) {
            micro_step(p, inputs[t + m / p->o.micro_steps]);
        }
        assert_ok(mere_state_neurons(r.model, r.state, 0, voltages));
        assert_all_close(voltages, p->v[p->tick], N, 1e-10);
        assert_all_close(out + (count - 1) * N, p->trace, N, 1e-10);
    }
    assert_that(p->spikes > p->tick / 20 && p->spikes < p->tick * N / 2);
    double *learned = rig_weights(r, "weights");
    assert_all_close(learned, p->w, (size_t)N * N, 1e-12);
    free(learned);
    free(inputs);
    free(p->w);
    free(p->w_in);
    free(p->bias);
    free(p);
    rig_free(r);
}

static mere_spec *neuron_sample(size_t index) {
    switch (index) {
    case 0:
        return mere_spiking(N, .refractory = 2, .reset = -0.2);
    case 1:
        return mere_spiking(N, .neuron = MERE_LIF_BIOPHYSICAL, .micro_steps = 4, .rest = 0.1,
                            .resistance = 4, .refractory = 0.5, .input_strength = 2);
    case 2:
        return mere_spiking(N, .neuron = MERE_LIF_GRUNWALD, .micro_steps = 2, .memory = 30,
                            .rest = -65, .reset = -65.2, .threshold = -64.3, .refractory = 1);
    default:
        return mere_spiking(N, .neuron = MERE_LIF_CAPUTO, .micro_steps = 2, .memory = 35,
                            .capacitance = 0.8, .rest = 0.1, .reset = -0.1, .refractory = 0.5);
    }
}

static void every_neuron_with_every_shared_synapse(void **unused) {
    (void)unused;
    const char *const synapses[] = {"simple", "exponential", "jump", "fractional"};
    for (size_t i = 0; use_instruction_set(i); i++) {
        for (size_t k = 0; k < 32; k++) {
            mere_spec *layer = neuron_sample(k % 4);
            assert_ok(mere_spec_set_text(layer, "synapse", synapses[k / 4 % 4]));
            if (k / 4 % 4 == 3) {
                assert_ok(mere_spec_set_real(layer, "synapse_memory", 52));
            }
            assert_ok(mere_spec_set_flag(layer, "stdp", k >= 16));
            compare(layer, 80);
        }
    }
}

static void a_thousand_lags_equal_the_direct_sum(void **unused) {
    (void)unused;
    const mere_neuron neurons[] = {MERE_LIF_GRUNWALD, MERE_LIF_CAPUTO};
    for (size_t k = 0; k < 4; k++) {
        compare(mere_spiking(N, .neuron = neurons[k % 2], .micro_steps = 10, .memory = 100,
                             .order = k < 2 ? 0.3 : 0.9, .input_strength = 3),
                128);
    }
}

static void stdp_follows_every_parameter(void **unused) {
    (void)unused;
    compare(mere_spiking(N, .stdp = true, .stdp_rate = 0.05, .stdp_asymmetry = 1.3,
                         .stdp_tau_plus = 4, .stdp_tau_minus = 7, .stdp_mu_plus = 0.4,
                         .stdp_mu_minus = 0, .stdp_inhibitory_rate = 0.05, .stdp_inhibitory_tau = 5,
                         .stdp_target_rate = 0.3, .stdp_max_weight = 0.15),
            400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_neuron_with_every_shared_synapse),
        cmocka_unit_test(a_thousand_lags_equal_the_direct_sum),
        cmocka_unit_test(stdp_follows_every_parameter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
