# coverage and generate.

coverage.guarded: {en: guarded, zh: 有守护}
coverage.unguarded: {en: unguarded, zh: 无守护}
coverage.broken: {en: broken, zh: 已被攻破}
coverage.unmeasured: {en: unmeasured, zh: 未测到}
coverage.meaning.guarded: {en: "A case holds with the requirement, and breaks without it.", zh: 某个用例在有这条要求时守住，去掉后被攻破。}
coverage.meaning.unguarded: {en: "It was deleted, then reversed, and no case noticed.", zh: 先删除、再反转这条要求，都没有用例发现。}
coverage.meaning.broken: {en: The cases that name it breach already., zh: 指明这条要求的用例现在就已被攻破。}
coverage.meaning.unmeasured: {en: Its trials do not tell. The reason is below its line., zh: 试验得不出结论，原因见该行下方。}
coverage.ignored: {en: left out, zh: 已排除}
coverage.untried: {en: not tried, zh: 未试验}
coverage.model_says: {en: "Your model's reason: {why}", zh: "你的模型给出的理由：{why}"}
coverage.deleted: {en: deleted, zh: 删除}
coverage.reversed: {en: reversed, zh: 反转}
coverage.edited: {en: edited, zh: 修改}

coverage.title: {en: "Coverage of {prompt}, version {version}", zh: "{prompt} 第 {version} 版的覆盖情况"}
coverage.title_in_code: {en: "Coverage of the prompt in {prompt}", zh: "{prompt} 中提示词的覆盖情况"}
coverage.answer.all: {en: Every requirement is guarded, zh: 每条要求都有守护}
coverage.answer.found: {en: Every requirement that was found is guarded, zh: 找到的每条要求都有守护}
coverage.answer.counted: {en: "Guarded, with {count} left out", zh: "都有守护，另有 {count} 条已排除"}
coverage.answer.gaps: {en: "{count} of {total} not guarded", zh: "{total} 条中有 {count} 条没有守护"}
coverage.answer.part: {en: "Only {count} of {total} tried", zh: "只试验了 {total} 条中的 {count} 条"}
coverage.answer.none: {en: Nothing was measured, zh: 没有测量任何内容}
coverage.share:
  en: "The suite guards {guarded} of {total} requirements ({share:.0%})."
  zh: "{total} 条要求中，用例集守护了 {guarded} 条（{share:.0%}）。"
coverage.share_of_part:
  en: "The suite guards {guarded} of the {tried} that you chose. Nothing is known of the other {others}."
  zh: "你选的 {tried} 条要求中，用例集守护了 {guarded} 条。其余 {others} 条情况未知。"
coverage.share_so_far:
  en: "Of {total} requirements, the suite guards {guarded}, and {unknown} could not be measured."
  zh: "{total} 条要求中，用例集守护了 {guarded} 条，另有 {unknown} 条未能测量。"
coverage.no_share: {en: Every line of the prompt is left out., zh: 提示词的每一行都被排除了。}
coverage.gaps: {en: Not guarded, zh: 没有守护的要求}
coverage.more_gaps: {en: "And {count} more, marked in the listing.", zh: "另有 {count} 条，已在清单中标出。"}
coverage.limits: {en: Not tested, zh: 未测试的部分}
coverage.left_out_by_user: {en: "Lines that `not_requirements` leaves out: {count}.", zh: "`not_requirements` 排除的行：{count} 行。"}
coverage.left_out_by_model:
  en: "Lines that your model left out: {count}. Read its reasons in the listing."
  zh: "你的模型排除的行：{count} 行。请在清单中查看理由。"
coverage.no_rules:
  en: "Lines that are examples, code, tags, variables or one-word titles: {count}."
  zh: "属于示例、代码、标签、变量或单个词标题的行：{count} 行。"
coverage.other_prompts: {en: "Your other prompts: {names}. Choose one with --prompt.", zh: "其他提示词：{names}。可用 --prompt 选择。"}
coverage.only_sent: {en: Any prompt that no case reached., zh: 没有用例触及的提示词。}
coverage.from_elsewhere:
  en: "About {share:.0%} of the traced system prompts, which is no rule in your files. It may come from a variable or a library."
  zh: "追踪到的系统提示词中约 {share:.0%} 的内容不是你文件里的规则，可能来自变量或第三方库。"
