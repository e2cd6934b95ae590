"""Jobs in a run directory, whether this process or a cluster computed them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _arguments
from ._arguments import MoveSet, PathLike, Progress, Whole, heap_game, opened, optional, whole
from ._arrays import export
from ._native import Directory, Job, NeedsRunError, Subject
from ._notebook import framed

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


class Run:
    """One job of a run directory: its latest, or the one that `job` names as `jobs` lists it.

    It can be read while the job runs. In a notebook it shows as its report.
    """

    def __init__(self, dir: PathLike = "mexwave-run", job: str | None = None) -> None:
        self.dir = Path(dir).expanduser().absolute()
        self._directory = Directory(self.dir)
        known = {str(stored): stored for stored in self._directory.jobs()}
        if not known:
            raise NeedsRunError(f"{self.dir} holds no job")
        self.job = list(known)[-1] if job is None else job
        """The options that name the job."""
        if self.job not in known:
            raise ValueError(f"{self.dir} has no job {job!r}, but only {list(known)}")
        self._job = known[self.job]
        self._subject = Subject.of_job(self._job)

    def jobs(self) -> list[str]:
        """All jobs of the directory, the latest last."""
        return [str(job) for job in self._directory.jobs()]

    def report(self) -> dict[str, Any]:
        """The report, as `mexwave report --json` prints it. Counts that can pass 2**53 are decimal strings."""
        return self._subject.report(self._directory)

    def html(self) -> str:
        """The report as a whole page."""
        return self._subject.html(self._directory)

    def status(self) -> dict[str, Any]:
        """How far the job has come."""
        return self._subject.status(self._directory)

    def history(self) -> list[dict[str, str]]:
        """What happened to the job, and when."""
        return self._subject.history(self._directory)

    def verify(self, *, threads: int | None = None, progress: Progress = False) -> None:
        """Derives every entry and count again, with another kernel. A fault raises RefutedError."""
        with opened(self.dir, threads, progress) as directory:
            self._subject.verify(directory, None)

    def export(self, table: str, n: Whole | None = None) -> NDArray[numpy.unsignedinteger[Any]]:
        """A table of `mexwave export`, such as "outcomes" or "w", up to the heap or side n.

        By default it has all that the job covers, and raises NeedsRunError if the job has not come that far.
        """
        return export(self._directory, table, self._job, optional("n", n))

    def bfile(self, table: str, n: Whole | None = None, *, header: bool = False) -> str:
        """The same table as the text of an OEIS b-file. A `header` has comments that say where it comes from."""
        return self._directory.bfile(table, self._job, optional("n", n), bool(header))

    def svg(self, table: str, n: Whole | None = None, *, start: Whole | None = None) -> str:
        """The same table as the text of an SVG plot, from the term with the index `start` on."""
        return self._directory.svg(table, self._job, optional("start", start), optional("n", n))

    def remove(self, *, all: bool = False) -> int:
        """Forgets the job, or `all` jobs and scans of the directory. Returns about how many bytes that freed."""
        return self._directory.remove_all() if all else self._subject.remove(self._directory)

    def nim_values(self, n: Whole | None = None) -> NDArray[numpy.unsignedinteger[Any]]:
        """Short for `export("nim-values", n)`."""
        return self.export("nim-values", n)

    def cold_heaps(self, n: Whole | None = None) -> NDArray[numpy.unsignedinteger[Any]]:
        """Short for `export("cold", n)`."""
        return self.export("cold", n)

    def __reduce__(self) -> tuple[type[Run], tuple[Path, str]]:
        return type(self), (self.dir, self.job)

    def __repr__(self) -> str:
        return f"Run({str(self.dir)!r}, job={self.job!r})"

    def _repr_html_(self) -> str:
        return framed(self.html)


def solve(
    *,
    board: Whole | tuple[Whole, Whole] | None = None,
    stones: Whole | None = None,
    nim_values: Whole | None = None,
    take: MoveSet | None = None,
    code: str | None = None,
    widths: MoveSet = "squares",
    heights: MoveSet = "triangular",
    double_check: bool = False,
    dir: PathLike = "mexwave-run",
    threads: int | None = None,
    progress: Progress = False,
) -> Run:
    """Solves a job in a directory, or what is left of it, as `mexwave run` does. A board is a side, or a pair of them."""
    if (take is not None or code is not None) and stones is None and nim_values is None:
        raise ValueError("take and code have no effect without stones or nim_values")
    largest = max(optional("stones", stones) or 0, optional("nim_values", nim_values) or 0)
    game = heap_game(take, code, largest)
    width, height = board if isinstance(board, tuple) else (board, board)
    job = Job(
        board=None if width is None else _arguments.board(width, height, widths, heights),
        stones=None if stones is None else (whole("stones", stones), game),
        nim_values=None if nim_values is None else (whole("nim_values", nim_values), game),
    )
    dir = Path(dir).expanduser().absolute()
    with opened(dir, threads, progress) as directory:
        directory.solve(job, bool(double_check))
    return Run(dir, str(job))
