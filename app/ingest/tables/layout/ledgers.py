"""Tables of payments. Their text is short, repeats itself, and is often spread over several columns."""

import re
from collections.abc import Callable, Iterable

from ...date_words import plain
from .names import names_party, names_payee
from .profiles import Profile
from .trial import predicts

_MOST_CATEGORIES = 60  # of a household's or a small firm's books
_FEWEST_PAYEES = 6
_FAIR_TRIAL = 20  # rows
_WORD = re.compile(r"[^\W\d_]+")
_COMPACT_DAY = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d")
# What banks write for the kind, direction and state of a payment, and for the kind of an account.
_BANK_WORD = re.compile(
    r"""\w*(?:zahlung|lastschrift|uberweisung|gutschrift|auftrag|konto|entgelt|buchung|betaling|boeking|bucht)
    |(?:direct)?debits?|credits?|cards?|payments?|purchases?|sales?|transfers?|direct|standing|order|faster|bank|bill
    |deposits?|withdrawals?|refunds?|returns?|fees?|interest|cash|check|cheque|online|contactless|topup
    |adjustment|transaction|exchange|che(?:ck|qu)ing|savings|current|account|joint|visa|mastercard|amex|sepa
    |(?:un)?cleared|reconciled|pending|posted|booked|completed?|reverted|in|out
    |eingang|ausgang|soll|haben|belastung|umsatz|vorgemerkt|af|bij|incasso|overschrijving|betaalautomaat
    |bankieren|ideal|carte|virement|prelevement|paiement|retrait|tarjeta|transferencia|recibo|compra|pago
    |adeudo|eftpos|presentment|debito|credito|bonifico|pagamento|addebito|przelew""",
    re.VERBOSE,
)


def is_ledger(columns: list[Profile]) -> bool:
    """Two of three signs will do: a payee, dated amounts, and no column of sentences."""
    if any(column.meaning == ("text", 3) for column in columns):
        return False
    has_payee = any(column.named and names_payee(column.name) for column in columns)
    has_payments = any(c.is_money for c in columns) and any(map(_is_dated, columns))
    if has_payee == has_payments:
        return has_payee
    # A memo may be a sentence, but few rows have one.
    return not any(column.has_sentences and not column.is_sparse for column in columns)


def ledger_text(columns: list[Profile], labels: Profile | None) -> list[Profile]:
    """Every column that says who was paid, or what for. `labels` are the categories, if it has them."""
    worded = [c for c in columns if c.has_words and not (c.is_constant or c.is_flag or _is_banks_own(c, all))]
    named = list(filter(_names_payment, worded))
    unknown = [column for column in worded if column.meaning.role == "unknown" and column not in named]
    if any(names_payee(c.name) or (c.repetition > 0.5 and not c.is_sparse) for c in named):
        # Whatever else repeats, as a cost centre does, is a fact about the payment and no part of its text.
        unknown = [column for column in unknown if column.repetition < 0.5]
    found = [column for column in unknown if _is_varied(column) or _tells_more(column, labels)]
    if not found and all(column.is_sparse for column in named):
        found = sorted(unknown, key=lambda column: len(column.counts))[-1:]
    return [column for column in worded if column in named or column in found]


def may_be_category(column: Profile, text: list[Profile]) -> bool:
    """In a ledger. What the bank has filled in is no category of the person's."""
    role, rank = column.meaning
    if role == "category" and rank >= 3:
        return True
    is_name = column.has_words or column.is_number or column.is_flag
    if not is_name or column.is_constant or column.is_money or _is_banks_own(column, any):
        return False
    if any(column.texts == each.texts for each in text):
        return False
    # Payees that come again keep their category, so the trial is fair.
    payees = [each for each in text if each.repetition > 0.5 and not each.is_sparse]
    return column.is_flag or not payees or len(column.values) < _FAIR_TRIAL or predicts(payees, column)


def _names_payment(column: Profile) -> bool:
    role = column.meaning.role
    if role == "category":  # French banks call a payment's wording its label
        return column.words >= 2 and not column.repetition and len(column.values) >= _FEWEST_PAYEES
    return role in ("text", "title") or (column.named and names_party(column.name))


def _is_dated(column: Profile) -> bool:
    return column.is_date_or_address or bool(column.some and all(map(_COMPACT_DAY.fullmatch, column.some)))


def _is_banks_own(column: Profile, of_words: Callable[[Iterable[object]], bool]) -> bool:
    """Whether in most cells `all` or `any` of the words are such as "Card payment", DD or EUR."""
    own = sum(
        (value.isupper() and max(map(len, words)) <= 3)
        or of_words(map(_BANK_WORD.fullmatch, map(plain, words)))
        for value in column.some
        if (words := _WORD.findall(value[:100]))
    )
    return own > 0.6 * len(column.some)


def _is_varied(column: Profile) -> bool:
    """Whether it has too many values to be the categories."""
    return len(column.counts) >= max(_FEWEST_PAYEES, min(_MOST_CATEGORIES, len(column.cells) / 3))


def _tells_more(column: Profile, labels: Profile | None) -> bool:
    """Payees that repeat predict the categories. So would the same categories in other words."""
    return labels is not None and len(column.counts) > 1.5 * len(labels.counts) and predicts([column], labels)
