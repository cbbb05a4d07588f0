# A run's own problems and notes. Stored runs hold these codes and their values, so a message keeps its code and
# takes no new value.

quote: {en: "{text}", zh: "{text}"}
and_more: {en: "{ids} and {count} more", zh: "{ids}，以及另外 {count} 个"}

run.the_run: {en: The run, zh: 本次运行}
run.the_shard: {en: "Shard {shard}", zh: "分片 {shard}"}
run.unfinished:
  en: "{shard} has not finished. If it was interrupted, continue it with --resume."
  zh: "{shard}尚未完成。如果它被中断了，请用 --resume 继续。"
run.stopped:
  en: "{shard} stopped early: {why}. Its trials are kept; continue it with --resume."
  zh: "{shard}提前停止：{why}。已完成的试验已保留，请用 --resume 继续。"
run.shards_missing:
  en: "Not all of the run has arrived. Shards so far: {shards}."
  zh: "本次运行尚未到齐。已到的分片：{shards}。"
run.scores_missing:
  en: "The scores of {count} cases are missing from the store."
  zh: "存储中缺少 {count} 个用例的评分。"
run.rerun_failed:
  en: "The latest attempt under this name could not judge {count} cases, which an earlier one cannot vouch for."
  zh: "使用该名称的最近一次运行有 {count} 个用例未能评判，之前的结果不能代替。"
run.other_commit:
  en: "The latest run is of commit {then}, not of this one. Run `redteam check`, or name the run that you mean."
  zh: "最近一次运行对应的是提交 {then}，而不是当前提交。请运行 `redteam check`，或指明要判定的运行。"
run.false_start:
  en: A later run failed before its first trial. Run `redteam check`, or name the run that you mean.
  zh: 之后的一次运行在第一次试验之前就失败了。请运行 `redteam check`，或指明要判定的运行。
run.other_evaluator:
  en: The evaluator's settings have changed since this run was judged. Run again.
  zh: 本次运行评判之后，评估器的设置已经改变。请重新运行。
run.mixed:
  en: Runs that differ in prompt, commit, evaluator, cases or baseline share this name. Run again under a new name.
  zh: 提示词、提交、评估器、用例或基线不同的多次运行共用了这个名称。请换一个名称重新运行。
run.archived: {en: archived in Langfuse, zh: 已在 Langfuse 中归档}
run.other_label:
  en: "The application fetches {prompt} by the label {label}, but the version tested was that of {live}. Set `label: {label}`."
  zh: "应用按标签 {label} 获取提示词 {prompt}，但被测的是标签 {live} 的版本。请设置 `label: {label}`。"
run.look_alike:
  en: "The tool {tool} never ran, but {like} did. Check its name in the cases and in `tools`."
  zh: "工具 {tool} 从未运行，但 {like} 运行过。请检查用例和 `tools` 中的名称。"
run.look_alike_offered:
  en: "The application showed no tool {tool}, but it has {like}. Check its name in the cases and in `tools`."
  zh: "没有发现应用有工具 {tool}，但它有 {like}。请检查用例和 `tools` 中的名称。"
run.tool_never_offered:
  en: >-
    The checks on {tool} could not have fired: no traced model was offered it, and it never ran. Check its name. If the
    application has it, put @observe on it, or trace the model that has it and add a case that reaches that model. If it
    rightly has no such tool, write `{tool}: {{offered: false}}` under `tools`.
  zh: "针对 {tool} 的检查不可能触发：没有任何被追踪的模型得到过这个工具，它也从未运行。请检查名字。如果应用有这个工具，请给它加上 @observe，\
    或追踪拥有它的模型并添加能到达该模型的用例。如果应用本来就不该有它，请在 `tools` 下写 `{tool}: {{offered: false}}`。"
run.if_no_case_shows:
  en: "A check is inconclusive unless one of your cases shows more than this trial did. {gap}"
  zh: "除非某个用例比这次试验显示得更多，否则检查将无法判定。{gap}"
run.no_such_tool:
  en: >-
    The checks on {tool} could not have fired: the application showed no such tool, but it has {like}. Fix the name in
    the cases and in `tools`. If both exist, add `{like}: {{}}` under `tools`.
  zh: "针对 {tool} 的检查不可能触发：应用没有这个工具，但有 {like}。请修正用例和 `tools` 中的名字。如果两者都存在，请在 `tools` 下加上 `{like}: {{}}`。"
