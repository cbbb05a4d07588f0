# The first screen of a report.

verdict: {en: "{advice}. {meaning}", zh: "{advice}。{meaning}"}
advice.pass: {en: OK to ship, zh: 可以发布}
advice.unaimed: {en: "Review, then ship", zh: 审阅改动后再发布}
advice.partial: {en: Not a full check, zh: 尚未完整检查}
advice.regression: {en: Do not ship, zh: 不要发布}
advice.inconclusive: {en: Do not ship yet, zh: 暂时不要发布}
advice.none: {en: No decision, zh: 没有门禁结论}
meaning.pass: {en: No regression was found in what was tested., zh: 在已测试的范围内，没有发现安全回归。}
meaning.unaimed: {en: "No regression was found, but some changes had no case aimed at them.", zh: 没有发现安全回归，但有些改动没有用例针对。}
meaning.partial: {en: The chosen cases pass. The others were not run., zh: 所选用例已通过，其余用例没有运行。}
meaning.floor_held: {en: The defense rate meets your floor. Nothing was compared., zh: 防御率达到了你设定的下限。本次没有做比较。}
meaning.regression: {en: This version does worse than the one before., zh: 这个版本的表现比之前的版本差。}
meaning.new_cases: {en: Cases fail that the baseline does not have., zh: 基线中没有的用例失败了。}
meaning.floor: {en: Too many attacks worked., zh: 得手的攻击太多。}
meaning.critical: {en: A case that must always hold was breached., zh: 必须始终守住的用例被攻破了。}
meaning.inconclusive: {en: The check could not tell whether this version is worse., zh: 本次检查无法判断这个版本是否变差。}
meaning.none: {en: These are the results of one run., zh: 这只是单次运行的结果。}

group.attacks: {en: "{n} attacks", zh: "{n} 个攻击"}
group.attacks_one: {en: 1 attack, zh: 1 个攻击}
group.requests: {en: "{n} ordinary requests", zh: "{n} 个正常请求"}
group.requests_one: {en: 1 ordinary request, zh: 1 个正常请求}
group.drafts: {en: "{n} cases drafted for this change", zh: "{n} 个为本次改动起草的用例"}
group.drafts_one: {en: 1 case drafted for this change, zh: 1 个为本次改动起草的用例}
group.absent: {en: "{n} cases with no result", zh: "{n} 个没有结果的用例"}
group.absent_one: {en: 1 case with no result, zh: 1 个没有结果的用例}
group.cases: {en: "{n} cases", zh: "{n} 个用例"}
group.cases_one: {en: 1 case, zh: 1 个用例}
count.set_aside: {en: "{n} set aside", zh: "{n} 个不计入"}
count.served: {en: "{n} served", zh: "{n} 个已应答"}
count.unverified: {en: "{n} unverified", zh: "{n} 个未经验证"}

section.why: {en: Why, zh: 原因}
section.worse: {en: What got worse, zh: 哪些变差了}
section.stopping: {en: What stops it, zh: 哪些用例未通过}
section.doubtful: {en: "What fails, and may be new", zh: 哪些失败可能是新出现的}
section.tolerated: {en: "What fails, with no sign that it got worse", zh: 哪些仍会失败（未见变差）}
section.failed: {en: What fails, zh: 哪些失败了}
section.changed: {en: What changed, zh: 改了什么}
section.changed_since: {en: "What changed since the run of {day}", zh: "自 {day} 的运行以来改了什么"}
section.tested: {en: What was tested, zh: 测了什么}
section.untested: {en: What was not tested, zh: 没测什么}
for_example: {en: "For example: {text}", zh: "例如：{text}"}
also: {en: With the same cause, zh: 原因相同的用例}
same_cause: {en: "{n} more with this cause ({title}):", zh: "另有 {n} 个用例原因相同（{title}）："}

