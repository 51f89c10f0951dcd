"""SortDC's XML, read into and written from the same values as JSON."""

import re
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element, ParseError
from xml.sax.saxutils import escape, quoteattr

import msgspec
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from ..errors import Invalid
from ..records.charsets import decode
from .replies import CategoryLikelihood, CategoryOut, ClassifierOut, DocumentOut, Link

# XML 1.0 has no way to write these, not even as a reference.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>'


def parse_xml(data: bytes, charset: str | None) -> Any:
    try:
        root = fromstring(decode(data, charset, "strict") if charset else data, forbid_dtd=True)
    except DefusedXmlException:
        raise Invalid("XML with a DTD or entities is refused. Remove the <!DOCTYPE>.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise Invalid(f"The body is not well-formed XML: {error}.") from None
    return [_fields(child) for child in root] if root.tag == "documents" else _fields(root)


def _fields(element: Element) -> dict[str, Any]:
    fields: dict[str, Any] = dict(element.attrib)
    for child in element:
        if child.tag == "tokens":
            fields["tokens"] = _tokens(child)
        elif child.tag in ("category", "categories"):
            for category in [child] if child.tag == "category" else child:
                fields.setdefault("categories", []).append(category.get("id", category.text or ""))
        else:
            fields[child.tag] = "".join(child.itertext())
    return fields


def _tokens(element: Element) -> dict[str, int]:
    tokens: dict[str, int] = {}
    for token in element:
        count = token.get("count", "1").strip()
        if not re.fullmatch("[0-9]{1,9}", count):
            raise Invalid(f"A token's count must be a whole number, not “{count[:20]}”.")
        tokens[token.text or ""] = tokens.get(token.text or "", 0) + int(count)
    return tokens


def write_xml(data: Any, root: str, href: str) -> str:
    if isinstance(data, list):
        return _DECLARATION + _element(root, map(_item, data), href=href)
    return _DECLARATION + _item(data)


def write_problem(problem: dict[str, Any]) -> str:
    return _DECLARATION + _element(
        "problem", _children(msgspec.to_builtins(problem)), xmlns="urn:ietf:rfc:7807"
    )


def _item(value: Any) -> str:
    match value:
        case DocumentOut():
            children = [_element("category", id=link.id, href=link.href) for link in value.categories]
            children.append(_element("text", [_text(value.text)]))
            if isinstance(value.tokens, dict):
                tokens = (
                    _element("token", [_text(token)], count=str(n)) for token, n in value.tokens.items()
                )
                children.append(_element("tokens", tokens))
            return _element("document", children, id=value.id, href=value.href)
        case CategoryLikelihood():
            return _element(
                "category", _children({"likelihood": value.likelihood}), id=value.id, href=value.href
            )
        case CategoryOut() | Link():
            return _element("category", id=value.id, href=value.href)
        case ClassifierOut():
            return _element("classifier", id=value.id, href=value.href)
    return _element("result", _children(msgspec.to_builtins(value)))


def _children(fields: dict[str, Any]) -> Iterable[str]:
    """Our own field names become elements. People's names, as the keys of a mapping, become attributes."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield _element(name, (_element("i", [_text(each)], id=key) for key, each in value.items()))
        elif isinstance(value, list):
            items = (_children(each) if isinstance(each, dict) else [_text(each)] for each in value)
            yield _element(name, (_element("i", item) for item in items))
        else:
            yield _element(name, [_text(value)])


def _element(tag: str, children: Iterable[str] = (), **attributes: str) -> str:
    opening = tag + "".join(f" {name}={quoteattr(_writable(value))}" for name, value in attributes.items())
    content = "".join(children)
    return f"<{opening}>{content}</{tag}>" if content else f"<{opening}/>"


def _text(value: object) -> str:
    return escape(_writable(str(value)), {"\r": "&#13;"})


def _writable(text: str) -> str:
    """A control character becomes its picture, such as ␁."""
    return _UNWRITABLE.sub(lambda match: chr(0x2400 + ord(match[0])) if match[0] < " " else "\ufffd", text)
