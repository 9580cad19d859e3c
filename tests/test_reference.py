import runpy
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize("name", ["steps.md", "entries.md"])
def test_the_reference_is_current(name):
    maker = runpy.run_path(str(DOCS / "make_reference.py"))
    current = (DOCS / name).read_text("utf-8") == maker["page"](*maker["PAGES"][name])
    assert current, "run: python docs/make_reference.py"
