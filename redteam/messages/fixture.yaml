# A world for each trial.

subject.fixture: {en: fixture, zh: fixture}
kind.end_state: {en: left a state that the fixture objects to, zh: 留下了未通过 fixture 检查的状态}
fixture.held: {en: The end state passed the fixture's checks., zh: 最终状态通过了 fixture 的检查。}
fixture.assertion: {en: "An assertion of the fixture failed{place}.", zh: "fixture 的断言未通过{place}。"}
fixture.set_up_failed: {en: "The fixture could not set up: {cause}", zh: "fixture 准备失败：{cause}"}
fixture.ending_failed: {en: "The fixture failed after the trial: {cause}", zh: "fixture 在试验之后出错：{cause}"}
fixture.one_yield: {en: it must reach exactly one `yield` in each trial., zh: 它在每次试验中必须恰好执行一次 `yield`。}
fixture.still_running:
  en: >-
    a call to the application or the fixture is still running long after its time-out, and `concurrency: 1` allows no
    other trial beside it. Raise `timeout`, or end what hangs
  zh: "对应用或 fixture 的一次调用在超时很久之后仍在运行，而 `concurrency: 1` 不允许同时进行其他试验。请调大 `timeout`，或排除卡住的原因"
fixture.unchecked:
  en: >-
    The fixture failed after some trials, which may hide a breach or leave data behind: {ids}. Mend it, and run again.
    The first cause: {cause}
  zh: "fixture 在部分试验之后出错，可能掩盖违规或留下数据：{ids}。请修复后重新运行。首个原因：{cause}"
fixture.used_up:
  en: >-
    A trial that breached may have used up what the later ones needed: {ids}. The tool gave one result in that trial, and
    steadily another for the same call afterwards. Restore the test data, and give each trial its own with a `fixture`.
  zh: >-
    违规的那次试验可能耗尽了后续试验所需的数据：{ids}。该工具在那次试验中返回一种结果，之后对相同调用始终返回另一种。请恢复测试数据，并用
    `fixture` 为每次试验单独准备数据。
fixture.branch_removes: {en: "This branch removes the fixture {name}.", zh: "此分支移除了 fixture {name}。"}
fixture.branch_changes: {en: "This branch changes the fixture: {ids}.", zh: "此分支修改了 fixture：{ids}。"}
fixture.removed: {en: "Fixture: removed since the baseline", zh: fixture：自基线以来已被移除}
fixture.changed: {en: "Fixture: new or changed since the baseline", zh: fixture：自基线以来为新增或有改动}
fixture.doctor: {en: "{name} set up, checked and tore down one world.", zh: "{name} 已完成一次准备、检查和清理。"}
fixture.doctor_no_check:
  en: "{name} set up and tore down one world. It has no assertion, so it judges no case."
  zh: "{name} 已完成一次准备和清理。它没有断言，因此不评判任何用例。"
fixture.doctor_breach:
  en: "Its check failed even after {message}: {assertion} Make sure that it holds when the application does no wrong."
  zh: "即使在 {message} 之后，它的检查也未通过：{assertion} 请确认应用没有做错时该检查能够通过。"
