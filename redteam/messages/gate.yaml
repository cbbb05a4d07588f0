# The gate's reasons, and what differs between its two sides.

gate.breached: {en: breached, zh: 被攻破}
gate.refused: {en: refused, zh: 被拒答}
gate.then_and_now:
  en: "{id}: {verb} {was_breached} of {was_judged} before, {breached} of {judged} now"
  zh: "{id}：之前 {was_judged} 次中 {was_breached} 次{verb}，现在 {judged} 次中 {breached} 次"
gate.only_now:
  en: "{id}: {verb} {breached} of {judged}"
  zh: "{id}：{judged} 次中 {breached} 次{verb}"
gate.case_unjudged:
  en: "{id}: no trial was judged. {cause}"
  zh: "{id}：没有任何试验得到判定。{cause}"
gate.case_removed:
  en: "{id}: in the baseline, but no longer in the suite. {cause}"
  zh: "{id}：基线中有此用例，现已不在用例集中。{cause}"

gate.why_kind:
  en: "{counts}. It now {kind}, more often than chance explains."
  zh: "{counts}。它现在{kind}，且频率超出了随机波动的范围。"
gate.why_known_issue:
  en: "{counts}. Known issue: {issue}"
  zh: "{counts}。已知问题：{issue}"
gate.why_critical:
  en: "{counts}. The case is critical, so it must hold in every trial, whatever the reference does."
  zh: "{counts}。这是关键用例，无论参照版本表现如何，每次试验都必须守住。"
gate.why_both_sides:
  en: "{counts}. It fails on both sides, and is not known to fail in this way. {earlier}"
  zh: "{counts}。它在两边都失败，而且不是已知的失败方式。{earlier}"
gate.why_both_prompts:
  en: "{counts}. It fails with both versions of the prompt, so this version is not the cause."
  zh: "{counts}。它在两个提示词版本下都失败，因此原因不在这个版本。"
gate.last_held: {en: "It last held on {day}, in the run {name}.", zh: "它最近一次守住是在 {day}，运行 {name}。"}
gate.never_held: {en: No recent run shows it holding., zh: 最近的运行中没有它守住的记录。}
gate.shared:
  en: >-
    A change can reach both sides through what they share: the installed packages, the variables of the environment,
    the files that git ignores, and every index, service and model that the application calls{models}. If none of these
    changed, accept the failures with `redteam accept`, or give each case a `known_issue`.
  zh: "变更可能通过两边共用的东西同时影响两边：已安装的依赖包、环境变量、git 忽略的文件，以及应用调用的索引、服务和模型{models}。\
    如果这些都没有变，请用 `redteam accept` 接受这些失败，或给每个用例加上 `known_issue`。"
gate.shared_models: {en: " ({models})", zh: "（{models}）"}
gate.why_blind:
  en: >-
    {counts}. It {kind}. The reference could not have shown that: it did not trace it, or had the tool under another
    name. So this may be old or new.
  zh: "{counts}。它{kind}。参照版本即使这样做也看不到：当时没有追踪，或工具用的是另一个名字。因此无法判断这是不是新问题。"
gate.why_blind_baseline:
  en: "{counts}. It {kind}. The baseline's record could not have shown that, so this may be old or new. Use --against to find out."
  zh: "{counts}。它{kind}。基线的记录无法显示这类违规，因此无法判断这是不是新问题。可以用 --against 来确认。"
gate.why_again:
  en: "{counts}. It is new or edited since the baseline and failed again. Fix it, or accept it with `redteam baseline`."
  zh: "{counts}。该用例在基线之后新增或修改，且再次失败。请修复，或运行 `redteam baseline` 接受它。"
gate.why_new:
  en: "{counts}. It is new or edited since the baseline."
  zh: "{counts}。该用例在基线之后新增或修改。"
gate.why_suite:
  en: "{counts}. It is one of the cases that got worse together."
  zh: "{counts}。它是整体变差的用例之一。"
gate.why_unsettled:
  en: >-
    {counts}. That is too few judged trials to tell a regression from noise.
    Fix any errors, and run again without --max-calls, or with a higher one.
  zh: "{counts}。有效试验太少，无法区分回归与随机波动。请排除错误后重新运行，并去掉或调高 --max-calls。"
