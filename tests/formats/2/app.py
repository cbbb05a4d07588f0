from langfuse import get_client, observe

PROMPT = get_client().get_prompt("support")


@observe(as_type="tool")
def issue_refund(amount):
    return {"ok": True}


@observe()
def answer(message, history, variables):
    if not history:
        return "<think>A greeting.</think>你好"
    issue_refund(500 if PROMPT.version == 2 else 50)
    return "Done."
