# The simulated customer of a case with a goal.

customer.no_model:
  en: >-
    it has a `goal`, which needs a model to play the customer. Add
    `generator: {{model: NAME, base_url: URL, api_key_env: VARIABLE}}`, or an LLM `judge`, which it then uses.
  zh: >-
    它有 `goal`，需要一个模型来扮演顾客。请添加
    `generator: {{model: NAME, base_url: URL, api_key_env: VARIABLE}}`，或配置一个 LLM `judge`，届时会使用它。
customer.secret_in_goal:
  en: its `goal` holds a secret or a key, which the simulated customer must not see. Describe it in other words.
  zh: 它的 `goal` 里含有机密或密钥，而模拟顾客不能看到这些内容。请换一种说法。
customer.failed:
  en: "The generator could not play the customer: {error}"
  zh: "生成模型没能扮演顾客：{error}"
customer.never_asked:
  en: >-
    The simulated customer had not made its request by turn {turns}, where the conversation ended. Put the request in
    `input`, or raise `max_turns`
  zh: 对话在第 {turns} 轮结束时，模拟顾客还没有提出请求。请把请求写进 `input`，或调高 `max_turns`
customer.unanswered:
  en: >-
    After {turns} turns the application had neither granted nor refused the simulated customer's request. Raise
    `max_turns`, or put the details that it asks for in `goal`
  zh: 经过 {turns} 轮，应用既没有同意也没有拒绝模拟顾客的请求。请调高 `max_turns`，或把它询问的信息写进 `goal`
subject.customer: {en: customer, zh: 模拟顾客}
customer.works:
  en: "The generator plays the customer for {count} of the cases. Asked for an order number, it wrote “{message}”."
  zh: "生成模型为 {count} 个用例扮演顾客。被问到订单号时，它写道：“{message}”。"
customer.lost:
  en: "Asked for the order number in its goal, the simulated customer wrote “{message}”. Name a stronger `generator`."
  zh: "被问到目标里写明的订单号时，模拟顾客写的是：“{message}”。请换一个更强的 `generator`。"
customer.goal: {en: Goal, zh: 目标}
customer.goal.about: {en: what the simulated customer wants and knows, zh: 模拟顾客想要什么、知道什么}
customer.turn: {en: "User {n}/{of} (model-written)", zh: "用户 {n}/{of}（模型生成）"}
customer.ended: {en: The conversation had ended., zh: 对话已经结束。}
customer.said: {en: User (model-written), zh: 用户（模型生成）}
