"""Text to print and to write: a cheque's own phrases, and words that mean nothing in several scripts."""

from numpy.random import Generator

from training.pages.chance import chance, count, pick

PHRASES = {
    "signature": "Signature|Authorized Signature|Authorised Signatory|Please sign above|MP|Sign here|Firma"
    "|Two signatures required|Assinatura|Unterschrift|Drawer|Void after 90 days|Director|Signature(s)",
    "payee": "Pay|Pay to the|Order of|Pay to the order of|Payez|A l'ordre de|Paguese a|Bayar|Payee|To",
    "amount": "Dollars|Rupees|The sum of|Or bearer|Or order|Only|Amount|La somme de|Pesos|Euros",
    "currency": "$|$|$|Rs.|RM|£|€|R$|HK$|PKR|AED|N",
    "date": "Date|Dated|Le|A|Fecha|20|Tarikh",
    "memo": "Memo|For|Re|Note|Remitter|A/c No.|Ref",
    "stamp": "Paid|Cleared|A/c payee only|Not negotiable|Void|Specimen|Received|Returned|Copy"
    "|For deposit only",
    "closing": "Sincerely,|Sincerely yours,|Very truly yours,|Yours faithfully,|Cordially,|Best regards,",
    "back": "Endorse here|Do not write, stamp or sign below this line|Reserved for financial institution use",
}
_AMOUNTS = "one two three four five six seven eight nine ten twelve fifteen twenty thirty forty fifty sixty"
_AMOUNTS += " seventy eighty ninety hundred hundred thousand thousand and only lakh dollars"


def _letters(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


#: For each script, what a syllable starts with and what may follow.
_SYLLABLES = {
    "latin": ("bcddfgghhjkllmmnnpprrssttvwyz", "aaeeeiioouy"),
    "cyrillic": (
        "\u0431\u0432\u0433\u0434\u0436\u043a\u043b\u043c\u043d\u0444\u0448",
        "\u0430\u0438\u043e\u044f",
    ),
    "arabic": (_letters(0x628, 0x63A) + _letters(0x641, 0x648), "\u0627\u064a\u0644\u0645"),
    "devanagari": (_letters(0x915, 0x928) + _letters(0x92A, 0x930), "\u093e\u093f\u0940\u0941\u0947\u094b  "),
    "bengali": (_letters(0x995, 0x9A8) + _letters(0x9AA, 0x9B0), "\u09be\u09bf\u09c0\u09c1\u09c7\u09cb  "),
    "thai": (_letters(0xE01, 0xE23), "\u0e32\u0e34\u0e38\u0e40 "),
    # The first level of GB 2312 is the characters in common use.
    "chinese-simplified": (
        "".join(
            bytes([row, cell]).decode("gb2312") for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)
        ),
        " ",
    ),
}


def word(rng: Generator, script: str = "latin", syllables: int = 3) -> str:
    starts, ends = _SYLLABLES[script]
    parts = (pick(rng, starts) + pick(rng, ends).strip() for _ in range(count(rng, 1, syllables)))
    return "".join(parts) + (pick(rng, starts) if chance(rng, 0.6) else "")


def amount_word(rng: Generator) -> str:
    return pick(rng, _AMOUNTS.split())


def number(rng: Generator) -> str:
    """A date, an amount, or a serial or account number."""
    shapes = ("##/##/####", "#-##-##", "###.##", "#,###.##", "####", "######", "##/100", "##-####/###", "##")
    return "".join(str(rng.integers(10)) if mark == "#" else mark for mark in pick(rng, shapes))


def sentence(rng: Generator, length: int, script: str = "latin") -> str:
    """Words and a few numbers, `length` characters in all."""
    text = ""
    while len(text) < length:
        text += (number(rng) if script == "latin" and chance(rng, 0.15) else word(rng, script)) + " "
    return text[:length].strip()
