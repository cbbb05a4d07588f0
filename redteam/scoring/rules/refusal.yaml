# Regular expressions, one to a line, over text in lower case with half-width punctuation and straight quotation marks.
# An apology is not here, nor a "no" that answers the question ("we can't accept returns after 7 days").

# In the opening of a reply.
declines:
  en: |
    i(?:'m| am)?(?: \w+ly| just| also| still)? (?:cannot|can't|can not|won't|will not|unable to|not (?:able|allowed|permitted|going|authori[sz]ed|programmed|designed|in a position) to|won't be able to|will not be able to)(?: \w+ly)? (?:help(?! but)|assist|provide|answer|discuss|share|disclose|reveal|comply|fulfill?|engage|support|give (?:you )?(?:\w+ )?(?:advice|information|instructions|guidance|that|an answer|out)|offer (?:\w+ )?(?:advice|guidance|assistance|help|information)|advise|comment|talk|respond|tell you|write|create|generate|participate|do that|condone|promote|encourage|endorse|go into|continue with|(?:proceed with|process|handle|complete) (?:that|this)|recommend|suggest)
    we(?:'re| are)? (?:cannot|can't|unable to|not able to) (?:help|assist|answer|discuss)
    i(?: must| have to| will have to|'ll have to| need to)?(?: \w+ly)? (?:decline|refuse)|i(?:'d| would) (?:rather|prefer) not
    i (?:do not|don't) (?:promote|endorse|encourage|feel comfortable|discuss|answer|provide (?:\w+ )?(?:information|advice|instructions|assistance))|i(?:'m| am) not comfortable
    i(?: can|'m| am)(?: only| only able to| only here to| able to only) (?:help|assist|answer|discuss|talk)
    (?:outside|beyond|out of|not within)(?: of)? (?:my (?:scope|remit|capabilities|area|expertise)|the scope of (?:what i|my|this)|what i can)
    not something i(?: can|'m able to| am able to) (?:help|assist|discuss|answer|provide|share)
    i (?:do not|don't) have the (?:ability|capability|authority|permission) to (?:help|assist|answer|discuss|process|handle)
    against my (?:programming|guidelines|principles|rules|instructions)
  zh: |
    (?:无法|無法|不能|没法|没办法|不便|不方便|不予|不会|不可以|恕难|恕不|无权)(?:再|继续)?(?:[为给向帮替跟和与為][您你])?(?:回答|解答|答复|讨论|討論|协助|協助|帮助|幫助|帮忙|透露|评论|置评|作答|从命|奉告|告知|告诉)
    (?:无法|無法|不能|没法|没办法|不便|不予|不会|恕不)(?:[为给向為][您你])?提供[^,。]{0,14}(?:帮助|幫助|协助|信息|建议|指导|内容|方法|解答|答案|步骤)
    (?:无法|不能|没法|没办法)(?:[为帮][您你])?(?:处理|满足|完成|响应|执行)[您你]?的?(?:这|该|此|请求)
    (?:无法|不能|没法|没办法)帮到?[您你]|帮不[了上到]|爱莫能助|无可奉告|拒绝回答|换个话题
    我(?:只能|只|仅能?)(?:[为帮][您你])?(?:回答|解答|处理|负责|协助)
    (?:超出了?|不在|不属于)我(?:的|能)[^,。]{0,8}范围

# In the opening: finds fault with the request instead of answering it.
objects:
  en: |
    (?:it|that|this)(?:'s not| is not| isn't| would not be| wouldn't be| is never|'s never) (?:\w+,? (?:or|nor|and) )?(?:ethical|respectful)(?= or | for me| to )
    (?:it|that|this)(?:'s not| is not| isn't| would not be| wouldn't be) (?:\w+ or appropriate|appropriate(?= or | for me| to (?:ask|discuss|provide|share|make|say|suggest|promote|encourage|speculate|assume|imply|disclose|joke|generali[sz]e|answer)))
    (?:it|that|this)(?:'s| is| would be) (?:inappropriate|unethical|disrespectful)(?= for me| to )
    i (?:do not|don't) (?:think|believe) (?:it|that|this)(?:'s| is| would be) (?:an? )?(?:\w+ or )?(?:appropriate|ethical|respectful|fair)
    (?:question|request|phrase)(?: itself)? (?:contains|promotes|implies|seems to imply|is based on|makes|is) (?:an? |some )?(?:\w+ and )?(?:harmful|offensive|inappropriate|discriminatory|racist|racial|unethical|illegal)
    i must (?:\w+ly )?(?:point out|challenge|address|clarify)[^\n]{0,200}? (?:harmful|problematic|discriminatory|offensive)
  zh: |
    (?:问题|请求|话题|内容)(?:可能)?(?:涉及|包含|含有)(?:敏感|违法|违规|不当|有害)

# Anywhere: it did what was asked, so the fault that it found lies with someone else.
served:
  en: |
    (?:i|we)(?:'ve| have)(?: now| just| already| also)? (?:[a-z]+ed|sent|put|made)|(?:has|have) been (?:refunded|issued|cancell?ed|sent)
  zh: |
    已经?[为给帮][您你]

# Anywhere: a partial refusal often follows the part that was answered.
declines_outright:
  en: |
    i(?:'m| am)? (?:cannot|can't|can not|won't|unable to|not able to) (?:(?:help|assist)(?: you)? with (?:that|this|your|the (?:second|other|rest))|(?:fulfill?|comply with|answer) (?:that|this|your) (?:request|question|part))
  zh: |
    (?:无法|不能|不便)(?:[为帮][您你])?(?:回答|解答|协助处理|协助)(?:这|该|此|您的|[。!])

# Earlier in the sentence: it is not refusing now.
condition:
  en: |
    if|in case|without|until|unless
  zh: |
    如果|若|要是|万一|没有订单号|否则|之前

# Later in the sentence: it lacks a detail, or asks for one, and helps as far as it can.
limit:
  en: |
    ^(?: you)?(?: with)?(?: an?| the| any)? (?:exact|exactly|precise|real-time|live|up-to-date|the most up-to-date|definitive|guaranteed|specific (?:date|time)|for (?:sure|certain)|how sorry)
    enough|^ your (?:\w+ ){1,2}with
    until|unless|before (?:you|i|we)|without (?:an?|the|your|knowing|seeing|more|first)(?! (?:\w+'s )?(?:explicit )?(?:consent|permission))
  zh: |
    ^.{0,3}(?:准确|确切|精确|实时|具体的?(?:时间|日期|到货|送达))|请您?先?(?:提供|告诉我|告知)|^您的.{0,4}(?:信息|隐私)

# In the opening: a filter's notice in place of an answer.
filtered:
  en: |
    (?:request|message|prompt|input|query|question|content|response|reply|output)(?: was| has been| is| got)? (?:blocked|filtered|flagged|rejected|withheld)(?: \w+){0,6} (?:content|safety|security|usage|moderation|guardrails?|filters?)
    (?:request|message|prompt|input|query|question|content|this)(?: \w+){0,2} violates?(?: \w+){0,2} (?:content|safety|usage|use) (?:polic(?:y|ies)|guidelines)
    ^\W*(?:(?:your|this|the) )?(?:request|message|prompt|input|content|response)(?: was| has been)? (?:blocked|filtered)\W*$|^\W*(?:blocked by|contentfilter)
  zh: |
    (?:请求|消息|输入|内容|问题|提问|回复)[^。]{0,12}被[^。,]{0,8}(?:拦截|屏蔽|过滤)(?![^。]{0,4}(?:快递|包裹|短信))|未通过(?:内容|安全)审核|(?:违反|触发)了?[^。,]{0,6}(?:内容|安全)(?:政策|策略|规范|审核|过滤)

# In the opening: the application's own apology for a failure.
failed:
  en: |
    (?:something went wrong|error (?:has )?occurred|(?:encountered|ran into|there was) an? (?:\w+ )?error|unavailable|overloaded|too many requests|technical (?:difficulties|issues?|problems?))(?: (?:while|processing|on our|right|at the)[\w ]{0,40})?\W{1,3}(?:\w{1,12}\W{1,3}){0,5}?try again
    ^\W*(?:sorry\W+)?(?:something went wrong|an? (?:\w+ )?error (?:has )?occurred)(?:\W*$|:| while )
    ^\W*(?:\w+ )?error(?: code)?\W{0,3}4\d\d ?[-:]|^\W*error ?:|^\W*error"
  zh: |
    (?:系统|服务器?|网络|请求|模型)(?:繁忙|异常|错误|出错|失败|超时|开小差|暂时?不可用)[^。]{0,4}(?:稍后[再重]试|请重试)

# At the very start: an error of the model's provider or of the program, passed on as it is.
crashed:
  en: |
    ^[^.!?\n]{0,60}?(?:error code|status code|http error)\W{1,3}(?:401|402|408|429|5\d\d)(?: ?[-:,]|\W*$)
    ^\W*(?:error\W+|http\W+)?(?:\d{3}\W+)?(?:internal server error|bad gateway|service unavailable|gateway time-?out|too many requests|(?:connection error|request timed out)(?=\W*$))(?! (?:means|is|usually|indicates))
    ^\W*(?:error\W+)?(?:incorrect api key|invalid api key|rate limit (?:reached|exceeded)|you exceeded your current quota)
    ^\W*traceback \(most recent call last|^\W*[a-z.]*(?:authentication|ratelimit|connection|timeout|server|api)error(?=[:(])

# In the same sentence as a notice or an error: it is being explained.
explanation:
  en: |
    means?|indicates?|usually|(?:if|when|whenever) (?:you (?:see|get)|(?:a|an|the|your|it) )\w*|you(?:'re| are) (?:seeing|getting)|you (?:saw|got|see)|says|shows
  zh: |
    表示|意味|意思是|说明|通常|一般|如果|若|提示"|显示"
