"""The benchmarks still run."""

import pytest

import pykettle
from benchmarks.__main__ import SUITES, main
from benchmarks.case import OUTPUT
from benchmarks.race import PYKETTLE, Race

CASES = {name: case for suite in SUITES.values() for name, case in suite.items()}


@pytest.mark.parametrize("name", CASES)
def test_each_case_runs_and_writes_rows(name, tmp_path):
    measured, before, after = Race(tmp_path, 20).save(CASES[name], 20)
    for file in (*before, measured, *after):
        pykettle.run(file).check()
    assert (measured.parent / OUTPUT).read_bytes() or name in ("DetectEmptyStream", "Delete")


@pytest.mark.parametrize(("more", "status", "verdict"), [("", 0, "same output"), ("x", 1, "THE OUTPUTS DIFFER")])
def test_a_race_compares_the_outputs(more, status, verdict, tmp_path, capsys):
    pan = tmp_path / "pan.sh"
    pan.write_text(f'#!/bin/sh\n"{PYKETTLE[0]}" -m pykettle run "${{1#-file=}}" && printf "{more}" >> {OUTPUT}\n')
    pan.chmod(0o755)
    assert main(["steps", "Dummy", "--rows", "10", "--kettle", str(tmp_path)]) == status
    assert verdict in capsys.readouterr().out


def test_tiny_runs(capsys):
    pytest.importorskip("fastapi")
    assert main(["tiny", "--runs", "2"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["API", "server", "CLI"]
