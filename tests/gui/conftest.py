from tests.gui.windows import windows  # noqa: F401
from tests.ibsim import ibsim  # noqa: F401
