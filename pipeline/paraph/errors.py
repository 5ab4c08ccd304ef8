"""The errors that users see. Each message names the cause and, where there is one, the remedy."""


class ParaphError(Exception):
    """A run cannot go on."""


class Unreadable(ParaphError):
    """One item cannot be read. It becomes a row, and the run goes on."""

    def __init__(self, cause: str, passing: bool = False) -> None:
        super().__init__(cause)
        #: The cause may be gone next time (a time-out, a file not yet delivered), so a later scan retries.
        self.passing = passing


class Damaged(ParaphError):
    """A file of the workspace is missing, or is not what was committed."""

    def __init__(self, fault: str, remedy: str = "`paraph repair` makes it again from the archive.") -> None:
        super().__init__(fault, remedy)
        self.fault = fault

    def __str__(self) -> str:
        return " ".join(self.args)
