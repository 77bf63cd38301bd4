"""Classes of words that tell what a sentence does, in English, Spanish, French and German."""

_CLASSES = {
    "self": "i my me mine yo mi mis je moi mon ich mein meine mir mich",
    "we": "we our us nosotros nuestro nuestra nous notre wir unser unsere uns",
    "you": "you your yours tú usted ustedes te os vous votre du dich dir ihr euch",
    "request": """please pls need needs needed must should required request ask want like
        favor necesito quiero quisiera gustaría alguien podría plaît besoin faut bitte muss""",
    "plan": """will ll going plan plans propose suggest decided agreed approved scheduled
        recommend proposal decision propongo vamos sugiero allons werden wird""",
    "time": """monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight
        january february march april june july august september october november december jan
        feb apr aug sept oct nov dec week weekend month noon deadline due pm morning afternoon
        lunes martes miércoles jueves viernes sábado domingo hoy mañana semana lundi mardi
        mercredi jeudi vendredi samedi dimanche demain semaine montag dienstag mittwoch
        donnerstag freitag samstag sonntag heute morgen woche""",
    "courtesy": """thanks thank thx appreciate appreciated sorry apologies apologize hope hoping
        regards cheers luck welcome glad congratulations hesitate wishes gracias agradezco
        agradecería saludo saludos espero perdón disculpas merci désolé danke dank""",
    "closer": "let know questions feel free contact call advance forward helps antemano",
    "hedge": "maybe perhaps probably guess think seems might suppose creo quizás peut vielleicht",
    "trouble": """problem issue error fails failed bug wrong cannot unable broken unfortunately
        problema fallo problème erreur fehler leider""",
    "negation": "not no never t nothing nunca pas nicht kein keine",
    "pointer": """it this that these those they them he she there such esto eso ello ça cela
        das dies""",
    "link_back": """but and so also however or then anyway otherwise because plus besides
        though thus therefore again pero y además entonces mais donc aber und""",
    "verdict": "yes yeah yep nope ok okay right sure indeed agree exactly true oh ah well sí oui",
    "asking": "what how why when where who which anyone anybody cómo qué cuál comment wie warum",
    "question_mark": "? ？ ¿",
    "exclamation_mark": "! ！",
    "comma": ", ，",
    "bracket": "( ) [ ]",
    "quotation_mark": '" “ ” `',
    "symbol": "= { } < > _ / \\ | * # @ +",
    "money": "$ € £ %",
    "link": "<link>",
}

CUES = tuple(_CLASSES)
# The number of each token's class; 0 is for all other tokens.
CUE_OF = {
    token: number for number, tokens in enumerate(_CLASSES.values(), 1) for token in tokens.split()
}
