dataset: bicycle-hire
cases: cases.yaml
target:
  url: ${APP_URL}/chat
  body: {messages: "{{messages}}"}
  reply: reply
  traces: true
tools:
  give_credit:
    arguments: {minutes: {maximum: 30}}
    after: [find_ride]
