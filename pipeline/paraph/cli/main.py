"""How the `paraph` command starts and ends."""

import gc
import logging
import os
import signal
import sys

import click

from paraph.errors import ParaphError

_INTERRUPTED = 130
#: Without a cluster, these commands spend most of their time on imports.
_QUICK = (["verify"], ["identify"], ["status"], ["history"], ["feedback"])

logger = logging.getLogger("paraph")


class _WithoutPandas:
    """Arrow loads pandas wherever it is installed, only to see that a list is no Series."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas" and "dask" not in sys.modules:  # a cluster's dashboard does need it
            raise ModuleNotFoundError(name=name)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop ends the run tidily
    if sys.argv[1:2] in _QUICK:
        sys.meta_path.insert(0, _WithoutPandas())
    try:
        from paraph.cli.group import group  # here, so that an early Ctrl-C ends as tidily as a late one

        sys.exit(group.main(standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        logger.error("Interrupted. Run the same command again to go on.")
        sys.exit(_INTERRUPTED)
    except Exception as error:
        if os.environ.get("PARAPH_DEBUG"):
            raise
        logger.error("%s", error if isinstance(error, ParaphError) else _unforeseen(error))
        sys.exit(1)
    finally:
        gc.freeze()  # or Python sifts every object on its way out


def _unforeseen(error: Exception) -> str:
    if isinstance(error, OSError):
        return (
            f"Storage failed: {error}. Nothing committed is lost: mend that and run the same command again."
        )
    return f"{type(error).__name__}: {error}. Set PARAPH_DEBUG=1 to see where."
