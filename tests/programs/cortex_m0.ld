/* The memory of QEMU's micro:bit. The program has no .data, and needs no zeros in .bss. */
ENTRY(main)
SECTIONS {
    .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .bss 0x20000000 : { *(.bss*) *(COMMON) __bss_end = .; }
}
