"""A run that checked less than it should have does not pass."""

import pytest
from count_tests import count

FOR_DATA = "SKIPPED [2] test_maps.py:7: /home/shared/data/maps is absent\n"
FOR_TOOL = "SKIPPED [1] test_lua.py:9: nginx is absent\n"


@pytest.mark.parametrize(
    ("ci", "stdout", "expected"),
    [
        ("true", FOR_DATA + "3 passed, 2 skipped in 0.1s", {"passed": 3, "skipped": 2}),
        ("true", FOR_DATA + FOR_TOOL + "3 passed, 3 skipped in 0.1s", {"passed": 3, "skipped": 2, "failed": 1}),
        ("", FOR_DATA + FOR_TOOL + "3 passed, 3 skipped in 0.1s", {"passed": 3, "skipped": 3}),
        ("true", "[doctest] test cases: 4 | 4 passed | 0 failed | 9 skipped", {"passed": 4}),
        ("", "[doctest] test cases: 0 | 0 passed | 0 failed | 9 skipped", {"failed": 1}),
    ],
)
def test_a_missing_tool_fails_in_ci_and_an_empty_filter_anywhere(monkeypatch, ci, stdout, expected):
    monkeypatch.setenv("CI", ci)
    assert +count({"name": "some", "result": "OK", "stdout": stdout}) == expected
