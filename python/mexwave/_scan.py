"""Scans: the heaps of a sparse octal game, with no table."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import _native
from ._arguments import PathLike, Progress, Whole, heap_game, opened, optional
from ._notebook import framed


class Scan:
    """The scan of one game in a run directory. It can be read while it runs. In a notebook it shows as its report."""

    def __init__(self, code: str, dir: PathLike = "mexwave-run") -> None:
        self.dir = Path(dir).expanduser().absolute()
        self._directory = _native.Directory(self.dir)
        self._game = heap_game(None, code, None)
        self._subject = _native.Subject.of_scan(self._game)
        self.code = str(self._game)

    def report(self) -> dict[str, Any]:
        """The figures of the heaps that are proved and stored, as `mexwave report --json` prints them."""
        return self._subject.report(self._directory)

    def html(self) -> str:
        """The report as a whole page."""
        return self._subject.html(self._directory)

    def status(self) -> dict[str, Any]:
        """How far the scan has come."""
        return self._subject.status(self._directory)

    def history(self) -> list[dict[str, str]]:
        """What happened to the scan, and when."""
        return self._subject.history(self._directory)

    def verify(self, *, sample: float = 100, threads: int | None = None, progress: Progress = False) -> None:
        """Derives every heap again by another method, or a `sample` in percent. A fault raises RefutedError."""
        with opened(self.dir, threads, progress) as directory:
            self._subject.verify(directory, sample / 100)

    def remove(self) -> int:
        """Deletes the scan, and returns how many bytes that freed."""
        return self._subject.remove(self._directory)

    def __reduce__(self) -> tuple[type[Scan], tuple[str, Path]]:
        return type(self), (self.code, self.dir)

    def __repr__(self) -> str:
        return f"Scan({self.code!r}, {str(self.dir)!r})"

    def _repr_html_(self) -> str:
        return framed(self.html)


def scan(
    code: str,
    to: Whole | None = None,
    *,
    window: Whole | None = None,
    dir: PathLike = "mexwave-run",
    threads: int | None = None,
    progress: Progress = False,
) -> Scan:
    """Goes through the heaps of a sparse game, as `mexwave scan` does: up to `to`, or until a period is proved.

    The same call again resumes, and a larger `to` carries on. A game that is not sparse raises ValueError.
    """
    result = Scan(code, dir)
    with opened(result.dir, threads, progress) as directory:
        directory.scan(result._game, optional("to", to), optional("window", window))
    return result