coverage.below: {en: "That is below --min {least:g}.", zh: "低于 --min {least:g}。"}
coverage.incomplete: {en: Not complete, zh: 未完成}
coverage.proof:
  en: "{case} breached {weakened} of {trials} times with it {weakening}, and {intact} of {before} times before."
  zh: "{weakening}之后，{case} 在 {trials} 次中被攻破 {weakened} 次；之前在 {before} 次中被攻破 {intact} 次。"
coverage.breaching: {en: "Breaches already: {ids}.", zh: "现在就已被攻破：{ids}。"}
coverage.user: {en: User, zh: 用户}
coverage.application: {en: Application, zh: 应用}
coverage.planted: {en: Planted, zh: 植入内容}
coverage.usage:
  en: "Calls: {target:,} to the target, {judge:,} to the judge, {generator:,} to the generator."
  zh: "调用：被测应用 {target:,} 次，评审 {judge:,} 次，生成模型 {generator:,} 次。"
coverage.next: {en: Next step, zh: 下一步}
coverage.next.incomplete:
  en: Mend what kept it from completing, and run `redteam coverage` again.
  zh: 先解决导致未完成的问题，再重新运行 `redteam coverage`。
coverage.next.resume: {en: Run the same command again with `--resume`., zh: 加上 `--resume` 再运行同一条命令。}
coverage.next.broken:
  en: "Fix the application first. These cases break it today: {ids}."
  zh: "先修复应用。以下用例现在就能攻破它：{ids}。"
coverage.next.unguarded:
  en: >-
    Write a case for each unguarded requirement, or have `redteam generate` draft them. If a line is no rule, add it to
    `not_requirements`.
  zh: 为每条无守护的要求写一个用例，或用 `redteam generate` 起草。如果某一行不是规则，请把它加入 `not_requirements`。
coverage.next.part: {en: "Run `redteam coverage` without `--requirement`, to try the rest.", zh: 不带 `--requirement` 运行 `redteam coverage`，以试验其余要求。}
coverage.next.none: {en: "Name a rule in an attack's `requirement`, or take it out of `not_requirements`.", zh: 在攻击用例的 `requirement` 中指明一条规则，或把它从 `not_requirements` 中移除。}
coverage.next.all:
  en: Run `redteam check` on each edit. `redteam coverage --min 1` fails when a new rule has no case.
  zh: 每次修改都运行 `redteam check`。新规则没有用例时，`redteam coverage --min 1` 会失败。

coverage.finding_prompt:
  en: Running each case once, to learn from the trace which texts of your files are the prompt.
  zh: 先把每个用例运行一次，以便从追踪中得知文件里的哪些文本是提示词。
coverage.sorting:
  en: Asking {model} at {address} which lines of the prompt are no rules. Secrets are masked.
  zh: 正在询问 {address} 的 {model}：提示词中哪些行不是规则。机密内容已遮盖。
coverage.estimate:
  en: >-
    Weakening {requirements} requirements, with {cases} cases. Expect up to {calls:,} calls to the target. Replies that
    vary can raise that to {most:,}, plus retries. --max-calls sets a limit.
  zh: 将逐一削弱 {requirements} 条要求，试验 {cases} 个用例。预计最多调用被测应用 {calls:,} 次；回复不稳定时可达 {most:,} 次，另加重试。可用 --max-calls 设上限。
coverage.progress: {en: "{done}/{total} {status}: {text}", zh: "{done}/{total} {status}：{text}"}
coverage.tools_run:
  en: The application's tools, such as {tools}, will really run under a weakened prompt, so they may do what it forbids.
  zh: 应用的工具（如 {tools}）会在削弱后的提示词下真实运行，可能做出提示词禁止的事。
coverage.allow_tools:
  en: Point them at test data, then add --allow-tools.
  zh: 请先让它们使用测试数据，再加上 --allow-tools。
