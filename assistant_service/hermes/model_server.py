"""Asking the person's own OpenAI-compatible server which models it has."""

from urllib.parse import urlsplit

import httpx

from assistant_service.core.errors import AssistantError
from assistant_service.core.secrets import mask_secrets
from assistant_service.core.text import one_line
from assistant_service.hermes.model import Model


def served_models(model: Model) -> list[str]:
    local = urlsplit(model.url).hostname in ("127.0.0.1", "localhost", "::1")
    headers = {"Authorization": f"Bearer {model.key}"} if model.key else {}
    try:
        response = httpx.get(f"{model.url.rstrip('/')}/models", headers=headers, timeout=10, trust_env=not local)
        return [one_line(str(each["id"])) for each in response.raise_for_status().json()["data"] or ()]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
        why = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        raise AssistantError(
            "provider.unreachable",
            f"The server at {mask_secrets(model.url)[0]} did not list its models ({why}). Start it, or name another.",
            "horneroctl assistant model set ID --url URL --yes",
            data={"model": model.name, "models": model.name},
        ) from error
