"""What a column's name says about its content, in the languages that files most often come in."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ....records.unicode import normalise

Role = Literal["text", "title", "category", "aside", "metadata", "detail", "unknown"]


class Meaning(NamedTuple):
    role: Role
    rank: int  # among names of that role, the higher is the more certain


def _plain(name: str) -> str:
    letters = normalise("NFKD", name.casefold().replace("ı", "i"))
    return normalise("NFC", re.sub("[\u0300-\u036f]", "", letters))


# Where a name has words of several groups, the earlier group decides: `review_date`, `label_text`.
_GROUPS: list[tuple[Meaning, str]] = [
    # Never the text or the category.
    (
        Meaning("detail", 0),
        """id uuid guid key index idx no nr number num count length date time timestamp datetime created
        updated modified url href link path file filename phone confidence probability likelihood verdict
        price amount total qty quantity progress finished duration latitude longitude iban bic swift
        datum fecha data tarih дата 日期 日付 编号 序号 날짜 номер nummer numero""",
    ),
    (
        Meaning("category", 4),
        """category categories label labels class classes classification target kategorie kategorien klasse
        categorie categoria categorias etiqueta etiquette etichetta classe clase rotulo kategori kategoria
        etiket sinif etykieta luokka категория категорія класс метка κατηγορια 类别 分类 标签 類別 分類 標籤
        カテゴリ カテゴリー ラベル 카테고리
        분류 라벨 레이블
        التصنيف تصنيف الفئة فئة קטגוריה श्रेणी หมวดหมู่""",
    ),
    (
        Meaning("category", 3),
        """tag tags intent intents topic topics theme themes sentiment polarity emotion emotions queue
        department dept genre genres spam cat cats abteilung thema rubrik stimmung tema sentimiento sentimento
        departamento departement rubrique afdeling duygu тема рубрика тональность отдел
        情感 意图 部门 감정""",
    ),
    (
        Meaning("category", 2),
        """type kind group team section rating ratings stars star score overall subcategory component
        typ tipo tur groupe gruppe grupo sterne тип оценка 类型 種類 评分""",
    ),
    # Who, where and when. It is the category only if a person says so.
    (
        Meaning("metadata", 0),
        """state stage channel source split fold version verified locale currency timezone
        browser device platform country countries nationality city town county province region territory
        location address zip postcode branch office gender sex age year quarter month week weekday day
        author user username name surname customer requester assignee assigned agent owner reporter
        creator submitter manager operator employee staff technician handler reviewer annotator
        responsible person rep sender recipient from to cc by company organization organisation email mail
        land stadt ort standort bundesland bearbeiter sachbearbeiter mitarbeiter zustandig verantwortlich
        verantwortlicher zugewiesen absender autor kunde firma kanal quelle jahr monat geschlecht
        pays ville lieu assigne attribue responsable auteur expediteur nom client canal annee mois
        pais ciudad cidade asignado agente usuario nombre nome cliente empresa responsavel atribuido
        paese nazione citta assegnatario responsabile operatore autore utente
        stad plaats behandelaar medewerker toegewezen klant ansvarig handlaggare maa kaupunki
        kraj miasto przypisany ulke sehir atanan sorumlu musteri
        страна город регион исполнитель ответственный автор клиент країна місто виконавець χωρα
        国 国家 國家 城市 地区 负责人 負責人 处理人 经办人 作者 客户 担当 担当者 利用者 地域 都道府県
        국가 도시 지역 담당자 작성자 الدولة البلد المدينة المسؤول מדינה עיר देश शहर ประเทศ""",
    ),
    # May be what someone wants to sort by, but seldom is when there is anything else.
    (
        Meaning("aside", 0),
        """status priority severity urgency language lang prioritat statut priorite estado prioridad stato
        durum статус приоритет 状态 优先级""",
    ),
    (
        Meaning("title", 0),
        """subject title headline heading summary betreff titel objet sujet titre asunto titulo oggetto
        titolo assunto onderwerp konu baslik temat tytul заголовок 标题 主题 件名 タイトル 제목 العنوان""",
    ),
    (
        Meaning("text", 3),
        """text texts texte texto testo tekst teksti teks metin szoveg текст κειμενο 文本 テキスト 텍스트
        النص نص טקסט पाठ ข้อความ""",
    ),
    (
        Meaning("text", 2),
        """body message messages msg content contents description review reviews tweet tweets sentence
        utterance question query abstract document article post sms narrative complaint feedback verbatim
        transcript phrase html nachricht inhalt beschreibung anfrage contenu avis mensaje contenido
        descripcion frase messaggio descrizione mensagem descricao bericht omschrijving mesaj icerik gorus
        tresc opis wiadomosc сообщение описание отзыв 内容 正文 本文 내용 본문""",
    ),
    (
        Meaning("text", 1),
        """comment comments note notes remarks details answer response reply resolution input kommentar
        commentaire comentario commento yorum комментарий 评论 コメント
        merchant payee counterparty memo""",
    ),
]
_WORDS = {
    word: (order, sense) for order, (sense, words) in enumerate(_GROUPS) for word in _plain(words).split()
}
_PLURALS = frozenset({"categories", "labels", "classes", "tags", "intents", "topics", "themes", "emotions",
                      "genres", "cats", "kategorien", "categorias"})  # fmt: skip
_WORKFLOW_STATES = frozenset(
    _plain(
        """new open opened reopened pending waiting hold progress todo done closed solved resolved completed
        neu offen bearbeitung erledigt geschlossen gelost nouveau ouvert attente cours ferme resolu
        nuevo abierto pendiente cerrado resuelto aberto fechado resolvido aperto chiuso risolto acik kapali
        новый открыт закрыт решен 待处理 处理中 已解决 已关闭"""
    ).split()
)
_PAYEES = frozenset(
    _plain(
        """payee merchant counterparty beneficiary zahlungsempfänger zahlungsempfaenger begünstigter
        beguenstigter zahlungsbeteiligter tegenpartij bénéficiaire beneficiario"""
    ).split()
)
# These name the other party, or what it was paid for, only in a table of payments.
_PARTIES = _PAYEES | frozenset(
    _plain(
        """name payer recipient vendor supplier party company customer sender empfänger empfaenger
        auftraggeber zahlungspflichtige zahlungspflichtiger naam nom nombre nome mottagare odbiorca
        получатель partner reference narration particulars verwendungszweck mededelingen libellé concepto
        causale beskrivning histórico 摘要"""
    ).split()
)
_UNKNOWN = Meaning("unknown", 0)


@lru_cache(maxsize=1024)
def meaning(name: str) -> Meaning:
    words = _words(name.removeprefix("data."))  # where Label Studio and many APIs keep a record's own fields
    known = [_WORDS[word] for word in words if word in _WORDS]
    if not known:
        return _UNKNOWN
    if len(words) == 1:
        return known[0][1]
    if len(words) > 4:  # a question, whose words are no more than words
        return _UNKNOWN
    first, last = min(known)[1], _WORDS.get(words[-1], (0, _UNKNOWN))[1]
    categories = [sense for _, sense in known if sense.role == "category" and sense.rank >= 3]
    if categories and words[-1] in ("id", "index", "no", "number", "num"):
        return Meaning("category", 2)
    # `customer_message` and `data.text` are texts, but `label_text` is not.
    sense = last if last.role in ("text", "title", "category") and not categories else first
    if sense.role == "detail" and words[0] == "data" and categories:
        sense = categories[0]
    # `selected_text` and `product_category` are less certain than `text` and `category`.
    return Meaning(sense.role, sense.rank - 1) if sense in (("text", 3), ("category", 4)) else sense


def is_known(name: str) -> bool:
    """Whether this is, as a whole, a name that columns often have."""
    words = _words(name)
    return 0 < len(words) <= 2 and all(word in _WORDS for word in words) and name[-1] not in ".!?:"


def is_workflow_state(value: str) -> bool:
    """Whether this says how far along a ticket is, as `open` and `in progress` do."""
    return not _WORKFLOW_STATES.isdisjoint(_words(value))


def names_party(name: str) -> bool:
    """Whether this is a name such as `Merchant name`, and not `Merchant city` or `Account name`."""
    words = set(_words(name))
    others = words - _PARTIES
    only_a_name = words - others == {"name"} and others
    known = (_WORDS[word][1].role for word in others if word in _WORDS)
    return others != words and not only_a_name and all(role == "text" for role in known)


def names_payee(name: str) -> bool:
    return names_party(name) and not _PAYEES.isdisjoint(_words(name))


def is_plural(name: str) -> bool:
    return not _PLURALS.isdisjoint(_words(name))


def _words(name: str) -> list[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return re.findall(r"[^\s\d_.,:;/()\[\]#*?!'\"-]+", _plain(parted))
