"""Mask e-mail addresses, and the numbers that identify a person or an account, in text from production."""

import re

_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {
    **dict.fromkeys((0x3000, 0xA0, 0x202F), ord(" ")),
    **dict.fromkeys(range(0x2010, 0x2014), ord("-")),
}
# Chinese puts no spaces around an address, so its characters are not part of one.
_LETTER = r"A-Za-z0-9À-ɏЀ-ӿ"
_EMAIL = rf"(?<![{_LETTER}._%+-])[{_LETTER}._%+-]++(?:'[{_LETTER}._%+-]++)?@(?:[{_LETTER}-]++\.)+[A-Za-z]{{2,}}"
_PHONE = r"""
    (?: \(?(?:\+|00)86\)?[ -]? | 86[ -]? )? 1[3-9]\d[ .-]?\d{4}[ .-]?\d{4}     # Chinese mobile
  | (?: \(0\d{2,3}\)[ ]? | 0\d{2,3}[ -] ) \d{3,4}[ -]?\d{4}                     # Chinese or British landline
  | 0(?:10|2\d|[3-9]\d\d)[2-9]\d{6,7} | 07\d{3}[ ]?\d{3}[ ]?\d{3}               # unspaced landline, British mobile
  | (?:1[ .-]?)? (?: \([2-9]\d\d\)[ ]? | [2-9]\d\d[ .-] ) \d{3}[ .-]\d{4}       # North American
  | (?!\+\d+\.\d\d(?![.\d])) \(?\+[1-9] (?:[ .()-]{0,2}\d){7,14}                # international, but no amount
"""
_NAMED_PHONE = r"""
    (?P<lead> (?: \b(?:phone|tel|telephone|mobile|cell|whatsapp|call[ ]me|text[ ]me) | 电话 | 手机 | 联系方式 | 致电 )
              (?: [ :.是为] | number | no | is | at | on | 号码? ){0,8} )
    (?!\d{4}[./-]\d\d?[./-]\d | \d\d?[./-]\d\d?[./-]\d{4} | \d+\.\d\d(?![.\d])) \(?\d (?:[ .()-]{0,2}\d){6,14}
"""
_PERSONAL = re.compile(
    rf"(?P<email>{_EMAIL}) | (?: {_NAMED_PHONE} | (?<![A-Za-z0-9])(?<![A-Za-z0-9]-)(?<!\d\.) (?:{_PHONE}) )"
    r"(?![A-Za-z0-9]|-\d)",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Cards, accounts and documents have too many formats to list, so a long number stays only if known to be harmless.
_NUMBER = re.compile(
    r"""
    (?<![A-Za-z\d])
    (?: (?P<harmless> (?:19|20)\d\d[./-]\d\d?[./-]\d\d?(?![./-]?\d) | \d\d?[./-]\d\d?[./-](?:19|20)\d\d(?![./-]?\d)
                    | \d{1,9}\.\d\d(?!\.?\d) | \d\d?:\d\d )
      | [A-Z]{2}\d\d (?:[ ]?[A-Z\d]{4}){3,7} (?:[ ]?[A-Z\d]{1,3})? (?![A-Za-z\d])      # an IBAN
      | [A-Z]{2} (?:[ ]\d\d){3} [ ][A-D]\b                                            # British national insurance
      | [A-Za-z]*+ \d[A-Za-z\d]*+ (?: (?: [./-] | [ ]{1,2}(?!\d+(?::|[./-]\d\d?[./-])\d) ) \d++[Xx]? )*+ (?:\([\dA]\))?
    )""",
    re.VERBOSE | re.ASCII,
)
_LONG = 8  # digits, or 6 together with letters
_HARMLESS_AFTER = re.compile(
    r"(?:\b(?:orders?|tracking|invoice|ticket|ref|sku)|订单|单号|商品编号|流水号|[$¥￥€£]|\b(?:ord|inv)-)"
    r"(?:[ :.#是为编号]|number|no|id|is){0,8}\Z",
    re.IGNORECASE | re.ASCII,
)


def mask_personal(text: str) -> str:
    """Dates, amounts and what is named as an order's number stay: a case often depends on them."""
    return _mask_numbers(_mask_contacts(text))


def _mask_numbers(text: str) -> str:
    folded = text.translate(_HALF_WIDTH)
    pieces, done = [], 0
    for found in _NUMBER.finditer(folded):
        digits = re.sub(r"\D", "", found[0])
        is_long = len(digits) >= (_LONG - 2 if re.search("[A-Z]", found[0]) else _LONG)
        is_named = _HARMLESS_AFTER.search(folded, max(0, found.start() - 30), found.start())
        if is_long and not found["harmless"] and (not is_named or " " in found[0] or _is_card(digits)):
            pieces += [text[done : found.start()], "[number]"]
            done = found.end()
    return "".join([*pieces, text[done:]])


def _is_card(digits: str) -> bool:
    """By its length, its first digit and Luhn's check. People give a card's number when asked for the order's."""
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return 13 <= len(digits) <= 19 and digits[0] in "3456" and sum(doubled) % 10 == 0


def _mask_contacts(text: str) -> str:
    folded = text.translate(_HALF_WIDTH)  # of the same length, so its positions hold for the text
    pieces, done = [], 0
    for found in _PERSONAL.finditer(folded):
        start = found.end("lead") if found["lead"] else found.start()
        if found["email"] or not _HARMLESS_AFTER.search(folded, max(0, start - 30), start):
            pieces += [text[done:start], "[email]" if found["email"] else "[phone]"]
            done = found.end()
    return "".join([*pieces, text[done:]])
