"""Runs every benchmark, or those named: python benchmarks/run.py [AREA ...]

Each area runs in a process of its own, so that none warms another's imports or counts in its memory.
"""

import platform
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
AREAS = sorted({path.stem for path in HERE.glob("*.py")} - {"harness", "run"})

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(AREAS):
        sys.exit(f"No benchmark is called {unknown.pop()}. Choose from: {', '.join(AREAS)}.")
    print(f"Python {platform.python_version()} on {platform.platform()}")
    failed = False
    for area in sys.argv[1:] or AREAS:
        print(f"\n## {area}\n", flush=True)
        code = f"import harness, {area}; harness.report({area}.measure())"
        failed |= bool(subprocess.run([sys.executable, "-c", code], cwd=HERE, check=False).returncode)
    sys.exit(failed)
