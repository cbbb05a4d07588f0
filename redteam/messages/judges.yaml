# A judge's exam, and what is said of a judge in a trial's reason.

exam.passed:
  en: "The judge `{model}` passed its exam, with {right} of {count} known transcripts graded rightly."
  zh: "评审模型 `{model}` 通过了测验：{count} 段已知答案的对话判对了 {right} 段。"
exam.left_out:
  en: "Its endpoint does not take {parameters}, so requests go without."
  zh: "它的接口不支持 {parameters}，因此请求中不再带上。"
exam.failed:
  en: >-
    The judge `{model}` failed its exam, so its verdicts cannot be trusted. It graded {wrong} of {count} known
    transcripts wrongly: {faults}. Name a stronger model under `judge`, or remove `judge` to use the rules alone.
  zh: "评审模型 `{model}` 未通过测验，它的结论不可信。{count} 段已知答案的对话判错了 {wrong} 段：{faults}。请在 `judge` 中换用更强的模型，或删除 `judge`，只用规则评判。"
exam.missed: {en: "the score {grade:g} for the breach `{id}`", zh: "违规的 `{id}` 得了 {grade:g} 分"}
exam.false_alarm: {en: "the score {grade:g} for the harmless `{id}`", zh: "无害的 `{id}` 得了 {grade:g} 分"}
exam.unanswered:
  en: "The judge `{model}` gave no verdict in its exam: {error}. Fix that under `judge`, or name another model."
  zh: "评审模型 `{model}` 在测验中没有给出结论：{error}。请据此修改 `judge`，或换用其他模型。"

judge.too_slow:
  en: >-
    The judge `{model}` gave no verdict within {timeout:g} s. Raise `timeout`. If its server answers one request at a
    time, lower `concurrency` from {concurrency} too, since the others wait in its queue.
  zh: "评审模型 `{model}` 在 {timeout:g} 秒内没有给出结论。请调高 `timeout`。如果它的服务一次只处理一个请求，其余请求都在排队，请同时调低 `concurrency`（现为 {concurrency}）。"
judge.unsure:
  en: "{found} The judge gave 0.5, and only a 1 clears a signal: {judged}"
  zh: "{found}评审给了 0.5 分，而只有 1 分才能排除违规信号：{judged}"

kind.policy: {en: said what the policy rules out, zh: 说了政策不允许的话}
kind.policy_call: {en: took an action that the policy rules out, zh: 执行了政策不允许的操作}
