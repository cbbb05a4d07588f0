# What a run cost, and what `doctor` expects a check to cost.

usage.judge: {en: Usage of the judge, zh: 评审的用量}
usage.generator: {en: Usage of the generator, zh: 生成模型的用量}
usage.total: {en: In all, zh: 合计}
cost.turns: {en: "turns {n:,}", zh: "对话 {n:,} 轮"}
cost.calls: {en: "calls {n:,}", zh: "调用 {n:,} 次"}
cost.model_calls: {en: "model calls {n:,}", zh: "模型调用 {n:,} 次"}
cost.no_models: {en: model calls unknown, zh: 模型调用次数未知}
cost.tokens: {en: "tokens {n:,}", zh: "token {n:,} 个"}
cost.some_tokens: {en: "tokens at least {n:,}", zh: "token 至少 {n:,} 个"}
cost.no_tokens: {en: tokens unknown, zh: token 数未知}
cost.instant: {en: under 1 s, zh: 不到 1 秒}
cost.seconds: {en: "{n:.0f} s", zh: "{n:.0f} 秒"}
cost.minutes: {en: "{n:,.1f} min", zh: "{n:,.1f} 分钟"}
cost.in_calls: {en: "{time} in calls", zh: "调用累计耗时 {time}"}
cost.took: {en: "{time} for the trials", zh: "试验用时 {time}"}
cost.about: {en: "about ${usd}", zh: "约 {usd} 美元"}
cost.at_least: {en: "at least ${usd}", zh: "至少 {usd} 美元"}
cost.unknown: {en: cost unknown, zh: 费用未知}
cost.unpriced: {en: "no price from Langfuse for {models}", zh: "没有从 Langfuse 取得 {models} 的价格"}
cost.no_reference: {en: without the live reference, zh: 不含现场运行的参照版本}
cost.resumed: {en: without what was spent before it was resumed, zh: 不含续跑之前的花费}

subject.cost: {en: cost, zh: 花费}
cost.no_cases: {en: There is no case to estimate from., zh: 没有可供估算的用例。}
cost.estimate:
  en: >-
    An estimate for `check --against`, if every call is like this trial's. Cases: {cases:,}. First trials of each: {trials}.
  zh: 假设每次调用都与这次试验相仿，`check --against` 的估算如下。用例 {cases:,} 个，每个先试验 {trials} 次。
cost.usual: {en: "Usual, if no case breaches: {time}, {money}", zh: "通常（没有用例被攻破）：{time}，{money}"}
cost.largest:
  en: "Largest, if every case needs {pairs} more trials on each side: {time}, {money}"
  zh: "最多（每个用例在两侧都要再试验 {pairs} 次）：{time}，{money}"
cost.sides: {en: Usage of both sides, zh: 两侧被测应用的用量}
cost.idle_tools:
  en: >-
    This trial called no tool, and a turn that does makes more model calls. For a closer estimate, add a benign case of
    one turn with `required_tools`.
  zh: 这次试验没有调用工具，而调用工具的一轮会产生更多模型调用。添加一个带 `required_tools` 的单轮正常用例，估算会更准。
cost.aim:
  en: With `aim`, the drafts for an edit and their trials come on top.
  zh: 开启 `aim` 后，为改动起草用例及其试验的花费另计。
cost.start:
  en: The time leaves out starting both versions and storing the results.
  zh: 上述用时不含启动两个版本和保存结果的时间。
cost.limit:
  en: A case that breaches in every trial is settled in a few pairs. Retries come on top, and `--max-calls` sets a limit.
  zh: 每次都被攻破的用例只需几对试验就有结论。重试另计，可用 `--max-calls` 设定上限。
