"""Messages and habits of pasting that the labelled samples lack."""

import json
import textwrap

import pytest

from tests.logs.fabric.samples import announced, nccl, opensm, ucx_unanswered, unanswered
from tests.logs.reading import codes, run_of_text

UCX = "[1700000000.000001] [n1:7    :0]   file.c:1  UCX  ERROR "
KERNEL = "Mar  4 02:11:10 n1 kernel: "
UNKNOWN = nccl("n1", "Something new went wrong")
TRAINING = "".join(f"step {step}\n" for step in range(30))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (nccl("n1", "Error: failed to extend /dev/shm/nccl-a to 9 bytes") + UNKNOWN, "shm-too-small"),
        (nccl("n1", "Call to ibv_create_cq failed with error Cannot allocate memory"), "memory-registration"),
        (nccl("n1", "socketStartConnect: Connect to 192.0.2.2<1> failed : Connection refused"), "connection-refused"),
        (nccl("n1", "Cuda failure 'out of memory'"), "out-of-memory"),
        ("".join(nccl("", "NET/IB : Got async event : port error", pid=pid) for pid in (1, 2, 3)), "port-down"),
        ("[n1:7:0:7] ud_ep.c:1  Fatal: UD endpoint 0x1 to n2:8: unhandled timeout error", "retry-exceeded"),
        (UCX + "ibv_create_ah(dlid=49152 dgid=::ffff:192.0.2.2) failed: Connection timed out", "roce-unreachable"),
        (" Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81", "retry-exceeded"),
        ("[3] Abort: Got completion with error IBV_WC_RETRY_EXC_ERR, code=12, dest rank=7", "retry-exceeded"),
        ("[n1:mpi_rank_3][allocate_vbuf_pool] vbuf.c:1: Cannot register vbuf region", "memory-registration"),
        ("[n1:mpi_rank_3][rdma_open_hca] No IB device found", "no-rdma-device"),
        ("[n1:mpi_rank_3][async_thread] Got FATAL event 3", "undecided"),
        ("[0] MPI startup(): dapl fabric is not available and fallback fabric is not enabled", "no-rdma-device"),
        ("At least one pair of MPI processes are unable to reach each other for", "undecided"),
        ("ORTE has lost communication with a remote daemon.", "undecided"),
        ("n1.7PSM2 no hfi units are active (err=23)", "port-down"),
        (KERNEL + "mlx4_core 0000:03:00.0: device is going to be reset", "adapter-fatal"),
        (KERNEL + "mlx5_core 0000:03:00.0: temp_warn:1:(pid 0): High temperature on sensors with bit", "adapter-hot"),
        (KERNEL + "Lustre: fs-OST0001-osc: Connection to fs-OST0001 (at 192.0.2.9@o2ib) was lost; in", "lnet-timeout"),
        (opensm("ERR 0D01: Found duplicated node GUID."), "undecided"),
    ],
)
def test_a_failure_is_not_an_all_clear(text, code):
    (finding,) = run_of_text(text + "\n").findings
    assert finding.code == code
    assert "no line from a library" not in finding.text


@pytest.mark.parametrize(
    "text",
    [
        KERNEL + "mlx5_core 0000:3b:00.1 ens1: Link down\n" + KERNEL + "mlx5_core 0000:3b:00.0 ens0: Link up",
        KERNEL + "Lustre: Connection to a (at b) was lost\n" + KERNEL + "Lustre: a: Connection restored to b",
        nccl("n1", "[Service thread] Accept failed Resource temporarily unavailable"),
        UNKNOWN + nccl("n1", "comm 0x1 rank 0 nranks 2 - Init COMPLETE", "INFO"),
        UNKNOWN + "# Avg bus bandwidth    : 40.1",
        UNKNOWN + TRAINING,
    ],
)
def test_a_run_that_went_on_is_quiet(text):
    assert codes(run_of_text(text + "\n")) == []


@pytest.mark.parametrize(
    "after",
    ["", nccl("n1", "init.cc:1 -> 2", "INFO") * 100, "Traceback (most recent call last):\n" + TRAINING],
)
def test_an_unknown_nccl_warning_that_ends_a_job_is_undecided(after):
    harmless = nccl("n1", "Harmless") + nccl("n1", "comm 0x1 - Init COMPLETE", "INFO")
    (finding,) = run_of_text(harmless + TRAINING + UNKNOWN + after).findings
    assert (finding.code, finding.evidence[0].line) == ("undecided", 33)
    assert "Something new" in finding.text


@pytest.mark.parametrize("width", range(66, 130, 3))
@pytest.mark.parametrize(
    "text",
    [
        announced("n2", "192.0.2.2") + unanswered("n1", "192.0.2.2").rstrip() + " (Recv) hca mlx5_3",
        unanswered("n1", "192.0.2.2").rstrip() + " (Recv) localGid ::ffff:192.0.2.1 remoteGid ::ffff:192.0.2.2",
        ucx_unanswered("n1", 23),
        "[[1,1],3][btl_openib_component.c:1:handle_wc] from n1 to: n2 error polling LP CQ with status "
        "RETRY EXCEEDED ERROR status number 12 for wr_id 1",
        "[n1:mpi_rank_2][handle_cqe] ibv_channel_manager.c:1: [] Got completion with error 12, vendor code=0x81, "
        "dest rank=9",
    ],
    ids=["nccl", "roce", "ucx", "openib", "mvapich"],
)
def test_wrapped_lines_say_the_same(text, width):
    def said(log):
        (incident,) = run_of_text(log + "\n").incidents
        return incident.finding.text, [(one.here, one.peer) for one in incident.mentions]

    lines = (textwrap.fill(line, width, break_on_hyphens=False) for line in text.splitlines())
    assert said("\n".join(lines)) == said(text)


def test_pytorchs_repeat_of_a_warning_is_neither_joined_to_another_line_nor_another_pair():
    failed = unanswered("n1", "192.0.2.2")
    repeat = failed.partition("WARN ")[2]
    run = run_of_text(nccl("n1", "NET/IB : Got async event : port active") + repeat + failed)
    assert run.findings[0].evidence[0].line == 2
    assert "exceeded): n1 to 192.0.2.2." in run.findings[0].text


def test_dockers_own_log_file_names_both_hosts():
    lines = (announced("n2", "192.0.2.2"), unanswered("n1", "192.0.2.2"))
    text = "".join(json.dumps({"log": line}, separators=",:").replace("<", "\\u003c") + "\n" for line in lines)
    assert run_of_text(text).findings[0].nodes == ("n1", "n2")


@pytest.mark.parametrize(
    ("box", "code", "hosts"),
    [
        ("The InfiniBand retry count between two MPI processes has been\n{0}  Peer host: n2", "retry-exceeded", 2),
        ("{0}  MPI process PID: 7\n  Error number: 10 (IBV_EVENT_PORT_ERR)", "port-down", 1),
        ("but there are no active ports detected (or Open MPI was unable to use\n\n{0}", "port-down", 1),
    ],
)
def test_open_mpis_help_boxes_name_their_hosts(box, code, hosts):
    (finding,) = run_of_text(box.format("  Local host:   n1\n  Local device: mlx4_0\n") + "\n").findings
    assert (finding.code, finding.nodes) == (code, ("n1", "n2")[:hosts])


def test_ports_that_are_down_get_a_finding_each_unless_there_are_many():
    def hosts_named(count):
        text = "".join(nccl(f"n{host}", "NET/IB : Got async event : port error") for host in range(count))
        return [len(finding.nodes) for finding in run_of_text(text).findings]

    assert (hosts_named(2), hosts_named(30)) == ([1, 1], [30])
