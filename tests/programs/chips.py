"""Builds an integer model.c for a Cortex-M0, an ATmega328P or the host, and runs it."""

import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
SMALL = "-Os -ffunction-sections -fdata-sections -Wl,--gc-sections"
COMPILERS = {
    "m0": f"arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb --specs=nano.specs -nostartfiles {SMALL}",
    "avr": f"avr-gcc -mmcu=atmega328p {SMALL}",
    "host": "gcc -O1 -fsanitize=undefined -fno-sanitize-recover",
}
QEMU = "qemu-system-arm -M microbit -nodefaults -display none -semihosting -kernel a.out"
RUNNERS = {"m0": QEMU, "avr": "simavr -m atmega328p -f 16000000 a.out", "host": "./a.out"}


def shell(command: str, folder: Path) -> str:
    done = subprocess.run(
        command, shell=True, cwd=folder, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, f"{command}: {done.stderr[-2000:]}"
    return done.stdout + done.stderr


def link_alone(chip: str, folder: Path) -> tuple[int, list[str]]:
    """Gives the flash that the model takes with what it needs of the C library, and its symbols."""
    public = re.findall(
        r"\b(model_(?:\w*reset|step|label|listen|classes))[(\[]", (folder / "model.h").read_text()
    )
    kept = "".join(f",-u,{name}" for name in public)
    shell(f"{COMPILERS[chip]} -std=c99 -nostartfiles model.c -Wl,-e,model_step{kept}", folder)
    tools = COMPILERS[chip].split("gcc")[0]
    text, data = shell(f"{tools}size a.out", folder).splitlines()[1].split()[:2]
    return int(text) + int(data), [
        line.split()[-1] for line in shell(f"{tools}nm a.out", folder).splitlines()
    ]


def uses_floating_point(symbols: list[str]) -> bool:
    return any(
        re.match(r"__aeabi_([fd]|u?[il]2[fd])|__\w+[sd]f\d?$|__fp_", name) for name in symbols
    )


def build(chip: str, folder: Path, rows: Any, options: str = "") -> int:
    listens = "model_listen" in (folder / "model.h").read_text()
    width = (
        2
        if listens
        else int(re.findall(r"model_outputs = (\d+)", (folder / "model.h").read_text())[0])
    )
    values = ",".join(map(str, np.ravel(rows)))
    (folder / "rows.h").write_text(
        f"#define PRINTED {width}\n{'#define LISTENS' * listens}\n"
        f"static const int16_t rows[] PROGMEM = {{{values}}};\n"
    )
    script = f"-T '{HERE}/cortex_m0.ld'" * (chip == "m0")
    strict = "-std=c99 -Wall -Wextra -Wconversion -Werror"
    shell(f"{COMPILERS[chip]} {options} {strict} -c model.c", folder)
    shell(f"{COMPILERS[chip]} {script} -std=gnu99 -I. '{HERE}/on_chip.c' model.o", folder)
    return width


def run(chip: str, folder: Path, rows: Any) -> tuple[Any, int]:
    """Gives the outputs for rows of 16-bit inputs, and the bytes of stack that were used."""
    width = build(chip, folder, rows)
    *outputs, stack = (
        int(word, 16) for word in re.findall(r"=([0-9a-f]{4})", shell(RUNNERS[chip], folder))
    )
    return np.array(outputs, np.uint16).view(np.int16).reshape(-1, width), stack


def instructions(folder: Path, rows: Any) -> Counter[str]:
    """Counts those that each function carries out on the Cortex-M0."""
    build("m0", folder, rows, "-fno-inline-functions-called-once")
    newer = "one-insn-per-tb" in shell("qemu-system-arm -help", folder)
    singly = "-accel tcg,one-insn-per-tb=on" if newer else "-singlestep"
    count = "awk '/^Trace/ {n[$NF]++} END {for (name in n) print name, n[name]}'"
    lines = shell(f"{QEMU} {singly} -d exec,nochain 2>&1 | {count}", folder).splitlines()
    return Counter({line.split()[0]: int(line.split()[1]) for line in lines})
