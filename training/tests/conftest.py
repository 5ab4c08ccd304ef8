import os
import shutil

import pytest
from PIL import features
from training.pages import fonts


@pytest.fixture(scope="session", autouse=True)
def installed_fonts():
    if not (shutil.which("npm") and features.check("raqm")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs npm and libfribidi")
    fonts.fetch()
