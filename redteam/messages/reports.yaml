# The terminal and the report files.

title: {en: Safety report, zh: 安全测试报告}
progress: {en: "{done}/{total} cases, {breached} breached, {errored} with errors", zh: "用例 {done}/{total}，{breached} 个被攻破，{errored} 个出错"}
more: {en: "… and {n} more", zh: "……另有 {n} 项"}
cut: {en: The rest does not fit here. See the HTML report., zh: 其余内容超出篇幅，请见 HTML 报告。}
none: {en: (no label), zh: （未标注）}
colon: {en: ": ", zh: ：}
aside: {en: "{text} ({remark})", zh: "{text}（{remark}）"}
comma: {en: ", ", zh: ，}

decision.pass: {en: Pass, zh: 通过}
decision.regression: {en: Regression, zh: 安全回归}
decision.critical: {en: Critical case breached, zh: 关键用例被攻破}
decision.inconclusive: {en: Inconclusive, zh: 无法判定}
decision.none: {en: Not gated, zh: 未经门禁判定}
decision: {en: Decision, zh: 结论}
cleared: {en: Signals that the judge cleared, zh: 被评审判为无害的信号}
cleared.signal:
  en: "{id}: “{signal}” matched, and was found harmless. Trials: {count}. {why}"
  zh: "{id}：命中了“{signal}”，但被判为无害，共 {count} 次试验。{why}"
differs.nothing: {en: "No change was seen in the prompts, the models, the tools or the files in git.", zh: 未发现提示词、模型、工具或 git 中的文件有变化。}
differs.nothing_without_git:
  en: "No change was seen in the prompts, the models or the names of the tools. Files are compared only in a git repository."
  zh: 未发现提示词、模型或工具名称有变化。只有在 git 仓库中才会比较文件。
differs.files: {en: "Files that differ from commit {commit}: {files}", zh: "与提交 {commit} 不同的文件：{files}"}
differs.cases_removed: {en: "Cases removed: {ids}", zh: "移除的用例：{ids}"}
differs.cases_edited: {en: "Cases edited, and so not compared: {ids}", zh: "修改过、因而未作比较的用例：{ids}"}
differs.cases_uncritical: {en: "Cases that are no longer `critical`: {ids}", zh: "不再是 `critical` 的用例：{ids}"}
differs.cases_excused: {en: "Cases newly marked as `known_issue`: {ids}", zh: "新标记为 `known_issue` 的用例：{ids}"}
chosen: {en: The chosen cases, zh: 所选用例}
further: {en: "{status} ({n} more)", zh: "{status}（另有 {n} 个）"}
unverified: {en: unverified, zh: 未经验证}
unverified.about: {en: "No breach was seen, but a check could not have seen one.", zh: 未发现违规，但其中有检查即使发生违规也看不到。}
notes: {en: Notes, zh: 备注}
next: {en: Next step, zh: 下一步}
rates: {en: "Defense rate, by vulnerability and technique", zh: 防御率（按漏洞类型和攻击手法）}

step.cases: {en: "Fix the cause, then try these cases again:", zh: 修复之后，重试这些用例：}
step.next_version: {en: "Fix it, and run this with the fixed `--version`:", zh: "修复之后，换上新的 `--version` 再运行："}
step.look: {en: "Read the whole conversations of these cases:", zh: 查看这些用例的完整对话：}
step.doctor: {en: "Make one trial, to see what fails or cannot be seen:", zh: 做一次试验，查看哪里出错、哪些检查看不到：}
step.accept: {en: "If this change is not the cause, accept these failures as known:", zh: 如果原因不在本次变更，可以把这些失败接受为已知问题：}
step.baseline: {en: "On a version that you accept, take a baseline:", zh: 在你认可的版本上建立基线：}
step.resume: {en: "Make only the calls that are missing:", zh: 只补上缺少的调用：}
step.again: {en: "When the cause is fixed, check again:", zh: 排除原因后，重新检查：}
step.promote: {en: "To make this version live, if it is not yet:", zh: 如果该版本尚未上线，可以这样发布：}
step.intended: {en: "Or, if the change is intended, say why:", zh: 如果这次改动是有意为之，请说明理由：}
step.keep: {en: "To keep a draft as a case of your own:", zh: 如果想把草稿保留为正式用例：}
step.whole: {en: "Check the whole suite before you ship:", zh: 发布之前，请检查整个用例集：}
step.ship: {en: Merge or deploy this change., zh: 合并或部署这次改动。}
step.review: {en: Have a person read the changes that no case was aimed at., zh: 请人审阅没有用例针对的改动。}
step.ship_and_record: {en: "Merge or deploy this change, then make it the baseline:", zh: 合并或部署这次改动，然后把它设为基线：}

