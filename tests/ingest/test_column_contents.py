"""Columns are chosen by what they hold, before what they are called."""

import random

import pytest

from app.records.imports import ReadOptions
from tests.ingest.support import FILES, as_csv, load
from tests.ingest.test_columns import KINDS, any_of

PAYEES = {
    "Food": ["Green Market", "CITY FOODS", "Corner Bakery", "Valley Grocer"],
    "Travel": ["Westside Fuel", "CENTRAL PARKING", "Rail Tickets", "Quick Taxi"],
    "Home": ["Brook Water", "HILLTOP POWER", "Oak Rentals", "Lamp Store"],
}
COMPLAINTS = {"Food": "the bread was stale", "Travel": "my train never came", "Home": "our roof still leaks"}
# Each kind of cell, from the generator, the row's number and its true category.
CELLS = {name: lambda r, i, _, kind=kind: kind(r, i) for name, kind in KINDS.items()} | {
    "category": lambda r, i, truth: truth,
    "twin": lambda r, i, truth: f"Needs: {truth}",
    "begun": lambda r, i, truth: truth if i < 8 else "",
    "tag": lambda r, i, _: r.choice(["Veteran", "Older"]) if i % 5 == 0 else "",
    "payee": lambda r, i, truth: r.choice(PAYEES[truth]),
    "purpose": lambda r, i, _: f"Kartenzahlung Beleg {r.randint(10**6, 10**7)} Filiale",
    "wording": lambda r, i, truth: f"CARTE {i} {r.choice(PAYEES[truth])}",
    "centre": lambda r, i, truth: f"{truth} office {r.choice(['north', 'south', 'east'])}",
    "compact": lambda r, i, _: f"202501{r.randint(10, 28)}",
    "memo": lambda r, i, _: r.choice(["split with the club next week", "a gift"]) if i % 6 == 0 else "",
    "complaint": lambda r, i, truth: f"{COMPLAINTS[truth]} {KINDS['short'](r, i)}",
    "noise": lambda r, i, _: f"{KINDS['short'](r, i)} {KINDS['short'](r, i)}",
    "same": lambda r, i, _: "Sent through the contact form of our website, as agreed with the customer",
    "amount": lambda r, i, _: f"-{r.randint(1, 99)},{r.randint(10, 99)}",
    "dollars": lambda r, i, _: f"${r.randint(1, 99)}.{r.randint(10, 99)}",
    "iban": lambda r, i, _: f"DE{r.randint(10, 99)} 0000 0000 0000 0000 {r.randint(10, 99)}",
    **{
        name: lambda r, i, _, values=values: any_of(*values)(r, i)
        for name, values in {
            "account": ["Checking", "Joint Savings"],
            "sort": ["'00-00-00", "'11-11-11"],
            "code": ["DEB", "DD", "FPO"],
            "kind": ["Card payment", "Direct Debit", "Faster payment"],
            "art": ["SEPA-Basislastschrift", "Kartenzahlung"],
            "owner": ["Musterverein am See"],
        }.items()
    },
}


def table(spec, count):
    r = random.Random(count)
    names, kinds = zip(*(column.rpartition(":")[::2] for column in spec.split(",")), strict=True)
    truths = [r.choice(list(PAYEES)) for _ in range(count)]
    rows = [[CELLS[kind](r, i, truth) for kind in kinds] for i, truth in enumerate(truths)]
    return as_csv([names, *rows] if any(names) else rows)


@pytest.mark.parametrize(
    ("name", "text", "categories"),
    [
        ("bank-constant-account-column.csv", ["Payee"], ["Category"]),
        ("bank-sort-code-column.csv", ["Transaction Description"], []),
        ("bank-payee-and-purpose.csv", ["Zahlungsempfänger*in", "Verwendungszweck"], ["Kategorie"]),
        ("sparse-tags-column.csv", ["Narrative"], ["Product"]),
    ],
)
def test_exports_of_banks_and_tools(name, text, categories):
    layout = load(name, (FILES / name).read_bytes()).layout
    assert (layout.text_columns, layout.category_columns, layout.doubts) == (text, categories, {})


