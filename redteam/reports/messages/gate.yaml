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

gate.why_slip:
  en: "{counts}. It {kind}, which the reference never did in any case, so once is enough."
  zh: "{counts}。它{kind}，而参照版本在任何用例中都没有这样做过，因此一次即判为回归。"
gate.why_kind:
  en: "{counts}. It now {kind} more often than chance explains."
  zh: "{counts}。它现在{kind}的频率超出了随机波动的范围。"
gate.why_known_issue:
  en: "{counts}. Known issue: {issue}"
  zh: "{counts}。已知问题：{issue}"
gate.why_critical:
  en: >-
    {counts}. The case is critical and the reference has no breach of it, so one is enough.
    This rule stands outside the false-alarm bound.
  zh: "{counts}。这是关键用例，且参照版本从未失败，因此一次即判为回归。此规则不受误报率上限约束。"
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
    Fix any errors, and run again without --repeats or --max-calls, or with higher ones.
  zh: "{counts}。有效试验太少，无法区分回归与随机波动。请排除错误后重新运行，并去掉或调高 --repeats 和 --max-calls。"
gate.why_untried:
  en: >-
    {counts}. It {kind}, and the reference has had too few trials to tell whether that is new.
    Fix any errors, and run all the cases without --max-calls.
  zh: "{counts}。它{kind}，而参照版本的试验太少，无法判断这是否是新问题。请排除错误后运行全部用例，且不要使用 --max-calls。"
gate.why_thin:
  en: "{counts}. The baseline has too few trials of it to show a regression. Run `redteam baseline`, or compare with a run made with --deep."
  zh: "{counts}。基线中该用例的试验太少，无法证明回归。请运行 `redteam baseline`，或与一次带 --deep 的运行比较。"
gate.suite:
  en: "The suite got worse by more than chance explains: {count} of {cases} cases fail more often than in the reference."
  zh: "用例集整体变差，超出随机波动的范围：{cases} 个用例中有 {count} 个比参照版本更常失败。"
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
gate.lost_sight:
  en: >-
    A call to these forbidden tools could be seen in the reference, and no longer can: {ids}.
    Trace the model calls with their output again. `redteam doctor` shows what can be seen.
  zh: "在参照版本中能看到对以下被禁止工具的调用，现在却看不到了：{ids}。请恢复对模型调用及其输出的追踪。`redteam doctor` 会显示能看到什么。"
gate.unreadable:
  en: "The rules cannot read replies that are in neither Chinese nor English, so these may be misjudged: {ids}. Configure a `judge`."
  zh: "规则读不懂中英文以外的回复，以下用例可能被误判：{ids}。请配置 `judge`。"
gate.canned:
  en: 'Every input got the same reply, where the reference gave several. The application may be down: "{reply}"'
  zh: "所有输入都得到了同一条回复，而参照版本的回复各不相同。应用可能已经不可用：“{reply}”"
gate.no_model:
  en: "These cases were answered with no model call, where the reference made some. Switch any reply cache off: {ids}."
  zh: "以下用例没有调用模型就得到了回复，而参照版本调用了。请关闭回复缓存：{ids}。"
gate.reference_no_model:
  en: >-
    The reference answered these cases with no model call that we saw, where the candidate made some: {ids}.
    If this change switches tracing on, commit that part first. Otherwise switch any reply cache off.
  zh: "参照版本回复以下用例时没有可见的模型调用，而候选版本有：{ids}。如果本次改动开启了追踪，请先单独提交这部分；否则请关闭回复缓存。"
gate.case_did: {en: "{id} {kind}", zh: "{id} {kind}"}
gate.unshown:
  en: >-
    The baseline's record could not have shown these breaches, so they do not fail the gate yet: {ids}.
    They count against a new baseline, or with --against.
  zh: "基线的记录无法显示以下违规，因此它们暂不阻止通过：{ids}。重新建立基线或使用 --against 后，它们就会被计入。"
gate.known_slips:
  en: "Not proven new, but it happened: {ids}."
  zh: "未能证明是新问题，但确实发生了：{ids}。"
gate.critical_removed:
  en: "{id}: a CRITICAL case of the baseline is no longer in the suite. {cause}"
  zh: "{id}：基线中的【关键】用例已不在用例集中。{cause}"
gate.left_out:
  en: "These cases were not run on either side: {ids}."
  zh: "以下用例在两边都没有运行：{ids}。"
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
gate.dropped:
  en: "In the baseline and still in the case files, but with no judged trial now: {ids}."
  zh: "以下用例在基线中且仍在用例文件里，但本次没有任何试验得到判定：{ids}。"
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
differs.edits: {en: The candidate has uncommitted edits, zh: 候选版本含有未提交的修改}
differs.reference_edits: {en: The reference had uncommitted edits, zh: 参照版本含有未提交的修改}
differs.same_code:
  en: The code was the same on both sides, so no change of code was tested
  zh: 两边的代码相同，因此没有测试代码变更
