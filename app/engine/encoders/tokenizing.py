"""Cuts a text into an encoder's word pieces, with the marks for its start and its end."""

from collections.abc import Callable

from .runtime import require

Tokenize = Callable[[str], list[int]]

# XLM-RoBERTa puts marks of its own first, so each of SentencePiece's numbers is one higher there.
_START, _END, _UNKNOWN = 0, 2, 3


def word_piece(description: bytes, max_pieces: int | None = None) -> Tokenize:
    """From a tokenizer.json."""
    require("tokenizers")
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_str(description.decode())
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=max_pieces) if max_pieces else None
    compiled = tokenizer.compile()
    return lambda text: list(compiled.encode(text).ids)


def sentence_piece(model: bytes) -> Tokenize:
    """XLM-RoBERTa's. Its tokenizer.json gives the same pieces, but takes five times the memory to load."""
    require("sentencepiece")
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=model)
    return lambda text: [
        _START,
        *(piece + 1 if piece else _UNKNOWN for piece in processor.encode(text)),
        _END,
    ]
