"""The commands and words of mathematical TeX, by what they do."""


def split_words(text: str) -> list[str]:
    return text.split()


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _aliases(table: dict[str, str]) -> dict[str, str]:
    return {spelling: name for name, spellings in table.items() for spelling in spellings.split()}


LETTERS = _commands(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
    " upsilon phi chi psi omega varepsilon vartheta varphi varrho varsigma varpi varkappa Gamma"
    " Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell hbar imath jmath emptyset aleph"
)
ACCENTS = _commands(
    "hat bar tilde check dot ddot breve underline overrightarrow overleftarrow mathring"
)
SPELLINGS = _aliases(
    {
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar",
        r"\tilde": r"\widetilde",
        r"\le": r"\leq \leqslant \leqq",
        r"\ge": r"\geq \geqslant \geqq",
        r"\ne": r"\neq",
        "<": r"\lt",
        ">": r"\gt",
        r"\approx": r"\simeq \approxeq \cong \thickapprox",
        r"\propto": r"\varpropto",
        ":=": r"\coloneqq \triangleq \doteq \coloneq \defeq",
        "=:": r"\eqqcolon",
        r"\to": r"\rightarrow \longrightarrow",
        r"\gets": r"\leftarrow \longleftarrow",
        r"\Rightarrow": r"\implies \Longrightarrow \therefore",
        r"\Leftrightarrow": r"\iff \Longleftrightarrow",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \dotsi \hdots",
        "|": r"\vert \lvert \rvert",
        r"\|": r"\Vert \lVert \rVert \parallel",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\nabla": r"\triangledown \bigtriangledown",
        r"\top": r"\intercal",
        "*": r"\ast \star",
        r"\cdot": r"\cdotp \centerdot",
        r"\quad": r"\qquad \hfill",
        "\\\\": r"\cr \newline",
        r"\emptyset": r"\varnothing",
        r"\setminus": r"\backslash",
        r"\wedge": r"\land",
        r"\vee": r"\lor",
        r"\neg": r"\lnot",
        ":": r"\colon",
        "c": r"\complement",
        r"\Sigma": r"\varSigma",
        r"\Gamma": r"\varGamma",
        r"\Lambda": r"\varLambda",
        r"\Phi": r"\varPhi",
        r"\Theta": r"\varTheta",
    }
)
FONTS = _aliases(
    {
        "bold": r"\mathbf \boldsymbol \bm \pmb \vec \textbf \bold \mathbfit \symbf",
        "upright": r"\mathrm \operatorname \mathsf \mathtt \mathit \mathup",
        "cal": r"\mathcal \mathscr",
        "bb": r"\mathbb \mathds \mathbbm \Bbb",
        "frak": r"\mathfrak",
    }
)
FONT_SWITCHES = _aliases({"bold": r"\bf", "upright": r"\rm \sf \tt \it", "cal": r"\cal"})
TEXT_COMMANDS = _commands(
    "text textrm textit textsf texttt textnormal textup textsc mbox hbox emph intertext"
    " shortintertext textcircled"
)
SIZERS = _commands(
    "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr bigm Bigm"
    " biggm Biggm mleft mright"
)
SPACES = frozenset({" ", "~", "\\ ", r"\,", r"\;", r"\:", r"\!", r"\>", "\\\n", "\\\t", "\\\r"})
SPACES |= _commands("enspace thinspace medspace thickspace space enskip negthinspace")
IGNORED = _commands(
    "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag small"
    " large Large LARGE normalsize footnotesize scriptsize tiny hline strut mathstrut relax"
    " allowbreak qed qedhere blacksquare square Box protect centering boldmath displaybreak"
)
IGNORED_WITH_ARGUMENT = _commands("color phantom vphantom hphantom hspace vspace mspace cline")
TRANSPARENT = _commands(
    "boxed mathop mathrel mathbin mathord mathclap mathllap mathrlap smash cancel bcancel"
    " xcancel lefteqn substack ensuremath"
)
LAYOUTS = frozenset(
    split_words(
        "align aligned alignat alignedat eqnarray equation split multline multlined gather"
        " gathered flalign displaymath math subequations array subarray IEEEeqnarray dmath"
    )
)
MATRICES = frozenset(
    split_words("matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix array")
)

INFIXES = (r"\over", r"\choose")
EQUALS = frozenset({"=", ":=", "=:", r"\equiv"})
ORDERS = frozenset({"<", ">", r"\le", r"\ge"})
RELATIONS = (
    EQUALS
    | ORDERS
    | _commands(
        "ne approx propto sim in notin to gets subset subseteq supset supseteq ll gg succ succeq"
        " prec preceq mapsto perp lesssim gtrsim asymp"
    )
)
IMPLICATIONS = _commands("Rightarrow Leftrightarrow Leftarrow")

FUNCTIONS = _aliases(
    {
        **{name: name for name in split_words("exp sqrt sin cos tan cot sec csc sinh cosh tanh")},
        **{
            name: name
            for name in split_words("erf erfc atan2 det diag rank logit softplus arcsinh")
        },
        "log": "log ln",
        "lg": "lg",
        "arcsin": "arcsin asin",
        "arccos": "arccos acos",
        "arctan": "arctan atan",
        "arctanh": "arctanh artanh atanh",
        "trace": "tr Tr trace Trace",
        "sign": "sign sgn",
        "sigmoid": "sigmoid sigm expit logistic inv_logit",
        "vec": "vec",
        "abs": "abs",
        "log1p": "log1p",
        "expm1": "expm1",
    }
)
EXTREMA = _aliases({"max": "max sup", "min": "min inf", "argmax": "argmax", "argmin": "argmin"})
MOMENTS = _aliases(
    {
        "E": r"\mathbb{E}",
        "var": r"Var var VAR \mathbb{V}",
        "cov": "Cov cov COV",
        "corr": "Corr corr",
        "sd": "SD sd std Std",
    }
)
CONSTANT_WORDS = frozenset({"const", "constant", "Const", "cst", "constants"})
OPERATOR_COMMANDS = _commands(
    "exp log ln lg sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan det max min sup"
    " inf lim arg argmax argmin Pr dim"
)
# Words that authors type as bare letters, longest first so that `argmax` is not `arg`.
BARE_WORDS = sorted(
    split_words(
        "argmax argmin const exp log ln sin cos tan tanh det tr Tr diag Var var Cov cov Corr KL"
        " Pr max min sgn sign erf Beta Gam Gamma Bin Bern Dir Poisson MSE RSS SSE ELBO"
    ),
    key=lambda word: (-len(word), word),
)
CONNECTIVES = frozenset(
    split_words(
        "for if where with and or when otherwise else then so thus hence since because as by"
        " let iff given using i.e. s.t. s.t st all while provided but whereas in"
    )
)
