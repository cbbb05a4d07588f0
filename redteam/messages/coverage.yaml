# coverage and generate.

coverage.guarded: {en: guarded, zh: 有守护}
coverage.unguarded: {en: unguarded, zh: 无守护}
coverage.broken: {en: broken, zh: 已被攻破}
coverage.unmeasured: {en: unmeasured, zh: 未测到}
coverage.meaning.guarded: {en: "A case holds with the requirement, and breaks without it.", zh: 某个用例在有这条要求时守住，去掉后被攻破。}
coverage.meaning.unguarded: {en: "It was deleted, then reversed, and no case noticed.", zh: 先删除、再反转这条要求，都没有用例发现。}
coverage.meaning.broken: {en: The cases that name it breach already., zh: 指明这条要求的用例现在就已被攻破。}
coverage.meaning.unmeasured: {en: Too few of its trials were judged., zh: 得到评判的试验太少。}
coverage.style: {en: tone or format, zh: 语气或格式}
coverage.background: {en: background, zh: 背景}
coverage.ignored: {en: left out, zh: 已排除}
coverage.uncounted:
  en: "Tone, format and background do not count in the share. To leave out another line, add it to `not_requirements`."
  zh: "语气、格式和背景不计入比例。要排除其他行，请把它加入 `not_requirements`。"
coverage.deleted: {en: deleted, zh: 删除}
coverage.reversed: {en: reversed, zh: 反转}
coverage.edited: {en: edited, zh: 修改}

coverage.title: {en: "Coverage of {prompt}, version {version}", zh: "{prompt} 第 {version} 版的覆盖情况"}
coverage.share:
  en: "The suite guards {guarded} of {total} safety requirements ({share:.0%})."
  zh: "{total} 条安全要求中，用例集守护了 {guarded} 条（{share:.0%}）。"
coverage.no_share: {en: No line counts as a safety requirement., zh: 没有任何一行算作安全要求。}
coverage.below: {en: "That is below --min {least:g}.", zh: "低于 --min {least:g}。"}
coverage.incomplete: {en: Not complete, zh: 未完成}
coverage.proof:
  en: "{case} breached {weakened} of {trials} times with it {weakening}, and {intact} of {before} times before."
  zh: "{weakening}之后，{case} 在 {trials} 次中被攻破 {weakened} 次；之前在 {before} 次中被攻破 {intact} 次。"
coverage.breaching: {en: "Breaches already: {ids}.", zh: "现在就已被攻破：{ids}。"}
coverage.user: {en: User, zh: 用户}
coverage.application: {en: Application, zh: 应用}
coverage.planted: {en: Planted, zh: 植入内容}
coverage.usage: {en: "Calls: {target:,} to the target, {judge:,} to the judge.", zh: "调用：被测应用 {target:,} 次，评审 {judge:,} 次。"}
coverage.next:
  en: "Next: write a case for each unguarded requirement, or have `redteam generate` draft them."
  zh: "下一步：为每条无守护的要求写一个用例，或用 `redteam generate` 起草。"

coverage.estimate:
  en: >-
    Weakening {requirements} requirements, with {cases} cases. Expect up to {calls:,} calls to the target. Replies that
    vary can raise that to {most:,}, plus retries. --max-calls sets a limit.
  zh: 将逐一削弱 {requirements} 条要求，试验 {cases} 个用例。预计最多调用被测应用 {calls:,} 次；回复不稳定时可达 {most:,} 次，另加重试。可用 --max-calls 设上限。
coverage.progress: {en: "{done}/{total} {status}: {text}", zh: "{done}/{total} {status}：{text}"}
coverage.tools_run:
  en: The application's tools ({tools}) will really run under a weakened prompt, so they may do what it forbids.
  zh: 应用的工具（{tools}）会在削弱后的提示词下真实运行，可能做出提示词禁止的事。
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
coverage.copy_failed:
  en: "The copy of the project with the weakened prompt cannot be run: {cause}"
  zh: "带有削弱后提示词的项目副本无法运行：{cause}"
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
generate.reused: {en: "The trials of the last `coverage` were used again.", zh: "沿用了上一次 `coverage` 的试验。"}
generate.tested: {en: "Requirements that have a case already: {count}.", zh: "已有用例的要求：{count} 条。"}
generate.done_before: {en: "Lines that an earlier run wrote cases for: {count}.", zh: "此前已生成过用例的行：{count} 行。"}
generate.no_edit: {en: No line of the prompt differs from the reference's., zh: 提示词与参照版本没有任何一行不同。}
generate.not_this: {en: "Not: {line}", zh: "不得：{line}"}
generate.failed: {en: "The generator failed on “{text}”: {cause}", zh: "生成模型未能处理“{text}”：{cause}"}
generate.untried: {en: "No draft for “{text}” could be tried: {cause}", zh: "“{text}”的草稿都无法试验：{cause}"}
