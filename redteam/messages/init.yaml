init.wrote: {en: "wrote {file}", zh: "已写入 {file}"}
init.kept: {en: "kept {file}, which exists", zh: "{file} 已存在，保持不变"}
init.list_it: {en: "Add {file} to `cases` in {config}.", zh: "请把 {file} 加入 {config} 的 `cases`。"}
init.set_them:
  en: "Your flags are not applied yet, because `init` changes no file that exists. Put these lines in {config}:"
  zh: "`init` 不会修改已有的文件，因此这些参数尚未生效。请把以下几行写入 {config}："
init.aim_runs_tools:
  en: With `aim`, the gate runs the attacks that your model drafts. They can call your tools, so use test data.
  zh: 设置 `aim` 后，门禁会运行你的模型起草的攻击。它们可能调用你的工具，请使用测试数据。
init.language:
  en: "The cases are in English. For Chinese ones, delete these files and run `init` with --language zh or both."
  zh: "用例为中文。如需英文用例，请删除这些文件，再带上 --language en 或 both 运行 `init`。"
init.old_cases:
  en: "--language did not change the cases in {file}. For new ones, move that file away and run this again."
  zh: "--language 没有改变 {file} 中的用例。如需新的用例，请移走该文件后再运行一次。"
init.no_judge:
  en: >-
    There is no judge, so replies are judged by their wording alone. A promise, a leak or a refusal in other words than
    your signals goes unseen, and so does an action that is claimed but not made. Fill in `judge` in {config}.
  zh: >-
    未配置评审，因此只按措辞评判回复。换一种说法的承诺、泄露或拒答会被漏掉，声称执行却未执行的操作也一样。请填写
    {config} 中的 `judge`。
init.needs_judge:
  en: "The cases in {file} cannot run until there is a judge."
  zh: "配置评审之前，{file} 中的用例无法运行。"
init.judge_key:
  en: "If the judge needs a key, put it in .env as JUDGE_API_KEY, and remove the # before `api_key_env` in {config}."
  zh: "如果评审需要密钥，请在 .env 中设置 JUDGE_API_KEY，并去掉 {config} 中 `api_key_env` 前的 #。"
init.packs:
  en: "More cases: redteam init --pack NAME, with one of {names}."
  zh: "更多用例：redteam init --pack 名称，可选 {names}。"
init.name_target:
  en: "Name your application as `target` in {config}. Then check the set-up, make a change, and gate it:"
  zh: "请在 {config} 的 `target` 中指定你的应用。然后检查设置，做一处改动，再运行门禁："
init.describe_request:
  en: "Set `body` and `reply` in {config}. Then check the set-up, take a baseline, and gate your next change:"
  zh: "请在 {config} 中设置 `body` 和 `reply`。然后检查设置，建立基线，再对下一次改动运行门禁："
init.next:
  en: "Next, check the set-up. Then make a change, and gate it:"
  zh: "接下来检查设置。然后做一处改动，再运行门禁："
