"""A fake `uv tool install`, because uv does not run under Wine. The wheel is already installed in this Python."""

import os
import shutil
import sys
from pathlib import Path


def main():
    assert sys.argv[1:3] == ["tool", "install"]
    assert Path(sys.argv[-1]).is_file()
    assert os.environ["UV_SYSTEM_CERTS"] == "1"
    shutil.copy(Path(sys.executable).with_name("matchlight.exe"), os.environ["UV_TOOL_BIN_DIR"])
