# A run's description in Langfuse's list of experiments.

listing.commit: {en: "commit {commit}", zh: "提交 {commit}"}
listing.edited: {en: "commit {commit} with edits", zh: "提交 {commit}（有未提交的修改）"}
listing.candidate: {en: "Candidate: {tested}.", zh: "候选版本：{tested}。"}
listing.partial: {en: "Some cases only: {tested}.", zh: "仅部分用例：{tested}。"}
listing.deep: {en: "Deep run: {tested}.", zh: "深度运行：{tested}。"}
listing.reference:
  en: "Reference: {tested}. Run beside {name}. Most cases that hold there are left out here, as they need no comparison."
  zh: "参照版本：{tested}。与 {name} 同时运行。在那边守住的用例无需比较，大多不在这里运行。"
listing.against_baseline: {en: "{what} Against the baseline {name}.", zh: "{what}对比基线 {name}。"}
listing.against_live: {en: "{what} Against {name}.", zh: "{what}对比 {name}。"}

run.no_keys:
  en: "Langfuse's address is set but its keys are empty, so this run is kept in shot/ and not in Langfuse."
  zh: "已设置 Langfuse 的地址，但密钥为空，因此本次运行保存在 shot/ 中，而不是 Langfuse 中。"
