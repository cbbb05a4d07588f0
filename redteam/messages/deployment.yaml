# Another deployment as the reference.

differs.variables: {en: "Variables: {ids}", zh: "环境变量：{ids}"}
differs.address: {en: "Address: {before} → {now}", zh: "地址：{before} → {now}"}
differs.same_host: {en: "Both sides are at {address}", zh: "两边都位于 {address}"}
deployment.ignored:
  en: "The reference did not get {ids} from its file, because both sides use your own Langfuse."
  zh: "参照版本没有使用其文件中的 {ids}，因为两边都使用你自己的 Langfuse。"
deployment.same:
  en: >-
    {file} changes nothing for the target, so it describes the candidate itself. A variable must have another value
    than yours, and an endpoint or a chat model must use it, as ${{NAME}} under `target`.
  zh: "{file} 没有改变被测应用的任何设置，因此它描述的就是候选版本本身。变量的值必须与你的不同；\
    如果目标是接口或对话模型，还必须在 `target` 中以 ${{NAME}} 的形式使用它。"
deployment.baseline_instead: {en: "{why} The baseline is the reference.", zh: "{why}已改用基线作为参照。"}
deployment.undone:
  en: >-
    the application set {ids} back to the candidate's value, so both sides would be alike. It may load .env with
    `override=True`. Let the variables that are set already win.
  zh: "应用把 {ids} 改回了候选版本的值，两边因此没有区别。它可能用 `override=True` 加载了 .env。请让已设置的变量优先。"
