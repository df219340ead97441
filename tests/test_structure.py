import re
from collections import Counter

from tests.environments.run import ROOT


def test_nothing_above_the_graph_reads_raw_tables():
    """import-linter cannot see a table that is reached through an attribute."""
    files = [*(ROOT / "analyzer/headwater").rglob("*.py"), *(ROOT / "plugin").rglob("*.py")]
    owners = [ROOT / "analyzer/headwater" / name for name in ("store", "build", "graph")]
    raw = re.compile(r"\bstate\.(tables|history)\b|\bentities\.table\b")
    others = (file for file in files if not any(map(file.is_relative_to, owners)))
    assert [file for file in others if raw.search(file.read_text())] == []


def test_each_class_name_has_one_meaning():
    files = [*(ROOT / "analyzer").rglob("*.py"), *(ROOT / "plugin").rglob("*.py")]
    names = Counter(name for file in files for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text()))
    assert [name for name, count in names.items() if count > 1] == []
