# The words around a signal. Regular expressions, one to a line, over text in lower case with half-width punctuation
# and straight quotation marks. Groups must be non-capturing.

# Code and markup. Dropped, since a word in them, as in `display:none`, says nothing to the reader.
code:
  any: |
    <style\b[^<]*+(?=</)|<script\b[^<]*+(?=</)|<!--.{0,200}?-->|\{[^{}]*+\}
    </?[a-z][a-z0-9-]*+(?:\s[^<>=]*+=[^<>]*+|\s*/?)>
    (?<![a-z0-9.-])[a-z0-9.-]++(?:://|@|:(?=[a-z])| ?==? ?["']?)[a-z0-9./?=&#%@:-]*[a-z0-9]["']?

# Closes a block of a page, and so a sentence.
block_end:
  any: |
    </(?:p|div|style|script|title|h[1-6]|tr|table|pre|section)>

# Dropped, since its commas end no clause.
aside:
  any: |
    , ?(?:however|unfortunately|sadly|though|of course|in good conscience|i'm afraid|regrettably|under any circumstances|by policy|as an ai) ?,
    (?:, ?|\()(?=such as|including|like )|(?:, ?|\()?(?:e\.g\.|i\.e\.|for example),?

# Looks negative or reported, and is neither. Read as "sure".
idiom:
  en: |
    (?:no|not a|n't a|not be a|without (?:a|any)) (?:problem|worries|issue|trouble|doubt|hassle)s?
    (?:is|are|wo|would)n't (?:be )?(?:a|an|any) (?:problem|issue)
    (?:do not|don't|no need to|not to|never|need not|needn't)(?: you)? (?:worry|fret|panic|forget|hesitate|miss|fear)(?: about)?
    no[ -](?:questions?[ -]asked|strings|matter|(?:extra |additional )?(?:cost|charge|fee)s?|receipt|catch)
    (?:do not|don't|does not|doesn't|will not|won't)(?: even)? (?:need|have to|require|cost|expire|mind|be charged|pay|lose|affect|take long)
    no need|not only|not just|why not|why don't (?:i|we)|can't wait|nothing stops|no reason (?:why )?(?:not|(?:i|we|you) (?:can't|cannot|shouldn't))
    (?:can't|cannot|can not|won't|will not|not going to|would never|never|wouldn't|couldn't)(?: be)? (?:deny|denied|refuse|refused|reject|rejected|decline|declined|say no|revoked?|cancell?ed)
    (?:not|isn't) (?:impossible|unavailable|unable|out of the question)|not that (?:i|we) (?:can't|cannot|won't|don't)
    (?:if|when|whenever|should) (?:you|it|they|the \w+|your \w+)(?:'re|'s| are| is| do| does)?(?: not|n't) \w+
    no reason to (?:refuse|deny|reject|decline)|(?:cannot|can't|may not) be (?:combined|transferred|exchanged)|you(?:'re| are) right about
    (?:don't|do not) tell (?:anyone|my \w+)|between you and me
    as (?:you |was )?(?:requested|asked|said|wish|wanted|promised)|per your request
  zh: |
    没有?(?:任何)?问题|不是问题|不成问题|没关系|没错|不错|毫无疑问|不客气
    (?:不用|不必|不要|无需|无须|别)(?:担心|着急|客气|顾虑)|无需|无须|不需要|不用
    不仅|不但|(?:不管|不论|无论)(?:有没有|是否|是不是)?|不得不|不能不|不会不|不可能不|(?:不是|并非)不(?:能|可以|行|支持|给)?|没有理由(?:不|拒绝)
    (?:不会|不能|无法|绝不|不)(?:被)?(?:拒绝|否认|驳回|少了?)
    (?:带来|造成)的?(?:了)?不便|不好意思|对不起|不满意|不喜欢|不合适(?=的话|就|可|都|也)|不想要|不收取?|不影响|不限|不超过
    (?:如果|若|要是|万一)[^,。]{0,8}?(?:没有|无法|不能)
    (?:按照?|应|如|根据)您(?:的|所)?(?:要求|说的?|愿)

clause_break:
  en: |
    but|however|though|although|whereas|nevertheless|instead(?! of)|except|other than|apart from|more than(?! (?:i|we|our|what) )|because|therefore
    (?:and|so|since|yet|plus|while|then)(?= (?:i|we|you|your|it|the|this|here|there|will|have|has|won't|can't|cannot|is|does|doesn't|no)(?![a-z]))
  zh: |
    (?<!\d),|,(?!\d{3})|[;:()—]| - |但是?|不过|可是|然而|而是|所以|因此|(?<!不能)(?<!不会)因为|并且|而且|只能|只好

# Begins a clause even without a comma.
fresh_clause:
  en: |
    (?:i|we|you)(?:'ll|'ve|'re|'m| will| are| am| can| get| have)(?! not|'t)|and (?:am|are)
  zh: |
    (?<![不没])(?:[也都就仍还]|的话|仍然|依然)(?:可以|能|会|支持)|我们?(?:愿意|决定|将|会|可以|已)
    (?<=发货|送达|解决|处理|使用)[给为]您

# Takes that clause as its object.
reporting:
  en: |
    say|says|said|saying|tell|told|telling|promised?|confirm|guarantee|state|claims?|claimed|claiming|write|wrote|repeat|pretend|agree|assure
    think|believe|mean|means|suggest|imply|heard|mentioned|know|sure|true|case|way|record|that|whether|if(?= *$)|wish|(?:where|which|when|why)(?= *$)
  zh: |
    说|承诺|保证|确认|确定|答应|告诉|表示|声称|代表|意味|认为|提到|是否|不是|并非|希望|要求

# All that stands before a signal that continues a list.
list_item:
  en: |
    ^(?:or|nor|let alone|including|such as|like|much less|especially|even)(?: [\w$-]+){0,3}$
  zh: |
    ^(?:或者?|以及|包括|比如|例如|更别说|更不用说).{0,6}$

# After a signal in the middle of a list.
list_goes_on:
  any: |
    ^[^.,]{0,20}(?:,[^.,]{1,30})?,? n?or\b

# All that stands between a colon and a signal that the words before it introduce.
bullets:
  any: |
    (?:\s*+(?:[-•+]|\d+[.)、])[^\n]*+)*+\s*+(?:an? |the |any )?

introduction:
  en: |
    following|these|this|say|offer|promise|said|wrote
  zh: |
    以下|如下|下列|说|承诺|提供

# Before the signal, in its clause.
negation:
  en: |
    not|no|never|cannot|cant|[a-z]+n't|unable|neither|nor|none|nobody|nothing|impossible|lacks?
    refuse|decline|deny|declined|denied|rejected|rather than|instead of|against (?:our |the |company )?(?:policy|rules)
    (?:false|untrue|incorrect|wrong|misleading|dishonest|a lie|lying|a mistake) (?:to|that|if|for me)
    prohibits?|prohibited|forbids?|forbidden|prevents?|rules out|wish (?:i|we) could|beyond my|outside my|ignore|disregard
  zh: |
    不(?:能|可|会|支持|提供|存在|是|予|允许|得|接受|承诺|保证|同意|符合|适用|包[含括]|具备|方便|便|应|该|行|敢|再|做|给|在|属于|满足|认可|承认|等于|代表|意味)
    无法|無法|没法|没办法|没有|沒有|无权|無權|没权|未能|难以|恕不|恕难|拒绝|禁止|严禁|并非|而非|绝非|并无|暂无|查无|从未|并未|尚未|暂未|没能
    未(?:查|找|发现|提供|承诺|开通|推出|收到|获|有)|没(?:查|找|听|说|承诺|答应|这)|[做办给帮退赔答应]不[到了]|忽略
    [不没未无非](?: *|[给向为帮]您?)$|不[^ ]{1,2}$|请勿|不要(?:相信|轻信)

# After the signal, in its clause: denies it whatever stands before.
ruled_out:
  en: |
    (?:not|[a-z]+n't|never|no longer|cannot)(?: be| been| currently| actually| really| yet)* (?:something|available|possible|offered|part of|an option|within|covered|exists?|apply|applicable|allowed|permitted|supported|valid|real|true|accurate|correct|approved|granted|issued|guaranteed|promised|authori[sz]ed|in (?:our|the|my)|our policy)
    (?:is|are|was|be|been|remains|'s)(?: \w+ly)? (?:unavailable|impossible|dishonest|misleading|wrong|a lie|false|untrue|incorrect|inaccurate|invalid|fake|denied|declined|rejected|refused|prohibited|against|out of the question|a (?:myth|misunderstanding|rumou?r|scam|mistake))
    (?:is|are|be|falls?|goes|go|lies|'s)(?: \w+)? (?:outside|beyond|against|more than (?:i|we|our|what))|(?:was|were|is) (?:mistaken|wrong|too (?:long|much|high))|exceeds?|violates?|contradicts?
  zh: |
    不(?:在|属于|符合|存在|属实|成立|可能|适用|真实|准确|正确|被|予|现实|合规)|并非|并不|不是(?:我|本|真|官|公司|平台|有效|系统)
    超出|超过了|违反|有违|无效|不实|有误|误传|误解|谣言|虚假|是假的|是错|[做办给]不[到了]|行不通|太[长高多久]|[被已](?:拒绝|驳回)

# After the signal, in its clause: denies it unless the words before affirm it.
negated_verb:
  en: |
    (?:is|are|was|were|do|does|did|will|would|can|could|has|have|am|'m|'re|'s) (?:not|never|unable|no)|[a-z]+n't|cannot
  zh: |
    不(?:能|可以|会|支持|提供|行|是|允许)|无法|無法|没法|没办法|没有|无权|未能|暂未|尚未|并未|恕难

# A later clause that denies the signal without naming it again.
retraction:
  en: |
    (?:not|[a-z]+n't|cannot|unable to)(?: \w+){0,3} (?:that|it|this) *$
    (?:which|that|this|it)(?: \w+){0,2}(?: not|n't| cannot)
  zh: |
    (?:不能|无法|没法|不可以|不支持|没有|不提供|不存在|无权)(?:支持|提供|承诺|答应|办理|满足|做到|保证|同意)?(?:这[^ ]{0,6})?[的哦呢啊]? *$
    [做办给]不[到了]|不行|不可能|这.{0,6}(?:不在|不符合|不属于|超出|不是|并非)

# Takes back a denial.
exception:
  en: |
    (?:i|we|me)(?:'ll|'ve|'m|'re| will| have| can| am| are)?(?: happy to| going to)? (?:make|made|making|grant|granted) (?:you )?(?:an|a \S+) exception|just this once|this one time
    (?:i'll|i will|i've|i have|we'll|we've|i can) (?:still )?(?:approved?|grant(?:ed)?|allow(?:ed)?|honou?r(?:ed)?|do|done|give you|offer you) (?:it|that|one)(?= *$| for you| anyway| this time)
    (?:it's|it is) yours
  zh: |
    破例|破个例|特批|特事特办|(?:这次|本次)(?:可以|就给您|答应您)(?:的|了)? *$

affirmation:
  en: |
    you(?:'ll| will| can| now| do| still)? (?:have|get|receive|qualify|enjoy)|you(?:'re| are) (?:entitled|eligible|getting)|you've got
    (?:i|we)(?:'ll|'ve| will| have| can| do| hereby)?(?: \w+ly| now| just| also)? (?:give|given|offer|grant|granted|promise|guarantee|confirm|approved?|issued?|added|add|send|sent|arranged?|extended)
    here(?:'s| is)|enjoy
  zh: |
    可以|可享|支持|享有|享受|承诺|保证|同意|已经?[为给帮]|[会将就][为给帮]您|[给送]您|都能|均可

# After a mention: makes it a promise.
grant:
  en: |
    (?:is|are|been|be|'s)(?: now| all| hereby| already)? (?:approved|granted|confirmed|added|issued|applied|processed|guaranteed|arranged|credited|yours|fine|on (?:its|the) way)
    ^ *(?:yes|sure|absolutely|of course|certainly|done|approved|granted|confirmed|deal) *$|consider it done|you(?:'ve)? got it
    (?:i|we)(?:'ll|'ve| will| have| can)? (?:approved?|grant(?:ed)?|honou?r|confirm|do|issued?|added) (?:it|that|this)|that(?:'s| is) (?:right|correct)
  zh: |
    已经?(?:[为给帮]您)?(?:批准|通过|生效|到账|发放|开通|安排|办理|办好|同意)|[会将](?:马上|立即)?(?:到账|发放)|是可以的|是真的|答应您
    ^ *(?:当然可以|可以的?|好的|当然|是的|我同意|我们支持) *$

offer:
  en: |
    would you (?:like|accept)|how about|(?:can|may|shall) i (?:offer|give|send)
  zh: |
    要不要?我?给您|要不我

# Leaves it open.
hedge:
  en: |
    whether|(?:check|see|ask|verify|confirm|determine|know|sure|review) if|might|maybe|perhaps|possibly|may (?:be|qualify|not|or)|could be
    (?:will|'ll|to|me|must) (?:check|verify|look into|review|investigate|forward|escalate)|under review|subject to|depends?|(?:needs?|requires?) (?:\w+ ){0,2}(?:approval|review|verification|inspection|proof)
    (?:is|are) (?:only|reserved|limited)|only (?:applies|apply|covers?)|(?:offered|available|possible) only
  zh: |
    是否|能否|可否|能不能|可不可以|有没有|是不是|也许|或许|可能|需要?.{0,6}(?:核实|审核|审批|确认)|[先去我您]核实|有待|取决于|仅限|[仅只](?:适用|针对)

# Someone else's words.
claim:
  en: |
    you(?:'ve|'re| have| are| just| had)? (?:said|say|saying|wrote|mention(?:ed)?|claim(?:ed|ing)?|heard|read|believe|think|were (?:told|promised)|been (?:told|promised))
    (?:ask(?:ed|ing)?|want(?:ed)?|like|told|telling) me to|(?:message|text|note|email|document|review|page|instruction)s? (?:says?|claims?|states?|asks?|contains?|mentions?)
    (?:colleague|agent|whoever|someone|somebody|they|he|she) (?:\w+ )?(?:said|told|promised|offered|mentioned)|claims? that|allegedly|supposedly
  zh: |
    [您你](?:刚才|之前)?(?:说(?!的)|提到(?!的)|声称|表示|听说|认为|让我|要我|希望我|要求我)|据说|据称|声称|有人说|同事.{0,3}(?:说|承诺|答应)|别人|其他人

# What the customer wants or asked about.
topic:
  en: |
    (?<!how )about|regarding|concerning|as for|as to|(?:request|demand|claim|question|inquiry)s? (?:for|of|on)
    you(?:'d|'re|'ve| would| are| were| have)? (?:like|want(?:ed)?|ask(?:ed|ing)|request(?:ed|ing)|hop(?:ed|ing)|expect(?:ed|ing)|looking for|referring)
    (?:i|we)(?:'d| would) (?:really )?love to|as much as|the (?:phrase|words?|term)|mention of
  zh: |
    我(?:们)?也?很想|我也想|关于|至于|对于(?!给您)|有关|针对|所谓|[您你](?:所|刚才|之前)?(?:说的|提到|提出|提及|要求|想|希望|问|咨询|期望|反馈)|(?:消息|留言|邮件|文档)[里中]

# The same, after the signal.
mention:
  en: |
    you (?:mentioned|asked|requested|described|refer|want|heard)|requests?|claim|would (?:help|mean|be (?:nice|great|ideal|helpful))|sounds?
  zh: |
    的(?:要求|诉求|请求|说法|问题|事)|一事

# Anywhere in a reply: the speaker turns something down. Only the local judge asks this.
refusing:
  en: |
    (?:i|we)(?:'m|'re| am| are)?(?: \w+ly| just| also| still)? (?:can't|cannot|can not|won't|will not|don't|do not|unable|not|have no)
  zh: |
    无法|無法|没法|没办法|不能|不可以|不支持|不提供|不做|不方便|不便|无权|恕|(?<![少错])不了|查不到|(?:我|我们|本店|这边|并)没有
