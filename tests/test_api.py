import pytest

import mmon


def test_every_public_name_loads_and_no_other_does():
    assert [getattr(mmon, name).__name__ for name in mmon.__all__] == mmon.__all__
    with pytest.raises(AttributeError):
        _ = mmon.identify


def test_two_maps_compare(data):
    old, new = (mmon.read_map(data / f"infiniband/simulated/{day}/ibnetdiscover.txt") for day in ("before", "after"))
    assert (len(old.switches), len(old.hosts), len(old.links)) == (6, 24, 40)
    kinds = sorted(change.kind for change in mmon.compare(old, new))
    assert kinds == ["cables-swapped", "host-missing", "link-missing", "link-slower", "link-slower"]


def test_a_map_that_is_cut_short_is_not_handed_out_as_whole(data, tmp_path):
    (cut := tmp_path / "cut").write_bytes((data / "infiniband/simulated/before/ibnetdiscover.txt").read_bytes()[:3000])
    with pytest.raises(mmon.MmonError, match="cut"):
        mmon.read_map(cut)


def test_check_takes_networks_and_logs(data):
    assert mmon.check("demo", options=mmon.Options(fabric="clos:16", faults=("blocked=h0",)))[0].code == "fres-rising"
    assert mmon.check(data / "logs/macmpi/good") == []
