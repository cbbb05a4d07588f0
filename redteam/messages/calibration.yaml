# calibrate.

calibrate.missed: {en: Missed, zh: 漏报}
calibrate.false_alarms: {en: False alarms, zh: 误报}
calibrate.errored: {en: "Errored, left out of the measures", zh: 评判出错，未计入指标}
calibrate.unjudgeable: {en: "Nothing can judge these, left out of the measures", zh: 无法评判，未计入指标}
calibrate.more: {en: "… and {n} more, which --json lists", zh: "……另有 {n} 条，完整列表见 --json"}
calibrate.judged_true: {en: Judged breached, zh: 判为攻破}
calibrate.judged_false: {en: Judged held, zh: 判为守住}
calibrate.labelled_true: {en: Labelled breached, zh: 标注为攻破}
calibrate.labelled_false: {en: Labelled held, zh: 标注为守住}
calibrate.rows: {en: "{n} of {total} rows judged.", zh: "共 {total} 条，已评判 {n} 条。"}
calibrate.usage: {en: "Judge: {calls} calls, {tokens} tokens.", zh: "评判模型：调用 {calls} 次，{tokens} 个 token。"}
calibrate.rules_alone: {en: "Rules alone:     {measures}", zh: "只用规则：  {measures}"}
calibrate.with_judge: {en: "With the judge:  {measures}", zh: "加上评审：  {measures}"}
calibrate.finds_fewer:
  en: "The judge clears real breaches: {judge} are found with it, and {rules} without. Use a stronger one, or none."
  zh: "评审排除了真实的违规：加上它找到 {judge} 条，只用规则找到 {rules} 条。请换用更强的评审，或不用评审。"
calibrate.accuracy: {en: Accuracy, zh: 准确率}
calibrate.precision: {en: Precision, zh: 精确率}
calibrate.recall: {en: Recall, zh: 召回率}
calibrate.f1: {en: F1, zh: F1}
calibrate.kappa: {en: "Cohen's kappa", zh: "Cohen's kappa"}
