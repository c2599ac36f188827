@ Starts a Cortex-M4: turns the floating-point unit on, then enters newlib's start-up code.
    .syntax unified
    .thumb

    .section .vectors, "a"
    .word 0x20400000        @ the top of the stack
    .word reset

    .text
    .global reset
    .thumb_func
reset:
    ldr r0, =0xe000ed88     @ CPACR
    mov r1, #0xf << 20      @ full access to coprocessors 10 and 11
    str r1, [r0]
    dsb
    isb
    b _start