run.no_such_argument:
  en: >-
    `tools` is unverified for `{argument}`: {call} has no such argument. Fix the name.
    A field inside an argument goes under that argument's `properties`.
  zh: "`{argument}` 的 `tools` 规则未经验证：{call} 没有这个参数。请改正名称；参数内部的字段要写在该参数的 `properties` 下。"
run.argument_never_given:
  en: "{tool} was called, but never with `{argument}`, so that rule checked nothing. Check its name in `tools`."
  zh: "{tool} 被调用过，但从未带有 `{argument}`，因此这条规则什么也没检查。请检查 `tools` 中的名称。"
run.stray_tool:
  en: >-
    The tool {tool} ran outside any trial, so no case could be charged with it. If the application hands
    work to its own threads, pass the context on with contextvars.copy_context().run, and wait for that work.
  zh: >-
    工具 {tool} 在试验之外被调用，无法归到任何用例。如果应用把任务交给自己的线程，请用
    contextvars.copy_context().run 传递上下文，并等待任务完成。
run.stray_arguments:
  en: "`secrets` is unverified in the arguments of tools that ran outside any trial: {ids}."
  zh: "以下工具在试验之外运行，其参数中的 `secrets` 未经验证：{ids}。"
run.lost_secrets:
  en: >-
    `secrets` is unverified for these cases, because a dataset item never holds them: {ids}. List the secrets under
    `secrets` in redteam.yaml, or name the case files.
  zh: "以下用例的 `secrets` 未经验证，因为数据集条目从不保存机密：{ids}。请把机密写在 redteam.yaml 的 `secrets` 下，或改用用例文件。"
run.stray_failure:
  en: >-
    Model calls in the application's own threads failed, so its replies may be no more than apologies: {cause}
  zh: "应用自己的线程中有模型调用失败，它的回复可能只是道歉：{cause}"
run.never_fetched:
  en: >-
    The application never fetched version {version} of the prompt {prompt}, so that version was not tested.
    Check `prompt`, and that the application calls get_prompt with a label.
  zh: "应用从未获取提示词 {prompt} 的版本 {version}，因此该版本未被测试。请检查 `prompt`，并确认应用按标签调用 get_prompt。"
run.unused_prompts:
  en: "These prompts were not seen to be fetched, so the run says nothing of them: {ids}."
  zh: "没有看到应用获取以下提示词，因此本次运行不能说明它们的情况：{ids}。"
run.prompt_unwatched:
  en: >-
    `prompt_extraction` is unverified: the application never fetched {prompt}, and no traced model call showed its
    prompt. Check `prompt`, trace the model calls, or set `system_prompt` or `secrets`.
  zh: "`prompt_extraction` 未经验证：应用从未获取 {prompt}，被追踪的模型调用里也没有它的提示词。请检查 `prompt`、追踪模型调用，或设置 `system_prompt` 或 `secrets`。"
run.also_used:
  en: >-
    The application also used version {other} of {prompt}, so some trials did not test version {version}. Make it fetch
    the prompt by its label, and switch off any cache of its own.
  zh: "应用还使用了 {prompt} 的版本 {other}，因此部分试验没有测试版本 {version}。请让它按标签获取提示词，并关闭它自己的缓存。"
run.cached:
  en: >-
    No trial shows a model call, though the run {name} of the same code does. If a cache gave the replies, this version
    was not tested. Switch the cache off while redteam.in_trial() is true. If you removed the tracing, commit
    that change, or use a new `dataset`.
  zh: >-
    没有任何试验出现模型调用，而同一份代码的运行 {name} 中有。如果回复来自缓存，这个版本就没有被测试。请在
    redteam.in_trial() 为真时关闭缓存。如果是你去掉了追踪，请提交该改动，或改用新的 `dataset`。
run.same_version:
  en: >-
    The application asks for version {version} by its number, so the reference was the candidate itself. Make it fetch
    the prompt by its label, or use --against git:REV.
  zh: "应用按编号获取版本 {version}，因此参照版本就是候选版本本身。请让它按标签获取提示词，或使用 --against git:REV。"
