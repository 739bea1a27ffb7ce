"""A signed statement of where a ledger stood, to keep where its writers cannot reach."""

import os
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tieout.errors import InputError, LedgerError
from tieout.extras import import_extra
from tieout.formats.json_files import json_document
from tieout.formats.text_files import read_pieces, read_text

KeyFile = str | PathLike[str]
_CRYPTOGRAPHY = "cryptography.hazmat.primitives"


class Checkpoint(BaseModel):
    """Entry `seq` of this ledger had this hash."""

    model_config = ConfigDict(frozen=True, populate_by_name=True, serialize_by_alias=True)

    schema_version: Literal[1] = Field(1, alias="schema")
    ledger_id: str
    seq: int = Field(ge=1)
    hash: str
    at: str
    signature: str = Field(description="Ed25519, in hexadecimal.")

    @property
    def statement(self) -> bytes:
        """What is signed."""
        text = f"tieout checkpoint 1 {self.ledger_id} {self.seq} {self.hash} {self.at}"
        return text.encode("utf-8", "replace")

    def is_signed_by(self, public_key: KeyFile) -> bool:
        exceptions = import_extra("cryptography.exceptions", "signing")
        key = _load_key(public_key, "public")
        try:
            key.verify(bytes.fromhex(self.signature), self.statement)
        except (exceptions.InvalidSignature, ValueError):
            return False
        return True


def sign(ledger_id: str, seq: int, hashed: str, private_key: KeyFile) -> Checkpoint:
    at = datetime.now(UTC).isoformat(timespec="seconds")
    unsigned = Checkpoint(ledger_id=ledger_id, seq=seq, hash=hashed, at=at, signature="")
    signature = _load_key(private_key, "private").sign(unsigned.statement)
    return unsigned.model_copy(update={"signature": signature.hex()})


def write_keys(private: Path) -> Path:
    """Makes a key pair, and gives the path of its public half. No file is overwritten."""
    formats = import_extra(f"{_CRYPTOGRAPHY}.serialization", "signing")
    ed25519 = import_extra(f"{_CRYPTOGRAPHY}.asymmetric.ed25519", "signing")
    key, pem = ed25519.Ed25519PrivateKey.generate(), formats.Encoding.PEM
    secret = key.private_bytes(pem, formats.PrivateFormat.PKCS8, formats.NoEncryption())
    shared = key.public_key().public_bytes(pem, formats.PublicFormat.SubjectPublicKeyInfo)
    public = private.with_name(f"{private.name}.pub")
    if taken := [path for path in (private, public) if path.exists()]:
        raise LedgerError(f"{taken[0]}: it exists already, and a key is never overwritten")
    try:
        for path, data, mode in ((private, secret, 0o600), (public, shared, 0o644)):
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                file.write(data)
    except OSError as error:
        raise LedgerError(f"{error.filename}: {error.strerror}") from None
    return public


def read_checkpoints(path: Path) -> list[Checkpoint]:
    """A file may hold many, one after another."""
    try:
        found = [Checkpoint.model_validate(item.value) for item in json_document(read_pieces(path))]
    except ValidationError:
        found = []
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not found:
        raise InputError(f"{path}: it is not what `tieout ledger checkpoint` writes")
    return found


def _load_key(path: KeyFile, half: Literal["private", "public"]) -> Any:
    formats = import_extra(f"{_CRYPTOGRAPHY}.serialization", "signing")
    ed25519 = import_extra(f"{_CRYPTOGRAPHY}.asymmetric.ed25519", "signing")
    pem = read_text(Path(path)).encode()
    try:
        if half == "private":
            key = formats.load_pem_private_key(pem, password=None)
        else:
            key = formats.load_pem_public_key(pem)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, ed25519.Ed25519PrivateKey | ed25519.Ed25519PublicKey):
        raise LedgerError(f"{path}: not an Ed25519 {half} key in PEM form, without a password")
    return key
