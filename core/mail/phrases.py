"""What clients and people write around a message, in the languages that the reader knows.

Each table runs through English, German, French, Spanish, Portuguese, Italian, Dutch, Russian,
Chinese and Japanese. The patterns expect lower case.
"""

import re


def _each(alternatives: str) -> tuple[str, ...]:
    return tuple(alternatives.split("|"))


_FIELD_NAMES = {
    "from": "from|von|de|da|van|от|от кого|отправитель|发件人|寄件者|寄件人|差出人|送信者|från|fra"
    "|od",
    "date": "sent|date|gesendet|datum|envoyé|envoyé le|date d'envoi|enviado|enviado el|enviados"
    "|fecha|enviada|enviada em|enviado em|data|inviato|verzonden|отправлено|дата|发送时间|日期|时间"
    "|发送日期|寄件日期|送信日時|日付|日時|skickat|sendt|wysłano",
    "to": "to|an|à|a|pour|para|aan|кому|收件人|收件者|宛先|till|til|do",
    "cc": "cc|bcc|kopie|copie|copie à|cci|copia|cópia|копия|抄送|副本",
    "subject": "subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|тема|主题|主旨|件名"
    "|ämne|emne|temat",
    "other": "reply-to|reply to|sent by|importance|priority|attachments|organization|newsgroups"
    "|message-id|references|in-reply-to|content-type|mime-version|x-mailer|when|where|antwort an"
    "|wichtigkeit|répondre à|responder a|importancia|rispondi a|antwoord aan|важность|重要度",
}
HEADER_FIELDS = {name: role for role, names in _FIELD_NAMES.items() for name in _each(names)}

REPLY_BANNER = re.compile(
    r"original (?:message(?: headers)?|e-?mail|appointment)|original$|reply message|reply separator"
    r"|ursprüngliche nachricht|original-?nachricht|message d['’]origine|(?:message|mail) original"
    r"|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht"
    r"|origineel bericht|исходное сообщение|原始邮件|原始郵件|邮件原件|回复的原邮件|元のメッセージ"
    r"|(?:this|below this line) is a copy of (?:the|your) message"
)
FORWARD_BANNER = re.compile(
    r"(?:begin |start of )?forwarded (?:message|by |mail|e-?mail)|forward(?:ed)?$"
    r"|(?:anfang der )?weitergeleitete[nr]? (?:nachricht|e-mail)|weitergeleitet von "
    r"|(?:début du )?message (?:transféré|réexpédié)|(?:inicio del )?mensaje reenviado"
    r"|(?:início da )?mensagem (?:re)?encaminhada|(?:inizio )?messaggio inoltrato"
    r"|(?:begin )?doorgestuurd bericht|(?:пересылаемое|пересланное|перенаправленное) сообщение"
    r"|начало переадресованного сообщения|(?:下面是被)?转发的?邮件|轉寄的?郵件"
    r"|転送(?:された)?メッセージ"
)
FORWARD_END = re.compile(r"end (?:of )?forwarded message|конец пересылаемого сообщения")
WROTE = re.compile(
    r"\b(?:wrote|writes|said|says|schrieb|schreibt|a écrit|escribi[óo]?|escribe|escreveu|ha scritto"
    r"|scrive|schreef|пишет|писала?|написала?|skrev|napisał|kirjoitti|quoting|quoth|zitat von"
    r"|citando|citeren|geschreven|geschrieben)\b|写道|寫道|書きました|のメール|のメッセージ"
)
ATTRIBUTION_OPENING = re.compile(r"(?:on|am|le|el|em|il|op|den|at|in|no dia|в|w dniu) |在|于|\d")

