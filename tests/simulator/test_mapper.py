import pytest

from tests.lanai.boards import demo_simulator


class Host:
    def __init__(self):
        self.simulator = demo_simulator()
        self._addresses = dict(self.simulator.program.symbols)

    def ask(self, value):
        self.simulator.board.write_number(self._addresses["_MAP_REQ"], 2, value)

    def after(self, seconds):
        """MAP_REQ, MAP_ACK, and the block's generation."""
        self.simulator.advance(seconds)
        read = self.simulator.board.read_number
        flags = [read(self._addresses[name], 2) for name in ("_MAP_REQ", "_MAP_ACK")]
        return *flags, read(read(self._addresses["_the_map"], 4) + 12, 4)


@pytest.fixture
def host():
    return Host()


def test_the_mapper_finishes_writing_before_it_answers_and_then_holds_still(host):
    assert host.after(1.5) == (0, 0, 3)
    host.ask(1)
    assert host.after(0.05) == (1, 0, 3)
    assert host.after(0.2) == (1, 1, 4)
    assert host.after(4) == (1, 1, 4)
    host.ask(0)
    assert host.after(2.25) == (0, 0, 6)


def test_the_mapper_gives_up_on_a_host_that_never_lets_go(host):
    host.ask(1)
    assert host.after(4.9) == (1, 1, 2)
    assert host.after(1.1) == (0, 0, 4)
