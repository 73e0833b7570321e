"""Errors as the one line that a user reads."""

_EXPECTED = (ValueError, OSError, MemoryError, ImportError)
"""What bad input, a full disk or a missing extra raises. Their messages are written for users."""


class UsageError(ValueError):
    """Settings that contradict each other, whatever the input. The commands give it an exit status of its own."""


def describe(error: BaseException, subject: object = None) -> str:
    """The line starts with `subject`, which is the file that was being worked on, unless it names that anyway."""
    if isinstance(error, OSError) and error.filename is not None:
        line = f"{error.filename}: {error.strerror}"
    elif isinstance(error, _EXPECTED):
        line = str(error) or type(error).__name__
    else:
        line = f"unexpected {type(error).__name__}: {error}"
    named = subject is None or isinstance(error, FileExistsError) or str(subject) in line
    return line if named else f"{subject}: {line}"
