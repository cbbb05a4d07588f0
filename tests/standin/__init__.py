"""A loopback stand-in for a self-hosted Langfuse, for the real SDK to talk to over HTTP.

It keeps the refusals, the mangling and the late reads of server 4.16.0, because those are what a gate gets wrong.
`tests/test_standin.py` holds the contract tests, written to run against a real server too.
"""

from .server import StandIn
from .wire import Reply

__all__ = ["Reply", "StandIn"]