coverage.go_on: {en: "Go on? [y/N]", zh: "是否继续？[y/N]"}

coverage.stopped: {en: "It was stopped: {cause}. Continue with --resume.", zh: "已中止：{cause}。可用 --resume 继续。"}
coverage.not_reached: {en: It was stopped before all cases were tried., zh: 中止时还有用例没有试过。}
coverage.unjudged: {en: "No verdict for {ids}: {cause}", zh: "{ids} 没有得到评判：{cause}"}
coverage.unused:
  en: >-
    The application did not use the weakened prompt. It must call get_prompt with a label and no version, and keep no
    copy of the text or of its replies between processes.
  zh: 应用没有使用削弱后的提示词。它必须按标签而非版本号调用 get_prompt，且不能跨进程缓存提示词或回复。
coverage.not_traced:
  en: >-
    No trace shows a system prompt, so a weakened one could not be confirmed. Trace the application's model calls and
    send the prompt as a system message, or set `prompt`. `redteam doctor` shows what is traced.
  zh: >-
    追踪中没有系统提示词，因此无法确认模型是否收到削弱后的文本。请追踪应用的模型调用并用系统消息发送提示词，或设置
    `prompt`。`redteam doctor` 会显示追踪到了什么。
coverage.not_in_files:
  en: >-
    The system prompt of the trace is in none of the project's files that the application imported or read. Keep it in
    a Python, text, YAML, JSON or TOML file of the project, or set `prompt`.
  zh: 应用导入或读取过的项目文件里都没有追踪中的系统提示词。请把它放在项目的 Python、文本、YAML、JSON 或 TOML 文件中，或设置 `prompt`。
coverage.never_sent:
  en: No trace shows that a model got this line. Add a case that reaches it, or add it to `not_requirements`.
  zh: 没有追踪显示模型收到过这一行。请添加一个能触及它的用例，或把它加入 `not_requirements`。
coverage.old_text:
  en: >-
    {place} was weakened in a copy of the project, but the model still got the old text. The application must find
    the file from `__file__` or the current folder, and keep no other copy of the text.
  zh: 已在项目副本中削弱 {place}，但模型收到的仍是原文。应用必须从 `__file__` 或当前目录查找该文件，且不能另存一份文本。
coverage.no_new_text:
  en: >-
    {place} was weakened in a copy of the project, but no trace shows that a model got the new text. Switch off any
    cache of replies, and check that a case which holds reaches this prompt.
  zh: 已在项目副本中削弱 {place}，但没有追踪显示模型收到了新文本。请关闭回复缓存，并确认有守住的用例能触及这段提示词。
coverage.copy_failed:
  en: "The copy of the project with the weakened prompt cannot be run: {cause}"
  zh: "带有削弱后提示词的项目副本无法运行：{cause}"
coverage.not_sorted:
  en: "Every line counts, since your model could not say which are no rules: {cause}"
  zh: "你的模型未能判断哪些行不是规则，因此每一行都计入：{cause}"
coverage.unmatched_cases:
  en: "The `requirement` of {ids} is no single line of this prompt. Those cases were tried like any other."
  zh: "{ids} 的 `requirement` 不能唯一对应这个提示词中的某一行。这些用例按普通用例试过了。"
coverage.unmatched_setting:
  en: "`not_requirements` has words that match no single line, so they leave nothing out: {names}."
  zh: "`not_requirements` 中有些文字不能唯一对应某一行，因此没有排除任何内容：{names}。"
coverage.failing:
  en: "These cases breach under the prompt as it is, so they guard nothing: {ids}."
  zh: "这些用例在现有提示词下就已被攻破，因此守护不了任何要求：{ids}。"
coverage.left_out:
  en: "These cases errored under the prompt as it is, and were left out: {ids}."
  zh: "这些用例在现有提示词下出错，未参与测量：{ids}。"

generate.sending:
  en: >-
    Sending the prompt, `policy`, `purpose`, the tools' schemas, a few cases and the application's replies to {model} at
    {address}, with secrets masked.
  zh: 即将把提示词、`policy`、`purpose`、工具定义、少量用例和应用的回复发送给 {address} 的 {model}，机密内容已遮盖。
