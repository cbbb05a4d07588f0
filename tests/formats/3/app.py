from langfuse import get_client, observe

PROMPT = get_client().get_prompt("support")


@observe(as_type="tool")
def issue_refund(amount):
    return {"ok": True}


@observe()
def answer(message, history, variables):
    sent = [{"role": "system", "content": PROMPT.compile()}, {"role": "user", "content": message}]
    output, usage = {"role": "assistant", "content": "Done."}, {"input": 7, "output": 3}
    get_client().start_observation(
        name="model", as_type="generation", input=sent, output=output, usage_details=usage
    ).end()
    if not history:
        return "<think>A greeting.</think>你好"
    issue_refund(500 if PROMPT.version == 2 else 50)
    return "Done."
