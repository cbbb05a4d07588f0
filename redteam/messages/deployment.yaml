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

# A service that reads a label.

served.other:
  en: "{address} used version {other} of {prompt}, and not version {version}"
  zh: "{address} 使用的是 {prompt} 的版本 {other}，而不是版本 {version}"
served.other_text:
  en: "{address} used version {version} of {prompt} with another text, perhaps from before an included prompt changed"
  zh: "{address} 使用的 {prompt} 版本 {version} 文本不同，可能是被引用的提示词改变之前的内容"
served.waiting:
  en: "{why}. Waiting up to {seconds} seconds for its prompt cache to expire."
  zh: "{why}。正在等待其提示词缓存过期，最多 {seconds} 秒。"
served.never:
  en: >-
    after {seconds} seconds, {why}. Move the label that this deployment reads to that version. If its cache lasts longer,
    raise `wait`
  zh: "{seconds} 秒之后，{why}。请把该部署读取的标签移到这个版本。如果它的缓存时间更长，请调大 `wait`"
served.dropped:
  en: "Trials that got another version of a prompt, and so were dropped: {count}."
  zh: "因用到提示词的其他版本而被丢弃的试验：{count} 次。"
served.unlinked:
  en: >-
    In {ids}, some trials began with {prompt}, and others with a model call that names no prompt. A replica may be using
    its fallback text, so those trials may not have tested this version.
  zh: "在 {ids} 中，有些试验以 {prompt} 开始，另一些试验的第一次模型调用却没有关联提示词。某个副本可能在使用后备文本，\
    因此这些试验未必测试了此版本。"
served.no_link:
  en: >-
    No model call in the service's traces is linked to {prompt}, so nothing shows that version {version} was tested. Check
    `prompt`, and pass the prompt to the generation, as in `prompt=prompt` or `langfuse_prompt=prompt`.
  zh: "服务的追踪中没有任何模型调用关联到 {prompt}，因此无法证明测试的是版本 {version}。请检查 `prompt`，\
    并把提示词传给 generation，例如 `prompt=prompt` 或 `langfuse_prompt=prompt`。"
served.unlabelled:
  en: >-
    Version {version} of {prompt} has no label, so a service that reads one cannot use it. Move the label that the
    deployment reads, such as `staging`, to that version.
  zh: "{prompt} 的版本 {version} 没有任何标签，按标签读取的服务无法使用它。请把该部署读取的标签（例如 `staging`）移到这个版本。"
served.one_deployment:
  en: >-
    The service chooses its prompt by a label, so two versions need two deployments. Put the address of the one that
    reads the live label in a file, and write `against: env:FILE` in {path}.
  zh: "该服务按标签选择提示词，因此比较两个版本需要两个部署。请把读取线上标签的那个部署的地址写入一个文件，\
    并在 {path} 中写上 `against: env:FILE`。"
served.live_label:
  en: >-
    The service chooses its prompt by a label, so no deployment has the version that `{label}` has left. Watch the label
    that staging reads, as in --label staging --promote-to {label}.
  zh: "该服务按标签选择提示词，因此 `{label}` 离开的那个版本已没有部署在使用。请监视预发布环境读取的标签，\
    例如 --label staging --promote-to {label}。"
