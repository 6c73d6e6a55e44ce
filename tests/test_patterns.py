import re
from pathlib import Path

import mmon

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]+\})\+")


def test_no_group_is_repeated_possessively():
    """Python matches `(?:a)*+` wrongly before 3.11.5, and Debian 12 has 3.11.2. Write `(?>(?:a)*)`."""
    assert POSSESSIVE_GROUP.search("(?:a)*+")
    files = [path for path in Path(mmon.__file__).parent.rglob("*") if path.suffix in (".py", ".toml")]
    assert [path.name for path in files if POSSESSIVE_GROUP.search(path.read_text())] == []
