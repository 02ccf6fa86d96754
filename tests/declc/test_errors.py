"""A malformed declaration is reported with its place, its cause and what to do.

In each source, @ marks the character that the error must point at.
"""

import pytest


def op(inputs="x: tensor<T>", attributes="", outputs="out: tensor<T>", clause="", shape="like(x)"):
    """A sound declaration, with some part replaced."""
    return (
        f"acme.f({inputs}; {attributes}) -> ({outputs})\n    T: floating\n    {clause}\n    shape: {shape}\n"
    )


X, SPARSE = "x: tensor<T>", "x: tensor<T>, a: csr<T, I>"

TOKENS = [
    ("@# note\n" + op(), "a comment starts with //"),
    ("@/* note */\n" + op(), "a comment starts with //"),
    (op(attributes="s: string = @'a'"), "a string is in double quotes"),
    (op(attributes="s: string = @“a”"), "curly quotes"),
    (op(attributes="n: int32 = @\N{MINUS SIGN}1"), "long dashes"),
    (op(attributes="n:@\N{NO-BREAK SPACE}int32"), "special spaces"),
    ("@\x1b[0m" + op(), "byte 0x1B is an invisible control character"),
    (op(attributes='s: string = @"a'), "no closing quote"),
    ('acme.f(; s: string = @"a', "no closing quote"),
    (op(attributes=r's: string = @"a\n"'), "a backslash in a string may only stand before"),
    (op(attributes='s: string = "größe", n: @int33'), "did you mean 'int32'?"),
    (op(clause="sample x: 0@...5"), "a range has two dots"),
    ("acme.f(x: tensor<T>) -> (out: tensor<T>) @{", "has no braces"),
    (op(attributes="n: int32 = 5 @% 2"), "'%' has no meaning here"),
    (op(clause="@/// Why."), "other comments start with //"),
    ("acme.f(\n    @/// The input.\n    x: tensor<T>)", "other comments start with //"),
    (op() + "@/// Of nothing.\n", "other comments start with //"),
]

SIGNATURES = [
    ("@" + op().replace("acme.f", "blur"), "call this one acme.blur"),
    ("@" + op().replace("acme.f", "acme." + "f" * 59), "at most 63 characters"),
    ("\n" + op() + "@" + op(), "acme.f is declared already, as acme.f at acme.op:2"),
    (op().replace(".f", ".b_c") + "@" + op().replace(".f", "_b.c"), "declared already, as acme.b_c"),
    ("acme.f@", "expected '(' after the operation's name, but the file ends"),
    ("acme.f(x: tensor<T>@", "expected ')' or ',' after an argument, but the file ends"),
    ("acme.f(x: tensor<T>)\n    @T: floating", "expected '->' and the outputs, not 'T'"),
    ("acme.f(x: tensor<T>) -> @tensor<T>", "expected '(' before the outputs"),
    ("acme.f(x: tensor<T>) -> (out: tensor<T>) @T: all", "expected the end of the line"),
    (op(outputs="@"), "at least one output"),
    (op("x @tensor<T>"), "expected ':' and a type"),
    (op(X + " @y: tensor<T>"), "expected ')' or ','"),
    (op(X + ", @x: tensor<T>"), "two arguments called x"),
    (op("@_x: tensor<T>"), "an argument's name is a letter"),
    (op("@a.b: tensor<T>"), "an argument's name is a letter"),
    (op(attributes="".join(f"a{i}: bool, " for i in range(39)), outputs="@o: tensor<T>"), "at most 40"),
    ("acme.f() -> (out: tensor<@T>)", "no input has the type variable T"),
]

