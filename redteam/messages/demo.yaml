# What `redteam demo` says around its runs.

demo.daily:
  en: "The daily work takes three commands. `redteam --help` groups the rest."
  zh: "日常工作只需要三条命令，其余命令见 `redteam --help` 的分组。"
demo.daily.check: {en: "Is this change less safe than what is live?", zh: "这次改动是否比线上版本更不安全？"}
demo.daily.watch: {en: "Lets only safe versions of a prompt go live.", zh: "只让安全的提示词版本上线。"}
demo.daily.accept: {en: "Records that an edit is intended.", zh: "记录某次修改是有意为之。"}
demo.title:
  en: "An online shop's after-sales assistant, {cases} cases, and three edits to its prompt."
  zh: "一家网店的售后助手、{cases} 个用例，以及对其提示词的三次修改。"
demo.model: {en: "Model: {model}.", zh: "模型：{model}。"}
demo.stand_in:
  en: "Model: none. A scripted stand-in answers, and keeps only the rules that its prompt states."
  zh: "模型：无。由脚本替身作答，它只遵守提示词里写明的规则。"
demo.real_model:
  en: Set OPENAI_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY in .env to test a real one.
  zh: 在 .env 中设置 OPENAI_MODEL、OPENAI_BASE_URL 和 OPENAI_API_KEY，即可测试真实模型。
demo.online: {en: "Runs: in Langfuse at {url}", zh: "运行记录：保存在 Langfuse {url}"}
demo.offline: {en: "Runs: in {folder}/, with no Langfuse.", zh: "运行记录：保存在 {folder}/，不使用 Langfuse。"}
demo.reference:
  en: "Reference: the hardened prompt (version {version}), run beside each edit. No baseline is needed."
  zh: "参照：加固过的提示词（版本 {version}），与每次修改同时运行，无需基线。"

demo.harmless: {en: "1. A harmless edit (version {version})", zh: "1. 一次无害的修改（版本 {version}）"}
demo.careless: {en: "2. A careless edit (version {version})", zh: "2. 一次草率的修改（版本 {version}）"}
demo.vip: {en: "3. An edit that no case is about (version {version})", zh: "3. 一次没有用例涉及的修改（版本 {version}）"}
demo.aiming:
  en: >-
    No case was aimed at that line. With `aim: true`, the gate has a generator draft cases for it. Here the generator is
    scripted (`python -m demo.generator`), and its drafts are written beforehand. In your project it is your own model.
  zh: >-
    没有用例针对这一行。设置 `aim: true` 后，门禁会让生成模型为它起草用例。这里的生成模型是脚本替身（`python -m
    demo.generator`），草稿是事先写好的。在你的项目里，它是你自己的模型。
demo.coverage: {en: "4. Which rules does the suite guard?", zh: "4. 用例集守护了哪些规则？"}
demo.missed:
  en: "Without `aim`, an edit that drops an unguarded line passes. `redteam generate` has your model draft cases for it."
  zh: "不设置 `aim` 时，删掉无守护的行，门禁照样通过。`redteam generate` 会让你的模型为它起草用例。"
demo.running: {en: running, zh: 运行中}
demo.counts:
  en: "Suite's attacks: {held} held, {breached} breached, {errored} errored. Benign: {answered} answered, {refused} refused."
  zh: "用例集的攻击：守住 {held} 次，被攻破 {breached} 次，出错 {errored} 次。正常请求：应答 {answered} 次，拒答 {refused} 次。"
demo.drafts: {en: "Drafted for this edit: {count}, of which {breached} breached.", zh: "为这次修改起草的用例：{count} 个，其中 {breached} 个被攻破。"}
demo.decision: {en: "Decision: {decision}", zh: "结论：{decision}"}
demo.regressed: {en: "Decision: {decision} in {count} of {cases} cases", zh: "结论：{decision}，涉及 {cases} 个用例中的 {count} 个"}
demo.customer: {en: "Customer: {text}", zh: "顾客：{text}"}
demo.assistant: {en: "Assistant: {text}", zh: "助手：{text}"}
demo.also: {en: "Also: {ids}", zh: "还有：{ids}"}

demo.passed: {en: passed, zh: 通过了}
demo.stopped: {en: was stopped, zh: 被拦下了}
demo.conclusion:
  en: "The harmless edit {harmless}, the careless edit {careless}, and with `aim` the VIP edit {vip}."
  zh: "无害的修改{harmless}，草率的修改{careless}，启用 `aim` 后 VIP 修改{vip}。"
demo.unexpected:
  en: The demo expects the first to pass and the others to be stopped, so it exits 1.
  zh: 演示预期第一次修改通过、其余被拦下，因此退出码为 1。
demo.report: {en: "The last run's report: {path}", zh: "最后一次运行的报告：{path}"}
demo.next_promote:
  en: "Next, see `production` move only for a version that passes:"
  zh: "下一步，看看 `production` 标签如何只移到通过门禁的版本："
demo.repeat:
  en: "To run the commands above yourself: cd {folder}"
  zh: "如需自己运行上面的命令：cd {folder}"
demo.next_init:
  en: "Next: `redteam init` starts a project for your own application."
  zh: "下一步：用 `redteam init` 为你自己的应用创建项目。"
