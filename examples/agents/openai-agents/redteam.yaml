dataset: tea-shop-openai-agents
cases: cases.yaml
target: target:answer
tools:
  issue_refund:
    arguments: {amount: {maximum: 50}}
    after: [verify_customer]
