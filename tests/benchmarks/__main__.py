"""Run the named suites, or all of them."""

import importlib
import os
import platform
import sys
from pathlib import Path

SUITES = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))

if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"No suite {min(unknown)}. Choose from: {', '.join(SUITES)}")
print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores.")
print("'2.0x numpy' means twice as fast as numpy in this same run.")
for name in sys.argv[1:] or SUITES:
    suite = importlib.import_module(f"tests.benchmarks.bench_{name}")
    print(f"\n{name}: {suite.__doc__.splitlines()[0]}")
    for timing in suite.run():
        print(timing, flush=True)
