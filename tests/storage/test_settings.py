import json

import pytest

from mmon.storage.settings import Settings


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mmon" / "settings.json"


def test_version_1_opens_whole(data):
    settings = Settings(data / "settings" / "version-1.json", writable=False)
    assert (settings.warning, settings.strings("recent")) == ("", ["/srv/maps/good.mmonmap"])
    assert settings.get("thresholds", {}) == {"SymbolErrorCounter": 10}
    assert (settings.get("scheme", ""), settings.strings("ignored")) == ("dark", ["leaf03/7"])


def test_two_running_programs_keep_each_others_changes(path):
    first, second = Settings(path), Settings(path)
    first.set("via", "sudo -n")
    second.set("scheme", "dark")
    first.save()
    second.save()
    assert (Settings(path).get("via", ""), Settings(path).get("scheme", "")) == ("sudo -n", "dark")


@pytest.mark.parametrize("damage", [b"", b'{"format": "mmon set', b"[]", b"\xff\x00", b"[" * 100_000], ids=len)
def test_a_damaged_file_is_set_aside_with_a_warning(path, damage):
    path.parent.mkdir()
    path.write_bytes(damage)
    settings = Settings(path)
    assert "settings.damaged" in settings.warning
    settings.set("scheme", "dark")
    settings.save()
    assert (path.with_suffix(".damaged").read_bytes(), Settings(path).get("scheme", "")) == (damage, "dark")


def test_a_newer_file_is_left_alone(path):
    path.parent.mkdir()
    path.write_text(newer := json.dumps({"format": "mmon settings", "version": 2}))
    settings = Settings(path)
    settings.set("scheme", "dark")
    settings.save()
    assert ("newer" in settings.warning, path.read_text()) == (True, newer)


def test_a_value_of_the_wrong_type_gives_the_default(path):
    settings = Settings(path)
    settings.set("recent", ["/a", 7])
    settings.set("via", 7)
    assert (settings.strings("recent"), settings.get("via", "none")) == (["/a"], "none")


def test_recent_files_are_newest_first_and_bounded(path):
    settings = Settings(path)
    for number in (*range(20), 15):
        settings.add_recent(f"/{number}")
    assert settings.strings("recent") == ["/15", "/19", "/18", "/17", "/16", "/14", "/13", "/12", "/11", "/10"]
