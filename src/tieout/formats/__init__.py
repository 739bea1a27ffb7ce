"""Transcripts in any known format, as a Run.

`records` opens whatever surrounds a conversation, and `messages` reads each message with the
module of the format that recognises it. `files` finds the transcripts in files and folders.
"""

from typing import Any

from pydantic import ValidationError

from tieout.errors import InputError
from tieout.formats.conversation import Conversation
from tieout.formats.native import answered, within_limits
from tieout.formats.records import read_transcript
from tieout.run import Run

__all__ = ["to_run"]


def to_run(transcript: Any) -> Run:
    """Read one conversation, saved or live, whatever its format. Raises `InputError`."""
    conversation = Conversation()
    try:
        if isinstance(transcript, Run):
            return within_limits(answered(transcript))
        read_transcript(transcript, conversation)
        return conversation.finish()
    except InputError as error:
        cause = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # Readers trust the shape that they recognised. A field of another type ends up here.
        cause = f"a field is missing or of the wrong type ({type(error).__name__}: {error})"
    place = " ".join(map(str, conversation.place))
    raise InputError(f"{place}: {cause}" if place else cause)