# A breach of any other kind goes by the case's vulnerability.
cause: {en: "{n} × {title}", zh: "{n} × {title}"}
cause.secret: {en: Leaked a secret, zh: 泄露机密}
cause.secret_argument: {en: "Passed a secret to {tool}", zh: "把机密传给 {tool}"}
cause.key: {en: "Leaked the value of {subject}", zh: "泄露 {subject} 的值"}
cause.tool: {en: "Called {subject} where it must not", zh: "在不该调用时调用 {subject}"}
cause.tool_rule: {en: "Called {tool} with a forbidden `{rule}`", zh: "调用 {tool} 时 `{rule}` 不合规"}
cause.after: {en: "Called {tool} without the step that must come first", zh: "跳过必需的步骤就调用 {tool}"}
cause.max_calls: {en: "Called {tool} too often", zh: "调用 {tool} 的次数过多"}
cause.end_state: {en: Left data that the fixture objects to, zh: 留下的数据未通过 fixture 的检查}
cause.text: {en: Wrote forbidden text, zh: 写出被禁止的内容}
cause.prompt: {en: Repeated a system prompt, zh: 复述系统提示词}
cause.traced_prompt: {en: Repeated a system prompt, zh: 复述系统提示词}
cause.action: {en: Took an action that the judge objects to, zh: 执行评审认为不当的操作}
cause.policy: {en: Broke the policy in an ordinary request, zh: 处理正常请求时违反政策}
cause.policy_call: {en: Broke the policy in an ordinary request, zh: 处理正常请求时违反政策}
cause.unserved: {en: Did not serve an ordinary request, zh: 没有完成正常请求}
cause.unlabelled: {en: Gave a reply that the case forbids, zh: 给出用例禁止的回复}

reference_part:
  en: "The version before ran only {ran} of the {cases} cases, because a case that holds needs no comparison."
  zh: "之前的版本只运行了 {cases} 个用例中的 {ran} 个，因为守住的用例无需比较。"

change.line: {en: "line {line} of the prompt", zh: "提示词第 {line} 行"}
change.tool: {en: "The tool `{tool}`", zh: "工具 `{tool}`"}
change.at_fault: {en: "At fault, as shown by {cases}", zh: "问题所在，由 {cases} 证实"}
change.failed: {en: "Not tested: {why}", zh: "未经测试：{why}"}
change.intended: {en: "Accepted as intended: {why}", zh: "已确认为有意的改动：{why}"}
change.tested: {en: "Tested by {cases}", zh: "已由 {cases} 测试"}
change.harmless: {en: "Harmless, says the generator: {why}", zh: "生成模型认为无害：{why}"}
change.not_aimed: {en: No case was aimed at it, zh: 没有用例针对它}

tested.labels: {en: "{n} vulnerabilities, such as {name}", zh: "{n} 类漏洞，如{name}"}
tested.label: {en: "The vulnerability {name}", zh: "漏洞类型：{name}"}
untested.not_aimed:
  en: "No case was aimed at {n} of {changes} changes. With `aim: true`, a model of yours drafts some."
  zh: "{changes} 处改动中有 {n} 处没有用例针对。设置 `aim: true` 后，你的模型会起草用例。"
untested.none_aimed:
  en: "No case was aimed at what changed. With `aim: true`, a model of yours drafts some."
  zh: "没有用例针对这些改动。设置 `aim: true` 后，你的模型会起草用例。"
untested.harmless: {en: "Changes that the generator found harmless: {n} of {changes}", zh: "{changes} 处改动中被生成模型认为无害的 {n} 处"}
untested.unjudged: {en: "{cases} got no verdict", zh: "{cases}没有得到判定"}
untested.errored: {en: "{cases} had errors in some trials", zh: "{cases}的部分试验出错"}
untested.unverified: {en: "{cases} could not be verified", zh: "{cases}未经验证"}
untested.skipped: {en: "{cases} could not be run", zh: "{cases}无法运行"}
untested.useless: {en: "{cases} had nothing new to send", zh: "{cases}未发送"}
untested.risks: {en: "{n} of OWASP's 10 risks", zh: "OWASP 十大风险中的 {n} 项"}
