"""Times the installed package against its command. `nim_values(2**22)` should take at most 1.2 times as long."""

import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 5


def seconds(*arguments: str) -> float:
    """The time of a whole Python process, in a new directory."""
    with tempfile.TemporaryDirectory() as directory:
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=directory, check=True, capture_output=True)
        return time.perf_counter() - started


def main() -> None:
    call = ("-c", "import mexwave; mexwave.nim_values(2**22)")
    rounds = [(seconds(*call), seconds("-m", "mexwave", "run", "--nim-values", "2^22")) for _ in range(ROUNDS)]
    ours, command = map(statistics.median, zip(*rounds, strict=True))
    print(f"nim_values(2**22): {ours:.2f} s; the command: {command:.2f} s; {ours / command:.2f} times as long")


if __name__ == "__main__":
    main()
