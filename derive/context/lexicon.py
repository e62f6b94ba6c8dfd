"""Prose as a list of tagged words, in any of the languages that `properties` lists."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from derive.context.properties import PROPERTIES

# The little words that tie a property to its owner, or open a situation. Spelled like cues.
_GRAMMAR = {
    "is": "is denotes ist est es является — – 是 为 は が を",
    "are": "are be denote being remain sind sont son являются 均为 都是 均是",
    "let": "let suppose assume assuming take sei seien soit soient sea sean seja sejam considere"
    " suponha пусть 设 令 假设",
    "filler": "a an the two three some both also still now strictly square finite common"
    " integrable square-integrable pair-of success dimensional column mutually jointly"
    " statistically stochastically invertible nonzero non-zero assumed-to taken-to eine ein einen"
    " der die das zwei un une le la les des deux una el los las dos 一个 两个 相互 互相 的 也 都"
    " 均 互いに な で である とする",
    "and": "and und et y e и 和 与 及 と",
    "not": "not no never without neither nor cannot don't doesn't aren't isn't needn't whether may"
    " might would could fail-to fails-to drop* relax* violat* unless nicht kein* ohne pas sans sin"
    " не без нет 不 非 未 没有 是否 ない ではない でない ではなく とは限らない",
    "of": "of from between to on auf sur на by von de du del entre от 于",
    "entries": "entries components elements coordinates einträge komponenten composantes"
    " componentes компоненты элементы",
    "columns": "columns spalten colonnes columnas столбцы",
    "pairwise": "pairwise paarweise deux-à-deux dos-a-dos попарно 两两 対ごとに",
    "conditionally": "conditionally conditional bedingt* conditionnellement condicionalmente"
    " условно 条件 条件付き",
    "linearly": "linearly linear linéairement linealmente линейно 线性 線形",
    "given": "given conditional-on conditioned-on conditionally-on gegeben sachant dado dada"
    " при-условии 给定",
    "sample": "sample* observation* data datapoints points trials draws features errors"
    " measurements examples tosses flips stichprobe* beobachtung* échantillon* muestra*"
    " observaciones выборк* наблюдени* 样本 观测 標本",
    "they": "they them these sie ils elles ellos ellas они 它们",
    "if": "if when whenever iff provided wenn falls si lorsque cuando se quando se-e-somente-se"
    " если когда 若 如果 当 ならば とき",
    "case": "case for-example for-instance eg for-simplicity for-now for-the-moment first-take"
    " first-suppose first-assume first-consider spezialfall zum-beispiel cas par-exemple caso"
    " por-ejemplo случа* например 例如 特别地 情况 例えば 場合",
    "in general": "in-general for-general more-generally general-case otherwise instead"
    " from-now-on conversely im-allgemeinen en-général en-general в-общем-случае 一般地 否则"
    " 一般に",
    "where": "where here with mit avec con using since because in-which wobei où donde где здесь"
    " 其中 这里 式中 ここで ただし",
    "for": "for für pour para для при 对于",
    "under": "under at over in",
    "then": "then dann alors entonces então то тогда 则 那么",
    "so": "so hence thus therefore consequently accordingly gives give giving yields yield get"
    " obtain obtains it-follows implies becomes become equivalently solving substituting"
    " rearranging differentiating rewrit* simplif* show shows prove proves see conclude we-have"
    " we-find finally somit daher folgt ergibt gilt erhalten donc ainsi obtient donne portanto"
    " luego así obtiene obtenemos следовательно получаем получим отсюда поэтому 从而 所以 因此"
    " 于是 可得 得到 故 即 したがって よって se-tiene se-obtiene se-cumple se-sigue se-verifica"
    " logo assim obtemos temos",
    "but": "but while whereas although which aber mais pero но 但",
    "that": "that dass que что",
    "define": "denote-by we-denote define* defina defining call called write we-use we-take we-set"
    " we-choose we-model we-keep we-agree we-ask we-simply-take posit posits pretend* as-if"
    " as-though always-means of-the-form heißt heißen definier* défini* defini* определим называ*"
    " обозначим 定义 记 称 定義",
    "solve": "solve find such-that subject-to so-that for-which under-which those-with those-whose"
    " satisfying condition conditions constraint constraints hypothesis null require requires"
    " requiring impose imposing equate equating set setting root-of roots-of found-from must-hold"
    " fixed-point* test-of löse* bedingung* résoudre tel-que telle-que tal-que resolver найти"
    " найдите приравнива* 满足 求解 约束",
    "error": "false wrong mistake* fallac* incorrect* erroneous* tempting absurd counterexample"
    " slip common-error frequent-error find-the-error spot-the-error not-true to-the-contrary"
    " if-we-could classmate* exam-script* falsch häufiger-fehler faux erreur-fréquente falso"
    " error-frecuente error-común неверно ошибочн* 错误的 誤り",
    "choice": "which-of-these one-of-these which-of-the-following true-or-false",
    "contradiction": "contradiction widerspruch contradicción contradição противоречи* 矛盾",
    "hedge": "approximately roughly first-order second-order leading-order up-to-a up-to-an"
    " up-to-const* absorb* renam* modulo mod floating dropped dropping ignoring neglecting"
    " omitting unnormali* improper summation-convention in-distribution as-laws in-units"
    " näherungsweise approximativement aproximadamente приблизительно 近似 忽略 省略",
    "any": "any all every each arbitrary beliebig* jede jedes jeder alle tout tous toute toutes"
    " quelconque* cualquier cualesquiera todo toda todos todas любых любой любого любые всех"
    " произвольн* 任意 任何 任意の",
    "example": "example exercise problem question beispiel aufgabe übung exemple exercice ejemplo"
    " ejercicio exemplo exercício пример задача упражнение 例 例题 例題 习题 练习 問題",
    "theorem": "theorem lemma proposition corollary definition remark satz théorème lemme teorema"
    " теорема лемма 定理 引理",
    "proof": "proof solution answer beweis lösung preuve démonstration demostración solución"
    " доказательство решение 证明 証明 解 解答",
    "has": "has have having follows follow hat haben tiene tienen имеет имеют suit sigue 服从 具有",
    "distribution": "distribution distributed law interval verteilt verteilung intervall loi"
    " distribución intervalo распределени* 分布 dem",
    "density": "density pdf dichte densité densidad densidade плотност* 密度",
    "standard": "standard standardnormal* estándar стандартн* 标准",
    "normal": "normal normally gaussian normalverteilt* normale gaussienne нормальн* 正态 高斯"
    " 正規",
    "exponential": "exponential exponentially exponentialverteilt* exponentielle exponencial"
    " показательн* 指数",
    "poisson": "poisson poissonverteilt* пуассон* 泊松",
    "bernoulli": "bernoulli бернулли 伯努利",
    "binomial": "binomial binomially binomialverteilt* binomiale биномиальн* 二项",
    "beta": "beta",
    "gamma": "gamma",
    "uniform": "uniform uniformly gleichverteilt* uniforme равномерн* 均匀",
    "mean": "mean expectation expected-value erwartungswert mittelwert moyenne espérance media"
    " средним 均值 期望 平均",
    "variance": "variance varianz varianza дисперси* 方差 分散",
    "deviation": "standard-deviation standardabweichung écart-type desviación-típica 标准差",
    "rate": "rate taux tasa интенсивност*",
    "shape": "shape",
    "scale": "scale échelle escala",
    "parameter": "parameter parameters probability paramètre* parámetro* параметр* 参数",
    "word": "false-positive* false-negative* false-discover* false-alarm* mean-square* in-fact"
    " in-particular in-total in-all in-other-words in-practice at-last vector-space*"
    " independent-variable* dependent-variable* real-part natural-log* natural-parameter*"
    " in-any-case in-this-case in-that-case in-our-case as-a-function-of not-only not-hard"
    " not-difficult",
}
_CJK = "\u3040-\u30ff\u4e00-\u9fff"
_PIECES = re.compile(
    rf"§\d+§|[{_CJK}]+|\d+(?:\.\d+)?(?!\w)|[^\W_{_CJK}]+(?:['’]t\b)?|[,;:，、；：?？()（）—–]|~~"
)
_DOTTED = re.compile(
    r"\b(?i:i\. ?i\. ?d|u\.i\.v|н\.о\.р|e\.g|i\.e|w\.r\.t|s\.t)\b(?:\.(?!\s+[A-Z][a-z]* [a-z]))?"
)
_PUNCTUATION = {mark: marks[0] for marks in (",，、", ";:；：()（）", "?？") for mark in marks}
_LONGEST_PHRASE, _SHORTEST_STEM, _LONGEST_CJK = 4, 3, 6

_TAGS = {cue: tag for tag, cues in _GRAMMAR.items() for cue in cues.split()}
_TAGS |= {cue: row.name for row in PROPERTIES.values() for cue in row.cues.split()}
_PHRASE_OPENERS = frozenset(cue.split("-")[0] for cue in _TAGS if "-" in cue) | {"non"}


class Word(NamedTuple):
    """`tag` is a property, a part of the grammar, "formula", punctuation, or else "word"."""

    tag: str
    text: str  # of a formula, the place of its block
    is_display: bool = False


def without_dots(text: str) -> str:
    """`text` without the dots of its abbreviations, which end no sentence."""
    return _DOTTED.sub(lambda match: re.sub("[. ]", "", match[0]), text)


def tagged(text: str) -> list[Word]:
    """The words of lower-case `text`, in which `§n§` stands for a formula."""
    pieces, words, place = _PIECES.findall(text), [], 0
    while place < len(pieces):
        piece = pieces[place]
        if piece in _PHRASE_OPENERS and (
            phrase := _phrase(pieces[place : place + _LONGEST_PHRASE])
        ):
            words.append(phrase)
            place += phrase.text.count("-")
        else:
            words += _words(piece)
        place += 1
    return words


def _phrase(pieces: list[str]) -> Word | None:
    for count in range(len(pieces), 1, -1):
        if tag := _tag(text := "-".join(pieces[:count])):
            return Word(tag, text)
    return Word("not", "non") if pieces[0] == "non" else None


@lru_cache(maxsize=1 << 14)
def _words(piece: str) -> tuple[Word, ...]:
    if piece[0] == "§":
        return (Word("formula", piece[1:-1]),)
    if not "\u3040" <= piece[0] <= "\u9fff":
        return (Word(_PUNCTUATION.get(piece) or _tag(piece.replace("’", "'")) or "word", piece),)
    # These scripts have no spaces, so the longest cue at each place is the word.
    words, start = [], 0
    while start < len(piece):
        cues = (piece[start : start + length] for length in range(_LONGEST_CJK, 0, -1))
        text = next((cue for cue in cues if cue in _TAGS), piece[start])
        words.append(Word(_TAGS.get(text, "word"), text))
        start += len(text)
    return tuple(words)


def _tag(text: str) -> str | None:
    if text in _TAGS:
        return _TAGS[text]
    shortest = max(_SHORTEST_STEM, text.rfind("-") + 2)
    stems = (text[:length] + "*" for length in range(len(text), shortest - 1, -1))
    return next((_TAGS[stem] for stem in stems if stem in _TAGS), None)
