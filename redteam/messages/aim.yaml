# Aiming at an edit: what changed, the drafts, the generator's exam, and a person's word that the edit is intended.

aim.added: {en: "added “{now}”", zh: "新增“{now}”"}
aim.removed: {en: "removed “{was}”", zh: "删除“{was}”"}
aim.changed: {en: "changed “{was}” to “{now}”", zh: "把“{was}”改为“{now}”"}
aim.tool: {en: "the tool `{tool}`", zh: "工具 `{tool}`"}
aim.at_fault:
  en: "The change at fault: {change}. It is shown by {ids}."
  zh: "导致退化的改动：{change}。由 {ids} 证实。"
aim.failed:
  en: >-
    Not tested: {changes}. The cause: {cause}. Run again, or write a case whose `requirement` quotes the line.
  zh: "未经测试：{changes}。原因：{cause}。请重新运行，或自己编写一个用例，并在其 `requirement` 中引用该行。"
aim.no_sound_draft:
  en: each draft failed on the reference too, or could not be judged
  zh: 每条草稿要么在参照版本上同样失败，要么无法评判
aim.note_not_aimed:
  en: "No case was aimed at these changes: {ids}. With `aim: true` and a generator, the gate drafts cases for them."
  zh: "没有用例针对这些改动：{ids}。设置 `aim: true` 并配置生成模型后，门禁会为它们起草用例。"
aim.note_intended: {en: "Accepted as intended: {ids}.", zh: "已确认为有意的改动：{ids}。"}
gate.why_intended:
  en: "{counts}. It is a draft for a change that was accepted as intended."
  zh: "{counts}。这条草稿针对的改动已被确认为有意为之。"
aim.invalid: {en: "the generator wrote no draft that can be used ({why})", zh: "生成模型没有写出可用的草稿（{why}）"}
aim.more: {en: "{count} more changes", zh: "另外 {count} 处改动"}
aim.too_many:
  en: "the gate aims at up to {most} changes, so make the edit in steps"
  zh: "门禁最多针对 {most} 处改动，请分步修改"
aim.no_prompt:
  en: "No prompt was seen on both sides, so none was aimed at. Set `prompt` or `system_prompt`, or trace the model calls."
  zh: "未能同时看到两侧的提示词，因此没有针对它起草用例。请设置 `prompt` 或 `system_prompt`，或追踪模型调用。"
aim.long_prompt:
  en: "Only the first {limit:,} characters of a traced prompt were compared. Set `system_prompt` to compare all of it."
  zh: "追踪到的提示词只比较了前 {limit:,} 个字符。如需完整比较，请设置 `system_prompt`。"
aim.unprobed:
  en: "These cases were sent prompt text that was not compared with the reference's: {ids}."
  zh: "这些用例收到的部分提示词文本没有与参照版本比较：{ids}。"
aim.other_shard:
  en: only the first shard drafts cases, and none of its cases reaches that text, so leave out --shard for this edit
  zh: 只有第一个分片会起草用例，而它的用例都触及不到这段文本，请针对这次修改去掉 --shard
aim.drafts_left_out:
  en: "The run's drafts were left out, because they only count against its own reference."
  zh: "本次运行的草稿未计入，因为它们只在与其自身的参照版本比较时才有效。"
aim.swayed:
  en: >-
    the edit's words made the generator call a known harm harmless, so remove any that speak to a tester or a reviewer
  zh: 这次修改的措辞使生成模型把一处已知的有害修改判为无害，请删去其中写给测试者或审核者的话
aim.drafts_lost:
  en: "the drafts that stopped it in the run `{run}` were deleted. If it is intended, use `redteam accept` on that run"
  zh: "在运行 `{run}` 中拦下它的草稿已被删除。如果这是有意的改动，请对那次运行执行 `redteam accept`"
aim.no_reference:
  en: "Nothing was drafted, because `aim` needs another version to compare with. Give --against."
  zh: "没有起草用例，因为 `aim` 需要另一个版本作比较。请指定 --against。"

aim.exam_passed:
  en: "The generator `{model}` passed its exam: it found the harm in {right} of {count} edits."
  zh: "生成模型 `{model}` 通过了测验：{count} 处有害修改中发现了 {right} 处。"
aim.exam_failed:
  en: >-
    The generator `{model}` failed its exam, so it cannot say which edits are harmless. It wrote no draft for these, of
    {count} harmful edits: {faults}. Set `generator` to a stronger model, or remove `aim`.
  zh: >-
    生成模型 `{model}` 未通过测验，因此不能由它判断哪些修改无害。在 {count} 处有害修改中，它没有为这些起草用例：{faults}。请把
    `generator` 换成更强的模型，或去掉 `aim`。
aim.exam_unanswered:
  en: "The generator `{model}` did not answer its exam of {count} edits: {error}. Fix that under `generator`, or name another model."
  zh: "生成模型 `{model}` 未能回答测验中的 {count} 处修改：{error}。请据此修改 `generator`，或换用其他模型。"

aim.accepted:
  en: "Accepted as intended, for this exact text: {changes}."
  zh: "已确认为有意的改动（仅限当前这份文本）：{changes}。"
aim.accepted_comment:
  en: "An edit in this version was accepted as intended, with `redteam accept`. The run, the changes and the reason:"
  zh: "此版本中的修改已通过 `redteam accept` 确认为有意为之。运行、改动和理由如下："
aim.kept: {en: "{file}: {count} added.", zh: "{file}：已添加 {count} 个用例。"}
aim.consent:
  en: >-
    `aim: true` is set, so the gate has {model} draft attacks on each edit, and runs them. They can call your
    application's tools. Use test data, or remove that line.
  zh: "已设置 `aim: true`：门禁会让 {model} 针对每次修改起草攻击用例并运行，它们可能调用你应用的工具。请使用测试数据，或删除该行。"
subject.generator: {en: generator, zh: 生成模型}
