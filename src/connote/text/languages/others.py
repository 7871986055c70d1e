"""Languages that are recognised and have negation, but no bundled data."""

from connote.text.language import CYRILLIC, Language

_WORDS = {
    "es": ("Spanish", "el y que de la en los las con por una es pero muy yo del mi", "no nunca nada ni sin", "pero"),
    "pt": ("Portuguese", "que de não uma com é eu você mas muito em um meu pra da", "não nao nunca nem sem", "mas"),
    "fr": ("French", "le de la et les je est des une pas c'est que pour du avec il", "pas jamais rien sans", "mais"),
    "it": ("Italian", "il di che la è non per una sono della ma un anche più ho", "non mai niente senza", "ma però"),
    "de": ("German", "der und ich das ist nicht ein zu mit den auf sehr auch", "nicht kein keine nie ohne", "aber"),
    "nl": ("Dutch", "de het een en ik van niet dat op voor maar ook zijn", "niet geen nooit zonder", "maar"),
    "pl": ("Polish", "się nie że jest na z w jak ale czy już mnie bardzo", "nie nigdy bez", "ale"),
    "tr": ("Turkish", "bir ve bu çok için ben ama gibi daha değil", "", "ama"),
    "id": ("Indonesian", "yang dan ini itu aku tidak saya dengan untuk yg", "tidak bukan tak gak", "tapi"),
}
_INTENSIFIERS = {
    "es": "muy tan realmente demasiado súper totalmente",
    "pt": "muito tão realmente super totalmente",
    "fr": "très trop vraiment tellement extrêmement totalement",
    "it": "molto troppo davvero veramente estremamente",
    "de": "sehr wirklich total extrem äußerst",
    "nl": "zeer heel echt ontzettend",
    "pl": "bardzo naprawdę wyjątkowo",
    "tr": "çok gerçekten aşırı",
    "id": "sangat amat terlalu",
}
_ELISIONS = {
    "fr": "l d j m t s c n qu jusqu lorsqu puisqu",
    "it": "l d un all dall dell nell sull quest quell c m t s",
}
OTHERS = [
    Language(
        code,
        name,
        common,
        negators,
        contrasts,
        _INTENSIFIERS[code],
        elisions=_ELISIONS.get(code, ""),
        stemmer=name.lower(),
    )
    for code, (name, common, negators, contrasts) in _WORDS.items()
]
OTHERS.append(
    Language(
        "uk",
        "Ukrainian",
        "і що це як я але з мене ти дуже та до від в не на",
        "не ні без",
        "але",
        "дуже надто вкрай",
        script=CYRILLIC,
    )
)