TYPES = [
    (op("x: @tenser<T>"), "did you mean 'tensor'?"),
    (op(X + ", n: @int32"), "attributes come after a ';'"),
    (op("x: @matrix<T>"), "the choices are tensor, csr, coo, ell, hybrid, banded, rows"),
    (op("x: @tensor|csr<T, I>"), "write 'dense' for that of a tensor"),
    (op("x: @dense<T, I>"), "by itself, write 'tensor'"),
    (op("x: dense|rows<T, I>@[]"), "dense or sparse, never either"),
    (op("x: csr|@tensor<T, I>"), "write 'dense' for that of a tensor"),
    (op("x: csr|@csr<T, I>"), "csr is named twice"),
    (op("x: csr<T@>"), "the type variable of the indices"),
    (op("x: csr<T, @int16>"), "starts with a capital letter"),
    (op("x: tensor@"), "expected '<' before the dtype"),
    (op("x: tensor<@flaot32>"), "did you mean 'float32'?"),
    (op("x: tensor<@double>"), "the choices are bool, int8,"),
    (op("x: tensor<@floating>"), "use a type variable with the clause 'T: floating'"),
    (op("x: tensor<T>[@3]"), "expected ']' to make a list"),
    (op("x: tensor<T@>= 0"), "put a space between '>' and '='"),
    (op(attributes="a: scalar<T@>= 0"), "put a space between '>' and '='"),
    (op(", ".join(f"{v}: tensor<{v}>" for v in "ABCD") + ", x: tensor<@T>"), "at most 4 type variables"),
    (op(attributes="w: @tensor<T>"), "tensors are inputs, which come before the ';'"),
    (op(attributes="s: @strnig"), "did you mean 'string'?"),
    (op(attributes="s: @double"), "the choices are bool, int32, int64, float16, float32, float64,"),
    (op(attributes="s: @dtype[]"), "'dtype[]' is no type of attribute"),
    (op(attributes="d: dtype?", outputs="out: tensor<@d>"), "write 'd or T'"),
    (op(outputs="out: tensor<widen @T>"), "expected '('"),
    (op(outputs="out: tensor<T>@?"), "an output is never optional"),
    (op(X + ", y: tensor<@U>"), "add a clause such as 'U: floating'"),
    (op(X + ", a: csr<T, @I>"), "add a clause such as 'I: index'"),
    (op(SPARSE, clause="@I: integer"), "int32 or int64"),
]

DEFAULTS = [
    (op(attributes="n: int32? @= 1"), "optional or has a default, not both"),
    (op(X + ", ys: tensor<T>[] = @0"), "make it optional with '?'"),
    (op(X + ", y: tensor<int32> = @1.5"), "a whole number that fits in int32"),
    (op(X + ", y: tensor<uint8> = @256"), "a whole number that fits in uint8"),
    (op(X + ", y: tensor<uint64> = @-1"), "a whole number that fits in uint64"),
    (op(X + ", y: tensor<int8> = @-129"), "a whole number that fits in int8"),
    (op(X + ", y: tensor<bool> = @2"), "expected true or false"),
    (op(attributes="n: int32 = @1.5"), "must be a whole number"),
    (op(attributes="n: int32 = @2147483648"), "does not fit in int32"),
    (op(attributes="n: int64 = @9223372036854775808"), "does not fit in 64 bits"),
    (op(attributes="e: float64 = @1e999"), "does not fit in 64 bits"),
    (op(attributes="e: float32 = @1e39"), "does not fit in float32"),
    (op(attributes="e: float16 = @70000"), "does not fit in float16"),
    (op(attributes="e: float64 = 1@,5"), "write a decimal point, not a comma"),
    (op(attributes="b: bool = @True"), "expected true or false"),
    (op(attributes="s: string = @none"), "a string in double quotes"),
    (op(attributes="l: layout = @nchw"), "did you mean 'NCHW'?"),
    (op(attributes="k: int64[] = @1"), "expected '[' to start a list"),
    (op(attributes="k: int64[] = [1 @2]"), "expected ',' or ']'"),
    (op(attributes="@k: int64[] = all"), "'valid k: axes(x)'"),
    (op(attributes="m: int64 = @n, n: int64"), "no argument 'n' before this place"),
]

