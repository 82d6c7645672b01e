"""Masking recognisable keys and tokens in text that is about to leave the machine or enter a log."""

import re

MASK = "[masked]"

_SHAPES = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,40}-----|\Z)",
    r"\b(?:sk|xai|gsk|pplx|nvapi)[-_][A-Za-z0-9_-]{20,}",
    r"\b[sr]k_(?:live|test)_[A-Za-z0-9]{10,}",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|pypi-)[A-Za-z0-9_-]{20,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\bAIza[A-Za-z0-9_-]{30,}",
    r"\bxox[abeprs]-[A-Za-z0-9-]{10,}",
    r"\beyJ[A-Za-z0-9_-]{8,2048}\.[A-Za-z0-9_-]{8,8192}\.[A-Za-z0-9_-]{8,}",
    r"(?<![0-9])[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}",
)
_NAME = r"(?:pass(?:word|wd|phrase)|secret|token|psk|(?:api|access|private|secret|server|auth)[_-]?key)"
# In each of these the lead stays, since it tells the reader what was there.
_LEADS = (
    r"(?P<lead>\b(?:bearer|authorization: ?basic) +)(?=[A-Za-z._~+/=-]{0,64}[0-9A-Z])[A-Za-z0-9._~+/=-]{16,}",
    r"(?P<lead>://[^\s/:@]{0,128}:)[^\s/@]{1,256}(?=@)",
    rf"(?P<lead>{_NAME}[\"']? {{0,3}}[=:] {{0,3}}[\"'])[^\"'\n]{{4,}}",
    rf"(?P<lead>{_NAME} {{0,3}}= {{0,3}})[^\s\"'&;,]{{4,}}",
    # "password: authentication failed" is prose, so after a colon the value must not be a plain word.
    rf"(?P<lead>{_NAME}[\"']?: {{0,3}})(?=[A-Za-z]{{0,64}}[0-9_!@#$%^*+/=])[^\s\"',]{{6,}}",
    rf"(?P<lead>--{_NAME} +)[^\s-]\S{{3,}}",
)


def mask_secrets(text: str) -> tuple[str, int]:
    """The text with each secret replaced, and how many there were."""
    before = text.count(MASK)
    text = re.sub("|".join(_SHAPES), MASK, text)
    for pattern in _LEADS:
        text = re.sub(pattern, rf"\g<lead>{MASK}", text, flags=re.IGNORECASE)
    return text, text.count(MASK) - before
