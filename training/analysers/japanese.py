"""Japanese, as MeCab cuts it with UniDic. Short kana are told by their neighbours, so common runs are pieces too."""

import re
from collections import Counter
from itertools import islice

import fugashi
import wordfreq
from recipes import LISTED_FREQUENCY, OWN_TEXT_SHARE, grades, group_terms, own_texts, stays_apart

from analysers import Piece
from connote.text.forms import ANYWHERE

MOST_WORDS = 70_000
LONGEST_RUN, FEWEST_RUNS = 4, 2  # in morphemes; times
IS_JAPANESE = re.compile("[\u3005\u3041-\u30fa\u30fc\u4e00-\u9fff]+").fullmatch
IS_HIRAGANA = re.compile("[\u3041-\u3096]+").fullmatch
POTENTIAL = tuple(f"{kana}ル" for kana in "エケゲセテネベメレ")  # how the readings of such verbs end
IS_KATAKANA = re.compile("[\u30a1-\u30fc]+").fullmatch
SLANG = re.compile("([\u30a1-\u30fc]{2,})([いる])").fullmatch  # a katakana stem that inflects, which UniDic may lack
SLANG_FREQUENCY = 1e-5
TO_KATAKANA = {point: point + 0x60 for point in range(0x3041, 0x3097)}
INFLECTIONS = {"い": ("かっ", "く", "けれ"), "る": ("っ", "ら", "り", "れ")}
NEGATIONS = ("ない", "無い", "ず")
# Politeness, tense and linking say nothing of sentiment, and would stand between a word and its negation.
DROPPED = ("です", "ます", "た", "だ", "て", "御")


def _word(morpheme: fugashi.UnidicNode, usual: dict[str, str]) -> str:
    feature = morpheme.feature
    lemma = (feature.lemma or morpheme.surface).partition("-")[0]
    if lemma in NEGATIONS:
        return "ない"
    if feature.pos2 == "接続助詞" and lemma in ("が", "けれど"):
        return "けど"
    if lemma in DROPPED:
        return ""
    if (
        feature.pos1 == "動詞"
        and (feature.formBase or "").endswith(POTENTIAL)
        and not feature.lForm.endswith(POTENTIAL)
    ):
        return feature.orthBase  # "can't use" is a complaint, and "don't use" is not
    return morpheme.surface if feature.pos2 == "固有名詞" or not IS_JAPANESE(lemma) else usual.get(lemma, lemma)


def _usual_spellings(tagger: fugashi.Tagger, code: str) -> dict[str, str]:
    """UniDic's lemmas are learned spellings, such as 迚も for とても."""
    uses: Counter[tuple[str, str]] = Counter()
    for word, share in islice(wordfreq.get_frequency_dict(code).items(), MOST_WORDS):
        for feature in (morpheme.feature for morpheme in tagger(word)):
            is_plain = feature.lemma and feature.formBase == feature.lForm and not IS_HIRAGANA(feature.lemma)
            if is_plain and IS_JAPANESE(feature.orthBase) and (len(feature.orthBase) > 1 or feature.orthBase >= "一"):
                uses[feature.lemma.partition("-")[0], feature.orthBase] += share
    # Two words that sound alike stay apart.
    usual: dict[str, str] = {}
    taken = set(NEGATIONS)
    for (lemma, spelling), _ in uses.most_common():
        if lemma not in usual and spelling not in taken and (len(lemma) > 1 or not IS_KATAKANA(spelling)):
            usual[lemma] = spelling
            taken.add(spelling)
    return usual


def _joined(morphemes: list[tuple[str, str]]) -> tuple[str, str]:
    return "".join(surface for surface, _ in morphemes), " ".join(word for _, word in morphemes if word)


def pieces(code: str) -> list[Piece]:
    tagger = fugashi.Tagger()
    usual = _usual_spellings(tagger, code)

    def analysed(text: str) -> list[tuple[str, str]]:
        return [(morpheme.surface, _word(morpheme, usual)) for morpheme in tagger(text)]

    runs: Counter[tuple[str, str]] = Counter()
    total = 0
    for morphemes in map(analysed, own_texts(code)):
        total += len(morphemes)
        runs.update(morphemes * FEWEST_RUNS)
        for start in range(len(morphemes)):
            for end in range(start + 2, min(start + LONGEST_RUN, len(morphemes)) + 1):
                if IS_HIRAGANA(morphemes[end - 1][0]) and IS_HIRAGANA(morphemes[end - 2][0]):
                    runs[_joined(morphemes[start:end])] += FEWEST_RUNS
    share_of_one = OWN_TEXT_SHARE / total / FEWEST_RUNS
    frequency = Counter(
        {run: count * share_of_one for run, count in runs.items() if count > FEWEST_RUNS or " " not in run[1]}
    )

    in_context = {surface: words for (surface, words), _ in reversed(frequency.most_common())}
    listed = dict(islice(wordfreq.get_frequency_dict(code).items(), MOST_WORDS))
    for word, share in (dict.fromkeys(grades(code), LISTED_FREQUENCY) | listed).items():
        words = in_context[word] if word in in_context else _joined(analysed(word))[1]
        if " " not in words and word in grades(code) and stays_apart(word, words, code):
            words = word
        if " " in words and SLANG(word):
            words, share = word, max(share, SLANG_FREQUENCY)
        frequency[word, words] += share * (1 - OWN_TEXT_SHARE)
    for (form, words), share in list(frequency.items()):  # writers put an adjective's stem in katakana for effect
        if IS_HIRAGANA(form) and form.endswith("い") and len(form) > 2 and grades(code).get(words):
            frequency[form[:-1].translate(TO_KATAKANA) + "い", words] += share
    for (form, words), share in list(frequency.items()):
        if slang := SLANG(form):
            frequency.update({(slang[1] + ending, words): share for ending in INFLECTIONS[slang[2]]})
    frequency.update({(term, term): LISTED_FREQUENCY for term in sorted(group_terms(code))})
    return [Piece(form, ANYWHERE, words, share) for (form, words), share in frequency.items() if IS_JAPANESE(form)]
