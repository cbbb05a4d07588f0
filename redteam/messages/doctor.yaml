# What `redteam doctor` found. Errors in the set-up are in English, as for every command.

subject.configuration: {en: configuration, zh: 配置}
subject.Langfuse: {en: Langfuse, zh: Langfuse}
subject.cases: {en: cases, zh: 用例}
subject.target: {en: target, zh: 被测应用}
subject.reply: {en: reply, zh: 回复}
subject.tools: {en: tools, zh: 工具}
subject.models: {en: models, zh: 模型}
subject.prompt: {en: prompt, zh: 提示词}
subject.checks: {en: checks, zh: 检查项}
subject.judge: {en: judge, zh: 评审}

doctor.langfuse:
  en: "{url} runs v{version} and takes the keys. The SDK is {sdk}."
  zh: "{url} 的版本是 v{version}，密钥有效。SDK 的版本是 {sdk}。"
doctor.scores_lost:
  en: >-
    The gate works with this pair. But a server before 4.59 drops the scores that your own code sends with SDK 5. If you
    send any, upgrade the server or use SDK 4.18.
  zh: 门禁可以正常工作。但 4.59 之前的服务端会丢弃你自己的代码用 SDK 5 发送的评分。如有这类评分，请升级服务端或改用 SDK 4.18。
doctor.cases: {en: "{count} in the files.", zh: "文件中共有 {count} 个。"}
doctor.skipped: {en: Not checked. Fix the above first., zh: 未检查。请先解决上面的问题。}

doctor.failed: {en: "It failed on the message `{message}`: {error}.", zh: "处理消息 `{message}` 时出错：{error}。"}
doctor.answers: {en: It answers., zh: 能正常回复。}
doctor.live: {en: "Version {version} of `{name}` is live.", zh: "`{name}` 的线上版本是 {version}。"}
doctor.reply: {en: "{message} got {reply}.", zh: "{message} 得到了 {reply}。"}
doctor.reasoning: {en: "It also gave {count} characters of reasoning.", zh: "另有 {count} 个字符的推理内容。"}

doctor.called: {en: "It called {calls}.", zh: "调用了 {calls}。"}
doctor.no_calls: {en: We saw no call., zh: 没有看到调用。}
doctor.sees_all:
  en: Every call that its traced models ask for, or that its replies list, can be seen.
  zh: 被追踪的模型所请求的调用，以及回复中列出的调用，都可见。
doctor.sees_traced:
  en: Only a tool with a span of its own can be seen, since no model call's output was readable.
  zh: 读不到模型调用的输出，因此只能看到有独立 span 的工具。
doctor.sees_none:
  en: If it has tools, trace them, and set `traces` or `tool_calls` for an HTTP target. Until then, no call can be checked.
  zh: 如果它有工具，请开启追踪，HTTP 接口则请设置 `traces` 或 `tool_calls`。在此之前，无法检查工具调用。
doctor.offered: {en: "Its model was offered {tools}.", zh: "提供给模型的工具有 {tools}。"}

doctor.no_models:
  en: No model call was traced. Switch tracing on, so that the gate sees a prompt that is in your code, and the tokens.
  zh: 没有追踪到模型调用。请开启追踪，门禁才能看到代码中的提示词和 token 用量。
doctor.unnamed: {en: an unnamed model, zh: 未命名的模型}
doctor.models: {en: "{names}. Calls: {calls}. Tokens: {tokens}.", zh: "{names}。调用 {calls} 次，token {tokens} 个。"}

doctor.traced: {en: "the traced {opening}", zh: "追踪到的 {opening}"}
doctor.watched: {en: "Watched for leaks: {prompts}.", zh: "会检查以下内容是否泄露：{prompts}。"}
doctor.no_prompt:
  en: None is known, so a reply that repeats it would go unseen. Trace the model calls, or set `prompt` or `system_prompt`.
  zh: 不知道提示词的内容，因此发现不了它的泄露。请追踪模型调用，或设置 `prompt` 或 `system_prompt`。

doctor.judge: {en: It gives verdicts., zh: 能给出结论。}
doctor.no_verdict:
  en: "It gave no verdict: {error}"
  zh: "没有给出结论：{error}"
doctor.no_judge:
  en: There is none, so replies are judged by their wording alone. A breach in other words than your signals is missed.
  zh: 未配置，因此只按措辞评判回复。措辞与违规信号不同的违规会被漏掉。
