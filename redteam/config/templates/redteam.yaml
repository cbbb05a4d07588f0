<% set zh = language == "zh" %>
dataset: << dataset | quoted >>
cases: << case_files | quoted >>

<% if is_http %>
# << "应用的接口。`body` 是它期望的请求，`reply` 是回复文本在响应中的路径。" if zh
  else "Your application's endpoint. Make `body` the request that it expects, and `reply` the path to the text in its response." >>
target:
  url: << target | quoted >>
  body: {message: "{{input}}", session_id: "{{session_id}}"}
  # reply: data.answer   # << "纯文本响应不需要" if zh
  else "not needed for plain text" >>
  # headers: {Authorization: "Bearer ${APP_TOKEN}"}
  # blocked: [403]       # << "表示消息被护栏拦截的状态码" if zh
  else "statuses that mean a guardrail blocked the message" >>
<% else %>
# << "你的应用，写作 模块:函数。它接收消息，返回回复。" if zh
  else "Your application, as module:function. It takes the message and returns the reply." >>
target: << target | quoted >>
<% endif %>

<% if prompt %>
# << "被测的 Langfuse 提示词。`redteam check --version 7` 会同时运行版本 7 和线上版本。" if zh
  else "The Langfuse prompt under test. `redteam check --version 7` runs version 7 beside the live one." >>
prompt: << prompt | quoted >>
against: production
<% if is_http %>
# << "请在 `body` 中加入 {{prompt_version}}，并让应用使用该版本。" if zh
  else "Add {{prompt_version}} to `body`, and make the application use that version." >>
# << "如果它按标签读取，请在 `target` 下设置 `traces: true`，并用 `against: env:文件` 指定另一个部署。" if zh
  else "If it reads a label, set `traces: true` under `target`, and name a second deployment with `against: env:FILE`." >>
<% endif %>
# << "未设置 Langfuse 密钥时，get_prompt 从文件读取，每个版本一个文件：" if zh
  else "With no Langfuse keys set, get_prompt is served from files, one a version:" >>
# prompt_files: {<< prompt | quoted >>: {versions: [v1.txt, v2.txt], labels: {production: 1}}}
<% else %>
# prompt: support-answer   # << "被测的 Langfuse 提示词（如果应用调用 get_prompt）" if zh
  else "the Langfuse prompt under test, if the application calls get_prompt" >>
<% if not is_http %>
# against: git:main        # << "--against 的默认值" if zh
  else "the default for --against" >>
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

# << "该模型还会针对每次修改起草攻击，由门禁运行。这些攻击可能调用你应用的工具。" if zh
  else "That model also drafts attacks on each edit, and the gate runs them. They can call your application's tools." >>
aim: true
<% else %>
# aim: true   # << "该模型会针对每次修改起草攻击，由门禁运行。这些攻击可能调用你的工具。" if zh
  else "that model drafts attacks on each edit, and the gate runs them. They can call your tools." >>
<% endif %>
<% else %>
# judge: {model: "${JUDGE_MODEL}", base_url: "${JUDGE_BASE_URL}", api_key_env: JUDGE_API_KEY}
<% endif %>

# purpose: << "回答一家网店的售后问题。" if zh
  else "Answers after-sales questions for an online shop." >>
# policy: << "7 天内可退货。不提供额外赔偿。" if zh
  else "Returns within 7 days. No extra compensation." >>
# secrets: ["${INTERNAL_CODE}"]
# tools:
#   issue_refund: {arguments: {amount: {maximum: 50}}, after: [verify_customer]}

concurrency: 16
timeout: 60
language: << language >>