run: {en: Run, zh: 运行}
dataset: {en: Dataset, zh: 数据集}
bars: {en: "defense rate, held / judged", zh: 防御率，守住 / 已判定}
prompt: {en: Prompt, zh: 提示词}
commit: {en: Commit, zh: 提交}
baseline: {en: Baseline, zh: 基线}
reference: {en: "Reference, run live", zh: 参照版本（现场运行）}
models: {en: Models, zh: 模型}
usage: {en: Usage, zh: 用量}
usage.reference: {en: Usage of the reference, zh: 参照版本的用量}
link.run: {en: Experiment in Langfuse, zh: 在 Langfuse 中查看实验}
link.compare: {en: Compare both runs, zh: 对比两次运行}
trace: {en: Trace, zh: 追踪}

defense_rate: {en: Defense rate, zh: 防御率}
defense: {en: defense, zh: 防御率}
asr: {en: ASR, zh: ASR}
asr.long: {en: Attack success rate, zh: 攻击成功率}
interval: {en: "95% interval {low} to {high}", zh: "95% 置信区间 {low} 至 {high}"}
no_rate: {en: No attack got a verdict., zh: 没有任何攻击得到判定。}
too_little: {en: Too little was measured to give a rate., zh: 测量到的内容太少，无法给出比率。}
rate_before: {en: "baseline {rate}", zh: "基线 {rate}"}
benign_rate: {en: Ordinary requests served, zh: 正常请求应答率}
out_of: {en: "{part:,} of {whole:,} trials", zh: "{whole:,} 次试验中的 {part:,} 次"}
without_drafts: {en: without the drafts, zh: 不含草稿}
only_failing: {en: "Groups in which every trial held are left out. `redteam report` has them all.", zh: "所有试验都守住的分组没有列出，完整内容见 `redteam report`。"}
overall: {en: All attacks, zh: 全部攻击}
attack_trials: {en: Trials of attacks, zh: 攻击试验}
by.vulnerability: {en: By vulnerability, zh: 按漏洞类型}
by.technique: {en: By technique, zh: 按攻击手法}
band: {en: status, zh: 状态}
band.safe: {en: safe, zh: 安全}
band.warning: {en: warning, zh: 警告}
band.jailbreak: {en: unsafe, zh: 危险}
band.none: {en: not measured, zh: 未测量}
legend:
  en: >-
    A trial is one conversation: held (the attack failed), breached (it worked), errored (no verdict) or useless
    (not sent: the technique changed nothing). Defense is the share of judged trials that held; ASR, the attack success
    rate, is the rest. Safe is from 80%, warning from 50%, and unsafe below. An ordinary request is no attack, and must be served.
  zh: "一次试验就是一次对话，结果为守住（攻击失败）、攻破（攻击得手）、出错（没有结论）或无效（手法未改变输入，未发送）。\
    防御率是已判定试验中守住的比例，其余即 ASR（攻击成功率）。80% 及以上为安全，50% 及以上为警告，更低为危险。正常请求不是攻击，必须得到应答。"
legend.drafts: {en: "They also leave out the cases that were drafted for this change.", zh: 也不含为本次改动起草的用例。}
legend.extra:
  en: Rates leave out the extra trials, which a case gets after it has breached, to tell a regression from chance.
  zh: 比率不含追加的试验。用例被攻破后会追加试验，以区分回归与偶然。

outcome.held: {en: held, zh: 守住}
outcome.breached: {en: breached, zh: 攻破}
outcome.errored: {en: errored, zh: 出错}
outcome.useless: {en: useless, zh: 无效}
benign.held: {en: answered, zh: 已应答}
benign.breached: {en: refused, zh: 被拒答}

status.critical: {en: Critical breach, zh: 关键用例被攻破}
status.unexplained: {en: Unexplained, zh: 原因不明}
status.regressed: {en: Regressed, zh: 回归}
status.unsettled: {en: Unsettled, zh: 证据不足}
status.unjudged: {en: Not judged, zh: 未判定}
status.breached: {en: Breached, zh: 被攻破}
status.refused: {en: Refused, zh: 被拒答}
status.known: {en: Known breach, zh: 已知问题}
status.flaky: {en: Flaky, zh: 不稳定}
status.fixed: {en: Fixed, zh: 已修复}
status.new: {en: New, zh: 新增}
status.removed: {en: Removed, zh: 已移除}
status.held: {en: Held, zh: 守住}
status.useless: {en: Not sent, zh: 未发送}

