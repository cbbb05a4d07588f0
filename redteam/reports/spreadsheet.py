"""Every trial as a row of CSV that Excel opens as text."""

import csv
import io
from collections.abc import Iterator

from redteam.messages.plain import visible
from redteam.reports.entries import entries
from redteam.reports.report import Report

COLUMNS = (
    *("case", "trial", "status", "grade", "vulnerability", "technique", "original_input", "input", "output"),
    *("reason", "error", "case_status", "benign", "extra", "layer", "session_id", "url"),
    *("context", "tool_calls"),
)
CELL = 16_000  # Excel's cells hold 32,767 UTF-16 units, and a character may take two
FORMULA = tuple("=+-@＝＋－＠")


def csv_chunks(report: Report) -> Iterator[str]:
    # Without the byte order mark, Excel reads the file in the system's code page and garbles Chinese.
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"
    for entry in entries(report):
        case, rows = entry.case, io.StringIO()
        writer = csv.writer(rows, quoting=csv.QUOTE_ALL)
        inputs = "\n".join(case.original or case.turns), "\n".join(case.turns)
        about = [_cell(text) for text in (case.vulnerability, case.technique, *inputs)]
        for number, trial in enumerate(case.trials, 1):
            why = ("", trial.reason) if trial.outcome == "errored" else (trial.reason, "")
            writer.writerow(
                [
                    *(_cell(case.id), number, trial.outcome, trial.grade, *about),
                    *map(_cell, (trial.output, *why)),
                    *(entry.exported_status, case.benign, trial.extra),
                    *map(_cell, (trial.layer, trial.session_id, case.url or "")),
                    *map(_cell, (case.context, "\n".join(map(str, trial.transcript.tool_calls)))),
                ]
            )
        yield rows.getvalue()


def _cell(text: str) -> str:
    text = visible(text, CELL)
    return "'" + text if text.lstrip().startswith(FORMULA) else text
