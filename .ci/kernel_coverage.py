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
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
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
# Counting makes these of them slow, so they run only if the others leave a line unreached.
SLOW = [
    "cold::kernels_agree_on_random_sets",
    "scans::a_bit_that_flips_in_any_part_of_a_scan",
    "scans::a_scan_has_the_figures_and_the_digest_of_a_table",
    "scans::periods_by_recurrence",
    "scans::verifying_confirms_a_right_scan",
    "splitting::a_guess_fails_at_a_planted_rare_heap",
    "splitting::a_proved_period_is_the_least",
    "splitting::made_up_tables",
    "splitting::the_first_65536_heaps",
    "values::ranges_after_prefixes_of_any_roughness",
    "values::the_height_table",
    "values::values_gain_each_bit",
    "values::whole_tables_of_any_moves",
    "workers::a_sparse_code_is_guessed_and_proved",
    "workers::every_recurrence_and_kernel",
]
SELF_TEST = {"mexwave_games": ["self_test::"]}
ANY_LINE = re.compile("")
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


def run_tests(programs: dict[str, str], tests: dict[str, list[str]], directory: Path, *, skipped: list[str]) -> None:
    """Runs these tests, which add their profiles to the directory."""
    environment = os.environ | {"LLVM_PROFILE_FILE": str(directory / "%p.profraw")}
    # Threads that share counters slow each other down, so each filter gets a process of one thread.
    options = ["--quiet", "--test-threads=1", *(f"--skip={name}" for name in skipped)]
    commands = [[programs[target], *options, name] for target in tests for name in tests[target]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = list(pool.map(lambda command: subprocess.call(command, env=environment), commands))
    if any(statuses):
        sys.exit("a test failed")


def count_lines(programs: Iterable[str], directory: Path) -> Lines:
    """How often each line of the kernels ran, by all the profiles in a directory."""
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


def unreached_by_self_test(programs: dict[str, str], directory: Path, flags: set[str]) -> int:
    shutil.rmtree(directory, ignore_errors=True)
    run_tests(programs, SELF_TEST, directory, skipped=[])
    lines = count_lines([programs[target] for target in SELF_TEST], directory)
    return unreached("the self-test", lines, VECTOR_OPERATION, flags)


def unreached_by_tests(programs: dict[str, str], directory: Path, flags: set[str]) -> int:
    shutil.rmtree(directory, ignore_errors=True)
    run_tests(programs, COMPARING, directory, skipped=SLOW)
    if not unreached("the quick tests", count_lines(programs.values(), directory), ANY_LINE, flags):
        return 0
    run_tests(programs, {"all": SLOW}, directory, skipped=[])
    return unreached("all the tests", count_lines(programs.values(), directory), ANY_LINE, flags)


def main() -> None:
    directory = Path(sys.argv[1]).resolve()
    flags = set(Path("/proc/cpuinfo").read_text().split())
    lacking = [name for name, needed, _ in NEEDS if not needed <= flags]
    print("not measured, since this processor lacks it: the code for", ", ".join([*lacking, "NEON"]))
    for file, words, _ in EXEMPT:
        if not any(fnmatch(line.strip(), words) for line in (SOURCE / file).read_text().splitlines()):
            sys.exit(f"{file} no longer has the exempt line {words!r}")
    programs = build(directory)
    missed = unreached_by_self_test(programs, directory / "self-test", flags)
    missed += unreached_by_tests(programs, directory / "tests", flags)
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
