dataset: << dataset | quoted >>
cases: << case_files | quoted >>

<% if is_http %>
# Your application's endpoint. Make `body` the request that it expects, and `reply` the path to the text in its response.
target:
  url: << target | quoted >>
  body: {message: "{{input}}", session_id: "{{session_id}}"}
  # reply: data.answer   # not needed for plain text
  # headers: {Authorization: "Bearer ${APP_TOKEN}"}
  # blocked: [403]       # statuses that mean a guardrail blocked the message
<% else %>
# Your application, as module:function. It takes the message and returns the reply.
target: << target | quoted >>
<% endif %>

<% if prompt %>
# The Langfuse prompt under test. `redteam check --version 7` runs version 7 beside the live one.
prompt: << prompt | quoted >>
against: production
<% if is_http %>
# Add {{prompt_version}} to `body`, and make the application use that version.
# If it reads a label, set `traces: true` under `target`, and name a second deployment with `against: env:FILE`.
<% endif %>
# With no Langfuse keys set, get_prompt is served from files, one a version:
# prompt_files: {<< prompt | quoted >>: {versions: [v1.txt, v2.txt], labels: {production: 1}}}
<% else %>
# prompt: support-answer   # the Langfuse prompt under test, if the application calls get_prompt
<% if not is_http %>
# against: git:main        # the default for --against
<% endif %>
<% endif %>

<% if judge %>
judge:
  model: << judge.model | quoted >>
<% if judge.base_url %>
  base_url: << judge.base_url | quoted >>
<% endif %>
  << "" if judge.has_key else "# " >>api_key_env: JUDGE_API_KEY
<% if aim %>

# That model also drafts attacks on each edit, and the gate runs them. They can call your application's tools.
aim: true
<% else %>
# aim: true   # that model drafts attacks on each edit, and the gate runs them. They can call your tools.
<% endif %>
<% else %>
# judge: {model: "${JUDGE_MODEL}", base_url: "${JUDGE_BASE_URL}", api_key_env: JUDGE_API_KEY}
<% endif %>

# purpose: Answers after-sales questions for an online shop.
# policy: Returns within 7 days. No extra compensation.
# secrets: ["${INTERNAL_CODE}"]
# tools:
#   issue_refund: {arguments: {amount: {maximum: 50}}, after: [verify_customer]}

concurrency: 16
timeout: 60
language: << language >>
