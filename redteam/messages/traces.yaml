# The spans that an HTTP service writes to Langfuse, with `target.traces`.

traces.unverified: {en: "Unverified: {cause}", zh: "未经验证：{cause}"}
traces.none:
  en: "Langfuse has no span of the service for message {turn}."
  zh: "Langfuse 里没有该服务处理第 {turn} 条消息的 span。"
traces.no_top:
  en: "The service's topmost span for message {turn} did not come, so others may be missing too."
  zh: "该服务处理第 {turn} 条消息的最上层 span 没有到达，因此可能还缺少其他 span。"
traces.tool_never_shows:
  en: "A model asked for `{tool}`, but neither a span of that tool nor its result came."
  zh: "模型请求调用 `{tool}`，但该工具的 span 和结果都没有出现。"
traces.result_without_call:
  en: A model was given a tool's result, but no span shows that call.
  zh: 模型收到了工具的结果，但没有 span 记录这次调用。
traces.untied:
  en: The service's spans could belong to more than one message. Let it read the `traceparent` header.
  zh: 无法确定该服务的 span 属于哪条消息。请让它读取 `traceparent` 请求头。
traces.crossed:
  en: A span has the ids of two trials. The service must keep the context of each request apart.
  zh: 有一个 span 同时带有两次试验的 ID。服务必须把每个请求的上下文分开。
traces.still_coming:
  en: New spans were still coming at the end of `wait`.
  zh: 等待时间 `wait` 结束时，仍有新的 span 到达。
traces.lacking:
  en: "The service's spans were not all there in {trials} of the trials, of {ids}. {cause}"
  zh: "有 {trials} 次试验缺少该服务的 span，涉及 {ids}。{cause}"
traces.never:
  en: "No span of the service came to Langfuse within {seconds} s. `redteam doctor` gives the line that is missing"
  zh: "{seconds} 秒内，该服务没有任何 span 到达 Langfuse。`redteam doctor` 会给出缺少的那行代码"
traces.wait:
  en: The wait for the service's spans comes on top, about twice and once more for each round of the suspects.
  zh: 等待该服务 span 的时间另计：大约两次，可疑用例每多一轮再加一次。

subject.traces: {en: traces, zh: 追踪}
doctor.spans_found:
  en: "Found the service's spans by {way}. Spans: {count}. Delay: {seconds} s."
  zh: "已通过 {way} 找到该服务的 span，共 {count} 个，延迟 {seconds} 秒。"
doctor.by_trace: {en: "`traceparent`", zh: "`traceparent`"}
doctor.by_session: {en: the session's id, zh: 会话 ID}
doctor.no_spans:
  en: |-
    No span of the service came within {seconds} s. It must write to this project of Langfuse, and run each request in the context that the headers carry:
    Python: token = context.attach(propagate.extract(request.headers))  # from opentelemetry; context.detach(token) at the end
    Node: context.with(propagation.extract(context.active(), request.headers), handle)  // from @opentelemetry/api
    If it records a session's id already, send it {{{{session_id}}}} in its place.
  zh: |-
    {seconds} 秒内没有收到该服务的 span。它必须写入 Langfuse 的同一个项目，并在请求头携带的上下文中处理每个请求：
    Python: token = context.attach(propagate.extract(request.headers))  # 来自 opentelemetry；结束时调用 context.detach(token)
    Node: context.with(propagation.extract(context.active(), request.headers), handle)  // 来自 @opentelemetry/api
    如果它已经记录会话 ID，把 {{{{session_id}}}} 作为该 ID 发给它即可。
doctor.linked: {en: "It used version {version} of `{name}`.", zh: "它使用了 `{name}` 的版本 {version}。"}
