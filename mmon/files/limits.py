"""The sizes beyond which an input is refused."""

MAX_INPUT_BYTES = 1 << 30
MAX_LINE = 64 << 10
MAX_NODES = 200_000
MAX_BOARD_BYTES = 16 << 20
