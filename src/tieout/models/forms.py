"""Structured replies. A model's reply is untrusted: what does not fit its form exactly is void."""

import json
import re
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from tieout.models.chat import Json, without_reasoning

_CODE_BLOCK = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)

# Some services refuse a schema that has bounds, so they are checked here and not sent.
Reasoning = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), WithJsonSchema({"type": "string"})
]


class MalformedReply(ValueError):
    """The reply is not of the form that was asked for."""


def _closed(schema: Json) -> None:
    """As the services' strict modes want it. Titles and docstrings are not for the model."""
    schema.pop("description", None)
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
    schema["additionalProperties"] = False


class Form(BaseModel):
    """A JSON object whose `reasoning`, if it has one, comes before the fields declared after it."""

    model_config = ConfigDict(strict=True, frozen=True, json_schema_extra=_closed)

    @model_validator(mode="before")
    @classmethod
    def _reasons_first(cls, given: Any) -> Any:
        if isinstance(given, dict) and "reasoning" in given and "reasoning" in cls.model_fields:
            declared, written = list(cls.model_fields), list(given)
            conclusions = declared[declared.index("reasoning") + 1 :]
            for name in written[: written.index("reasoning")]:
                if name in conclusions:
                    raise ValueError(f"{name} came before the reasoning")
        return given

    @classmethod
    def read(cls, reply: str) -> Self:
        """The whole reply must be the object: one inside prose may be quoted from the material."""
        text = without_reasoning(reply).strip()
        if block := _CODE_BLOCK.fullmatch(text):
            text = block[1]
        try:
            data = json.loads(text, object_pairs_hook=_object, strict=False)
        except MalformedReply:
            raise
        except (ValueError, RecursionError):
            raise MalformedReply("it is not JSON") from None
        if not isinstance(data, dict):
            raise MalformedReply("it is not a JSON object")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            cause = first["msg"].removeprefix("Value error, ")
            raise MalformedReply(f"{place}: {cause}" if place else cause) from None


def _object(pairs: list[tuple[str, Any]]) -> Json:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise MalformedReply("it gives a field twice")
    return found
