import random

import pytest

from mmon.files.progress import Progress
from mmon.logs.listing import Listing
from tests.logs.fabric.samples import EXPECTED, FOLDER, announced, nccl, opensm, ucx_unanswered, unanswered
from tests.logs.reading import alarms, codes, fi, run_of, run_of_text

UCX = "[1700000000.000001] [n1:7    :0]   file.c:1  UCX  "
PREFIXES = ["", " 3: ", "[1,3]<stderr>:", "[rank3]: ", "2026-03-04T02:11:10.884Z: [1,3]<stdout>:", "(worker pid=9) "]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_gets_its_labelled_cause_and_line_and_no_other_alarm(name):
    row, run = EXPECTED[name], run_of(FOLDER / name)
    if row["cause (model-labelled)"] == "none":
        assert alarms(run) == []
    else:
        assert alarms(run) == [row["cause (model-labelled)"]]
        assert run.findings[0].evidence[0].line == int(row["evidence line"])
        assert run.findings[0].headline


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_launchers_prefix_changes_neither_the_cause_nor_the_hosts(prefix):
    for name in (name for name in EXPECTED if name.startswith(("nccl", "ucx", "openib", "mvapich", "intel"))):
        plain = run_of(FOLDER / name)
        run = run_of_text("".join(prefix + line for line in (FOLDER / name).read_text().splitlines(True)))
        assert [(one.code, one.nodes) for one in run.findings] == [(one.code, one.nodes) for one in plain.findings], (
            name
        )


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (
            nccl("n1", "NET/IB: Got completion from peer n2<1> with status=IBV_WC_RETRY_EXC_ERR(12) opcode=X(0) hca a"),
            "retry-exceeded",
        ),
        (
            "NET/IBP:Got completion from peer 192.0.2.1<1> with status=12 opcode=1 len=1 vendor err 129",
            "retry-exceeded",
        ),
        (UCX + "ERROR Error on QP 0x1 wqe[0]: Transport retry count exceeded (synd 0x15 vend 0x81)", "retry-exceeded"),
        (UCX + "ERROR Send completion with error on qp 0x1: transport retry counter exceeded", "retry-exceeded"),
        (ucx_unanswered("n1", 0).replace("/IB", "/RoCE"), "roce-unreachable"),
        (announced("n1", "192.0.2.1", "RoCE") + unanswered("n1", "192.0.2.2"), "roce-unreachable"),
        (nccl("n1", "Call to ibv_modify_qp failed with error Network is unreachable"), "roce-unreachable"),
        (nccl("n1", "NET/IB : mlx5_0:1 Got non-fatal async event: port error(10)"), "port-down"),
        (nccl("n1", "NET/IB : Got async event : local catastrophic error"), "adapter-fatal"),
        ("Event: x\n  Error number: 10 (IBV_EVENT_PORT_ERR)", "port-down"),
        (UCX + "ERROR ibv_reg_mr(address=0x1, length=8) failed: Cannot allocate memory", "memory-registration"),
        ("n1: mlx4_core 0000:01:00.0: Internal error detected:", "adapter-fatal"),
        ("[1.0] ib0: transmit timeout: latency 1712 msecs", "ipoib-stalled"),
        (opensm("Received Generic Notice type:0x01 num:130 Producer:2 from LID:0x0004 Port 7 TID:0x1"), "link-errors"),
        (opensm("ERR 0F0A: Port 0x1 has unknown M_Key, protection level 2"), "mkey-mismatch"),
    ],
)
def test_other_versions_spellings_name_their_cause(text, code):
    assert codes(run_of_text(text + "\n")) == [code]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (nccl("n1", "NET/IB : Got completion with error 9, opcode 0, len 0, vendor err 138"), "NCCL_DEBUG"),
        (nccl("n1", "Call to ibv_create_qp failed"), "NCCL_DEBUG"),
        (announced("n1", "192.0.2.1") + "srun: error: n1: task 0: Killed", "NCCL_DEBUG"),
        (announced("n1", "192.0.2.1") + "Traceback (most recent call last):", "NCCL_DEBUG"),
        ("[Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1)", "NCCL_DEBUG"),
        (UCX + "ERROR Error Endpoint timeout was not handled for ep 0x1", "UCX_LOG_LEVEL"),
        ("[n1:mpi_rank_2][handle_cqe] Got completion with error 1, vendor code=0x68, dest rank=9", "MV2_"),
        (opensm("ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(NodeInfo)"), "opensm"),
        (fi("ofi_rxm", "warn", "fi_cq_readerr: err: 5, prov_err: local length error (1)"), "FI_LOG_LEVEL"),
        (fi("verbs", "warn", "ibv_create_cq: Invalid argument (22)"), "FI_LOG_LEVEL"),
        (fi("core", "warn", "x") + "slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 1 DUE TO TIME LIMIT ***", "FI_LOG"),
    ],
)
def test_a_failure_of_unknown_cause_is_undecided_with_its_own_librarys_advice(text, advice):
    (finding,) = run_of_text(text + "\n").findings
    assert finding.code == "undecided"
    assert advice in finding.fix
    assert ("FI_LOG" in finding.fix) == advice.startswith("FI_")


