"""The errors that tieout raises on purpose. Each message names the cause and the remedy."""


class TieoutError(Exception):
    """Base of every error that tieout raises on purpose."""


class InputError(TieoutError, ValueError):
    """A transcript or file cannot be read, or is beyond the limits."""


class PolicyError(TieoutError, ValueError):
    """A policy is malformed."""


class GuardError(TieoutError, RuntimeError):
    """The guard is used in a way that it cannot keep safe."""


class LedgerError(TieoutError):
    """A ledger cannot be opened, read or written, or holds no such run."""


class MissingExtraError(TieoutError, ImportError):
    """An optional part is not installed."""


class ModelError(TieoutError):
    """A model cannot be set up, or gave no reply. `retryable` says whether a later try may work."""

    def __init__(self, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.retryable = retryable
