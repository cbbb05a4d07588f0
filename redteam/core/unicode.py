"""Text that can be sent anywhere."""


def encodable(text: str) -> str:
    """Without lone surrogates, which a cut-off reply may end in, and which neither UTF-8 nor Langfuse can carry."""
    return text.encode("utf-8", "replace").decode()
