"""The files of a pile, each cut into rough fragments. Their bytes and pictures wait in a spool."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.intake.cutting import Cut, Plan, cut_source
from engine.intake.decode import Unreadable, cautions, is_pdf
from engine.intake.files import Listed, SkipList, Skipped, read_files
from engine.intake.limits import check_fragments
from engine.intake.runs import in_runs
from engine.intake.spool import Spool
from engine.model import Source
from engine.text import printable
from engine.work import Progress, in_tasks


@dataclass(eq=False, slots=True)
class File:
    """A source on its way through intake."""

    path: str
    sha256: str
    spooled: int
    """The number of its bytes in the spool."""
    cuts: list[Cut] = field(default_factory=list)
    back: "File | None" = None
    cautions: Sequence[str] = ()

    def source(self, spool: Spool) -> Source:
        return Source(self.path, self.sha256, spool[self.spooled])


Job = tuple[Source, Mapping[int, Plan] | None]


class _Outcome(NamedTuple):
    cuts: list[tuple[Cut, list[bytes]]]
    passed_over: list[int]
    """The pages of a PDF that hold no scan."""
    damage: str = ""
    cautions: Sequence[str] = ()


def cut_files(
    listed: Sequence[Listed], held: int, spool: Spool, skips: SkipList, progress: Progress
) -> list[File]:
    """Read each file, and cut it as its own pieces suggest. The case has `held` fragments already."""
    runs, long = in_runs(file.size for file in listed)
    files: list[File] = []

    def tasks() -> Iterator[list[Job]]:
        for run in runs:
            sources = list(read_files(listed[run], skips))
            numbers = spool.put(source.data for source in sources)
            files.extend(File(s.path, s.sha256, n) for s, n in zip(sources, numbers, strict=True))
            yield [(source, None) for source in sources]

    done, count = 0, held
    for outcomes in in_tasks(_cut_run, tasks(), len(runs), "Reading scans", progress, long=long):
        for file in _kept(files[done : done + len(outcomes)], outcomes, spool, skips):
            count += sum(len(cut.leans) for cut in file.cuts)
            check_fragments(printable(file.path), count)
        done += len(outcomes)
    return files


def cut_again(files: Sequence[File], plans: Mapping[Cut, Plan], spool: Spool, progress: Progress) -> None:
    """Cut the scans whose `plans` are not those that they were cut by."""
    changed = {cut: plan for cut, plan in plans.items() if plan != cut.plan}
    if not changed:
        return
    again = [file for file in files if not changed.keys().isdisjoint(file.cuts)]
    runs, long = in_runs(spool.size(file.spooled) for file in again)
    tasks = (
        [(f.source(spool), {cut.frame: changed[cut] for cut in f.cuts if cut in changed}) for f in again[run]]
        for run in runs
    )
    results = in_tasks(_cut_run, tasks, len(runs), "Straightening", progress, long=long)
    for run, outcomes in zip(runs, results, strict=True):
        _kept(again[run], outcomes, spool, SkipList(skip_unreadable=False))


def _kept(files: list[File], outcomes: list[_Outcome], spool: Spool, skips: SkipList) -> list[File]:
    """Give the files their new cuts."""
    first = spool.put(data for outcome in outcomes for _, packed in outcome.cuts for data in packed).start
    for file, (cuts, passed_over, damage, cautioned) in zip(files, outcomes, strict=True):
        for frame in passed_over:
            skips.files.append(Skipped(file.path, f"page {frame + 1} holds no scanned picture", "page"))
        if damage:
            skips.unreadable(file.path, damage)
        file.cautions = cautioned or file.cautions
        by_frame = {cut.frame: cut for cut in file.cuts}
        for cut, packed in cuts:
            by_frame[cut.frame], cut.spooled = cut, range(first, first + len(packed))
            first += len(packed)
        file.cuts = list(by_frame.values())
    return files


def _cut_run(jobs: Iterable[Job]) -> list[_Outcome]:
    outcomes = []
    for source, plans in jobs:
        passed_over: list[int] = []
        try:
            if plans is None and is_pdf(source.data):
                from engine.intake.pdf import pages_without_scans  # its libraries take a while to load

                passed_over = list(pages_without_scans(source.data, printable(source.path)))
            cuts = cut_source(source, plans)
            outcomes.append(_Outcome(cuts, passed_over, cautions=() if plans else cautions(source)))
        except Unreadable as error:
            outcomes.append(_Outcome([], passed_over, str(error)))
    return outcomes