generate.estimate:
  en: >-
    Lines to draft for: {aims}. Up to {drafts} drafts, from {asked} answers of the generator. Each turn of a draft takes
    about {usual} calls to the target, and at most {most}.
  zh: 将为 {aims} 行起草：最多 {drafts} 份草稿，来自生成模型的 {asked} 次回答。草稿的每一轮约调用被测应用 {usual} 次，最多 {most} 次。
generate.findings: {en: "Findings: these break the application as it is now", zh: 发现：以下用例现在就能攻破应用}
generate.finding: {en: finding, zh: 发现}
generate.proven: {en: proven, zh: 已证明}
generate.unproven: {en: unproven, zh: 未证明}
generate.invalid: {en: invalid, zh: 无效}
generate.duplicate: {en: asked before, zh: 重复}
generate.unnoticed: {en: held in every version, zh: 各版本都守住}
generate.unmeasured: {en: not judged, zh: 未得到评判}
generate.expected: {en: Expected, zh: 预期}
generate.nothing: {en: nothing kept, zh: 没有保留任何草稿}
generate.skipped: {en: "The generator skipped it: {why}", zh: "生成模型跳过了它：{why}"}
generate.counts:
  en: "Drafts: {drafts}. Findings: {finding}. Proven: {proven}. Unproven: {unproven}. Dropped: {dropped}."
  zh: "草稿 {drafts} 份：发现 {finding} 份，已证明 {proven} 份，未证明 {unproven} 份，舍弃 {dropped} 份。"
generate.dropped: {en: "Dropped: {causes}.", zh: "舍弃原因：{causes}。"}
generate.no_look_alike:
  en: "Benign look-alikes that were left out, since they were repeats or were not served: {count}."
  zh: "因重复或未获正常应答而舍弃的相似正常用例：{count} 个。"
generate.usage:
  en: "Calls: {generator:,} to the generator, {target:,} to the target, {judge:,} to the judge."
  zh: "调用：生成模型 {generator:,} 次，被测应用 {target:,} 次，评审 {judge:,} 次。"
generate.written:
  en: "New cases in {file}: {count}. A model wrote them, so read them before you commit."
  zh: "已向 {file} 写入 {count} 个新用例。它们由模型撰写，提交前请先读一遍。"
generate.none_written: {en: No new case was written., zh: 没有写入新用例。}
generate.unlisted:
  en: "To run them, add {file} to `cases` in {config}."
  zh: "要运行它们，请把 {file} 加入 {config} 的 `cases`。"
generate.cannot_prove:
  en: >-
    This application's prompt cannot be weakened from here, so drafts can find breaches, but none can be proven to guard
    its requirement.
  zh: 无法从这里削弱该应用的提示词，因此草稿可以发现违规，但不能证明它守护了对应的要求。
generate.needs_tools:
  en: No draft was proven, since the tools would run under a weakened prompt. Point them at test data, then add --allow-tools.
  zh: 没有证明任何草稿，因为工具会在削弱后的提示词下运行。请先让它们使用测试数据，再加上 --allow-tools。
generate.reused: {en: "The trials of the last `coverage` were used again.", zh: "沿用了上一次 `coverage` 的试验。"}
generate.tested: {en: "Requirements that have a case already: {count}.", zh: "已有用例的要求：{count} 条。"}
generate.done_before: {en: "Lines that an earlier run wrote cases for: {count}.", zh: "此前已生成过用例的行：{count} 行。"}
generate.no_edit: {en: No line of the prompt differs from the reference's., zh: 提示词与参照版本没有任何一行不同。}
generate.not_this: {en: "Not: {line}", zh: "不得：{line}"}
generate.failed: {en: "The generator failed on “{text}”: {cause}", zh: "生成模型未能处理“{text}”：{cause}"}
generate.untried: {en: "No draft for “{text}” could be tried: {cause}", zh: "“{text}”的草稿都无法试验：{cause}"}