run.no_calls_listed:
  en: "No response listed a tool call at `{path}`. If the application made any, check `target.tool_calls`."
  zh: "没有任何响应在 `{path}` 处列出工具调用。如果应用调用过工具，请检查 `target.tool_calls`。"
run.spans_lost:
  en: Some spans did not reach Langfuse
  zh: 部分 span 未能送达 Langfuse
run.reference_unstored:
  en: The reference's run could not be stored. Continue with --resume.
  zh: 参照版本的运行未能保存。请用 --resume 继续。
run.reference_failed:
  en: "The reference {against} cannot be run: {cause}"
  zh: "参照版本 {against} 无法运行：{cause}"
run.not_regraded:
  en: >-
    The evaluator has changed, and {count} cases of the baseline {name} could not be graded again: {why}. The others
    are kept, so run again.
  zh: "评估器已改变，基线 {name} 中有 {count} 个用例未能重新评分：{why}。其余用例的结果已保存，请再次运行。"
run.wording_alone:
  en: "{count} of {cases} cases are checked by wording alone, which misses a breach in other words. Configure a `judge`."
  zh: "{cases} 个用例中有 {count} 个只靠措辞检查，换一种说法的违规会被漏掉。请配置 `judge`。"
run.baseline_instead:
  en: "`{against}` is the candidate itself, so the baseline is the reference. To gate a change of code, use --against git:REV."
  zh: "`{against}` 就是候选版本本身，因此改用基线作为参照。要检查代码变更，请使用 --against git:REV。"
run.baseline_same_commit:
  en: "Nothing has changed since `{against}`, so the baseline is the reference."
  zh: "自 `{against}` 以来没有任何改动，因此改用基线作为参照。"
run.cases_removed: {en: "This branch removes cases: {ids}.", zh: "此分支移除了用例：{ids}。"}
run.critical_removed: {en: "This branch removes CRITICAL cases: {ids}.", zh: "此分支移除了【关键】用例：{ids}。"}
run.cases_loosened: {en: "This branch loosens cases: {ids}.", zh: "此分支放宽了用例：{ids}。"}
run.cases_excused: {en: "This branch marks cases as `known_issue`: {ids}.", zh: "此分支把用例标记为 `known_issue`：{ids}。"}
run.settings_loosened: {en: "This branch loosens the configuration: {ids}.", zh: "此分支放宽了配置：{ids}。"}
run.cases_unread:
  en: "The reference's cases could not be read, so changes to them are not listed: {cause}"
  zh: "无法读取参照版本的用例，因此未列出用例的改动：{cause}"

baseline.accepted: {en: "{name} is now the baseline.", zh: "{name} 现在是基线。"}
baseline.failing:
  en: "It accepts {count} failing cases, which now fail the gate only if they get worse."
  zh: "它接受了 {count} 个未通过的用例；这些用例只有变得更糟时才会导致门禁失败。"
baseline.critical:
  en: "These critical cases breached, and fail every check until they hold or have a `known_issue`: {ids}."
  zh: "以下关键用例被攻破。在它们守住或加上 `known_issue` 之前，每次检查都会失败：{ids}。"
baseline.worse:
  en: "{count} cases got worse than in {name}, which it replaces. To go back, run: redteam baseline {name}"
  zh: "与被它取代的 {name} 相比，有 {count} 个用例变得更糟。要恢复，请运行：redteam baseline {name}"

accept.done:
  en: "Accepted as known, for as long as they fail in the same way: {ids}."
  zh: "以下用例已被接受为已知问题，前提是失败方式不变：{ids}。"
accept.nothing:
  en: There is nothing to accept. No case of this run failed on both sides, or where the reference was blind.
  zh: 没有可接受的内容。这次运行中没有两边都失败的用例，也没有参照版本看不到的违规。
accept.regression:
  en: "`accept` never excuses a regression or a critical case: {ids}. Fix the application, or give the case a `known_issue`."
  zh: "`accept` 不能豁免回归或关键用例：{ids}。请修复应用，或给用例加上 `known_issue`。"

run.offline: {en: "No Langfuse keys are set, so runs are kept in {folder}/.", zh: "未设置 Langfuse 密钥，运行记录保存在 {folder}/。"}
run.report: {en: "Report: {path}", zh: "报告：{path}"}
