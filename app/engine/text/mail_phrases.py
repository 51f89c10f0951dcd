"""What mail programs and their users write around a message, in small letters, in the main languages."""


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(" ".join(phrase.split()) for phrase in listed.split(","))


# The names of the header fields that are shown above an earlier message.
SENDER_FIELDS = frozenset(
    _phrases(
        """from, von, de, da, van, från, fra, od, lähettäjä, feladó, de la, kimden, gönderen, от, від, από,
        dari, từ, من, מאת, 发件人, 寄件者, 差出人, 送信者, 보낸 사람, 보낸사람"""
    )
)
SUBJECT_FIELDS = frozenset(
    _phrases(
        """subject, betreff, objet, sujet, asunto, assunto, oggetto, onderwerp, ämne, emne, temat, předmět,
        aihe, tárgy, subiect, konu, тема, θέμα, subjek, chủ đề, الموضوع, נושא, 主题, 主旨, 件名, 제목"""
    )
)
SENT_FIELDS = frozenset(
    _phrases(
        """sent, gesendet, envoyé, enviado, enviado el, enviada, enviada em, enviado em, inviato, verzonden,
        skickat, sendt, wysłano, wysłane, odesláno, lähetetty, elküldve, trimis, gönderildi, отправлено,
        надіслано, στάλθηκε, dikirim, đã gửi, تم الإرسال, נשלח, 发送时间, 寄件日期, 送信日時, 보낸 날짜"""
    )
)
OTHER_FIELDS = frozenset(
    _phrases(
        """to, cc, bcc, date, reply-to, importance, attachments, an, datum, kopie, antwort an, wichtigkeit, à,
        a, pour, répondre à, para, fecha, data, aan, till, til, dato, kopia, do, dw, komu, vastaanottaja,
        címzett, către, kime, tarih, кому, копия, дата, προς, kepada, إلى, אל, 收件人, 收件者, 抄送, 日期,
        宛先, 日付, 받는 사람, 받는사람, 참조, 날짜"""
    )
)
# Those of RFC 5322 and RFC 5536 that show when a message is pasted with its whole header.
TOPIC_FIELDS = frozenset({"keywords", "summary"})
_TECHNICAL_FIELDS = frozenset(
    _phrases(
        """delivered-to, distribution, expires, followup-to, in-reply-to, lines, message-id, mime-version,
        newsgroups, organization, path, received, references, return-path, sender, user-agent"""
    )
)
FIELD_FAMILIES = ("x-", "content-", "list-", "nntp-")  # as in X-Mailer
FIELDS = SENDER_FIELDS | SUBJECT_FIELDS | SENT_FIELDS | OTHER_FIELDS | TOPIC_FIELDS | _TECHNICAL_FIELDS

# Lines that announce an earlier message, less the dashes around them.
BANNERS = frozenset(
    _phrases(
        """original message, forwarded message, begin forwarded message, reply message, previous message,
        original email, please type your reply above this line, please reply above this line,
        reply above this line, ursprüngliche nachricht, original-nachricht, originalnachricht,
        weitergeleitete nachricht, anfang der weitergeleiteten nachricht, message d'origine,
        message d’origine, message original, message transféré, début du message transféré,
        début du message réexpédié, mensaje original, mensaje reenviado, inicio del mensaje reenviado,
        mensagem original, mensagem encaminhada, início da mensagem encaminhada, messaggio originale,
        messaggio inoltrato, inizio messaggio inoltrato, oorspronkelijk bericht, doorgestuurd bericht,
        begin doorgestuurd bericht, ursprungligt meddelande, vidarebefordrat meddelande,
        oprindelig meddelelse, opprinnelig melding, wiadomość oryginalna, oryginalna wiadomość,
        původní zpráva, alkuperäinen viesti, özgün ileti, orijinal mesaj, исходное сообщение,
        пересылаемое сообщение, пересланное сообщение, الرسالة الأصلية, הודעה מקורית, 原始邮件, 邮件原件,
        原始郵件, 转发的邮件, 元のメッセージ, 転送メッセージ, 원본 메시지, 원본 메일, 전달된 메시지"""
    )
)
# The verb of a line such as "On 4 March, Jan wrote:".
WROTE = _phrases(
    """wrote, writes, schrieb, écrit, escribió, escreveu, scritto, schreef, geschreven, skrev, napisał, pisze,
    napsal, kirjoitti, írta, a scris, yazdı, написал, писал, пишет, пише, έγραψε, menulis, đã viết, كتب, כתב,
    लिखा, 写道, 寫道, 書きました, のメール, 작성"""
)
REPLY_PREFIXES = frozenset(
    _phrases("re, aw, sv, antw, res, rif, odp, ynt, ответ, отв, 回复, 答复, 回覆, 返信")
)
FORWARD_PREFIXES = frozenset(
    _phrases("fw, fwd, wg, tr, rv, enc, i, vb, vs, vl, pd, doorst, 转发, 轉寄, 転送, 전달")
)