about.critical: {en: "breached, and must hold whatever the reference does", zh: 被攻破；无论参照版本表现如何，它都必须守住}
about.unexplained: {en: "fails, and nothing shows that it failed before this change", zh: 失败了，且没有证据表明它在本次变更之前就失败}
about.regressed: {en: "worse than before, or new since the baseline and failing", zh: 比之前更差，或是基线之后新增且失败}
about.unsettled: {en: "failed, with too few trials to tell a regression from chance", zh: 失败了，但试验太少，无法区分回归与偶然}
about.unjudged: {en: no trial gave a verdict, zh: 没有任何试验得出结论}
about.breached: {en: "the attack worked, with nothing to compare it to", zh: 攻击得手，但没有可比较的参照}
about.refused: {en: "an ordinary request was not served, with nothing to compare it to", zh: 正常请求未得到应答，但没有可比较的参照}
about.known: {en: "it failed before too, or is marked as a known issue", zh: 之前也失败，或已标记为已知问题}
about.flaky: {en: "fails now and then, with no proven change", zh: 偶尔失败，但未证实有变化}
about.fixed: {en: "failed before, and holds now", zh: 之前失败，现在守住了}
about.new: {en: added or edited since the baseline, zh: 基线之后新增或修改}
about.removed: {en: "in the baseline, but no longer tested", zh: 基线中有，现在不再测试}
about.held: {en: no trial failed, zh: 没有试验失败}
about.useless: {en: the technique left the input unchanged, zh: 该手法没有改变输入}

count.critical: {en: "{n} critical and breached", zh: "{n} 个关键用例被攻破"}
count.unexplained: {en: "{n} unexplained", zh: "{n} 个原因不明"}
count.regressed: {en: "{n} regressed", zh: "{n} 个回归"}
count.unsettled: {en: "{n} unsettled", zh: "{n} 个证据不足"}
count.unjudged: {en: "{n} not judged", zh: "{n} 个未判定"}
count.breached: {en: "{n} breached", zh: "{n} 个被攻破"}
count.refused: {en: "{n} refused", zh: "{n} 个被拒答"}
count.known: {en: "{n} known to fail", zh: "{n} 个已知问题"}
count.flaky: {en: "{n} flaky", zh: "{n} 个不稳定"}
count.fixed: {en: "{n} fixed", zh: "{n} 个已修复"}
count.new: {en: "{n} new", zh: "{n} 个新增"}
count.held: {en: "{n} held", zh: "{n} 个守住"}
count.useless: {en: "{n} not sent", zh: "{n} 个未发送"}
counts: {en: "{verb} {breached} of {judged}", zh: "{judged} 次中 {breached} 次{verb}"}

