"""The properties that words can give to a symbol: their cues, and what they ask of a model.

Cues are in English, German, French, Spanish, Russian, Chinese and Japanese. A cue that ends in `*`
is a stem, and a hyphen in one also stands for a space.
"""

from __future__ import annotations

from typing import NamedTuple

from derive.context import domains
from derive.context.domains import Domain
from derive.context.kinds import Kind


class Property(NamedTuple):
    """`domain` and `kind` are those of its owner, and `equation` is TeX in its owners `a` and `b`.

    A noun says what a symbol is, which lasts until the symbol is described again. Any other
    property is a restriction, and ends with its situation.
    """

    name: str
    cues: str
    domain: Domain | None = None
    kind: Kind | None = None
    equation: str = ""
    is_noun: bool = False


def _noun(name: str, cues: str, kind: Kind | None = None, domain: Domain | None = None) -> Property:
    return Property(name, cues, domain, kind, is_noun=True)


_MATRIX = Kind.MATRIX
_ROWS = (
    _noun("matrix", "matrix matrices matrizen matrice matriz матриц* 矩阵 方阵 行列", _MATRIX),
    _noun("vector", "vector* vektor* vecteur* вектор* 向量 ベクトル", Kind.COLUMN),
    _noun(
        "scalar",
        "scalar* number numbers skalar* zahl zahlen scalaire* nombre* escalar* número* скаляр*"
        " число числа 标量 スカラー",
        Kind.SCALAR,
    ),
    _noun(
        "covariance",
        "covariance-matri* precision-matri* correlation-matri* kovarianzmatri*"
        " matrice-de-covariance matriz-de-covarianza* ковариационн* 协方差矩阵 共分散行列",
        _MATRIX, domains.DEFINITE,
    ),
    _noun(
        "variable",
        "variable variables variablen event events ereignis* événement* suceso* величин* событи*"
        " function functions distributions 变量 事件 変数 事象",
    ),
    _noun(
        "constant",
        "constant constants fixed deterministic non-random nonrandom design konstant* constante*"
        " констант* постоянн* 常数 常量 定数",
    ),
    Property(
        "random",
        "random drawn-at-random zufällig* zufalls* aléatoire* aleatori* случайн* 随机 確率変数",
    ),
    Property(
        "complex", "complex complex-valued komplex* complexe* complej* комплексн* 复数 複素",
    ),
    Property(
        "imaginary",
        "imaginary-unit imaginäre-einheit unité-imaginaire unidad-imaginaria мнимая-единица"
        " 虚数单位 虚数単位",
    ),
    Property(
        "real", "real real-valued reell* réel* reales вещественн* действительн* 实数 実数",
        domains.REAL,
    ),
    Property(
        "integer",
        "integer integers integer-valued ganze* ganzzahlig* entier* entero* цел* 整数",
        domains.INTEGER,
    ),
    Property(
        "natural", "natural natürliche* naturel* naturales натуральн* 自然数", domains.COUNT
    ),
    Property("discrete", "discrete diskret* discret* discrèt* дискретн* 离散 離散"),
    Property(
        "positive", "positive positiv* positif* положительн* 正数 正实数 为正 正の",
        domains.POSITIVE,
    ),
    Property(
        "non-negative",
        "non-negative nonnegative nichtnegativ* no-negativ* неотрицательн* 非负 非負",
        domains.POSITIVE,
    ),
    Property(
        "negative", "negative negativ* négati* отрицательн* 负数 为负 負の", domains.NEGATIVE
    ),
    Property(
        "non-positive",
        "non-positive nonpositive nichtpositiv* no-positiv* неположительн* 非正",
        domains.NEGATIVE,
    ),
    Property(
        "binary",
        "binary indicator-variable* dummy-variable* binär* binaire* binari* бинарн* двоичн* 二值"
        " 示性变量 指示变量 二値",
        domains.BINARY,
    ),
    Property("one-hot", "one-hot one-of-k 1-of-k 独热 ワンホット", domains.ONE_HOT),
    Property(
        "sums to one",
        "probability-vector* row-stochastic transition-matri* sum-to-one sums-to-one"
        " wahrscheinlichkeitsvektor* vecteur-de-probabilité* vector-de-probabilidad*"
        " вектор-вероятностей 概率向量 確率ベクトル",
        domains.SIMPLEX,
    ),
    Property(
        "symmetric", "symmetric symmetrisch* symétrique* simétric* симметричн* 对称 対称",
        Domain("symmetric"), _MATRIX,
    ),
    Property(
        "skew-symmetric",
        "skew-symmetric antisymmetric anti-symmetric schiefsymmetrisch* antisymétrique*"
        " antisimétric* кососимметричн* 反对称 反対称 歪対称",
        Domain("skew"), _MATRIX,
    ),
    Property(
        "definite",
        "positive-definite positive-semidefinite positive-semi-definite psd spd positiv-definit*"
        " définie-positive définies-positives definida-positiva definidas-positivas"
        " положительно-определ* 正定 半正定 正定値",
        domains.DEFINITE, _MATRIX,
    ),
    Property(
        "diagonal", "diagonal diagonal* диагональн* 对角 対角", Domain("diagonal"), _MATRIX
    ),
    Property(
        "orthogonal",
        "orthogonal* orthonormal* orthogonaux ortogonal* ortonormal* ортогональн*"
        " ортонормированн* 正交 直交",
        Domain("orthogonal"), _MATRIX,
    ),
    Property(
        "orthonormal columns", "with-orthonormal-columns has-orthonormal-columns",
        Domain("orthonormal"), _MATRIX,
    ),
    Property(
        "idempotent", "idempotent* идемпотентн* 幂等 冪等 べき等", Domain("idempotent"), _MATRIX
    ),
    Property(
        "projection",
        "orthogonal-projection orthogonal-projector hat-matrix orthogonalprojektion"
        " projecteur-orthogonal proyección-ortogonal ортопроектор* 正交投影 直交射影",
        Domain("projection"), _MATRIX,
    ),
    Property(
        "perpendicular",
        "perpendicular* perpendiculaire* senkrecht перпендикулярн* 垂直",
        equation=r"\langle a, b \rangle = 0",
    ),
    Property(
        "centred",
        "centred centered zero-mean has-zero-mean have-zero-mean with-zero-mean"
        " zentriert* centré* centrad* центрированн*"
        " 零均值 平均ゼロ",
        equation=r"\mathbb{E}[a] = 0",
    ),
    Property(
        "disjoint",
        "disjoint* mutually-exclusive disjunkt* disjunt* несовместн* непересекающ* 互斥 互不相容"
        " 排反",
    ),
    Property(
        "independent",
        "independent independently independence unabhängig* indépendan* independien*"
        " independencia независим* 独立",
    ),
    Property(
        "i.i.d.",
        "iid independent-and-identically independently-and-identically independent-identically"
        " random-sample uiv нор 独立同分布 独立同一分布",
    ),
    Property(
        "uncorrelated",
        "uncorrelated unkorreliert* décorrélé* non-corrélé* incorrelad* некоррелированн* 不相关"
        " 無相関",
    ),
    Property(
        "dependent",
        "dependent correlated abhängig* korreliert* dépendant* corrélé* dependiente*"
        " correlacionad* зависим* коррелированн* 相关 従属",
    ),
    Property(
        "Markov chain",
        "markov-chain* markov-process* markov-property markow-kette markov-kette chaîne-de-markov"
        " cadena-de-markov цепь-маркова цепи-маркова марковск* 马尔可夫链 马尔科夫链 マルコフ連鎖",
    ),
    Property(
        "function of",
        "function-of functions-of depends-on depend-on funktion-von fonction-de función-de"
        " функция-от функции-от зависит-от 依赖于",
    ),
    Property(
        "increasing", "increasing wachsend* croissant* creciente* возрастающ* 递增 単調増加"
    ),
    Property(
        "arbitrary",
        "general any-other allgemein* générale* 一般",
    ),
    Property(
        "commuting", "commute commutes commuting kommutier* commutent conmutan коммутир* 可交换"
    ),
)  # fmt: skip

PROPERTIES = {row.name: row for row in _ROWS}
INDEPENDENCES = frozenset({"independent", "i.i.d.", "uncorrelated", "Markov chain"})
