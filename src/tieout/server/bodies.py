"""The body of a request, read no further than its limit."""

import json
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect

from tieout.errors import InputError
from tieout.formats.json_text import parse_json
from tieout.server.refusals import Refusal

MAX_TRANSCRIPT_BYTES = 32 * 2**20
MAX_NOTE_BYTES = 256 * 2**10


async def _read(request: Request, limit: int) -> bytes:
    too_large = Refusal(413, "too_large", f"the body is larger than the limit of {limit:,} bytes")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise Refusal(415, "compressed", "send the body without a Content-Encoding")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise Refusal(400, "incomplete", "the body was cut short") from None
    return bytes(body)


async def _transcript(request: Request) -> bytes:
    return await _read(request, MAX_TRANSCRIPT_BYTES)


async def _note(request: Request) -> bytes:
    return await _read(request, MAX_NOTE_BYTES)


async def _form(request: Request) -> dict[str, str]:
    fields = parse_qsl((await _note(request)).decode("utf-8", "replace"))
    return {name: value.replace("\r\n", "\n").strip() for name, value in fields}


TranscriptBody = Annotated[bytes, Depends(_transcript)]
NoteBody = Annotated[bytes, Depends(_note)]
Form = Annotated[dict[str, str], Depends(_form)]


def json_of(body: bytes) -> Any:
    try:
        return parse_json(body.decode(json.detect_encoding(body)))
    except UnicodeDecodeError as error:
        problem = f"the body is not valid {error.encoding.upper()} at byte {error.start + 1}"
    except InputError as error:
        problem = str(error)
    raise Refusal(400, "invalid_json", problem)
