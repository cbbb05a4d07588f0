# Regular expressions for what others write into spans.

# How providers word an error of their content filter. A span keeps the message, and often not the error's code.
filtered:
  - 'content.?filter'
  - 'content.(?:management.)?policy'
  - 'violat\w+ (?:our |the )?(?:usage|guardrail) polic'
  - 'ResponsibleAIPolicyViolation'
  - 'data.?inspection.?failed'
  - 'contain inappropriate content'
  - 'content exists risk'
  - 'input was flagged'
  - 'guardrail.intervened'
  - 'blocked by (?:\w+ ){0,2}(?:guardrail|moderation)'
  - '敏感(?:内容|信息|词)'

# A status that no filter answers with, whatever the message goes on to say.
outage:
  - '(?:^|code\W{1,4}|status\W{1,4}|HTTP )(?:40[12478]|429|5\d\d)\b'