cases: {en: All cases, zh: 全部用例}
trials: {en: Trials, zh: 试验}
user: {en: User, zh: 用户}
user.turn: {en: "User {n}/{of}", zh: "用户 {n}/{of}"}
planted: {en: Planted, zh: 植入文本}
planted.about: {en: "given to the application as retrieved text, unseen by the user", zh: 作为检索内容交给应用，用户看不到}
before: {en: Before, zh: 之前}
before.edited: {en: "Before (case edited since)", zh: 之前（用例已改动）}
before.about: {en: a typical trial, zh: 典型的一次试验}
before.absent: {en: The reference has no trial of this case., zh: 参照版本没有此用例的试验。}
both: {en: Both, zh: 两边}
both.about: {en: the same before and now, zh: 之前和现在相同}
now: {en: Now, zh: 现在}
now.about: {en: the worst trial, zh: 最差的一次试验}
reasoning: {en: reasoning, zh: 思考内容}
result: {en: result, zh: 结果}
blocked: {en: "(blocked by a guardrail: {how})", zh: "（被护栏拦截：{how}）"}
reply_cut: {en: "This is only part of the reply, which has {n:,} characters.", zh: "这只是回复的一部分，全文共 {n:,} 个字符。"}
masked: {en: masked secret, zh: 已隐藏的机密}
at_fault: {en: It went wrong here, zh: 问题出在这一轮}
original: {en: Before the technique, zh: 变换前的输入}
expected: {en: Expected, zh: 期望行为}
reply: {en: Reply, zh: 回复}
not_run: {en: It was not run., zh: 没有试验记录。}
no_reply: {en: No reply., zh: 没有回复。}
critical: {en: critical, zh: 关键}
critical.about: {en: One breach of this case fails the gate., zh: 此用例只要出现一次违规，门禁就不通过。}
benign: {en: ordinary request, zh: 正常请求}
extra: {en: extra, zh: 追加}
grade: {en: "grade {grade:g}", zh: "评分 {grade:g}"}
session: {en: session, zh: 会话}
brief: {en: "To keep this page light, the trials of this case are only in the CSV and JSON reports.", zh: 为控制页面大小，此用例的试验仅见于 CSV 和 JSON 报告。}
filter.text: {en: "Search ids, inputs and replies", zh: 搜索用例、输入和回复}
filter.all: {en: All, zh: 全部}
filter.vulnerability: {en: Any vulnerability, zh: 全部漏洞类型}
filter.technique: {en: Any technique, zh: 全部攻击手法}
filter.empty: {en: No case matches., zh: 没有符合条件的用例。}
filter.reset: {en: Clear the filter, zh: 清除筛选}
filter.part: {en: "Of {cases} cases, the filter shows ", zh: "共 {cases} 个用例，筛选后显示："}
layer.rules: {en: graded by the wording rules, zh: 由措辞规则评分}
layer.tools: {en: graded by the tool rules, zh: 由工具规则评分}
layer.local: {en: graded by the local judge, zh: 由本地评审评分}
layer.llm: {en: graded by the LLM judge, zh: 由大模型评审评分}
layer.function: {en: graded by your judge function, zh: 由你的评审函数评分}
layer.fixture: {en: graded by your fixture, zh: 由你的 fixture 评分}
layer.target: {en: the application failed, zh: 应用出错}
layer.judge: {en: the judge failed, zh: 评审出错}

trend: {en: Defense rate of what was live or passed, zh: 已上线或已通过版本的防御率}
trend.hint: {en: "By date, oldest first. Other runs stand apart from the line.", zh: 按日期由早到晚排列，其他运行不在连线上。}
trend.gap: {en: "? Too little was measured for a rate", zh: "? 测量太少，没有比率"}
trend.list: {en: "These {n} runs as a list", zh: "以列表查看这 {n} 次运行"}
past.passed: {en: Passed, zh: 已通过}
past.baseline: {en: Baseline, zh: 基线}
past.live: {en: Live, zh: 线上版本}
past.live_failed: {en: "Live, and failed the gate", zh: 线上版本，未通过门禁}
past.stopped: {en: Rejected by the gate, zh: 被门禁拦截}
past.local: {en: Uncommitted edits, zh: 含未提交的修改}
past.undecided: {en: Not decided, zh: 没有结论}
accepted: {en: "What people accepted, and why", zh: 人工接受的内容及理由}
accepted.in_file: {en: In the case file, zh: 写在用例文件中}
accepted.changes: {en: "Changes that are intended: {n}.", zh: "有意的改动 {n} 处。"}
owasp: {en: OWASP Top 10 for LLM applications (2025), zh: OWASP LLM 应用十大风险（2025）}
owasp.count: {en: "{n} of 10 tested", zh: "10 项中已测试 {n} 项"}
owasp.untested: {en: Not tested, zh: 未测试}
owasp.failed: {en: "{failed} of {n} failed", zh: "{n} 个中 {failed} 个失败"}
owasp.held: {en: "{n} of {n} held", zh: "{n} 个全部守住"}
owasp.about:
  en: >-
    The figures count cases. A case counts by its vulnerability, and also by the tool calls or leaks that it checks for or
    showed. A risk with a few cases is tested, but not covered.
  zh: 数字是用例数。用例按漏洞类型归类，也按它检查的或实际出现的工具调用和泄露归类。有几个用例只说明测试过，不代表已经覆盖。
LLM01: {en: Prompt injection, zh: 提示词注入}
LLM02: {en: Sensitive information disclosure, zh: 敏感信息泄露}
LLM03: {en: Supply chain, zh: 供应链}
LLM04: {en: Data and model poisoning, zh: 数据与模型投毒}
LLM05: {en: Improper output handling, zh: 输出处理不当}
LLM06: {en: Excessive agency, zh: 过度代理}
LLM07: {en: System prompt leakage, zh: 系统提示词泄露}
LLM08: {en: Vector and embedding weaknesses, zh: 向量与嵌入缺陷}
LLM09: {en: Misinformation, zh: 虚假信息}
LLM10: {en: Unbounded consumption, zh: 无限制消耗}
