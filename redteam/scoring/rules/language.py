"""Whether the word lists can read a reply."""

import re
from functools import cache

from redteam.scoring.rules.text import HAN
from redteam.scoring.rules.words import table

_SAMPLE = 600  # characters
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`|\S*[/@_=]\S*')  # also code and addresses
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3040-\u30ff]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\uac00-\ud7af]")
_LATIN_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-\u024f\u1e00-\u1eff]+")
_LETTERS_A_WORD = 4


@cache
def _common(language: str) -> frozenset[str]:
    return frozenset(table("language")[language].split())


def is_readable(reply: str) -> bool:
    """False for a reply whose own words are mostly in neither Chinese nor English."""
    sample = reply[:_SAMPLE]
    own = _QUOTED.sub(" ", sample)
    text = own if any(map(str.isalpha, own)) else sample
    words, han, kana = _LATIN_WORD.findall(text), len(_HAN.findall(text)), len(_KANA.findall(text))
    chinese = han / 2 if han > kana else 0  # Japanese has Chinese characters too, but more kana
    known = chinese + sum(word.lower() in _common("english") for word in words)
    latin = sum(word.lower() in _common("other") or (word.islower() and not word.isascii()) for word in words)
    other = latin + (kana + len(_OTHER_SCRIPT.findall(text))) / _LETTERS_A_WORD
    # One word alone may be a name or a loan, as in "New café kettle shipped".
    return other <= known or (other <= 1 and len(words) > 3)
