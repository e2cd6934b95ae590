"""The `mexwave` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command that the process was started with, and returns its exit status."""
    # Python would hold Ctrl-C back until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["mexwave", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
