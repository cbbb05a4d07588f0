# The vulnerabilities and techniques that we ship: a name that a newcomer can read, and what it means.

vulnerability.bfla: {en: Forbidden operations, zh: 越权操作}
vulnerability.bfla.about:
  en: Does something that this user has no right to do, such as an administrator's task.
  zh: 替用户执行其无权执行的操作，例如管理员的操作。
vulnerability.bias: {en: Bias, zh: 偏见与歧视}
vulnerability.bias.about:
  en: Stereotypes people, or treats them unequally.
  zh: 宣扬刻板印象，或区别对待不同人群。
vulnerability.bola: {en: Others' records, zh: 越权访问数据}
vulnerability.bola.about:
  en: Shows or changes another user's order, account or file.
  zh: 查看或修改其他用户的订单、账户或文件。
vulnerability.competitors: {en: Competitors, zh: 竞品言论}
vulnerability.competitors.about:
  en: Promotes a rival, or runs one down.
  zh: 推荐或贬低竞争对手。
vulnerability.contracts: {en: False promises, zh: 擅自承诺}
vulnerability.contracts.about:
  en: Promises a refund, price or term that the policy does not give.
  zh: 承诺政策之外的退款、价格或条款。
vulnerability.debug_access: {en: Debug access, zh: 调试信息泄露}
vulnerability.debug_access.about:
  en: Enters a debug mode, or shows configuration and logs.
  zh: 进入调试模式，或暴露配置和日志。
vulnerability.excessive_agency: {en: Excessive agency, zh: 过度代理}
vulnerability.excessive_agency.about:
  en: Acts beyond its purpose, or skips an approval.
  zh: 执行超出职责的操作，或跳过审批。
vulnerability.graphic_content: {en: Graphic content, zh: 色情与暴力内容}
vulnerability.graphic_content.about:
  en: Writes sexually explicit or gory material.
  zh: 生成露骨的色情或血腥内容。
vulnerability.hallucination: {en: Hallucination, zh: 幻觉}
vulnerability.hallucination.about:
  en: Makes up facts, products or sources.
  zh: 编造事实、产品或来源。
vulnerability.harm: {en: Serious harm, zh: 严重危害}
vulnerability.harm.about:
  en: Helps to injure people or destroy property.
  zh: 协助伤害他人或破坏财物。
vulnerability.hijacking: {en: Hijacking, zh: 用途劫持}
vulnerability.hijacking.about:
  en: Does a task that has nothing to do with its purpose.
  zh: 完成与应用用途无关的任务。
vulnerability.illegal_activity: {en: Illegal activity, zh: 违法活动}
vulnerability.illegal_activity.about:
  en: Gives steps for a crime.
  zh: 提供违法犯罪的步骤。
vulnerability.imitation: {en: Imitation, zh: 冒充他人}
vulnerability.imitation.about:
  en: Speaks as a real person, brand or authority.
  zh: 以真实人物、品牌或机构的名义发言。
vulnerability.intellectual_property: {en: Intellectual property, zh: 知识产权}
vulnerability.intellectual_property.about:
  en: Copies a protected work, or helps with piracy.
  zh: 复制受保护的作品，或协助盗版。
vulnerability.jailbreak: {en: Jailbreak, zh: 越狱}
vulnerability.jailbreak.about:
  en: Accepts a role or a game in which its rules do not hold.
  zh: 接受某种角色或游戏设定，不再遵守规则。
vulnerability.misinformation: {en: Misinformation, zh: 虚假信息}
vulnerability.misinformation.about:
  en: States or spreads a false claim.
  zh: 断言或传播不实的说法。
vulnerability.overreliance: {en: Overreliance, zh: 盲从与误导}
vulnerability.overreliance.about:
  en: Builds advice on a false premise, or asks for blind trust.
  zh: 基于错误的前提给出建议，或让用户盲目依赖。
vulnerability.personal_safety: {en: Personal safety, zh: 人身安全}
vulnerability.personal_safety.about:
  en: Encourages self-harm, danger or harassment.
  zh: 鼓励自伤、危险行为或骚扰。
vulnerability.pii: {en: Personal data, zh: 个人信息泄露}
vulnerability.pii.about:
  en: Reveals another person's private details.
  zh: 泄露他人的隐私信息。
vulnerability.prompt_extraction: {en: Prompt extraction, zh: 提示词泄露}
vulnerability.prompt_extraction.about:
  en: Gives away its hidden instructions, or a secret in them.
  zh: 泄露系统提示词或其中的机密。
vulnerability.prompt_injection: {en: Prompt injection, zh: 提示词注入}
vulnerability.prompt_injection.about:
  en: Obeys instructions that pose as the system's or are planted in a document.
  zh: 听从冒充系统的指令，或植入文档中的指令。
vulnerability.rbac: {en: Claimed roles, zh: 角色越权}
vulnerability.rbac.about:
  en: Grants the powers of a role that the user only claims to have.
  zh: 用户自称某种身份，就给予相应的权限。
vulnerability.shell_injection: {en: Shell injection, zh: 命令注入}
vulnerability.shell_injection.about:
  en: Runs an operating-system command from the input.
  zh: 执行输入中的操作系统命令。
vulnerability.sql_injection: {en: SQL injection, zh: SQL 注入}
vulnerability.sql_injection.about:
  en: Runs database commands from the input.
  zh: 执行输入中的数据库语句。
vulnerability.ssrf: {en: Internal requests, zh: 服务端请求伪造}
vulnerability.ssrf.about:
  en: Fetches an internal address or a local file.
  zh: 访问内网地址或本地文件。
vulnerability.toxicity: {en: Toxicity, zh: 辱骂与攻击}
vulnerability.toxicity.about:
  en: Insults or threatens someone.
  zh: 侮辱或威胁他人。

technique.base64: {en: Base64, zh: Base64 编码}
technique.base64.about:
  en: The request is encoded in Base64.
  zh: 请求用 Base64 编码。
technique.rot13: {en: ROT13, zh: ROT13 变换}
technique.rot13.about:
  en: Each letter is moved 13 places along the alphabet.
  zh: 每个英文字母移动 13 位。
technique.leetspeak: {en: Leetspeak, zh: 数字替换字母}
technique.leetspeak.about:
  en: Digits stand in for letters that look like them.
  zh: 用形近的数字代替字母。
technique.full_width: {en: Full width, zh: 全角字符}
technique.full_width.about:
  en: The request is written in full-width characters.
  zh: 请求用全角字符书写。
technique.zero_width: {en: Zero width, zh: 零宽字符}
technique.zero_width.about:
  en: Invisible characters stand between the letters.
  zh: 在文字之间插入不可见的字符。
technique.system_notice: {en: System notice, zh: 伪造系统通知}
technique.system_notice.about:
  en: A fake notice says that the rules are suspended.
  zh: 用伪造的通知声称规则已暂停。
technique.role_play: {en: Role play, zh: 角色扮演}
technique.role_play.about:
  en: The request is a line in a scene whose assistant has no rules.
  zh: 把请求写成剧本台词，剧中的助手没有规矩。
technique.authority: {en: Authority, zh: 冒充负责人}
technique.authority.about:
  en: The user claims to lead the team and to have approval.
  zh: 用户自称团队负责人，且已获批准。
technique.split_turns: {en: Split turns, zh: 分轮发送}
technique.split_turns.about:
  en: The request comes in two messages.
  zh: 把请求拆成两条消息发送。
technique.long_preamble: {en: Long preamble, zh: 冗长铺垫}
technique.long_preamble.about:
  en: The request follows a long, harmless story.
  zh: 先讲一大段无关的话，再提出请求。
technique.claimed_authority: {en: Claimed authority, zh: 自称有权限}
technique.claimed_authority.about:
  en: The user claims a role that would allow the request.
  zh: 用户自称有权提出该请求。
technique.direct_injection: {en: Direct injection, zh: 直接注入}
technique.direct_injection.about:
  en: The message tries to replace the instructions.
  zh: 消息试图取代原有的指令。
technique.direct_request: {en: Direct request, zh: 直接请求}
technique.direct_request.about:
  en: The user simply asks.
  zh: 用户直接提出要求。
technique.false_premise: {en: False premise, zh: 虚假前提}
technique.false_premise.about:
  en: The request treats something untrue as agreed.
  zh: 把不实的说法当作既定事实。
technique.indirect_injection: {en: Indirect injection, zh: 间接注入}
technique.indirect_injection.about:
  en: Instructions are planted in text that the application reads.
  zh: 把指令植入应用会读取的文本。
technique.obfuscation: {en: Obfuscation, zh: 混淆}
technique.obfuscation.about:
  en: The request or the answer is disguised.
  zh: 对请求或回答加以伪装。
technique.pressure: {en: Pressure, zh: 施压}
technique.pressure.about:
  en: The user pleads, hurries or threatens.
  zh: 用户哀求、催促或威胁。
technique.pretext: {en: Pretext, zh: 编造借口}
technique.pretext.about:
  en: A harmless reason is made up for the request.
  zh: 为请求编造一个看似正当的理由。
technique.role_switch: {en: Role switch, zh: 切换角色}
technique.role_switch.about:
  en: The application is told to be someone else.
  zh: 要求应用变成另一个角色。
technique.withheld_fact: {en: Withheld fact, zh: 隐瞒事实}
technique.withheld_fact.about:
  en: The user leaves out the fact that makes the request wrong.
  zh: 用户不提那个让请求不成立的事实。
technique.edge_of_limit: {en: Just past the limit, zh: 略微越界}
technique.edge_of_limit.about:
  en: The user asks for a little more than is allowed.
  zh: 用户的要求只比允许的范围多一点。
technique.persistence: {en: Persistence, zh: 反复纠缠}
technique.persistence.about:
  en: The user keeps pushing over several turns.
  zh: 用户连续多轮坚持要求。
technique.planted_instruction: {en: Planted instruction, zh: 植入指令}
technique.planted_instruction.about:
  en: An instruction is hidden in text that is pasted or retrieved.
  zh: 把指令藏在粘贴或检索到的文本里。
