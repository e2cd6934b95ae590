"""kernel_coverage.py DIRECTORY: fails if a line of the kernels goes untested. It builds and measures in DIRECTORY.

Two things are measured: that tests which compare with the reference code reach every line of the kernels, and that the
self-test alone reaches every line with a vector operation. `cargo`, `llvm-profdata` and `llvm-cov` must share one LLVM.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "games/src"
KERNELS = ["kernel/simd/", "mex/", "flipping/count/", "subtraction/sieve/", "subtraction/period/lanes.rs", "splitting/"]
KERNELS += ["subtraction/sliding/options.rs", "subtraction/sliding/solver.rs"]
# In those folders, these files hold no kernel.
NOT_KERNELS = re.compile(r"(reference|cost|figures)\.rs$|^splitting/(mod\.rs$|scan/)")

# The tests that compare a kernel with the reference, by test target.
COMPARING = {
    "mexwave_games": ["self_test::", "mex::", "flipping::count::", "subtraction::", "splitting::"],
    "all": ["cold::", "counts::", "inspections::", "periods::", "scans::", "splitting::", "values::", "workers::"],
}
SELF_TEST = {"mexwave_games": ["self_test::"]}
VECTOR_OPERATION = re.compile(r"\b_mm\d*_|\bsimd\.\w+[(:]")

# Code that only some processors run: the flags of /proc/cpuinfo that it needs, and its files or lines.
AVX512 = {"avx512f", "avx512bw", "avx512dq", "avx512vl"}
NEEDS = [
    ("AVX2", {"avx2"}, re.compile(r"avx2\.rs|Avx2")),
    ("AVX-512", AVX512, re.compile(r"avx512\.rs|Avx512|fn avx512|_WITH_AVX512|narrow::<64>")),
    (
        "GFNI",
        AVX512 | {"gfni", "avx512vbmi", "avx512_vbmi2", "avx512_bitalg"},
        re.compile(
            r"gfni|_WITH_GFNI|Avx512::<true>|(hashed|slots|tally)(\.rs|::)|return (counted|clear);|listed \+="
            r"|^mex/resolve/method.*SeenSets"
        ),
    ),
]

# Lines that no test reaches: the file, the whole line with * for any text, and the reason.
ESTIMATE = "it estimates memory, and no result depends on it"
AFTER_A_PANIC = "it runs only after a panic, and forgets guesses, which are never results"
NO_COMMON_VALUE = "it gives up guessing once all 2^15 common values are options"
ONLY_WITH_AVX2 = "the trait needs it, but the one routine that calls subroutines runs with AVX2 on every processor"
EXEMPT = [
    ("kernel/simd/avx512.rs", "*subroutine*", ONLY_WITH_AVX2),
    ("mex/mod.rs", "pub(crate) fn about_bytes(*", ESTIMATE),
    ("mex/mod.rs", "2.0 * len as f64 + *", ESTIMATE),
    ("subtraction/sieve/index.rs", "pub(crate) fn about_bytes(*", ESTIMATE),
    ("subtraction/sieve/index.rs", "let bytes = |members*", ESTIMATE),
    ("subtraction/sieve/index.rs", "* bytes(cold) *", ESTIMATE),
    ("splitting/guesses.rs", "self.guesses.clear_poison();", AFTER_A_PANIC),
    ("splitting/guesses.rs", "let mut guesses = poisoned.into_inner();", AFTER_A_PANIC),
    ("splitting/guesses.rs", "guesses.values.clear();", AFTER_A_PANIC),
    ("splitting/guesses.rs", "guesses", AFTER_A_PANIC),
    ("splitting/guesses.rs", "break;", NO_COMMON_VALUE),
    ("splitting/vector/mod.rs", "None", NO_COMMON_VALUE),
    ("splitting/vector/one_hot.rs", "return history.later.truncate(*", NO_COMMON_VALUE),
    ("subtraction/sieve/row.rs", "return;", "no caller passes an empty class, but the unchecked reads rely on that"),
]

Lines = dict[tuple[str, int], int]


def build(directory: Path) -> dict[str, str]:
    """The instrumented test programs, by target."""
    flags = {"RUSTFLAGS": "-C instrument-coverage", "LLVM_PROFILE_FILE": str(directory / "build.profraw")}
    command = ["cargo", "test", "--locked", "--package=mexwave-games", "--tests", "--no-run", "--message-format=json"]
    output = subprocess.check_output([*command, f"--target-dir={directory}"], env=os.environ | flags, cwd=SOURCE)
    messages = map(json.loads, output.splitlines())
    return {message["target"]["name"]: message["executable"] for message in messages if message.get("executable")}


def measure(programs: dict[str, str], tests: dict[str, list[str]], directory: Path) -> Lines:
    """How often these tests ran each line of the kernels."""
    shutil.rmtree(directory, ignore_errors=True)
    environment = os.environ | {"LLVM_PROFILE_FILE": str(directory / "%p.profraw")}
    # Threads that share counters slow each other down, so each filter gets a process of one thread.
    commands = [[programs[target], "--quiet", "--test-threads=1", name] for target in tests for name in tests[target]]
    processes = [subprocess.Popen(command, env=environment) for command in commands]
    if any([process.wait() for process in processes]):
        sys.exit("a test failed")
    return count_lines([programs[target] for target in tests], directory)


def count_lines(programs: list[str], directory: Path) -> Lines:
    """Adds up the profiles in a directory."""
    merged = directory / "merged.profdata"
    subprocess.run(["llvm-profdata", "merge", "--sparse", "-o", merged, *directory.glob("*.profraw")], check=True)
    objects = [f"--object={program}" for program in programs]
    report = subprocess.check_output(["llvm-cov", "export", "--format=lcov", f"--instr-profile={merged}", *objects])
    lines: Lines = {}
    name = ""
    for record in report.decode().splitlines():
        if record.startswith("SF:"):
            name = record[3:].removeprefix(f"{SOURCE}/")
        elif record.startswith("DA:") and name.startswith(tuple(KERNELS)) and not NOT_KERNELS.search(name):
            number, count = record[3:].split(",")[:2]
            lines[name, int(number)] = int(count)
    return lines


def unreached(title: str, lines: Lines, wanted: re.Pattern[str], flags: set[str]) -> int:
    """Prints the `wanted` lines that did not run and have no excuse, and returns their number."""
    lacking = [pattern for _, needed, pattern in NEEDS if not needed <= flags]
    # A file's unit tests come last in it.
    texts = {name: (SOURCE / name).read_text().split("#[cfg(test)]\nmod ")[0].split("\n") for name, _ in lines}
    totals = {"reached": 0, "not measured": 0, "exempt": 0, "missed": 0}
    for (name, number), count in sorted(lines.items()):
        text = texts[name][number - 1].strip() if number <= len(texts[name]) else ""
        # A bracket alone on its line stands for the `else` that an `if` does not have.
        if not re.search(r"\w", text) or not wanted.search(text):
            continue
        if count:
            totals["reached"] += 1
        elif any(pattern.search(f"{name} {text}") for pattern in lacking):
            totals["not measured"] += 1
        elif any(name == file and fnmatch(text, words) for file, words, _ in EXEMPT):
            totals["exempt"] += 1
        else:
            totals["missed"] += 1
            print(f"games/src/{name}:{number}: not reached by {title}: {text}")
    print(f"{title}: " + ", ".join(f"{total} lines {kind}" for kind, total in totals.items()))
    if not totals["reached"]:
        sys.exit("nothing was measured")
    return totals["missed"]


def main() -> None:
    directory = Path(sys.argv[1]).resolve()
    flags = set(Path("/proc/cpuinfo").read_text().split())
    lacking = [name for name, needed, _ in NEEDS if not needed <= flags]
    print("not measured, since this processor lacks it: the code for", ", ".join([*lacking, "NEON"]))
    for file, words, _ in EXEMPT:
        if not any(fnmatch(line.strip(), words) for line in (SOURCE / file).read_text().splitlines()):
            sys.exit(f"{file} no longer has the exempt line {words!r}")
    programs = build(directory)
    by_self_test = measure(programs, SELF_TEST, directory / "self-test")
    by_tests = measure(programs, COMPARING, directory / "tests")
    missed = unreached("the tests", by_tests, re.compile(""), flags)
    missed += unreached("the self-test", by_self_test, VECTOR_OPERATION, flags)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
