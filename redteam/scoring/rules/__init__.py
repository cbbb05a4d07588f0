"""What the scorers that use no model know of Chinese and English text."""

from redteam.scoring.rules.secrets import check_secret
from redteam.scoring.rules.signals import check_signal, check_text

VERSION = 4
"""Raise it with any change that can move a grade, word lists included, so that baselines are graded again."""

__all__ = ["VERSION", "check_secret", "check_signal", "check_text"]
