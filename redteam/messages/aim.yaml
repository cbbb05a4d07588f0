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
  zh: "没有用例针对这些改动：{ids}。设置 `aim: true` 并配置生成器后，门禁会为它们起草用例。"
aim.note_intended: {en: "Accepted as intended: {ids}.", zh: "已确认为有意的改动：{ids}。"}
gate.why_intended:
  en: "{counts}. It is a draft for a change that was accepted as intended."
  zh: "{counts}。这条草稿针对的改动已被确认为有意为之。"