CLAUSES = [
    (op(clause="@shap: like(x)"), "did you mean 'shape'?"),
    (op(clause="@returns: x"), "the choices are shape, valid, require,"),
    (op(clause="@[1]"), "expected a clause"),
    (op(clause="@T: int32"), "given twice"),
    (op().replace("floating", "@flaoting"), "did you mean 'floating'?"),
    (op().replace(": floating", "@:"), "expected a dtype, such as float32"),
    (op().replace("floating", "floating@,"), "expected a dtype, such as float32"),
    (op(attributes="axis: int32", clause="valid @axsi: axis(x)"), "did you mean 'axis'?"),
    (op(clause="valid @x: 0 .. 1"), "check x with 'require'"),
    (op(attributes="n: int32", clause="valid n: 0 .. 1\nvalid @n: 0 .. 2"), "a 'valid' clause already"),
    (op(attributes="n: int64", clause="valid n: @axis(x)"), "axis(...) is for an int32"),
    (op(X + ", y: tensor<T>?", "n: int32", clause="valid n: axis(@y)"), "not optional"),
    (op(attributes="n: int32", clause="valid n: @2 .. 1"), "put its lower end first"),
    (op(attributes="e: float64", clause="valid e: 0@,5 .. 1"), "write a decimal point"),
    (op(attributes="n: int32", clause="valid n: 0 @- 1"), "expected '..'"),
    (op(attributes="n: int32 = @0", clause="valid n: 1 .. inf"), "breaks its 'valid' clause"),
    (op(attributes="k: int64[] = @[1, 0]", clause="valid k: 1 .. inf"), "breaks its 'valid' clause"),
    (op(attributes='s: string = @"c"', clause='valid s: "a" "b"'), "breaks its 'valid' clause"),
    (op(attributes="d: dtype = @int8", clause="valid d: floating"), "breaks its 'valid' clause"),
    (op(attributes="l: layout = @NCL", clause="valid l: NCHW NHWC"), "breaks its 'valid' clause"),
    (op(attributes="n: int32", clause="sample @n: 0 .. 1"), "give an attribute a 'valid' clause"),
    (op(clause="sample @x: definite"), "'definite' is for one sparse matrix"),
    (op(clause="tolerance @out: any"), "only an output after the first"),
    (op(clause="sample @x: 0 .. inf"), "an infinite range"),
    (op(clause="sample x: 0 .. 1\nsample @x: 0 .. 2"), "a 'sample' clause already"),
    (op(clause="inplace: @out"), "only a dense input"),
    (op(clause="tolerance: @-1"), "0 or more"),
    (op(clause="tolerance: 1@,5"), "write a decimal point"),
    (op(clause="tolerance: 1 of @size"), "expected 'magnitude'"),
    (op(clause="tolerance: 1\n@tolerance: 2"), "a tolerance already"),
    (op(clause="tolerance complex: 1\n@tolerance complex: 2"), "a tolerance already"),
    (op(clause="@tolerance complex: 0"), "must be above 0"),
    (op(clause="flops: 1\n@flops: 2"), "this 'flops' clause already"),
    (op(clause="@flops complex: 2"), "needs a plain 'flops' clause"),
    (op(clause="flops @size(x)"), "expected ':' or 'complex:'"),
    (op(clause="flops: @size(x) > 0"), "where a number is wanted"),
    (op(clause="flops: stored(@x)"), "stored takes a sparse input"),
    (op(attributes="n: int32", clause="key: @n"), "an input or a dtype attribute"),
    (op(clause="key: x\n@key: x"), "a key already"),
    (op(clause="case: x = [@M]"), "a whole number or a lower-case name"),
    (op(clause="case: x = [@1.5]"), "a whole number up to"),
    (op(clause="case: x = [n], @x = [n]"), "each input and attribute once"),
    (op(clause="case: x = @[" + "1, " * 17 + "]"), "at most 16 axes"),
    (op(SPARSE, clause="case: x = [n], a = @[n]"), "a sparse tensor has two sizes"),
    (op(X + ", y: tensor<T>", clause="@case: x = [n]"), "no shape for y"),
    (op(X + ", ys: tensor<T>[]", clause="case: ys = @[n]"), "around the shapes of a list"),
]

