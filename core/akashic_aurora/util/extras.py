"""Optional dependencies."""

import os
import sys


def missing(extra: str) -> str:
    """What to say of an extra that is not installed, with the command for this installation."""
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        pip = f"pipx runpip {os.path.basename(sys.prefix)}"
    else:
        pip = "pip"
    return f"needs an extra: {pip} install 'akashic-aurora[{extra}]'"
