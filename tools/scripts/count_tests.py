"""Adds up the test cases in the log of a `meson test` run.

In CI, the only case that may be skipped is one whose real maps or paths are absent. Any other means a missing tool.
"""

import json
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

# The last lines of doctest and of pytest.
_SUMMARY = re.compile(
    r"^\[doctest\] test cases:.*|^.*\b\d+ (?:passed|failed|skipped|errors?)\b.* in [\d.]+s.*", re.MULTILINE
)
_OUTCOMES = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}
_FOR_ABSENT_DATA = re.compile(r"^SKIPPED \[(\d+)\] .*\bshared/data\b.* is absent$", re.MULTILINE)


def count(test: dict[str, Any]) -> Counter[str]:
    """The cases of one of Meson's tests. One that crashed or has no summary counts as a single case."""
    cases: Counter[str] = Counter()
    for summary in _SUMMARY.findall(test.get("stdout") or "")[-1:]:
        for number, outcome in re.findall(r"(\d+) (passed|failed|skipped|error)", summary):
            # What doctest calls skipped was filtered out, and runs under another of Meson's tests.
            if outcome != "skipped" or not summary.startswith("[doctest]"):
                cases["failed" if outcome == "error" else outcome] += int(number)
    outcome = _OUTCOMES.get(test["result"], "failed")
    if cases and not cases.total():
        print(f"{test['name']}: its filter matches no case")
        outcome = "failed"
    if not cases or (outcome == "failed" and not cases["failed"]):
        cases[outcome] += 1
    excused = sum(map(int, _FOR_ABSENT_DATA.findall(test.get("stdout") or "")))
    if os.environ.get("CI") == "true" and cases["skipped"] > excused:
        print(f"{test['name']}: in CI, a case that is skipped for anything but absent data fails")
        cases["failed"] += cases["skipped"] - excused
        cases["skipped"] = excused
    return cases


def main() -> None:
    total: Counter[str] = Counter()
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        test = json.loads(line)
        total += count(test)
        for reason in re.findall(r"^SKIPPED .*", test.get("stdout") or "", re.MULTILINE):
            print(f"{test['name']}: {reason}")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    sys.exit(1 if total["failed"] or not total["passed"] else 0)


if __name__ == "__main__":
    main()