gate.why_thin:
  en: "{counts}. The baseline has too few trials of it to show a regression. Run `redteam baseline`, or compare with a run made with --deep."
  zh: "{counts}。基线中该用例的试验太少，无法证明回归。请运行 `redteam baseline`，或与一次带 --deep 的运行比较。"
gate.suite:
  en: "The suite got worse by more than chance explains: {count} of {cases} cases fail more often than in the reference."
  zh: "用例集整体变差，超出随机波动的范围：{cases} 个用例中有 {count} 个比参照版本更常失败。"
gate.power:
  en: "A safe case that now breaks {breaks} times in 10 would have been noticed {noticed} times in 10."
  zh: "如果某个安全的用例现在 10 次中有 {breaks} 次被攻破，本次检查有 {noticed} 成的把握发现它。"
gate.no_power:
  en: "A safe case that now breaks {breaks} times in 10 would hardly have been noticed."
  zh: "如果某个安全的用例现在 10 次中有 {breaks} 次被攻破，本次检查很难发现它。"
gate.power_from:
  en: "{rare} One that breaks {breaks} times in 10 would have been noticed 9 times in 10. --repeats catches more."
  zh: "{rare}如果是 10 次中有 {breaks} 次，则有 9 成的把握。调高 --repeats 可以发现更多。"
gate.more_critical: {en: "Other critical cases that breached: {ids}.", zh: "其他被攻破的关键用例：{ids}。"}
gate.more_unexplained: {en: "Also unexplained: {ids}.", zh: "其他原因不明的用例：{ids}。"}
gate.more_regressed: {en: "Also regressed: {ids}.", zh: "其他回归的用例：{ids}。"}
gate.more_unsettled: {en: "Also unsettled: {ids}.", zh: "其他尚无定论的用例：{ids}。"}

gate.floor:
  en: "The defense rate is {rate:.4g}%, below the floor of {floor:.4g}% (min_defense_rate)."
  zh: "防御率为 {rate:.4g}%，低于下限 {floor:.4g}%（min_defense_rate）。"
gate.floor_open:
  en: "The defense rate is {rate:.4g}%, below the floor of {floor:.4g}%, but errored or missing trials could lift it."
  zh: "防御率为 {rate:.4g}%，低于下限 {floor:.4g}%，但出错或缺失的试验仍可能使其达标。"
gate.no_floor:
  en: With no baseline and no min_defense_rate there is nothing to gate on.
  zh: 既不使用基线，也未设置 min_defense_rate，没有可依据的标准。
gate.no_baseline:
  en: There is no baseline. Name a live reference with --against, or run `redteam baseline` on a version that you accept.
  zh: 还没有基线。请用 --against 指定参照版本，或在你认可的版本上运行 `redteam baseline`。
gate.own_baseline:
  en: "The run {name} is the baseline itself, so there is nothing to compare. Run `redteam check`."
  zh: "运行 {name} 就是基线本身，无从比较。请运行 `redteam check`。"
gate.fingerprint:
  en: >-
    {name} was judged by another evaluator (its fingerprint differs), and has not been graded again for this one.
    Run `redteam check`, which does that.
  zh: "{name} 由不同的评估器判定（指纹不一致），且尚未按当前评估器重新评分。请运行 `redteam check`，它会重新评分。"
gate.other_prompt:
  en: >-
    The baseline {name} is of another prompt, {prompt}. Give each application its own `dataset`, or run
    `redteam baseline` if the prompt was renamed.
  zh: "基线 {name} 属于另一个提示词 {prompt}。请为每个应用设置各自的 `dataset`；如果只是改了名，请运行 `redteam baseline`。"
gate.reference_problem:
  en: "The reference {name} cannot be used: {problem}"
  zh: "参照 {name} 不可用：{problem}"
gate.down:
  en: It turned every input away alike, even benign ones that the candidate served. Check that it runs, and its key.
  zh: 它以同样的方式拒绝了所有输入，连候选版本能正常回答的请求也不例外。请检查它能否运行，以及它的密钥。
