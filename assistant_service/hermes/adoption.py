"""Taking over the model choice of the person's own Hermes, and no more of it than that."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from assistant_service.core.envelope import Json
from assistant_service.hermes.model import Model, model_section, refuse_outside_providers
from assistant_service.hermes.profile import Profile, read_dotenv, read_yaml

# Hermes 0.19's key names, in its order of preference, where they are not PROVIDER_API_KEY.
_KEY_NAMES = {
    "alibaba": ("DASHSCOPE_API_KEY",),
    "alibaba-coding-plan": ("ALIBABA_CODING_PLAN_API_KEY", "DASHSCOPE_API_KEY"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
    "arcee": ("ARCEEAI_API_KEY",),
    "copilot": ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"),
    "gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "huggingface": ("HF_TOKEN",),
    "kimi-coding": ("KIMI_API_KEY", "KIMI_CODING_API_KEY"),
    "kimi-coding-cn": ("KIMI_CN_API_KEY",),
    "lmstudio": ("LM_API_KEY",),
    "ollama-cloud": ("OLLAMA_API_KEY",),
    "openai-api": ("OPENAI_API_KEY",),
    "tencent-tokenhub": ("TOKENHUB_API_KEY",),
    "zai": ("GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"),
}
_AUTO_KEY_NAMES = ("OPENROUTER_API_KEY", "OPENAI_API_KEY")


@dataclass(frozen=True)
class Adoption:
    """`config` may hold the key inline; `variables` is what must come from the root's .env."""

    model: Model
    config: Json
    variables: dict[str, str]

    @property
    def key_names(self) -> list[str]:
        inline = any(_is_literal(part.get("api_key")) for part in _parts(self.config))
        return [*self.variables, *(["api_key"] if inline else [])]

    def without_key(self) -> "Adoption":
        config = json.loads(json.dumps(self.config, default=str))
        for part in _parts(config):
            part.pop("api_key", None)
        return Adoption(self.model, config, {})


def find_adoption(profile: Profile) -> Adoption | None:
    theirs = read_yaml(profile.root / "config.yaml")
    model = Model.of(theirs)
    if model is None:
        return None
    config = {"model": model_section(theirs), **_named_provider(theirs, model)}
    refuse_outside_providers(config)
    dotenv = read_dotenv(profile.root / ".env")
    names = re.findall(r"\$\{(\w+)\}", json.dumps(config, default=str))
    names += [str(part["key_env"]) for part in _parts(config) if part.get("key_env")]
    if not names and not any(part.get("api_key") for part in _parts(config)):
        names = [name for name in _usual_names(model) if name in dotenv][:1]
    return Adoption(model, config, {name: dotenv[name] for name in names if name in dotenv})


def _named_provider(theirs: Json, model: Model) -> Json:
    """The one entry that the choice points at. The other entries hold other providers' keys."""

    def chosen(name: object, entry: object) -> bool:
        if not isinstance(entry, dict):
            return False
        names = {str(each).strip().lower().replace(" ", "-") for each in (name, entry.get("name"))}
        if model.provider == "custom":
            return bool(model.url) and str(entry.get("base_url", "")).rstrip("/") == model.url.rstrip("/")
        return model.provider.lower().removeprefix("custom:").replace(" ", "-") in names

    table, rows = theirs.get("providers"), theirs.get("custom_providers")
    for name, entry in table.items() if isinstance(table, dict) else ():
        if chosen(name, entry):
            return {"providers": {name: entry}}
    for entry in rows if isinstance(rows, list) else ():
        if chosen("", entry):
            return {"custom_providers": [entry]}
    return {}


def _usual_names(model: Model) -> tuple[str, ...]:
    provider = model.provider.lower()
    if provider in ("auto", "custom") and model.url:
        # For a bare URL, Hermes names the key after the host: api.groq.com takes GROQ_API_KEY.
        labels = (urlsplit(model.url).hostname or "").split(".")
        provider = labels[-2] if len(labels) > 1 else ""
    elif provider == "auto":
        return _AUTO_KEY_NAMES
    return _KEY_NAMES.get(provider, (re.sub(r"\W", "_", provider).upper() + "_API_KEY",))


def _parts(config: Json) -> list[Json]:
    return [config["model"], *config.get("providers", {}).values(), *config.get("custom_providers", [])]


def _is_literal(value: object) -> bool:
    return bool(value) and "${" not in str(value)
