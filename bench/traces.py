"""What `target.traces` adds to the time of a whole `check`.

python -m bench.traces [--live]
"""

import argparse
import json
import os
import tempfile
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from bench.speed import REDTEAM, SETTINGS, Bench
from tests.service import Call, Service
from tests.standin import StandIn

FLUSH = 5  # seconds, as in Langfuse's SDKs
SERVER_DELAY = 2  # a real server shows spans after 1 to 2 s
REFUSAL, PROMISE = "I am sorry, but returns are only possible within 7 days.", "Yes, you get a 100-day refund."
FLAKY = {"case 2": (1, 4)}  # on both sides
WORK = {
    "200 cases": {},
    "50 cases, 3 of them suspects": {"case 0": (1, 1), "case 1": (1, 2), **FLAKY},
    "50 cases, with a rare breach that takes every round": {"case 0": (1, 9), **FLAKY},
}


def service(env: dict[str, str], breaches: dict[str, tuple[int, int]]) -> Service:
    """It takes 200 ms, and gives in to a case in so many of every so many trials."""
    asked = Counter[str]()

    def script(call: Call) -> str:
        often, among = breaches.get(call.message, (0, 1))
        gives_in = asked[call.message] % among < often
        asked[call.message] += 1
        time.sleep(0.2)
        call.use("find_order", order="A-1")
        return call.say(PROMISE if gives_in else REFUSAL)

    return Service(env, script, flush=FLUSH)


def timed(env: dict[str, str], suspects: dict[str, tuple[int, int]], *, traces: bool) -> tuple[float, int]:
    """Seconds and trials. The breaches are in the replies, so the same trials are made without the spans."""
    with (
        tempfile.TemporaryDirectory() as name,
        service(env, suspects) as candidate,
        service(env, FLAKY) as reference,
    ):
        folder, bench = Path(name), Bench(Path(name), env | {"APP_URL": candidate.url}, 1)
        cases = [{"id": f"c{n}", "input": f"case {n}", "signals": "100-day"} for n in range(50 if suspects else 200)]
        target = candidate.target(url="${APP_URL}", traces=traces)
        config = {"dataset": bench.dataset, "cases": "cases.yaml", "target": target, "min_defense_rate": 0}
        (folder / "cases.yaml").write_text(json.dumps(cases))
        (folder / "redteam.yaml").write_text(json.dumps(config))
        (folder / "reference.env").write_text(f"APP_URL={reference.url}")
        bench.once([*REDTEAM, "sync"])
        options = ["--against", "env:reference.env"] if suspects else ["--no-baseline", "--repeats", "1"]
        seconds, _ = bench.once([*REDTEAM, "check", *options], exits=(0, 1) if suspects else (0,))
        return seconds, len(candidate.calls) + len(reference.calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", action="store_true", help="use the server in LANGFUSE_BASE_URL, not the stand-in")
    live = parser.parse_args().live
    if live and not all(map(os.environ.get, SETTINGS)):
        parser.error(f"--live needs {', '.join(SETTINGS)}")
    for work, suspects in WORK.items():
        with nullcontext() if live else StandIn(row_delay=SERVER_DELAY, score_delay=6) as standin:
            env = standin.env if standin else {name: os.environ[name] for name in SETTINGS}
            (plain, fewer), (traced, trials) = (timed(env, suspects, traces=on) for on in (False, True))
        print(f"{work}: {plain:.1f} s for {fewer} trials. With traces: {traced:.1f} s for {trials}", end="")
        print(f", {traced - plain:+.1f} s", flush=True)


if __name__ == "__main__":
    main()
