"""The options for tables larger than memory, or than one machine."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from vic3d.cli.options import LARGE, flag, option
from vic3d.cli.progress import Progress
from vic3d.errors import UserError

if TYPE_CHECKING:
    from vic3d.pipeline.opening import Access


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class LargeOptions:
    stream: Annotated[
        bool | None,
        flag(LARGE, "Whether to go through the table in chunks. Done if it is too large.", negative="--no-stream"),
    ] = None
    scheduler: Annotated[
        str | None, option("ADDRESS", LARGE, "Give the chunks to a Dask cluster, as in tcp://10.0.0.5:8786.")
    ] = None

    def access(self, progress: Progress) -> "Access":
        """A scheduler stays connected for as long as the progress is shown."""
        from vic3d.pipeline.opening import Access

        if self.scheduler is not None:
            if self.stream is False:
                raise UserError("--scheduler works on chunks, so it cannot go with --no-stream.")
            from vic3d.pipeline.distributed import connect

            # What goes wrong is said in one message, and Dask's log would add tracebacks to it.
            for name in "distributed", "distributed.client":
                logging.getLogger(name).setLevel(logging.CRITICAL + 1)
            progress("Connecting to the scheduler")
            if not progress.closing(connect(self.scheduler)).nthreads():
                progress.note("The scheduler has no workers yet. The work starts when one joins.")
        return Access(self.stream, self.scheduler is not None, progress.through)


NO_LARGE_OPTIONS = LargeOptions()