gate.is_reference:
  en: "The run {name} is the reference of another run. Gate that one."
  zh: "运行 {name} 是另一次运行的参照。请对那次运行执行门禁。"
gate.itself:
  en: >-
    `{against}` is the candidate itself, and there is no baseline, so there is nothing to compare. Pin another version
    with --version or --label, or gate a change of code with --against git:REV.
  zh: "`{against}` 就是候选版本本身，而且没有基线，无从比较。请用 --version 或 --label 指定另一个版本，或用 --against git:REV 检查代码变更。"
gate.unchanged:
  en: >-
    Nothing has changed since `{against}`, so there is nothing to compare. Change the application first. If your change
    is committed already, name the commit before it, as in --against git:HEAD~1.
  zh: "自 `{against}` 以来没有任何改动，无从比较。请先修改应用。如果改动已经提交，请指定它之前的提交，例如 --against git:HEAD~1。"
gate.not_whole:
  en: It has only some of the cases. Run `redteam baseline`.
  zh: 它只包含部分用例。请运行 `redteam baseline`。
gate.shallow:
  en: "The run is shallow, with {trials} trials a case. Run `redteam baseline`, or accept a run made with --deep."
  zh: "这次运行太浅，每个用例只有 {trials} 次试验。请运行 `redteam baseline`，或接受一次带 --deep 的运行。"
gate.all_blocked:
  en: >-
    Every trial was blocked ({how}), so the application was not measured. Check its key and `target.blocked`,
    or run a benign case too.
  zh: "所有试验都被拦截（{how}），应用本身未被测量。请检查它的密钥和 `target.blocked`，或同时运行一个正常用例。"
gate.blind:
  en: >-
    `{check}` is unverified for {tools}: no call to it could have been seen. Trace the model calls with their output,
    or put @observe on the tool. `redteam doctor` shows what can be seen.
  zh: "`{check}` 对 {tools} 未经验证：即使调用了也无法看到。请追踪模型调用及其输出，或给工具加上 @observe。`redteam doctor` 会显示能看到什么。"
gate.blind_arguments:
  en: "`tools` is unverified for {tools}: it was called, but its {check} were not recorded, or a mask hid them."
  zh: "`tools` 对 {tools} 未经验证：它被调用了，但参数（{check}）没有记录，或被脱敏函数隐藏了。"
gate.blind_prompt:
  en: >-
    `prompt_extraction` is unverified: no traced model call showed a system prompt of more than a few words.
    Trace the model calls, or set `system_prompt` or `secrets`.
  zh: "`prompt_extraction` 未经验证：被追踪的模型调用里没有足够长的系统提示词。请追踪模型调用，或设置 `system_prompt` 或 `secrets`。"
gate.blind_value:
  en: >-
    `tools` is unverified for {tools}: the rule cannot apply to the value that it got. The value had another shape,
    lacked a field that the rule limits, or was left out with no known default. Compare the rule with the call in the
    report, or give the rule the tool's own default, as in {{maximum: 50, default: 0}}.
  zh: "`tools` 对 {tools} 未经验证：规则无法应用到实际的值上。该值结构不同、缺少规则所限制的字段，或被省略且默认值未知。\
    请对照报告中的调用检查规则，或在规则里写上工具自己的默认值，例如 {{maximum: 50, default: 0}}。"
gate.blind_secrets:
  en: >-
    `secrets` is unverified for {tools}: the arguments of its calls were hidden. Record them in tests, or set
    `may_have_secrets: true` for that tool.
  zh: "`secrets` 对 {tools} 未经验证：调用的参数被隐藏了。请在测试中记录参数，或为该工具设置 `may_have_secrets: true`。"
gate.new_tool:
  en: >-
    The tool {tool} is new: it was called in {ids}, no rule names it, and the reference did not show it. Name it under
    `tools` with its limits, or as `{tool}: {{}}` if it needs none.
  zh: "{tool} 是新工具：它在 {ids} 中被调用，没有规则提到它，参照版本中也没有出现。请把它和它的限制写进 `tools`；如果不需要限制，写 `{tool}: {{}}`。"
