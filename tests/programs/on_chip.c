// Feeds the rows of rows.h to an integer model.c on a Cortex-M0, an ATmega328P or the host. It
// prints each output, or with LISTENS each answer, and at last the bytes of stack that were used.
#include "model.h"

#if defined(__AVR__)
#include <avr/interrupt.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#define READ(x) (model_real) pgm_read_word(&(x))

static void put(char c) {
    UCSR0B = 1 << TXEN0;
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)c;
}

static void stop(void) {
    put('\n');
    cli();
    sleep_mode();
}

#elif defined(__arm__)
#define PROGMEM
#define READ(x) (x)

static void semihost(int call, const void *argument) {
    __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xab"
                     :
                     : "r"(call), "r"(argument)
                     : "r0", "r1", "memory");
}

static void put(char c) {
    semihost(3, &c);
}

static void stop(void) {
    semihost(0x18, (const void *)0x20026);
}

int main(void);
__attribute__((used, section(".vectors"))) static const struct {
    uint32_t stack;
    int (*reset)(void);
} vectors = {0x20004000, main};

#else
#include <stdio.h>
#define PROGMEM
#define READ(x) (x)
#define put putchar
#define stop()
#endif

#include "rows.h"

enum { PAINT = 0x5a };

static void print(unsigned value) {
    put('=');
    for (int shift = 12; shift >= 0; shift -= 4) {
        put("0123456789abcdef"[value >> shift & 15]);
    }
    put('\n');
}

static model_real row[model_inputs], output[model_outputs];

__attribute__((noinline)) static void run(void) {
#ifdef LISTENS
    static model_stream state;
    model_stream_reset(&state);
#else
    static model_state state;
    model_reset(&state);
#endif
    for (unsigned long k = 0; k < sizeof rows / sizeof *rows;) {
        for (unsigned i = 0; i < model_inputs; i++, k++) {
            row[i] = READ(rows[k]);
        }
#ifdef LISTENS
        int percent;
        output[0] = (model_real)model_listen(&state, row, &percent);
        output[1] = (model_real)percent;
#else
        model_step(&state, row, output);
#endif
        for (unsigned m = 0; m < PRINTED; m++) {
            print((unsigned)output[m]);
        }
    }
}

int main(void) {
    unsigned used = 0;
#if defined(__AVR__) || defined(__arm__)
    extern uint8_t __bss_end;
#ifdef __AVR__
    volatile uint8_t *top = (volatile uint8_t *)SP;
#else
    volatile uint8_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
    volatile uint8_t *at = top;
    while (at > &__bss_end) {
        *--at = PAINT;
    }
    run();
    while (*at == PAINT) {
        at++;
    }
    used = (unsigned)(top - at);
#else
    run();
#endif
    print(used);
    stop();
    return 0;
}