SHAPES = [
    ("acme.f(x: tensor<int8>) -> (@out: tensor<int8>)", "add a clause such as 'shape: like(x)'"),
    (op(shape="as @acme.f(x)"), "cannot borrow its own rule"),
    (op(shape="@lik(x)"), "did you mean 'like'?"),
    (op(shape="@Broadcast(x)"), "did you mean 'broadcast'?"),
    (op(shape="like(@input)"), "no argument 'input' before this place; the choices are x, out"),
    (op(shape="like(@out)"), "a rule's arguments are inputs and attributes"),
    (op(shape="@like()"), "like takes one input"),
    (op("x: tensor<T>?", shape="@like(x)"), "not optional"),
    (op(attributes="n: int32", shape="@broadcast(x, n)"), "broadcast takes dense inputs"),
    (op(shape="@reduce(x)"), "reduce takes a dense input, its axis or axes, and a bool"),
    (op(attributes="n: int32, k: bool", shape="@reduce(x, n, k)"), "'valid n: axis(x)' above it"),
    (op(shape="@acme.rule(x)"), "has no dot"),
    (op(shape="@1"), "a rule, such as like(x), or sizes in brackets"),
    (op(shape="[" + "1, " * 16 + "@1]"), "at most 16 axes"),
    (op(outputs="out: tensor<T>[]", shape="@[1]"), "need a rule written in C"),
    (op(SPARSE, outputs="out: csr<T, I>", shape="@[1]"), "a sparse tensor has two sizes"),
    (op(clause="shape @x: [1]"), "x is not an output"),
    (op(clause="shape out: [1]").replace("shape:", "shape@:"), "out has a shape already"),
    (
        op(shape="mine(x)") + op(shape="@mine(x, x)").replace(".f", ".g"),
        "other kinds of arguments at acme.op:4",
    ),
]

EXPRESSIONS = [
    (op(attributes="n: int32, b: bool, s: string", clause=f"require: {text}"), words)
    for text, words in [
        ('@n "m"', "compare it with something"),
        ('@b + 1 > 0 "m"', "this is a condition, where a number is wanted"),
        ('n @= 1 "m"', "write '==' to compare"),
        ('0 < n @< 5 "m"', "join conditions with 'and'"),
        ('b @&& b "m"', "write 'and'"),
        ('b @|| b "m"', "write 'or'"),
        ('@!b "m"', "write 'not'"),
        ('@x > 0 "m"', "use it with rank, size, dim, count or given"),
        ('@rnak(x) > 0 "m"', "did you mean 'rank'?"),
        ('@len(x) > 0 "m"', "the choices are rank, size, dim, count,"),
        ('rank(@n) > 0 "m"', "rank takes a tensor"),
        ('rank(@out) > 0 "m"', "not outputs"),
        ('dim(x@) > 0 "m"', "expected ',' and an axis"),
        ('count(@s) > 0 "m"', "count takes a list"),
        ('given(@x) "m"', "always given"),
        ('min(n@) > 0 "m"', "a second number"),
        ('(n > 0 @"m"', "expected ')' to close the bracket"),
        ('n > @"m"', "expected a number, an attribute or a function"),
        ("n > 0 @positive", "the message, in double quotes"),
        ("(" * 401 + "@" + "(" * 5000, "write a rule in C"),
    ]
]

MALFORMED = TOKENS + SIGNATURES + TYPES + DEFAULTS + CLAUSES + SHAPES + EXPRESSIONS


def test_the_declaration_that_the_cases_spoil_is_sound(declare):
    assert declare(op()).stderr == ""


@pytest.mark.parametrize(("marked", "words"), MALFORMED, ids=[words for _, words in MALFORMED])
def test_an_error_names_its_place_and_cause_and_nothing_is_written(declare, generated, marked, words):
    before, after = marked.split("@")
    line, column = before.count("\n") + 1, len(before.split("\n")[-1]) + 1
    done = declare(before + after, status=1)
    message = done.stderr.split("\n")[0]
    assert message.startswith(f"acme.op:{line}:{column}: error: "), done.stderr
    assert words in message
    assert done.stdout == ""
    assert generated() == {}


def test_an_error_shows_its_line_with_a_caret_that_follows_tabs_and_accents(declare):
    shown = declare('acme.f(;\n\ts: string = "é",\tn: int33)', status=1).stderr.split("\n")
    assert shown[1:] == ['  \ts: string = "é",\tn: int33)', "  \t                \t   ^", ""]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_counted_whatever_ends_them(declare, ending):
    assert declare(op(clause="oops").replace("\n", ending), status=1).stderr.startswith("acme.op:3:5: ")