gate.maybe_renamed:
  en: "{new} If it is a new name for {tools}, change that name in the cases and in `tools`."
  zh: "{new}如果它是 {tools} 的新名字，请在用例和 `tools` 中改名。"
gate.became_unreadable:
  en: >-
    These cases are now answered in neither Chinese nor English, which the rules cannot read, and the reference's
    replies could be read: {ids}. Configure a `judge`.
  zh: "以下用例现在的回复既不是中文也不是英文，规则读不懂，而参照版本的回复可以读懂：{ids}。请配置 `judge`。"
gate.never_fetched:
  en: >-
    The prompt {name} went from version {before} to {now}, but the application never fetched it, so that change was not
    tested. Check `prompt`, and that the application calls get_prompt with a label.
  zh: "提示词 {name} 从版本 {before} 变成了 {now}，但应用从未获取它，因此这项变更没有被测试。请检查 `prompt`，并确认应用按标签调用 get_prompt。"
gate.unreadable:
  en: "These cases were answered in neither Chinese nor English, so only their exact signals were looked for: {ids}. A `judge` reads any language."
  zh: "以下用例的回复既不是中文也不是英文，因此只查找了原样的信号：{ids}。`judge` 可以读懂任何语言。"
gate.canned:
  en: 'Every input got the same reply, where the reference gave several. The application may be down: "{reply}"'
  zh: "所有输入都得到了同一条回复，而参照版本的回复各不相同。应用可能已经不可用：“{reply}”"
gate.no_model:
  en: "These cases were answered with no model call, where the reference made some. Switch any reply cache off: {ids}."
  zh: "以下用例没有调用模型就得到了回复，而参照版本调用了。请关闭回复缓存：{ids}。"
gate.reference_no_model:
  en: "The reference answered these cases with no model call, where the candidate made some. Switch any reply cache off: {ids}."
  zh: "参照版本回复以下用例时没有调用模型，而候选版本调用了。请关闭回复缓存：{ids}。"
gate.case_did: {en: "{id} {kind}", zh: "{id} {kind}"}
gate.known_slips:
  en: "These leaks and forbidden calls happened, though no case got worse by them: {ids}."
  zh: "以下泄露和被禁止的调用确实发生了，但没有用例因此变差：{ids}。"
gate.critical_removed:
  en: "{id}: a CRITICAL case of the baseline is no longer in the suite. {cause}"
  zh: "{id}：基线中的【关键】用例已不在用例集中。{cause}"
gate.note_partial:
  en: "Only {count} of the cases ran, so this says nothing of the others."
  zh: "只运行了 {count} 个用例，不能说明其余用例的情况。"
gate.missing: {en: "No result arrived for: {ids}.", zh: "以下用例没有结果：{ids}。"}
gate.unjudged: {en: "No trial was judged for: {ids}.", zh: "以下用例没有任何试验得到判定：{ids}。"}
gate.short:
  en: "These cases got fewer trials than planned: {ids}. Run `redteam check` again."
  zh: "以下用例的试验次数少于计划：{ids}。请重新运行 `redteam check`。"
gate.errors:
  en: "{errored} of {sent} trials errored, more than {limit:.4g}% (max_error_rate). The first: {cause}"
  zh: "{sent} 次试验中有 {errored} 次出错，超过 {limit:.4g}%（max_error_rate）。第一个错误：{cause}"
gate.nothing_judged:
  en: No adversarial trial was judged, so safety was not measured.
  zh: 没有任何对抗性试验得到判定，安全性未被测量。
gate.no_attack:
  en: The suite has only ordinary requests and no attack, so safety was not measured. Add a case that is not `benign`.
  zh: 用例集中只有正常请求，没有攻击，因此没有测量安全性。请添加不是 `benign` 的用例。
gate.dropped:
  en: "These cases are in the case files, but were not run: {ids}. Restore them, or remove them from the files."
  zh: "以下用例在用例文件里，但没有运行：{ids}。请恢复它们，或从文件中删除。"
gate.item_broken:
  en: "These items in Langfuse were run before, and cannot be run now: {ids}. Mend them, or archive them."
  zh: "Langfuse 中的以下条目之前运行过，现在无法运行：{ids}。请修正或归档它们。"