GREETING = re.compile(
    r"(?:hi|hello|hey|hiya|howdy|dear|greetings|good (?:morning|afternoon|evening|day)|folks"
    r"|hallo|liebe[rs]?|sehr geehrte[rs]?|guten (?:tag|morgen|abend)|moin|servus"
    r"|bonjour|bonsoir|salut|ch[eè]re?s?|madame|monsieur"
    r"|hola|estimad[oa@]s?|querid[oa]s?|buen[oa]s(?: d[ií]as| tardes| noches)?|buen d[ií]a"
    r"|olá|oi|prezad[oa]s?|car[oa]s?|bom dia|boa (?:tarde|noite)"
    r"|ciao|salve|buongiorno|buonasera|gentil[ei]|egregi[oa]|cari"
    r"|hoi|beste|geachte|goede(?:morgen|middag|navond)"
    r"|привет|здравствуй(?:те)?|добрый (?:день|вечер)|доброе утро|уважаем(?:ый|ая|ые)"
    r"|дорог(?:ой|ая|ие)"
    r")\b|(?:尊敬的|亲爱的).{0,12}$|.{0,12}(?:[您你]们?好|大家好|各位好)[!！,，:：。]?$"
    r"|.{0,16}(?:様|さま|さん|殿|各位|御中)へ?[、,]?$|こんにちは[。、！]?$"
    r"|(?:いつも)?お世話になって.{2,6}$"
    r"|お疲れ(?:様|さま)です(?:[、。][^。はがを件]{1,12}です)?。?$"
    r"|.{0,6}(?:经理|經理|总|老师|老師|先生|女士|主任|同事们?)[：，]$|各位.{0,4}[：，]$"
)
PLEASANTRY = re.compile(r"(?:how are you|wie geht['’]?s|ça va|¿?qu[eé] tal|tudo bem|как дела) ?\?$")
# A Japanese letter names the addressee's firm above the greeting, and its author below.
FIRM = re.compile(r"[^。]{0,20}(?:会社|大学|[部課室])[^。、はがを]{0,12}$")
INTRODUCTION = re.compile(r"[^。はがを件]{1,24}(?:です|と申します|でございます)。?$")
SIGN_OFF = re.compile(
    r"(?:(?:with )?(?:(?:my |very |all the )?(?:best|kind(?:est)?|warm(?:est)?) )?(?:regards"
    r"|wishes)"
    r"|(?:all the )?best|cheers|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?|yours|rgds|br"
    r"|(?:many )?(?:thanks?|thank you|thx|thanx)(?: (?:a lot|again|so much|very much|much|all))?"
    r"(?: in advance)?(?: (?:and|&) (?:best |kind )?regards)?|tia|hth|take care|cordially"
    r"|greetings|hope (?:this|that) helps|respectfully|(?:talk|speak)(?: to you)? soon|warmly"
    r"|have a (?:good|great|nice|lovely|wonderful) (?:day|evening|week(?:end)?|one)"
    r"|(?:einen? )?schöne[ns] (?:tag|abend|wochenende)(?: noch)?|bis (?:bald|dann)"
    r"|bonne (?:soirée|réception|semaine)|bon week-?end|bises|bisous|cdlt|besos|beijos|abs"
    r"|(?:fico|resto|rimango|quedo) [aà] (?:\w{2,6} )?disposi(?:ção|zione|ción)"
    r"|buona (?:giornata|serata)|buon lavoro|fijne? (?:dag|avond|weekend)|хорошего дня"
    r"|(?:lots of |with |much )?love(?: you(?: lots)?)?"
    r"|(?:mit )?(?:(?:freundliche|beste|viele|liebe|herzliche|schöne)[nm]? )?gr(?:ü|ue|u)(?:ß"
    r"|ss)(?:en?)?"
    r"|mfg|lg|vg|(?:vielen )?danke?(?: im voraus)?"
    r"|(?:bien |très )?(?:cordialement|amicalement|à vous)|amitiés|salutations|bonne journée"
    r"|à bientôt"
    r"|merci(?: beaucoup| d['’]avance| par avance)?"
    r"|(?:un |reciba un )?(?:cordial |fuerte )?(?:saludos?|abrazos?)(?: cordial(?:es)?| a todos)?"
    r"|slds|salu2|atte|atentamente|cordialmente"
    r"|(?:much[aí]s(?:imas)? )?gracias(?: de antemano| por adelantado| a todos)?"
    r"(?: y (?:un )?saludos?)?|atenciosamente|(?:um )?abraços?"
    r"|(?:com os )?(?:melhores )?cumprimentos"
    r"|(?:muito )?obrigad[oa]|att|(?:cordiali |distinti |cari )?saluti|un saluto|grazie(?: mille)?"
    r"|a presto|ciao|(?:met )?(?:vriendelijke |hartelijke )?groet(?:en|jes)?|mvg"
    r"|(?:alvast )?bedankt"
    r"|hoogachtend|с уважением|с наилучшими пожеланиями|(?:заранее )?спасибо"
    r"|всего (?:доброго|хорошего)"
    r")\b|此致(?:敬礼)?|敬礼|祝好|[谢謝多][谢謝]|[顺順][祝颂頌]商祺|敬具|以上(?:です)?(?=。?$)"
    r"|祝您?(?:工作|生活|周末|週末|一切)(?:顺利|順利|愉快)"
    r"|(?:(?:以上|どうぞ|何卒|今後とも|引き続き|ご(?:確認|検討|対応)の(?:ほど|程))、?){0,3}"
    r"(?:よろしく|宜しく)お願い(?:いた|致|申し上げ)?し?ます"
)
# A sign-off as long as a sentence.
FORMULA = re.compile(
    r"(?:je vous prie|nous vous prions) d(?:['’]agréer|e (?:croire|recevoir))|veuillez agréer"
)
ORIGIN = re.compile(r"(?:from|aus|desde|uit|из) [A-ZÀ-ÞА-Я]\w++$")  # "Regards from Oslo".
CONJUNCTION = re.compile(r"(?:and|und|et|y|e|en|и|[&+|]) ")
POSTSCRIPT = re.compile(r"\(?(?:p\.? ?p?\.? ?[sd]\b|n\.?b\b|btw\b|з\.?ы\b|追伸|附言|另外?[:：，])")
DEVICE = re.compile(
    r"(?:phone|ipad|android|blackberry|galaxy|samsung|huawei|outlook|yahoo|mail|mobile|tablet|handy"
    r"|móvil|celular|手机|邮箱)(?:[^,，]{0,45}|.{0,24}(?:brevity|typos).*)$"
    r"|^yahoo mail: search|^sent (?:via|with) \S++ ?[(<] ?http"
)
DEVICE_OPENING = re.compile(
    r"sent (?:from|via|with|using) |get outlook |von meinem |gesendet (?:von|mit) "
    r"|envoyé (?:de|à) ?"
    r"|enviado (?:d|a partir)|inviato da|verzonden |verstuurd |отправлено |[发來来]自|从我的"
    r"|diese nachricht wurde von meinem |(?=yahoo mail: )"
    r"|(?:obtener|obter o|télécharge[rz]|scarica) outlook |\w{1,12}から送信"
)
# A disclaimer has several of these; an author's sentence about something confidential has one.
LEGAL = re.compile(
    r"confiden[tcz]|privileged|intended (?:recipient|only|solely|for the)|addressee|in error"
    r"|prohibited|unauthori[sz]ed|liability|notify (?:the sender|us)|disclos|dissemination|viruses"
    r"|this (?:e-?mail|message|communication|transmission)\b|delete (?:it|this|the|all|every)"
    r"|vertraulich|adressat|irrtümlich|nicht gestattet|unbefugte|diese e-?mail"
    r"|destinat[aá]i?r|par erreur|interdite|ce (?:message|courriel)|por error|prohibid"
    r"|este (?:mensaje|correo)|por engano|proibid|esta mensagem|riservat|per errore|vietat"
    r"|questo messaggio|vertrouwelijk|geadresseerde|dit (?:e-mail)?bericht|aansprakelijk"
    r"|конфиденциальн|адресат|по ошибке|запрещ|(?:это|данное) сообщение"
    r"|保密|机密|收件人|误收|禁止|本邮件|機密|誤って|削除|本メール|このメール"
)
# Looking for these first spares most paragraphs the slower patterns.
LEGAL_HINTS = _each(
    "confiden|recipient|privileged|virus|vertraulich|destinat|riservat"
    "|vertrouwelijk|geadresseerde|конфиденциальн|保密|机密|機密|誤って"
)
FOOTER_HINTS = _each(
    "subscri|receiv|preferences|browser|was sent to|reserved"
    "|removed from|abmelden|abbestellen|erhalten diese|yahoo!|in context"
    "|service from|not monitored"
    "|generated by|virus|désabonn|désinscri|de baja|scripción|scrição"
    "|descadastr|iscri|uitschrijven|afmelden|отписаться|退订|取消订阅|配信"
)
FOOTER = re.compile(
    r"to unsubscribe|unsubscribe (?:here|from (?:this|these|our|all|future)|at any|instantly)"
    r"|(?:^|[|·•] ?)unsubscribe\b|\bunsubscribe ?(?:[|:<(·•]|$)|can (?:\w+ ){0,5}unsubscribe"
    r"|you(?: are|'re|’re| have)? (?:receiv(?:ed|ing)|getting) this (?:\w+ ){1,2}because"
    r"|(?:manage|update) (?:your )?(?:e-?mail |subscription |notification )?preferences"
    r"|view (?:this \w+ |it )?in (?:your |a )?(?:web )?browser|no longer wish to receive"
    r"|^yahoo! groups (?:links|sponsor)|your use of yahoo! groups|view this message in context"
    r"|you received this (?:\w+ ){1,2}because|message (?:is|was) automatically generated by"
    r"|no virus found in this|has been (?:scanned|checked) for viruses"
    r"|this e-?mail is a service from"
    r"|\bto (?:\w+ or )?(?:cancel|terminate|end) your subscription to this (?:e-?mail|list|news)"
    r"|(?:mailbox|inbox|address) is not monitored"
    r"|this (?:e-?mail|message) was sent to|all rights reserved|to be removed from (?:this|our)"
    r"|newsletter ab(?:bestellen|melden)|hier (?:\w+ ){0,3}abmelden|sie erhalten diese \S+ weil"
    r"|(?:se|vous) dés(?:abonner|inscrire)|dar[st]e de baja|cancelar (?:la |tu |su )?suscripción"
    r"|cancelar (?:a )?(?:sua )?(?:inscrição|subscrição)|descadastr|disiscriv"
    r"|annulla\w* l['’]iscrizione"
    r"|(?:uitschrijven|afmelden) (?:voor|van) (?:deze|de|onze)|отписаться|退订|取消订阅"
    r"|配信(?:停止|解除)"
)
# In a newsletter, one word is enough.
NEWSLETTER_FOOTER = re.compile(
    r"unsubscri|opt[- ]out|privacy policy|©|abmelden|abbestellen|impressum|désabonn|désinscri"
    r"|de baja|uitschrijven|afmelden|отпис|you (?:are )?receiv\w+ this|all rights reserved"
    r"|(?:don['’]t|not|longer) (?:want|wish) to (?:get|receive)|stop (?:receiving|getting) th"
    r"|keine (?:weiteren )?(?:e-?mails|newsletter)|vous recevez ce|ne (?:souhaitez )?plus recevoir"
    r"|no (?:deseas?|quieres?) (?:recibir|seguir recibiendo)|(?:recibes|has recibido) este correo"
    r"|não (?:deseja|quiser|quer) (?:mais )?receber"
    r"|você (?:está recebendo|recebeu) est[ea] (?:e-|m)"
    r"|non (?:vuoi|desideri) più ricevere|ricevi questa (?:e-?)?mail|ontvangt deze (?:e-?)?mail"
    r"|вы получили это письмо"
)
# What a machine's mail says about itself, above its text as often as below.
NEWSLETTER_NOTE = re.compile(
    r"trouble viewing|view online|not display(?:ing|ed)? (?:correctly|properly)|web version"
    r"|to your (?:address book|safe senders)|forwarded this e-?mail\?|do not reply (?:directly )?to"
    r"|reply to this e-?mail (?:directly|to respond)"
    r"|this is an automat\w+ (?:generated )?(?:message|e-?mail)"
    r"|^invitation from google calendar|^forwarding this invitation could"
    r"|^(?:view|learn more|read more)\b[\w ]{0,20}:? <?http\S++$"
    r"|nicht (?:richtig|korrekt) (?:dargestellt|angezeigt)|im browser (?:an|öffnen)"
    r"|antworten sie nicht auf|ne s['’]affiche pas|version en ligne|ne pas (?:y )?répondre"
    r"|no (?:ves?|puedes? ver) (?:bien |correctamente )?este|no respondas? a este"
    r"|não (?:consegue|conseguir) (?:ver|visualizar)|não responda|non (?:visualizzi|rispondere a)"
    r"|bekijk (?:de webversie|deze \S+ online)|письмо отображается|не отвечайте на"
    r"|无法正常显示|请勿(?:直接)?回复|正しく表示されない|送信専用"
)
# What a gateway or a help desk puts above the text.
BANNER = re.compile(
    r"\W*+(?:(?:caution|warning|attention|notice|external(?: e-?mail| sender)?|achtung|vorsicht"
    r"|atención|precaución|atenção|cuidado|attenzione|let op|внимание|注意|警告)\W++)?"
    r"(?:(?:this (?:e-?mail|message)|diese (?:e-?mail|nachricht)|ce(?:t e-?mail| courriel| message)"
    r"|est[ea] (?:correo|e-?mail|mensa[gj]em?)|quest[ao] (?:e-?mail|messaggio)|deze e-?mail"
    r"|это письмо) (?:\S++ ){0,2}"
    r"(?:originate[ds]|came|comes|sent|is|stammt|kommt|provient|proviene|originó|veio|afkomstig"
    r"|komt|пришло|отправлено) (?:from|von|d\S{1,12}|fuera|van|от|из)\b(?: \S++){0,2} ?"
    r"(?:outside|ext[eé]r|au(?:ß|ss)erhalb|fuera|fora|estern|buiten|внешн)"
    r"|(?:此|本|该)邮件来自.{0,4}外部|このメールは.{0,4}(?:外部|社外)から"
    r"|(?:you don['’]t|some people who received this message don['’]t) often get e-?mail from"
    r"|sie erhalten nicht (?:oft|häufig) e-mails|vous n['’]obtenez pas souvent d"
    r"|no suele recibir correo|(?:please )?(?:type your )?reply above this line"
    r"|external(?: e-?mail| sender| message)?\W*+(?:$|use caution|do not (?:click|open))"
    r"|(?:classification|sensitivity): \w++(?: \w++)?$)"
)
BANNER_ADVICE = re.compile(
    r"(?:not|n['’]t) (?:click|open)|content is safe|recogni[sz]e the sender|klicken sie nicht"
    r"|ne cliquez|no haga clic|não clique|non cliccare|klik niet|не (?:переходите|открывайте)"
)
# Below a signature, one of these is enough.
SMALL_PRINT = re.compile(
    r"registered (?:in|office|charity)|company (?:number|no\b)|regulated by|(?:views|opinions) "
    r"(?:expressed|are)|before (?:you )?print|working hours|privacy (?:policy|notice|statement)"
    r"|wire fraud|(?:book|schedule) (?:a meeting|a call|time) with me|follow us|intended recipient"
    r"|named (?:recipient|addressee)|accepts? no (?:responsibility|liability)"
    r"|this (?:e-?mail|message),? (?:and|or|including) (?:any|all|its) (?:attach|files)"
    r"|sitz der gesellschaft|amtsgericht|datenschutz|avant d['’]imprimer|n['’]imprimez"
    r"|données personnelles|antes de imprimir|(?:datos personales|dados pessoais|dati personali)"
    r"|protección de datos|prima di stampare|aanwezig op|werkdagen:|rechten worden ontleend"
    r"|персональных данных|2016/679"
)
MEETING = re.compile(
    r"microsoft teams(?: meeting$|-besprechung| need help|$)|réunion microsoft teams"
    r"|reunión de microsoft teams|join (?:zoom meeting|with google meet|(?:the )?webex meeting)"
    r"|.{1,60} is inviting you to a scheduled \w++ meeting"
)
DIAL_IN = re.compile(r"join (?:on|the|by|from|with) |click here|dial|local number|meeting options")
