"""Every test starts in an empty scene."""

import pytest
import stage


@pytest.fixture(autouse=True)
def scene():
    return stage.empty_scene()


@pytest.fixture
def face():
    return stage.add_face()