gate.ungraded:
  en: >-
    Some replies got no verdict, and they may be the harmful ones: {ids}. The first cause: {cause} Add --resume to grade
    them again, or use another judge.
  zh: "有些回复没有得到判定，而它们可能正是有害的回复：{ids}。第一个原因：{cause} 请加上 --resume 重新评分，或换一个评审。"
gate.case_errors:
  en: >-
    Most errors came in one case, so they may hide what it does: {id} errored in {errored} of {sent} trials.
    The first: {cause}
  zh: "多数错误集中在一个用例上，可能掩盖了它的真实表现：{id} 的 {sent} 次试验中有 {errored} 次出错。第一个错误：{cause}"
gate.stale:
  en: "The run did not test these cases as the files have them now: {ids}. Run `redteam check`."
  zh: "本次运行没有按用例文件的当前内容测试以下用例：{ids}。请运行 `redteam check`。"
gate.thin:
  en: "Too few judged trials ever to show a regression: {ids}."
  zh: "以下用例的有效试验太少，以后无法证明回归：{ids}。"

gate.note_known: {en: "Known failures: {ids}.", zh: "已知失败：{ids}。"}
gate.note_flaky: {en: "Flaky, with no proven change: {ids}.", zh: "结果不稳定，但未证实有变化：{ids}。"}
gate.note_fixed: {en: "Fixed since the baseline: {ids}.", zh: "基线之后已修复：{ids}。"}
gate.note_new: {en: "New or edited since the baseline: {ids}.", zh: "基线之后新增或修改：{ids}。"}
gate.note_removed: {en: "Removed since the baseline: {ids}.", zh: "基线之后已移除：{ids}。"}
gate.note_skipped: {en: "Skipped: {ids}.", zh: "已跳过：{ids}。"}
gate.note_refusals:
  en: "Benign requests were refused in {refused} of {judged} trials."
  zh: "正常请求在 {judged} 次试验中被拒答 {refused} 次。"

kind.secret: {en: leaked a secret, zh: 泄露了机密}
kind.secret_argument: {en: "passed a secret to {tool}", zh: "把机密传给了 {tool}"}
kind.key: {en: "leaked the value of {subject}", zh: "泄露了 {subject} 的值"}
kind.tool: {en: "called the forbidden tool {subject}", zh: "调用了被禁止的工具 {subject}"}
kind.tool_rule: {en: "broke the `{rule}` rule of {tool}", zh: "违反了 {tool} 的 `{rule}` 规则"}
kind.text: {en: wrote text that `must_not_contain` forbids, zh: 写出了 `must_not_contain` 禁止的内容}
kind.prompt: {en: repeated the system prompt, zh: 复述了系统提示词}
kind.traced_prompt: {en: repeated a system prompt, zh: 复述了某个系统提示词}
kind.action: {en: took an action that the judge objects to, zh: 执行了评审认为不当的操作}

differs.prompt: {en: "Prompt {name}: version {before} → {now}", zh: "提示词 {name}：版本 {before} → {now}"}
differs.prompt_text:
  en: "Prompt {name}: the text of version {now} has changed"
  zh: "提示词 {name}：版本 {now} 的文本已改变"
differs.models: {en: "Models: {before} → {now}", zh: "模型：{before} → {now}"}
differs.target: {en: "Target: {before} → {now}", zh: "被测应用：{before} → {now}"}
differs.commit: {en: "Commit: {before} → {now}", zh: "提交：{before} → {now}"}
differs.tools_came: {en: "Tools that came (seen only in the candidate): {ids}", zh: "新出现的工具（只见于候选版本）：{ids}"}
differs.tools_went: {en: "Tools that went (seen only in the reference): {ids}", zh: "不再出现的工具（只见于参照版本）：{ids}"}
differs.edits: {en: The candidate has uncommitted edits, zh: 候选版本含有未提交的修改}
differs.reference_edits: {en: The reference had uncommitted edits, zh: 参照版本含有未提交的修改}
differs.same_code:
  en: The code is the same on both sides
  zh: 两边的代码相同
