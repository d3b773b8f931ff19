"""Damages a file of bytecode at seeded places, and expects spv-opt to read it or to refuse it."""

import random
import subprocess
import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
generator = random.Random(0)
for _ in range(40):
    at = generator.randrange(4, len(data))
    for damaged in data[:at], data[:at] + bytes([generator.choice([0, 0xFF, data[at] ^ 2])]) + data[at + 1 :]:
        done = subprocess.run(
            ["spv-opt", "--allow-unregistered-dialect"], input=damaged, capture_output=True, check=False
        )
        if done.returncode and (done.returncode != 1 or b"error: " not in done.stderr):
            sys.exit(f"damage at {at} gives status {done.returncode}: {done.stderr!r}")
