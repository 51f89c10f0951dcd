"""Tables of payments. Their text is short, repeats itself, and is often spread over several columns."""

import re

from ...date_words import plain
from .names import names_party, names_payee
from .profiles import Profile
from .trial import predicts

_MOST_CATEGORIES = 60  # of a household's or a small firm's books
_FEWEST_PAYEES = 6
_WORD = re.compile(r"[^\W\d_]+")
# What banks write for the kind, direction and state of a payment, and for the kind of an account.
_BANK_WORD = re.compile(
    r"""\w*(?:zahlung|lastschrift|uberweisung|gutschrift|auftrag|konto|entgelt|buchung|betaling|boeking|bucht)
    |debits?|credits?|cards?|payments?|purchases?|sales?|transfers?|direct|standing|order|faster|bank|bill
    |deposits?|withdrawals?|refunds?|returns?|fees?|interest|cash|check|cheque|online|contactless|topup
    |adjustment|transaction|exchange|checking|savings|current|account|joint|visa|mastercard|amex|sepa
    |(?:un)?cleared|reconciled|pending|posted|booked|completed?|reverted|in|out
    |eingang|ausgang|soll|haben|belastung|umsatz|vorgemerkt|af|bij|incasso|overschrijving|betaalautomaat
    |bankieren|ideal|carte|virement|prelevement|paiement|retrait|tarjeta|transferencia|recibo|compra|pago
    |debito|credito|bonifico|pagamento|addebito|przelew""",
    re.VERBOSE,
)


def is_ledger(columns: list[Profile]) -> bool:
    """Two of three signs will do: a payee, dated amounts, and no column of sentences."""
    if any(column.meaning == ("text", 3) for column in columns):
        return False
    has_payee = any(column.named and names_payee(column.name) for column in columns)
    has_payments = any(c.is_money for c in columns) and any(c.is_date_or_address for c in columns)
    if has_payee == has_payments:
        return has_payee
    # A memo may be a sentence, but few rows have one.
    return not any(column.has_sentences and not column.is_sparse for column in columns)


def ledger_text(columns: list[Profile], labels: Profile | None) -> list[Profile]:
    """Every column that says who was paid, or what for. `labels` are the categories, if it has them."""
    worded = [c for c in columns if c.has_words and not (c.is_constant or c.is_flag or is_banks_own(c))]
    named = [c for c in worded if c.meaning.role in ("text", "title") or (c.named and names_party(c.name))]
    unknown = [column for column in worded if column.meaning.role == "unknown" and column not in named]
    found = [column for column in unknown if _is_varied(column) or _tells_more(column, labels)]
    if not found and all(column.is_sparse for column in named):
        found = sorted(unknown, key=lambda column: len(column.counts))[-1:]
    return [column for column in worded if column in named or column in found]


def may_be_category(column: Profile) -> bool:
    """In a ledger. What the bank has filled in is no category of the person's."""
    if column.meaning.role == "category":
        return column.meaning.rank >= 3 or not is_banks_own(column)
    is_name = column.has_words or column.is_number or column.is_flag
    return is_name and not (column.is_constant or column.is_money or is_banks_own(column))


def is_banks_own(column: Profile) -> bool:
    """Whether most cells hold only such words as "Card payment", or a code such as DD or EUR."""
    own = sum(
        all((word.isupper() and len(word) <= 3) or _BANK_WORD.fullmatch(plain(word)) for word in words)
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
