"""The examples of the docstrings, the README and the manual, as printed."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import mexwave

ROOT = Path(__file__).parents[2]
# The folder with README.md and docs/. Naming that of a release shows that its examples still work.
MANUAL = Path(os.environ.get("MEXWAVE_MANUAL", ROOT))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (MANUAL / page).read_text(), re.DOTALL | re.MULTILINE)


def run_examples(text, name):
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, name, 0))
    assert result.attempted > 0 and result.failed == 0


def test_the_package_under_test_is_an_installed_one_with_its_types():
    folder = Path(mexwave.__file__).parent
    assert ROOT not in folder.parents and (folder / "py.typed").exists() and (folder / "_native.pyi").exists()


def test_docstrings():
    assert all(getattr(mexwave, name).__doc__ for name in mexwave.__all__)
    for module in (mexwave, mexwave._games, mexwave._periods):
        result = doctest.testmod(module)
        assert result.attempted > 0 and result.failed == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples("\n".join(blocks(page, "pycon")), page)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/examples.md"])
def test_commands_and_their_output(page, tmp_path, monkeypatch):
    """Each line that is shown must be printed, in that order. Three dots stand for any text."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    steps = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
    assert len(steps) > (0 if page == "README.md" else 4)
    for command, _, shown in (step.partition("\n") for step in steps):
        printed = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ).stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{command}\n{printed}"
    run_examples("\n".join(blocks(page, "pycon")), page)
