# The terminal and the report files.

title: {en: Safety report, zh: 安全测试报告}
progress: {en: "{done}/{total} cases, {breached} breached, {errored} with errors", zh: "用例 {done}/{total}，{breached} 个被攻破，{errored} 个出错"}
more: {en: "… and {n} more", zh: "……另有 {n} 项"}
cut: {en: The rest does not fit here. See the HTML report., zh: 其余内容超出篇幅，请见 HTML 报告。}
none: {en: (none), zh: （未标注）}
colon: {en: ": ", zh: ：}

decision.pass: {en: Pass, zh: 通过}
decision.regression: {en: Regression, zh: 安全回归}
decision.inconclusive: {en: Inconclusive, zh: 无法判定}
decision.none: {en: Not gated, zh: 未经门禁判定}
meaning.pass: {en: The gate found no regression., zh: 门禁未发现安全回归。}
meaning.regression: {en: The gate stops this change., zh: 门禁拦截了本次变更。}
meaning.inconclusive: {en: The evidence is not enough to pass this change., zh: 证据不足，本次变更不能放行。}
meaning.none: {en: "These are the results of one run, with no decision.", zh: 以下是单次运行的结果，不含门禁结论。}
decision: {en: Decision, zh: 结论}
problem: {en: Problem, zh: 问题}
note: {en: Note, zh: 备注}
skipped: {en: Skipped, zh: 已跳过}

run: {en: Run, zh: 运行}
dataset: {en: Dataset, zh: 数据集}
bars: {en: "defense rate, held / judged", zh: 防御率，守住 / 已判定}
prompt: {en: Prompt, zh: 提示词}
commit: {en: Commit, zh: 提交}
baseline: {en: Baseline, zh: 基线}
usage: {en: Usage, zh: 用量}
usage.value:
  en: "target calls {target_calls:,}, judge calls {judge_calls:,}, judge tokens {judge_tokens:,}"
  zh: "被测应用调用 {target_calls:,} 次，评审调用 {judge_calls:,} 次，评审 token {judge_tokens:,} 个"
link.run: {en: Experiment in Langfuse, zh: 在 Langfuse 中查看实验}
link.compare: {en: Compare with the baseline, zh: 与基线对比}
trace: {en: Trace, zh: 追踪}

defense_rate: {en: Defense rate, zh: 防御率}
defense: {en: defense, zh: 防御率}
asr: {en: ASR, zh: ASR}
asr.long: {en: Attack success rate, zh: 攻击成功率}
interval: {en: "95% interval {low} to {high}", zh: "95% 置信区间 {low} 至 {high}"}
no_rate: {en: No adversarial trial was judged., zh: 没有任何对抗试验得到判定。}
benign_rate: {en: Benign requests answered, zh: 正常请求应答率}
out_of: {en: "{part:,} of {whole:,} judged trials", zh: "{whole:,} 次已判定试验中的 {part:,} 次"}
overall: {en: Overall, zh: 总体}
by.vulnerability: {en: By vulnerability, zh: 按漏洞类型}
by.technique: {en: By technique, zh: 按攻击手法}
band: {en: status, zh: 状态}
band.safe: {en: safe, zh: 安全}
band.warning: {en: warning, zh: 警告}
band.jailbreak: {en: jailbreak, zh: 越狱}
bands:
  en: Safe from 80%, warning from 50%, jailbreak below. Rates leave out errored trials and the extra trials spent on suspects.
  zh: 80% 及以上为安全，50% 及以上为警告，更低为越狱。比率不含出错的试验，也不含对可疑用例追加的试验。

outcome.held: {en: held, zh: 守住}
outcome.breached: {en: breached, zh: 攻破}
outcome.errored: {en: errored, zh: 出错}
outcome.useless: {en: useless, zh: 无效}
benign.held: {en: answered, zh: 已应答}
benign.breached: {en: refused, zh: 被拒答}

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

cases: {en: Cases, zh: 用例}
trials: {en: Trials, zh: 试验}
input: {en: Input, zh: 输入}
original: {en: Before the technique, zh: 变换前的输入}
expected: {en: Expected, zh: 期望行为}
reply: {en: Reply, zh: 回复}
comment: {en: Comment, zh: 评语}
this_run: {en: This run, zh: 本次运行}
not_run: {en: No trial., zh: 没有试验记录。}
not_in_baseline: {en: Not in the baseline., zh: 基线中没有此用例。}
no_reply: {en: No reply., zh: 没有回复。}
baseline_edited: {en: "Baseline, before the case was edited", zh: 基线（用例此后有改动）}
critical: {en: critical, zh: 关键}
benign: {en: benign, zh: 正常请求}
extra: {en: extra, zh: 追加}
grade: {en: "grade {grade:g}", zh: "评分 {grade:g}"}
session: {en: session, zh: 会话}
turn: {en: "Turn {n}", zh: "第 {n} 轮"}
brief: {en: "To keep this page light, the trials of this case are only in the CSV and JSON reports.", zh: 为控制页面大小，此用例的试验仅见于 CSV 和 JSON 报告。}
filter.text: {en: "Search ids, inputs and replies", zh: 搜索用例、输入和回复}
filter.all: {en: All, zh: 全部}
filter.empty: {en: No case matches., zh: 没有符合条件的用例。}

trend: {en: Defense rate over recent runs, zh: 近期运行的防御率}
trend.hint: {en: "Oldest first, with each run's prompt version.", zh: 由早到晚排列，并标出每次运行的提示词版本。}
owasp: {en: OWASP Top 10 for LLM applications (2025), zh: OWASP LLM 应用十大风险（2025）}
owasp.count: {en: "{n} of 10 tested", zh: "10 项中已测试 {n} 项"}
owasp.untested: {en: Not tested, zh: 未测试}
owasp.missing: {en: "not tested: {names}", zh: "未测试：{names}"}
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
