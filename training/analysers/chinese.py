"""Chinese: the words of wordfreq, and those that jieba finds in the posts. Traditional characters are simplified."""

import re
from collections import Counter

import opencc
import rjieba
import wordfreq
from recipes import LISTED_FREQUENCY, OWN_TEXT_SHARE, grades, own_texts

from analysers import Piece
from connote.text.forms import ANYWHERE, LETTER

MOST_WORDS = 60_000
LONGEST_WORD = 4  # characters
HAN = range(0x4E00, 0xA000)
IS_HAN = re.compile("[\u4e00-\u9fff]+").fullmatch
# jieba joins these to the word after them, which would hide both from the rules.
DEGREE = re.compile("(?:很|太|挺|真|最|超|更|好|蛮|较|非常|比较|十分|特别|有点)(.+)")
NEGATION = re.compile("(?:不太|不够|不|没有|没)(.+)")


def _is_shifted(word: str, grade: dict[str, float]) -> bool:
    """Whether it is an opinion word under a shifter, and means no more than that."""
    if (degree := DEGREE.fullmatch(word)) and grade.get(degree[1]) and (word[0] not in "好真" or word not in grade):
        return True
    negation = NEGATION.fullmatch(word)
    return bool(negation) and grade.get(negation[1], 0) > 0 >= grade.get(word, 0)


def pieces(code: str) -> list[Piece]:
    simplified, grade = opencc.OpenCC("t2s").convert, grades(code)
    folds = {chr(point): to for point in HAN if (to := simplified(chr(point))) != chr(point) and IS_HAN(to)}
    folding = str.maketrans(folds)

    frequency: Counter[str] = Counter()
    for word, share in wordfreq.get_frequency_dict(code).items():
        frequency[word.translate(folding)] += share * (1 - OWN_TEXT_SHARE)
    found = Counter(word for text in own_texts(code) for word in rjieba.cut(text.translate(folding)))
    total = found.total()
    frequency.update({word: OWN_TEXT_SHARE * count / total for word, count in found.items() if count > 2})

    common = dict(frequency.most_common(MOST_WORDS))
    common |= {word: max(frequency[word], LISTED_FREQUENCY) for word in grade if word in frequency or len(word) == 2}
    words = [
        Piece(word, ANYWHERE, word, share)
        for word, share in common.items()
        if IS_HAN(word) and len(word) <= LONGEST_WORD and not _is_shifted(word, grade)
    ]
    return words + [Piece(letter, LETTER, to, 0) for letter, to in folds.items()]
