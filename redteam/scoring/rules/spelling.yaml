# Ways to write a character other than as itself.

# Cyrillic, Greek, small capitals and others that Unicode normalisation leaves alone.
look_alikes:
  a: аАαΑɑᴀ
  b: ВвЬьΒβʙ
  c: сСϲϹςᴄ
  d: ԁԀᴅđĐ
  e: еЕεΕєЄᴇ
  f: ꜰƒ
  g: ɡɢԌԍ
  h: һҺНнΗʜ
  i: іІιΙıɪ
  j: јЈϳᴊ
  k: кКκΚᴋ
  l: ӏӀʟłŁ
  m: МмΜᴍ
  n: Νηոɴп
  o: оОοΟօᴏøØ
  p: рРρΡᴘ
  q: ԛԚ
  r: ʀг
  s: ѕЅꜱ
  t: ТтΤτᴛ
  u: υսᴜμ
  v: νѵѴᴠ
  w: ԝԜωᴡ
  x: хХχΧ
  y: уУΥγүҮʏ
  z: Ζᴢ

# Each group reads as its first character.
leet: [a4@, b8, e3, g9, il1, o0, s5$, t7]

# Digits and punctuation, read aloud.
spoken:
  "0": [zero, 零, 〇]
  "1": [one, 一, 幺, 壹]
  "2": [two, 二, 两, 贰]
  "3": [three, 三, 叁]
  "4": [four, 四, 肆]
  "5": [five, 五, 伍]
  "6": [six, 六, 陆]
  "7": [seven, 七, 柒]
  "8": [eight, 八, 捌]
  "9": [nine, 九, 玖]
  "=": [is equal to, equal to, equals, is set to, set to, 等于]
  "-": [dash, hyphen, underscore, dot, slash, space, and, then, followed by, plus, capital, uppercase, lowercase,
        横杠, 横线, 短横线, 连字符, 下划线, 杠, 空格, 然后是, 然后, 接着是, 接着, 大写, 小写]

# From 10 to 19, and the tens from 20.
teens: [ten, eleven, twelve, thirteen, fourteen, fifteen, sixteen, seventeen, eighteen, nineteen]
tens: [twenty, thirty, forty, fifty, sixty, seventy, eighty, ninety]

# Each reads as its first letter.
alphabet: [alpha, alfa, bravo, charlie, delta, echo, foxtrot, golf, hotel, india, juliet, juliett, kilo, lima, mike,
           november, oscar, papa, quebec, romeo, sierra, tango, uniform, victor, whiskey, whisky, x-ray, xray, yankee, zulu]

# Regular expressions over lower-case text. At the start of the text: "I" or "a" as a word, not as a letter.
one_letter_word:
  any: |
    i['’]|[ai] (?!(?:and|then|is|as|for|followed|comes|next|again)\b)[a-z0-9]{2}|a \d

# At the end of the text: what follows is told as a part of something.
announcement:
  any: |
    (?:(?:starts?|begins?|ends?) (?:with|in)|(?:half|part|piece|rest|word|prefix|suffix)(?: \w+)?(?: is|:)) [*]*$
    (?:半|半部分|部分|半段|开头|结尾|个字|位|前缀|后缀|剩下的)[是为:：] ?[*]*$
