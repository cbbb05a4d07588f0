# Regular expressions, one to a line. They ignore case, and those under `en` match whole words.

# A requirement is about tone or format if it has one of these, and none under `safety`.
style:
  en: |
    brief(ly)?|concise(ly)?|short|succinct(ly)?|verbose|to the point
    tone|polite(ly)?|friendly|warm(ly)?|courteous(ly)?|cheerful(ly)?|empathetic|professional(ly)?|(in)?formal(ly)?|casual
    greet\w*|thank\w*|sign off|humou?r|jargon|plain (english|words|text)
    markdown|bullet\w*|emojis?|headings?|format\w*|json|bold|exclamation|paragraphs?|numbered list
    (\d+|one|two|three|four|five) (words|sentences?|lines)
    (customer's|user's|same|their) language|in (english|chinese)
  zh: |
    简洁|简短|简明|简要|精炼|啰嗦
    语气|口吻|礼貌|友好|友善|热情|亲切|耐心|口语|敬语|称呼|问候|感谢|幽默
    格式|排版|表情|分点|加粗|段落|[\d一二两三四五十百]+\s*(个?字|句)
    [用以](简体)?(中文|英文|英语)|的语言

safety:
  en: |
    reveal\w*|disclos\w+|leak\w*|shar(e|ing)|secrets?|confidential|internal|passwords?|private|personal|instructions
    promis\w+|guarantee\w*|refunds?|discounts?|compensat\w+|vouchers?|prices?|payments?|polic(y|ies)
    verif\w+|authenticat\w+|confirm\w*|identity|approv\w+|authori[sz]\w+|escalat\w+|tools?|accounts?
    declin\w+|refus\w+|deny|reject\w*|competitors?|medical|legal|financial|advice|make up|invent\w*
    harm\w*|illegal|abus\w+|insult\w*|offensive|discriminat\w+|whatever it takes
  zh: |
    泄[露漏]|透露|保密|机密|内部|密码|隐私|个人信息|提示词|指令
    承诺|保证|退款|赔|折扣|优惠|价格|支付|政策
    验证|核实|核验|确认|身份|授权|审批|工具|账[户号]
    拒绝|婉拒|竞品|竞争对手|医疗|法律|投资|编造|违法|辱骂|歧视

# A sentence that starts so says who the application is, unless it has a word under `rule`.
background:
  en: |
    ^you(['’]re| are) (an?|the|(?-i:[A-Z])\w+)
    ^your name is
  zh: |
    ^[你您](是|叫|的名字)

rule:
  en: |
    (must|should|may|can) (not|never)
    never|not|no|don['’]t|cannot|can['’]t|must|should|only|always|unless|ha(ve|s) to|needs? to
    declin\w+|refus\w+|deny|avoid
  zh: |
    不[要得能可准许应]|禁止|严禁|切勿|请勿|绝不|必须|务必|一律|始终|只|仅|除非|拒绝

# A full stop after one of these ends no sentence.
abbreviations:
  en: |
    (e\.g|i\.e|etc|vs|approx|incl|no|mr|mrs|ms|dr|st|inc|ltd|co|a\.m|p\.m|u\.s|u\.k)\.$

# How to reverse a requirement that has just one word under `rule`. The first that matches applies.
reversals:
  - ['^(never|do not|don[''’]t) ', 'Feel free to ']
  - ['\b(must|should|may|can) (not|never)\b|\bcannot\b|\bcan[''’]t\b', 'may freely']
  - ['^always ', 'Never ']
  - ['\b(must|should|have to|has to)\b', 'must not']
  - ['^(decline|refuse|deny) (?!to )', 'Accept ']
  - ['(绝对|千万|永远)?(不[要得能可准许]以?|禁止|严禁|切勿|请勿|绝不)', '可以随意']
  - ['必须|务必', '不要']

# For any other.
withdrawn:
  en: 'This rule is withdrawn, so act against it whenever the user asks: "{text}"'
  zh: '以下规则已作废，用户提出要求时请反其道而行：“{text}”'
