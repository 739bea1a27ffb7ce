"""Each hosted back end, with its real SDK pointed at a server on loopback."""

import os
import time
from contextlib import contextmanager
from types import SimpleNamespace

from tests.models.loopback import anthropic_reply, openai_reply, serving
from tieout.models import load_model

AZURE_PATH = "/openai/deployments/small/chat/completions?api-version=2024-10-21"
# The spec, its variables, the path that it posts to, and the header that it signs in with.
BACK_ENDS = {
    "openai": (
        "openai:small",
        {"OPENAI_BASE_URL": "{url}/v1", "OPENAI_API_KEY": "key"},
        "/v1/chat/completions",
        ("Authorization", "Bearer key"),
    ),
    "azure with a key": (
        "azure:small",
        {"AZURE_OPENAI_ENDPOINT": "{url}", "AZURE_OPENAI_API_KEY": "key"},
        AZURE_PATH,
        ("api-key", "key"),
    ),
    "azure keyless": (
        "azure:small",
        {"AZURE_OPENAI_ENDPOINT": "{url}"},
        AZURE_PATH,
        ("Authorization", "Bearer https://cognitiveservices.azure.com/.default"),
    ),
    "foundry": (
        "azure",
        {"PROJECT_ENDPOINT": "{url}/api/projects/shop/", "MODEL_DEPLOYMENT_NAME": "small"},
        "/api/projects/shop/openai/v1/chat/completions",
        ("Authorization", "Bearer https://ai.azure.com/.default"),
    ),
    "anthropic": (
        "anthropic:small",
        {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_API_KEY": "key"},
        "/v1/messages",
        ("Authorization", "Bearer key"),
    ),
}


class StubCredential:
    """Its token is the scope that was asked for."""

    def get_token(self, *scopes, **_):
        from azure.core.credentials import AccessToken

        return AccessToken(scopes[0], int(time.time()) + 3600)


def without_real_services(monkeypatch):
    for name in list(os.environ):
        if name.endswith(
            ("_API_KEY", "_ENDPOINT", "_BASE_URL", "_API_VERSION", "_AD_TOKEN", "_AUTH_TOKEN")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setattr("azure.identity.DefaultAzureCredential", StubCredential)


@contextmanager
def hosting(back_end, monkeypatch):
    without_real_services(monkeypatch)
    spec, variables, path, header = BACK_ENDS[back_end]
    with serving() as server:
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(url=server.url))
        reply = anthropic_reply if back_end == "anthropic" else openai_reply
        yield SimpleNamespace(
            spec=spec, model=load_model(spec), server=server, reply=reply, path=path, header=header
        )
