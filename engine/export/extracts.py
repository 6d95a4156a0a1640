"""Which of the log an extract may show: only what concerns its own pages, and nothing besides."""

from engine.case import Case, Entry
from engine.export.snapshot import Snapshot


def entries_shown(case: Case, snapshot: Snapshot) -> list[Entry]:
    """The whole log, unless the export is an extract."""
    if not snapshot.extract:
        return snapshot.log
    names = {case.names[index] for index in snapshot.shown}
    page_ids = {case.recorder.ledger.page_ids[page] for page in snapshot.pages.values()}
    shown: dict[int, Entry] = {}
    for entry in snapshot.log:
        detail, named = entry.detail, _pieces_named(entry)
        conditions = [
            *([named <= names] if named else []),
            *([detail["target"] in shown] if "target" in detail else []),
            *([detail["page_id"] in page_ids] if "page_id" in detail else []),
        ]
        if conditions and all(conditions):
            shown[entry.number] = entry
    return list(shown.values())


def _pieces_named(entry: Entry) -> set[str]:
    detail = entry.detail
    return {
        *(detail[key] for key in ("a", "b", "fragment") if key in detail),
        *detail.get("fragments", ()),
        *(name for join in detail.get("joins", ()) for name in join[:2]),
    }