@pytest.mark.parametrize("count", [30, 400])
@pytest.mark.parametrize(
    ("spec", "text", "categories"),
    [
        ("Account:account,Date:date,Payee:payee,Category:category,Memo:memo,Outflow:dollars", [3, 5], [4]),
        ("Date:date,Type:code,Sort Code:sort,Description:payee,Amount:amount", [4], []),
        ("Details:code,Posting Date:date,Description:payee,Amount:amount,Type:kind", [3], []),
        ("Date:date,Type:kind,Name:payee,Category:category,Amount:amount,Description:purpose", [3, 6], [4]),
        ("Date:date,Merchant Name:payee,Merchant City:word,Amount:dollars,Type:category", [2], [5]),
        ("Date:date,Account Name:owner,Counterparty:payee,Reference:purpose,Amount:amount", [3, 4], []),
        ("Tag der Buchung:date,Buchungstext:art,Verwendungszweck:purpose,Name Zahlungsbeteiligter:payee,"
         "IBAN:iban,Betrag:amount", [3, 4], []),
        ("Päivä:date,Määrä:amount,Maksaja:owner,Saaja:payee,Viesti:purpose,Ryhmä:twin,Luokka:category",
         [4, 5], [7]),
        ("Päivä:date,Määrä:amount,Saaja:payee,Ryhmä:category", [3], [4]),
        ("Datum:compact,Naam / Omschrijving:payee,Code:code,Bedrag:amount,Mededelingen:purpose", [2, 5], []),
        ("Buchungstag:date,Beguenstigter:payee,BIC:twin,Betrag:amount", [2], []),
        ("Date:date,Partner Name:payee,Payment Reference:memo,Amount:amount", [2, 3], []),
        ("dateOp:date,label:wording,category:category,amount:amount", [2], [3]),
        ("Date:date,Payee:payee,Colour:priority,Amount:amount", [2], []),
        ("Date:date,Description:payee,Amount:amount,Category:category,Labels:tag", [2], [4]),
        ("Subject:complaint,Type:category,Tags:tag", [1], [2]),
        ("Form:same,Answer:complaint,Consent:same", [2], []),
        ("date:date,merchant:payee,amount:amount,cost centre:centre,category:category", [2], [5]),
        ("date,amount,owner,payee", [4], []),
        ("Payee:payee,Memo:memo,Category:category", [1, 2], [3]),
        ("Date:date,Merchant:payee,Price:dollars,text:complaint,label:category", [4], [5]),
        ("Date:date,Shop:payee,Price:dollars,Review:complaint,label:category", [4], [5]),
        ("Description:same,Vastaus:complaint,label:category", [2], [3]),
        ("Subject:same,Body:complaint,label:category", [2], [3]),
        ("Eins:noise,Zwei:complaint,label:category", [2], [3]),
        ("text:complaint,Category:begun,Colour:priority", [1], [2]),
        ("text:complaint,Tags:tag,Country:category", [1], [2]),
        ("text:complaint,labels:blank,party:account", [1], [2]),
        ("text:complaint,categories:blank,party:account", [1], [2]),
    ],
)  # fmt: skip
def test_columns_are_found_without_a_doubt(spec, text, categories, count):
    layout = load("a.csv", table(spec, count)).layout
    assert layout.text_columns == [layout.columns[number - 1] for number in text]
    assert layout.category_columns == [layout.columns[number - 1] for number in categories]
    assert layout.doubts == {}


@pytest.mark.parametrize(
    "data",
    [
        table("Product:category,Narrative:complaint,Tags:blank", 60),
        table("Product:category,Narrative:complaint,Labels:blank", 60),
        table("Product:category,Narrative:complaint,Label:tag", 200),
    ],
    ids=range(3),
)
def test_a_mostly_blank_column_does_not_win_over_a_full_one(data):
    layout = load("a.csv", data).layout
    assert layout.category_columns == ["Product"]
    assert "“Product” or " in layout.doubts["category_columns"]


@pytest.mark.parametrize("remembered", [None, ReadOptions(category_columns=("Labels",))])
def test_a_repeated_column_with_one_value_gives_labels_too(remembered):
    result = load("a.csv", (FILES / "jira-repeated-labels.csv").read_bytes(), remembered=remembered)
    assert (result.counts["urgent"], result.categories[0]) == (8, ("billing", "urgent"))
    assert result.layout.doubts == {}


def test_a_column_with_one_value_is_not_the_text_unasked():
    assert "text_columns" in load("a.csv", table("Date:date,Holder:owner,Amount:amount", 30)).layout.doubts
