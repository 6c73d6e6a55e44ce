import pytest

from mmon.files.progress import Progress
from mmon.logs.listing import Filter, Listing
from tests.logs.reading import fi, run_of, run_of_text

MIXED = (
    "[0] " + fi("tcp", "info", "Settings:"),
    "[1] # [1.0] mercury->hg: [error] a.c:1\n",
    "[0] \t\t inject size: 128\n",
    "[1]  # f(): Größe is wrong\n",
    "[0] " + fi("verbs", "warn", "no active ports"),
    "[1] step 2\n",
)


@pytest.mark.parametrize(
    ("filter", "lines"),
    [
        (Filter(rank="rank 1"), [2, 4, 6]),
        (Filter(provider="tcp"), [1, 3]),
        (Filter(level="error"), [2, 4]),
        (Filter(level="warning"), [2, 4, 5]),
        (Filter(text="GRÖSSE"), [4]),
        (Filter(rank="rank 0", level="warning", text="ports"), [5]),
        (Filter(text="absent"), []),
    ],
)
def test_filters_keep_an_entrys_further_lines_with_it(filter, lines):
    listing = Listing(run_of_text("".join(MIXED)), Progress())
    assert [listing.place(row)[1] for row in listing.rows(filter, Progress())] == lines


@pytest.mark.parametrize(
    ("text", "lines"),
    [("Node[01-02]", [1, 2]), ("node02,node10", [2, 3]), ("[0]", [1, 3]), ("buf[3]", [4]), ("up, 0", [2])],
)
def test_the_text_may_be_a_host_list(text, lines):
    log = "node01:7:7 [0] NCCL INFO a\nnode02:7:7 [1] NCCL INFO up, 0 down\nnode10:7:7 [0] NCCL INFO node011\nbuf[3]\n"
    listing = Listing(run_of_text(log), Progress())
    assert [listing.place(row)[1] for row in listing.rows(Filter(text=text), Progress())] == lines


def test_rows_run_on_through_the_files():
    listing = Listing(run_of_text("a\n\nb", "", "c\n"), Progress())
    assert [listing.text(row) for row in range(len(listing))] == ["a", "", "b", "c"]
    assert (listing.place(3), listing.row_of("log2", 1), listing.row_of("log0", 4)) == (("log2", 1), 3, None)


def test_a_traces_evidence_is_a_line_of_its_listing(data):
    run = run_of(data / "logs/clog2/unmatched-send.clog2")
    listing = Listing(run, Progress())
    row = listing.row_of(*run.findings[0].evidence[0][:2])
    assert listing.text(row).endswith("send to rank 1, tag 99, 8 bytes")
    assert listing.label(row).rank == "rank 0"