@pytest.mark.parametrize(
    "text",
    [
        nccl("n1", "NET/IB : No device found.", "INFO") + nccl("n1", "Using network Socket", "INFO"),
        nccl("n1", "NET/IB : mlx5_0:1 Got async event : GID table change"),
        nccl("n1", "NET/IB : mlx5_0:1 Got async event : port active"),
        UCX + "WARN  IB Async event on mlx5_0: GID table change on port 1",
        UCX + "DEBUG ibv_create_srq() failed: Operation not supported",
        UCX + "WARN  transport 'cuda_copy' is not available, please use one or more of: rc, sm",
        fi("verbs", "info", "ibv_reg_mr: checking for dmabuf support"),
    ],
)
def test_what_good_runs_print_is_no_finding(text):
    assert codes(run_of_text(text + "\n")) == []


def test_sockets_are_a_fallback_only_between_hosts():
    lines = ("NET/IB : No device found.", "Using network Socket")
    assert codes(run_of_text(*("".join(nccl(host, line, "INFO") for line in lines) for host in "ab"))) == [
        "tcp-fallback"
    ]


def test_a_peer_is_named_from_another_ranks_file_unless_two_hosts_claim_its_address():
    failed, peer = unanswered("n1", "192.0.2.2"), announced("n2", "192.0.2.2")
    assert run_of_text(failed, peer).findings[0].nodes == ("n1", "n2")
    assert run_of_text(failed, peer, announced("n3", "192.0.2.2")).findings[0].nodes == ("n1",)


def test_two_hosts_with_one_address_explain_a_failed_connection():
    failed = nccl("n1", "Connect to 172.17.0.1<1> failed : No route to host")
    (finding,) = run_of_text(announced("n1", "172.17.0.1") + announced("n2", "172.17.0.1") + failed).findings
    assert (finding.code, finding.echoes[0].code) == ("bad-interface", "host-unreachable")


def test_eight_processes_reporting_one_port_error_are_no_flap():
    event = "NET/IB : mlx5_0:1 Got async event : port error"
    assert codes(run_of_text("".join(nccl("n1", event, pid=pid) for pid in range(1, 9)))) == ["port-down"]
    assert codes(run_of_text(nccl("n1", event) * 3)) == ["link-flap"]


def test_a_port_that_came_back_is_a_note_unless_a_peer_then_got_no_answer():
    blip = "".join(nccl("n2", f"NET/IB : Got async event : port {what}") for what in ("error", "active"))
    assert (codes(run_of_text(blip)), alarms(run_of_text(blip))) == (["port-down"], [])
    (finding,) = run_of_text(announced("n2", "192.0.2.2") + blip + unanswered("n1", "192.0.2.2")).findings
    assert (finding.code, finding.severity, finding.nodes) == ("port-down", "error", ("n2", "n1"))


def test_another_hosts_port_error_does_not_explain_a_pair():
    text = announced("n2", "192.0.2.2") + nccl("n3", "NET/IB : Got async event : port error")
    assert codes(run_of_text(text + unanswered("n1", "192.0.2.2"))) == ["port-down", "retry-exceeded"]


def test_a_peer_that_slurm_ends_afterwards_did_not_die_first():
    text = announced("n2", "192.0.2.2") + unanswered("n1", "192.0.2.2") + "srun: error: n2: task 1: Terminated\n"
    assert codes(run_of_text(text)) == ["retry-exceeded"]


def test_a_cable_that_was_plugged_and_is_pulled_is_down():
    lines = (
        f"n1 kernel: mlx5_core 0000:3b:00.0: Port module event: module 0, Cable {what}plugged\n" for what in ("", "un")
    )
    (finding,) = run_of_text("".join(lines)).findings
    assert (finding.code, finding.nodes) == ("port-down", ("n1",))


def test_a_lossy_route_is_still_named_when_a_host_behind_it_is_later_lost():
    lines = (FOLDER / "opensm-lossy-uplink.log").read_text().splitlines(True)
    first = next(number for number, line in enumerate(lines) if "ERR 5411" in line)
    lost = "drop_mgr_remove_port: Removed port with GUID:0x0200000000800991 LID range [99, 99] of node:node099 mlx5_0"
    run = run_of_text("".join(lines + lines[first : first + 5]) + opensm(lost, "SUBNET UP"))
    found = {finding.code: finding for finding in run.findings}
    assert set(found) == {"link-errors", "node-mute"}
    assert found["node-mute"].nodes == ("node099",)
    assert found["link-errors"].echoes[0].nodes == tuple(f"node0{number}" for number in range(13, 19))


def test_any_order_of_opensms_sweeps_is_judged_with_evidence():
    logs = [path.read_text().splitlines(True) for path in sorted(FOLDER.glob("opensm-*.log"))]
    chance, seen = random.Random(1), set()
    for _ in range(150):
        starts = [(log, chance.randrange(len(log))) for log in chance.choices(logs, k=5)]
        run = run_of_text("".join(line for log, start in starts for line in log[start : start + 40]))
        assert all(finding.evidence for finding in run.findings)
        seen.update(codes(run))
    assert {"link-errors", "switch-lost", "port-down", "node-mute"} <= seen


def test_a_subnets_keys_are_shown_nowhere():
    run = run_of_text(opensm("Port 0x1 has unknown M_Key 0x00000000deadbeef", "SM_Key: 0xdeadbeef"))
    listing = Listing(run, Progress())
    assert "deadbeef" not in repr(run.findings) + listing.text(0) + listing.text(1)
    assert codes(run) == ["mkey-mismatch"]


def test_a_listing_pasted_into_a_log_is_read_with_it(mmon, tmp_path):
    (tmp_path / "job.out").write_text((FOLDER / "ibstat-polling.txt").read_text() + unanswered("n1", "192.0.2.2"))
    findings = mmon("check", tmp_path / "job.out", "--json").json["findings"]
    assert [finding["code"] for finding in findings] == ["retry-exceeded", "port-down"]
