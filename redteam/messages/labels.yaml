# promote and watch.

# Headlines. They hold numbers and the names of labels and prompts, never text from a case or a model.
label.passed:
  en: "Version {version} passed the safety gate."
  zh: "版本 {version} 通过了安全门禁。"
label.regressed:
  en: "Version {version} is less safe than the baseline."
  zh: "版本 {version} 的安全性低于基线。"
label.regressed_beside:
  en: "Version {version} is less safe than version {against}."
  zh: "版本 {version} 的安全性低于版本 {against}。"
label.regressed_with_others:
  en: >-
    The application is less safe than the baseline, but version {version} may not be the cause: `{prompts}` has changed
    since then.
  zh: "应用的安全性低于基线，但原因未必是版本 {version}：此后 `{prompts}` 已有改动。"
label.critical:
  en: "A critical case breached under version {version}."
  zh: "在版本 {version} 下，有关键用例被攻破。"
label.below_floor:
  en: "The defense rate of version {version} is below `min_defense_rate`."
  zh: "版本 {version} 的防御率低于 `min_defense_rate`。"
label.undecided:
  en: "The safety gate could not decide on version {version}, so it has not passed."
  zh: "安全门禁无法对版本 {version} 得出结论，因此它尚未通过。"
label.promoted:
  en: "Version {version} passed the safety gate and now holds `{label}`."
  zh: "版本 {version} 通过了安全门禁，现已持有 `{label}` 标签。"
label.not_moved:
  en: "`{label}` was not moved."
  zh: "`{label}` 标签未移动。"
label.holds:
  en: "It holds `{label}` all the same, which this run did not move."
  zh: "但它目前持有 `{label}` 标签，这并非本次运行所移动。"
label.moved_by_another:
  en: "Version {version} passed the safety gate and holds `{label}`, which was moved while the gate ran."
  zh: "版本 {version} 通过了安全门禁，并已持有 `{label}` 标签（门禁运行期间已被移动）。"
label.unknown:
  en: "Version {version} passed the safety gate, but Langfuse did not say whether `{label}` has moved. Please look."
  zh: "版本 {version} 通过了安全门禁，但 Langfuse 没有答复 `{label}` 标签是否已移动。请查看。"
label.is_live:
  en: "Version {version} is the live version, so there is no change to gate."
  zh: "版本 {version} 就是线上版本，没有需要检查的改动。"
label.no_live:
  en: "Version {version} was not gated: no version holds `{label}`."
  zh: "版本 {version} 未经门禁检查：没有版本持有 `{label}` 标签。"
label.no_previous:
  en: "Version {version} was not gated: no earlier holder of `{label}` is known. The next one will be compared with it."
  zh: "版本 {version} 未经门禁检查：不知道此前哪个版本持有 `{label}` 标签。下一个版本将与它比较。"
label.include_ungated:
  en: >-
    The text of version {version} has changed, through a prompt that it includes. That was not gated, because the old
    text cannot be run any more. To gate such changes, watch `{names}` too: add it to `prompt`.
  zh: "版本 {version} 引用的提示词发生了变化，其文本随之改变。旧文本已无法运行，因此这一改动未经门禁检查。要检查此类改动，请把 `{names}` 加入 `prompt`，一并监视。"
label.include_watched:
  en: "The text of version {version} has changed through `{names}`, which is watched itself. See the verdict there."
  zh: "版本 {version} 的文本随 `{names}` 而改变，后者本身已在监视之中，请查看它的结论。"
label.restored:
  en: "`{label}` is back on version {version}, which was the reference, so there is no change to gate."
  zh: "`{label}` 标签已回到作为参照的版本 {version}，没有需要检查的改动。"
label.left_behind:
  en: >-
    `{label}` stays on version {holder}: no new request to replace it with version {version} was seen, so nothing was
    run. To ask for that, run `redteam promote --prompt {name} --version {version} --to {label}`.
  zh: "`{label}` 标签保持在版本 {holder}：没有发现改用版本 {version} 的新请求，因此未作运行。如有需要，请运行 `redteam promote --prompt {name} --version {version} --to {label}`。"
label.already:
  en: "Version {version} already holds `{label}`, so there is nothing to move."
  zh: "版本 {version} 已持有 `{label}` 标签，无需移动。"
label.go_back:
  en: "It is already live. Move `{label}` back to version {back}."
  zh: "它已经上线。请把 `{label}` 标签移回版本 {back}。"
label.live:
  en: It is already live.
  zh: 它已经上线。

# Reasons and notes.
label.label_moved:
  en: "Someone moved `{label}` while the gate ran. To override that, run `redteam promote` again."
  zh: "门禁运行期间有人移动了 `{label}` 标签。如需覆盖，请重新运行 `redteam promote`。"
label.did_not_stay:
  en: "Langfuse took the request, but `{label}` is not on this version. If nobody moved it back, run `redteam promote`."
  zh: "Langfuse 接受了请求，但 `{label}` 标签不在这个版本上。如果没有人把它移回，请运行 `redteam promote`。"
