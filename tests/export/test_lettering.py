"""Breaking a name into the lines of a picture."""

import random

from app.export.lettering import lines_of, width_of

WORDS = ["a", "refund", "Reisekostenabrechnung", "возврат", "स्वास्थ्य", "استرداد", "card_", "in/", "退", "_"]


def test_lines_lose_nothing_break_no_word_and_overflow_only_with_one():
    chance = random.Random(0)
    for _ in range(300):
        words, room = chance.choices(WORDS, k=chance.randint(1, 12)), chance.randint(20, 400)
        lines = lines_of(" ".join(words), room, 14)
        assert "".join(lines) == " ".join(words)
        assert [word for line in lines for word in line.split()] == words
        for line in lines:
            assert width_of(line.rstrip(), 14) <= room or len(line.replace("_", " ").split()) <= 1