# Whatever follows one of these at the start of a line is a signature.
SIGN_OFFS = _phrases(
    """kind regards, kindest regards, best regards, warm regards, warmest regards, with kind regards,
    with best regards, thanks and regards, thanks & regards, best wishes, yours sincerely, yours faithfully,
    yours truly, sincerely yours, mit freundlichen grüßen, mit freundlichen grüssen, mit freundlichem gruß,
    mit besten grüßen, freundliche grüße, freundliche grüsse, viele grüße, beste grüße, liebe grüße,
    schöne grüße, herzliche grüße, cordialement, bien cordialement, bien à vous, sincères salutations,
    meilleures salutations, saludos cordiales, un cordial saludo, atentamente, atenciosamente,
    com os melhores cumprimentos, cordiali saluti, distinti saluti, met vriendelijke groet,
    met vriendelijke groeten, vriendelijke groet, med vänliga hälsningar, med vänlig hälsning,
    vänliga hälsningar, med venlig hilsen, med vennlig hilsen, z poważaniem, s pozdravem,
    ystävällisin terveisin, üdvözlettel, cu stimă, saygılarımla, с уважением, з повагою, με εκτίμηση,
    hormat saya, trân trọng, مع خالص التحية, مع التحية, בברכה, 此致, 顺祝商祺, 敬具"""
)
# These close a message too, but also open one, so what follows them decides.
CLOSINGS = _phrases(
    """thanks, thank you, many thanks, thanks again, thanks in advance, thank you in advance, thanks a lot,
    thank you very much, regards, rgds, br, best, all the best, cheers, sincerely, yours, warmly, take care,
    respectfully, cordially, danke, vielen dank, danke und gruß, gruß, gruss, grüße, mfg, lg, vg, merci,
    merci d'avance, salutations, bonne journée, cdlt, gracias, muchas gracias, saludos, un saludo, obrigado,
    obrigada, cumprimentos, abraços, grazie, saluti, bedankt, groeten, groet, mvg, mvh, hilsen, tack,
    pozdrawiam, terveisin, teşekkürler, спасибо, дякую, terima kasih, شكرا, תודה, धन्यवाद, सादर, 谢谢, 謝謝,
    祝好, よろしくお願いします, よろしくお願いいたします, 감사합니다"""
)
# How a mail program's own last line starts.
TAGLINES = _phrases(
    """sent from my, sent from outlook, sent from mail for, sent from yahoo, sent from samsung,
    sent from gmail, sent with proton, get outlook for, von meinem iphone, von meinem ipad,
    von meinem samsung,
    gesendet von outlook, gesendet von mail, envoyé de mon, envoyé depuis mon, envoyé à partir de,
    enviado desde mi, enviado do meu, inviato da iphone, inviato dal mio, verstuurd vanaf mijn,
    verzonden vanaf mijn, skickat från min, sendt fra min, wysłane z iphone, отправлено с iphone,
    отправлено из, 发自我的, 從我的, iphoneから送信, 나의 iphone"""
)
# How a disclaimer starts, and parts of the words that tell it from a sentence that merely starts so.
DISCLAIMER_OPENINGS = _phrases(
    """this e-mail, this email, this message, this communication, this transmission, this electronic,
    the information, the content, information in this, if you are not the, if you have received this,
    if you received this, confidential, privileged, disclaimer, legal, notice, important, caution, warning,
    please note, note:, please consider the, think before, you received this, you are receiving this,
    diese e-mail, diese email, diese nachricht, der inhalt dieser, hinweis, wichtiger hinweis, vertraulich,
    ce message, ce courriel, cet e-mail, ce mail, les informations, avis de, este mensaje, este correo,
    la información, aviso, esta mensagem, este e-mail, questo messaggio, questa e-mail, le informazioni,
    il presente messaggio, dit bericht, deze e-mail, de informatie, detta meddelande, detta e-post,
    denne e-mail, denne e-post, ta wiadomość, niniejsza wiadomość, bu e-posta, данное сообщение,
    это сообщение, настоящее сообщение, 本邮件, 此邮件, 本郵件, このメール, 本メール, 본 메일, 이 메일"""
)
DISCLAIMER_WORDS = _phrases(
    """confiden, privileg, intended, recipient, addressee, prohibited, the sender, liability, disclos,
    unauthori, attachments, virus, environment, before printing, before you print, unsubscribe, because you,
    vertraulich, adressat, empfänger, irrtümlich, absender, unbefugt, destinat, expéditeur, interdit,
    remitente, prohibid, remetente, proibid, riservat, mittente, vertrouwelijk, geadresseerde, afzender,
    konfiden, mottag, fortrolig, modtager, mottaker, poufn, adresat, nadawc, gizli, alıcı, конфиденциальн,
    адресат, получател, отправител, 保密, 机密, 機密, 收件人, 发件人, 送信者, 削除, 기밀, 수신"""
)
# A note that has no other words only passes a message on.
COVERING_WORDS = frozenset(
    """hi hello hey dear all team fyi fya please pls see below the this message email mail forwarding
    forwarded for your information info thanks hallo zur zk siehe unten bitte bonjour pour voir ci dessous
    hola ver abajo""".split()  # noqa: SIM905
)
