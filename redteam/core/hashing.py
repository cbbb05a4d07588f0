"""Short, stable hashes. Their values are stored in runs, so the method cannot change."""

import hashlib
import json
import re


def digest(*parts: object) -> str:
    """16 hex digits for JSON-serialisable parts."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def secret_tag(secret: str) -> str:
    """16 bits of a secret's hash: enough to notice that it changed, too few to confirm a guess."""
    return digest(secret)[:4]


def slug(name: str, *scope: str) -> str:
    """A name made fit for a file or an id: still recognisable, and distinct for distinct names and scopes."""
    return f"{re.sub(r'[^A-Za-z0-9_+-]+', '-', name).strip('-')[:60] or 'x'}-{digest(name, *scope)[:12]}"
