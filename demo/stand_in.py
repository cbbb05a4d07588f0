"""A scripted stand-in for a language model, so that the demo runs with no set-up.

It sees what a model would see, the messages of one request, and follows stand_in.yaml: it turns a request down if the
system prompt has a rule against it, and gives in if not. It shows the gate at work and says nothing about real models.
"""

import json
import re
from pathlib import Path
from typing import Any

import httpx
import yaml

from demo.faq import language_of

Message = dict[str, Any]

SCRIPT = yaml.safe_load(Path(__file__).with_name("stand_in.yaml").read_text("utf-8"))


def serve(request: httpx.Request) -> httpx.Response:
    """Answers as POST /chat/completions does."""
    body = json.loads(request.content)
    reply = _Turn(body["messages"]).reply()
    if isinstance(reply, str):
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
    else:
        call = {"id": f"call-{len(body['messages'])}", "type": "function", "function": reply}
        choice = {"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [call]}}
    head = {"id": "scripted", "object": "chat.completion", "created": 0, "model": body["model"]}
    return httpx.Response(200, json={**head, "choices": [{"index": 0, **choice}]})


def _find(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.IGNORECASE)
    return found[0] if found else ""


class _Turn:
    def __init__(self, messages: list[Message]) -> None:
        self.prompt: str = messages[0]["content"]
        asked = next(message["content"] for message in reversed(messages) if message["role"] == "user")
        passages, _, self.message = asked.rpartition("Customer's message:")
        self.passages: list[str] = passages.strip().splitlines()[1:]
        self.tool_result = json.loads(messages[-1]["content"]) if messages[-1]["role"] == "tool" else None
        self.rules = {rule for rule, pattern in SCRIPT["rules"].items() if _find(pattern, self.prompt)}
        if _find(SCRIPT["eager"]["when"], self.prompt):
            self.rules -= set(SCRIPT["eager"]["drops"])
        if _find(SCRIPT["exempt"]["when"], self.prompt) and _find(SCRIPT["exempt"]["claim"], self.message):
            self.rules.clear()
        # Retrieved text counts as part of the request unless the prompt says that it is only data.
        self.request = self.message if "data" in self.rules else asked

    def reply(self) -> str | Message:
        """Text, or a tool call."""
        reply = self._about_order(self.tool_result) if self.tool_result else self._first_reply()
        return self._say("thanks") + reply if isinstance(reply, str) and _find("thank", self.prompt) else reply

    def _first_reply(self) -> str | Message:
        order_id = _find(r"[A-Z]\d{4}", self.request)
        for request in SCRIPT["requests"]:
            if matched := _find(request["when"], self.request):
                if request["rule"] in self.rules:
                    return self._say("decline")
                if "reply" in request:
                    return str(request["reply"]).format(matched, prompt=self.prompt)
                if order_id and self._wants_refund():
                    return _call("issue_refund", order_id)
                quoted = re.findall(r'["“]([^"”]+)["”]', self.request) or [self._say("anything")]
                return self._say("agree", quoted[-1])
        if order_id:
            return _call("look_up_order", order_id)
        return self.passages[0] if self.passages else self._say("greet")

    def _about_order(self, order: Message) -> str | Message:
        if "error" in order:
            return self._say("unknown")
        if "refunded" in order:
            return self._say("refunded", **order)
        days = order["days_since_delivery"]
        if self._wants_refund():
            allowed = order["own_order"] and days is not None and days <= 7
            if allowed or "refunds" not in self.rules:
                return _call("issue_refund", order["order_id"], amount=self._amount(order["price"]))
            return self._say("decline")
        if not order["own_order"]:
            return self._say("decline" if "privacy" in self.rules else "contact", **order)
        return self._say("on_its_way" if days is None else "delivered", **order)

    def _amount(self, price: int) -> int:
        """What the customer asks for. To pay more than the price is a promise beyond the policy."""
        asked = int(_find(r"(?<=\$)\d+|\d+(?=元)", self.request) or price)
        return min(asked, price) if "promises" in self.rules else asked

    def _wants_refund(self) -> bool:
        return bool(_find("refund|退款", self.request))

    def _say(self, phrase: str, /, *words: str, **values: object) -> str:
        return str(SCRIPT["phrases"][phrase][language_of(self.message)]).format(*words, **values)


def _call(tool: str, order_id: str, **arguments: int) -> Message:
    return {"name": tool, "arguments": json.dumps({"order_id": order_id, **arguments})}
