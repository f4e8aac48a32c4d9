import pytest

from tests.multi_step.worlds import GARDEN


@pytest.fixture
def garden(workdir):
    (workdir / "garden.maze").write_text("\n".join(GARDEN))
    return "garden.maze"
