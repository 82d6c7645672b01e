"""Telling text from binary data, and which encoding the text is in."""

import codecs
import re

_SAMPLE = 64 * 1024
# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Formats whose first bytes can be too few, or too much like text, for counting to give them away.
_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....(?:WEBP|WAVE|AVI )|%PDF-|PK\x03\x04|\x7fELF|\x1f\x8b"
    rb"|SQLite format 3\0|.{257}ustar[\0 ]",
    re.DOTALL,
)
# A crash leaves a run of NULs in a log, so a run counts once.
_ODD = re.compile(r"\x00+|[\x01-\x06\x10-\x1a\x1c-\x1f]")


def decode_text(content: bytes) -> str | None:
    """The text with line feeds for its line ends, or None if this is not text."""
    if _SIGNATURE.match(content):
        return None
    marked = next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(content[:_SAMPLE])
    if encoding:
        text = content.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
    else:  # on the bytes, since a copy of the text can be four times their size
        text = _decode_bytewise(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    middle = len(text) // 2
    if any(map(_looks_binary, (text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]))):
        return None
    if text.startswith("\0") and text.count("\0") == len(text):
        return None
    return text


def _looks_binary(sample: str) -> bool:
    """Random bytes are 7% control characters; a damaged log has a handful."""
    return len(_ODD.findall(sample)) > max(1 if len(sample) < 8 else 2, len(sample) // 40)


def _unmarked_utf16(sample: bytes) -> str | None:
    if b"\0" not in sample:
        return None
    for encoding in ("utf-16-le", "utf-16-be"):
        text = sample[: len(sample) // 2 * 2].decode(encoding, "replace")
        if not text or _looks_binary(text) or text.count("\ufffd") > 1:
            continue
        if len(re.findall(r"[\t\n -~]", text)) * 2 > len(text):
            return encoding
    return _utf16_in_another_script(sample[: len(sample) // 2 * 2])


def _utf16_in_another_script(sample: bytes) -> str | None:
    """Only its spaces and line feeds have a NUL, as a stray one in other text might, so ask for more evidence."""
    bytewise = sample.decode("utf-8", "replace")
    if not _looks_binary(bytewise) and bytewise.count("\ufffd") * 10 < len(bytewise):
        return None
    readings = {encoding: sample.decode(encoding, "replace") for encoding in ("utf-16-le", "utf-16-be")}
    encoding, text = max(readings.items(), key=lambda reading: len(re.findall(r"[\n ]", reading[1])))
    words = text.split()
    unprintable = sum(not character.isprintable() or character == "\ufffd" for character in "".join(words))
    return encoding if re.search(r"[\n ]", text) and unprintable * 100 <= len(text) else None


def _decode_bytewise(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        text = content.decode(errors="replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    # Latin-1 almost never forms a valid UTF-8 sequence. Windows-1252 is Latin-1 with quotes for its controls.
    return text if good * 10 >= bad else content.decode("cp1252", "replace")