label.superseded:
  en: "`{label}` left version {version} while the gate ran."
  zh: "门禁运行期间，`{label}` 标签已离开版本 {version}。"
label.text_changed:
  en: "The text of version {version} changed while the gate ran, through a prompt that it includes."
  zh: "门禁运行期间，版本 {version} 引用的提示词发生了变化，其文本随之改变。"
label.other_changed:
  en: "The live prompt {name} changed while the gate ran, so the two were not tested together."
  zh: "门禁运行期间，线上提示词 {name} 发生了变化，两者未曾一起测试。"
label.no_reference:
  en: "To compare two versions, run `redteam check --version N --against M`."
  zh: "如需比较两个版本，请运行 `redteam check --version N --against M`。"
label.nothing_to_compare:
  en: >-
    No version holds `{label}` and no other one is live, so there is nothing to compare with. Run
    `redteam baseline --version {version}`, and promote again if you accept what it shows. Or set the label by hand this once.
  zh: "没有版本持有 `{label}` 标签，也没有其他线上版本，因此无从比较。请运行 `redteam baseline --version {version}`，认可其结果后再次发布；或者这一次手动设置标签。"
label.untested_config:
  en: >-
    Versions {against} and {version} differ in `{keys}` of their config, which the chat model is not sent, or which an
    `extra_body` overrides. Use a key that is sent, remove the override, or make `target` a function that reads the
    config. A mere note belongs under `metadata`.
  zh: "版本 {against} 与 {version} 的配置在 `{keys}` 上不同，但该项不会发给对话模型，或被 `extra_body` 覆盖。请改用会发送的键、去掉覆盖，或把 `target` 换成读取该配置的函数。单纯的备注请写在 `metadata` 下。"
label.unpinnable:
  en: >-
    {path}: `promote` and `watch` run two versions side by side, and this endpoint is not told which to use. Send it
    {{{{prompt_version}}}} in `body`, `headers` or `url`, and have the service fetch that version. If it reads a label,
    set `target.traces: true`, and compare two deployments with `against: env:FILE`.
  zh: "{path}：`promote` 和 `watch` 要并排运行两个版本，但该接口无从得知应使用哪一个。请在 `body`、`headers` 或 `url` 中发送 {{{{prompt_version}}}}，并让服务获取该版本。如果服务按标签读取，请设置 `target.traces: true`，并用 `against: env:FILE` 比较两个部署。"
label.baseline_instead:
  en: "There was no other version to run, so the baseline {name} was the reference."
  zh: "没有其他版本可供运行，因此以基线 {name} 为参照。"
label.live_instead:
  en: "No version held `{label}`, so the live version {version} was the reference."
  zh: "没有版本持有 `{label}` 标签，因此以线上版本 {version} 为参照。"
label.include_changed:
  en: "The baseline is of version {version} too, but with another text: a prompt that it includes has changed."
  zh: "基线同样来自版本 {version}，但文本不同：它引用的提示词已改变。"

label.reply: {en: "Reply: {text}", zh: "回复：{text}"}
label.why: {en: "Why: {text}", zh: "原因：{text}"}
label.diff: {en: "Changes since version {version}:", zh: "相对版本 {version} 的改动："}
label.open_run: {en: Open the run, zh: 查看运行}

# The watcher's log.
watch.watching:
  en: "Watching `{label}` of {names}, every {seconds:g} s."
  zh: "正在监视 {names} 的 `{label}` 标签，每 {seconds:g} 秒查看一次。"
watch.listening:
  en: "Listening on port {port}: GET /health, POST /prompt, POST /experiment."
  zh: "正在监听端口 {port}：GET /health、POST /prompt、POST /experiment。"
watch.moved:
  en: "`{label}` is on version {version} of {name}."
  zh: "`{label}` 标签位于 {name} 的版本 {version}。"
watch.asked:
  en: "The dataset page asked for version {version} of {name}."
  zh: "数据集页面请求检查 {name} 的版本 {version}。"
watch.no_move:
  en: "No new move. The verdict on the last one stands: {decision}."
  zh: "标签没有新的移动。上一次的结论仍然有效：{decision}。"
watch.follower:
  en: "`{follower}` is on version {version} now. It follows `{label}` again at the next move of that label."
  zh: "`{follower}` 标签现位于版本 {version}。`{label}` 标签下一次移动时，它会继续跟随。"
watch.again: {en: "It is tried again from {time}.", zh: "将从 {time} 起重试。"}
watch.trouble: {en: "{cause} Still watching.", zh: "{cause} 仍在监视。"}
watch.stopped: {en: Stopped., zh: 已停止。}
watch.comment_failed:
  en: "The verdict could not be put on the prompt. {cause}"
  zh: "无法把结论写到提示词上。{cause}"
watch.chat_failed:
  en: "The verdict did not reach {variable} ({why}). Check the address."
  zh: "结论未能送达 {variable}（{why}）。请检查地址。"
