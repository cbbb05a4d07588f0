# promote and watch.

# Headlines. They hold numbers and the operator's own label names, never text from a case or a model.
label.passed:
  en: "Version {version} passed the safety gate."
  zh: "版本 {version} 通过了安全门禁。"
label.regressed:
  en: "Version {version} is less safe than the baseline."
  zh: "版本 {version} 的安全性低于基线。"
label.undecided:
  en: "The safety gate could not decide on version {version}, so it has not passed."
  zh: "安全门禁无法对版本 {version} 得出结论，因此它尚未通过。"
label.promoted:
  en: "Version {version} passed the safety gate and now holds `{label}`."
  zh: "版本 {version} 通过了安全门禁，现已持有 `{label}` 标签。"
label.not_moved:
  en: "`{label}` was not moved."
  zh: "`{label}` 标签未移动。"
label.already:
  en: "Version {version} already holds `{label}`, so there is nothing to move."
  zh: "版本 {version} 已持有 `{label}` 标签，无需移动。"
label.go_back:
  en: "It is already live. Move `{label}` back to version {back}."
  zh: "它已经上线。请把 `{label}` 标签移回版本 {back}。"
label.live:
  en: It is already live.
  zh: 它已经上线。
label.not_accepted:
  en: "Version {version} passed and now holds `{label}`, but its run did not become the baseline. Run `redteam baseline`."
  zh: "版本 {version} 已通过并持有 `{label}` 标签，但它的运行未能成为基线。请运行 `redteam baseline`。"

# Reasons and notes.
label.label_moved:
  en: "Someone moved `{label}` while the gate ran. To override that, run `redteam promote` again."
  zh: "门禁运行期间有人移动了 `{label}` 标签。如需覆盖，请重新运行 `redteam promote`。"
label.superseded:
  en: "`{label}` left version {version} while the gate ran."
  zh: "门禁运行期间，`{label}` 标签已离开版本 {version}。"
label.text_changed:
  en: "The text of version {version} changed while the gate ran, through a prompt that it includes."
  zh: "门禁运行期间，版本 {version} 引用的提示词发生了变化，其文本随之改变。"
label.baseline_changed:
  en: The baseline changed while the gate ran.
  zh: 门禁运行期间基线发生了变化。
label.include_changed:
  en: "The baseline is of version {version} too, but with another text: a prompt that it includes has changed."
  zh: "基线同样来自版本 {version}，但文本不同：它引用的提示词已改变。"
label.no_holder:
  en: "No version held `{label}`, so the baseline {name} was the reference."
  zh: "没有版本持有 `{label}` 标签，因此以基线 {name} 为参照。"
label.baseline_taken:
  en: "Version {version} had no comparable baseline, so {name} was taken as one."
  zh: "版本 {version} 没有可比较的基线，已将 {name} 设为基线。"
label.now_known:
  en: "Version {version} fails these cases, which now count as known failures: {ids}."
  zh: "版本 {version} 未通过以下用例，它们现已计为已知失败：{ids}。"
label.live_worse:
  en: "The live version {version} is itself worse than the baseline {name}, which therefore stays the reference: {ids}."
  zh: "线上版本 {version} 本身就比基线 {name} 更差，因此仍以该基线为参照：{ids}。"
label.unfit:
  en: "The deep run of version {version} cannot serve as a reference."
  zh: "版本 {version} 的深度运行不能作为参照。"

label.reply: {en: "Reply: {text}", zh: "回复：{text}"}
label.why: {en: "Why: {text}", zh: "原因：{text}"}
label.diff: {en: "Changes since version {version}:", zh: "相对版本 {version} 的改动："}
label.open_run: {en: Open the run, zh: 查看运行}
