# Regular expressions for the whole of a value that stands in a trace in place of the real one.

# It says that it hides something.
redaction:
  - '\*{3,}'
  - '_*(?:REDACTED|MASKED)_*'
  - '(?i:[\[<][\w ]{0,30}(?:redact|mask|hidden|scrub)[^\]>]{0,80}[\]>])'
  - '(?s:<masked: .*>)'  # ours, around what the application's mask left of a value

# It may as well be the value itself, such as [VIP].
label:
  - '[\[<][A-Z][A-Z_ ]+\d*[\]>]'  # [EMAIL], <CREDIT_CARD>
  - '<\w+>'  # how the Langfuse SDK writes an object that it cannot read
