"""Who is asked: a function, an HTTP endpoint or a chat model."""
