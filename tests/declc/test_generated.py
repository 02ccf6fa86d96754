"""Generated code builds without a warning, has the documented types, and means what was declared."""

import re
import shutil
from pathlib import Path

import pytest

EVERY_KIND = (Path(__file__).parent / "every_kind.op").read_text(encoding="utf-8")

LANGUAGES = [
    "c",
    pytest.param("c++", marks=pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")),
]

# From the tables of docs/declarations.md.
LISTS = [f"opreg_{item}_list" for item in ("int64", "bool", "int32", "int64", "float32", "float64", "string")]
NUMBERS = ["bool", "int32_t", "int64_t", "opreg_float16", "float", "double", "opreg_scalar"]
NAMED = ["opreg_dtype", "opreg_layout", "opreg_device", "const char *"]
IN, OUT, SPARSE = "const opreg_tensor *", "opreg_tensor *", "const opreg_sparse *"
KERNEL_TYPES = {
    "inputs": [
        *(IN, IN, IN, IN, SPARSE, SPARSE, "opreg_tensor_list", "opreg_tensor_list", "opreg_sparse_list"),
        *(OUT, "opreg_sparse *", "opreg_tensor_list *", "opreg_sparse_list *"),
    ],
    "required": [*NUMBERS, *NAMED, *LISTS, OUT],
    "optional": [IN, *(f"const {t} *" for t in NUMBERS), *NAMED, *(f"const {t} *" for t in LISTS), OUT],
    "defaults": [IN, *NUMBERS, *NAMED, *LISTS, OUT],
    "computed": [
        IN,
        "int64_t",
        "double",
        "opreg_float16",
        "opreg_dtype",
        LISTS[0],
        "int32_t",
        "bool",
        OUT,
        OUT,
    ],
    "nothing": [OUT],
}

AWKWARD = [
    *("log", "kernel", "ctx", "args", "exp", "errno", "stdin", "assert", "NULL", "NAN", "I", "EOF", "linux"),
    *("int", "double", "default", "return", "static", "restrict", "bool", "class", "new", "this", "and"),
    *("template", "operator", "opreg_arg", "int32_t", "x_", "shape", "valid", "case", "tensor", "rank"),
]


def registration(name, types):
    parameters = ", ".join(["opreg_context *", *types])
    return (
        f"opreg_status kernel_{name}({parameters});\n"
        f'opreg_kernel row_{name} = OPREG_KERNEL(acme_{name}, "cpu", OPREG_FLOAT32, kernel_{name});\n'
    )


@pytest.fixture
def check_syntax(cc, tmp_path):
    def run(text, **options):
        (tmp_path / "user.txt").write_text('#include "acme.h"\n#include "acme_rules.h"\n' + text)
        return cc("-fsyntax-only", *options.pop("flags", ()), "user.txt", **options)

    return run


@pytest.fixture
def evaluate(cc, program, tmp_path):
    """Gives the C expressions, among the generated schemas, that are not true."""

    def run(claims, prelude=""):
        body = "".join(f'    if (!({claim}))\n        puts("{i}");\n' for i, claim in enumerate(claims))
        (tmp_path / "main.c").write_text(
            f'#include "acme.c"\n{prelude}\nint main(void) {{\n{body}}}\n', "utf-8"
        )
        cc("main.c", "-o", "main", "-lm")
        return [claims[int(i)] for i in program(tmp_path / "main")().stdout.split()]

    return run


def test_the_schemas_of_every_kind_compile(declare, cc, tmp_path):
    declare(EVERY_KIND)
    cc("-O2", "-Wmissing-prototypes", "-c", "acme.c")
    assert (tmp_path / "acme.o").exists()


@pytest.mark.parametrize("language", LANGUAGES)
def test_kernels_have_the_documented_types(declare, check_syntax, language):
    declare(EVERY_KIND)
    text = "".join(registration(name, types) for name, types in KERNEL_TYPES.items())
    assert check_syntax(text, language=language).stderr == ""


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "types",
    [
        [IN, "int64_t", "double", OUT],
        [IN, "int32_t", "float", OUT],
        [IN, "double", "int32_t", OUT],
        [OUT, "int32_t", "double", OUT],
        [IN, "int32_t", OUT],
        [IN, "int32_t", "double", OUT, OUT],
    ],
    ids=["wider", "narrower", "swapped", "input not const", "too few", "too many"],
)
def test_a_kernel_of_another_signature_is_an_error_and_no_mere_warning(
    declare, check_syntax, language, types
):
    declare("acme.f(x: tensor<int8>; n: int32, e: float64) -> (out: tensor<int8>)\nshape: like(x)")
    check_syntax(registration("f", [IN, "int32_t", "double", OUT]), language=language)
    done = check_syntax(registration("f", types), language=language, flags=["-w"], status=1)
    assert re.search("_Generic|generic association|static_cast", done.stderr)


@pytest.mark.parametrize("language", LANGUAGES)
def test_names_that_c_keeps_for_itself_may_name_operations_and_arguments(declare, cc, check_syntax, language):
    attributes = ", ".join(f"{name}: int32" for name in AWKWARD)
    text = (
        f"acme.f(x: tensor<int8>; {attributes}) -> (out: tensor<int8>)\nshape: [{', '.join(AWKWARD[:16])}]\n"
    )
    text += "".join(f"{name}() -> ({name}: tensor<int8>)\nshape: {name}_rule()\n" for name in AWKWARD)
    declare(text, "--builtin")
    cc("-fsyntax-only", "acme.c")
    use = "#include <assert.h>\n#include <errno.h>\nopreg_status k(opreg_context *, opreg_tensor *);\n"
    rows = ", ".join(
        f'OPREG_KERNEL({name}, "cpu", OPREG_INT8, k)' for name in ("log", "kernel", "int", "assert")
    )
    assert check_syntax(f"{use}opreg_kernel rows[] = {{{rows}}};\n", language=language).stderr == ""


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_schemas_prototype_declares_a_kernel_whatever_its_arguments_are_called(
    declare, check_syntax, generated, language
):
    attributes = ", ".join(f"{name}: int32" for name in [*AWKWARD, "int_"])
    declare(f"{EVERY_KIND}\nacme.f(x: tensor<int8>; {attributes}) -> (out: tensor<int8>)\nshape: like(x)")
    prototypes = re.findall(r'\.prototype = "(.*)",', generated()["acme.c"].decode())
    assert prototypes[-1].startswith("const opreg_tensor *x, int32_t log, int32_t kernel, int32_t ctx_, ")
    text = "#include <errno.h>\n" + "".join(
        registration(name, [prototype]).replace("opreg_context *", "opreg_context *ctx")
        for name, prototype in zip([*KERNEL_TYPES, "f"], prototypes, strict=True)
    )
    assert check_syntax(text, language=language).stderr == ""


def test_texts_longer_than_a_c_string_literal_are_kept_whole(declare, evaluate):
    declare("/// é\n" * 2000 + f'acme.f() -> (out: tensor<int8>)\nrequire: 1 < 2 "{"m" * 5000}"\nshape: []')
    assert evaluate(["strlen(schema_0.doc) == 5999", 'strcmp(schema_0.doc + 5994, "é\\né") == 0']) == []


def test_defaults_and_texts_reach_the_schema_exactly(declare, evaluate):
    declare(next(block for block in EVERY_KIND.split("\n\n") if "acme.defaults" in block))
    prelude = """
#define AS(i) schema_0.params[i]->default_value.as
#define ITEM(type, i, j) ((type const *)AS(i).list.items)[j]
#define SAME(a, b) (strcmp(a, b) == 0)"""
    claims = [
        "AS(1).integer == 1 && schema_0.params[1]->default_value.tag == OPREG_TAG_BOOL",
        "AS(2).integer == INT32_MIN && AS(3).integer == INT64_MIN",
        "AS(4).real == 0.5 && AS(5).real == -INFINITY && AS(6).real == 1e-5",
        "AS(7).integer == 3 && schema_0.params[7]->default_value.tag == OPREG_TAG_INT",
        "AS(8).integer == OPREG_BFLOAT16 && AS(9).integer == OPREG_NHWC",
        r'SAME(AS(10).pointer, "cpu") && SAME(AS(11).pointer, "né?\?!")',
        "AS(12).list.count == 0 && AS(13).list.count == 2 && ITEM(bool, 13, 0) && !ITEM(bool, 13, 1)",
        "ITEM(int64_t, 14, 0) == 1 && ITEM(int64_t, 15, 0) == 9007199254740993 && ITEM(int64_t, 15, 1) == -1",
        "isnan(ITEM(double, 16, 0)) && ITEM(double, 16, 1) == 2 && ITEM(double, 17, 0) == 0.25",
        'SAME(ITEM(const char *, 18, 0), "a") && SAME(ITEM(const char *, 18, 1), "")',
        r'SAME(schema_0.doc, "Defaults, of Größe?\?/\nA line that ends in a backslash \\")',
        "schema_0.input_count == 1 && schema_0.attribute_count == 18 && schema_0.output_count == 1",
        'schema_0.case_count == 1 && SAME(schema_0.cases[0], "[n]") && !schema_0.cases[1]',
        r'SAME(schema_0.cases[3], "n+1") && SAME(schema_0.cases[11], "\"a b\"")',
    ]
    assert evaluate(claims, prelude) == []


def test_expressions_have_the_usual_precedence_and_are_nan_without_a_value(declare, evaluate):
    # x has the shape [2, 3, 5], n is 7, and y and m are left out.
    numbers = {
        "1 + 2 * n": "15",
        "n - 2 - 1": "4",
        "n / 2 / 2": "1.75",
        "-(n - 9) * -2": "-4",
        "dim(x, -1) * 10 + dim(x, 0)": "52",
        "size(x) + rank(x)": "33",
        "floor(n / 2) * 10 + ceil(n / 2)": "34",
        "min(n, 2) * max(n, sqrt(81))": "18",
    }
    undefined = ["dim(x, 3)", "dim(x, -4)", "dim(x, 0.5)", "rank(y)", "size(y)", "dim(y, 0)", "m + 1"]
    conditions = {
        "n == 7 or n == 1 and n == 2": True,
        "not n == 7 or n >= 7": True,
        "not (n < 7 or n <= 7)": False,
        "n != 8 and not given(y) and not given(m)": True,
        "m != 1 or m == 1 or m < 1 or m >= 1": False,
    }
    head = (
        "acme.f{}(x: tensor<int8>, y: tensor<int8>?; n: int32, m: int32?{}) -> (o: tensor<int8>)\nshape: []\n"
    )
    defaults = "".join(f", e{i}: float64 = {text}" for i, text in enumerate([*numbers, *undefined]))
    declare(
        head.format("", defaults)
        + "".join(head.format(i, "") + f'require: {text} "no"\n' for i, text in enumerate(conditions))
    )
    prelude = """
static opreg_status fail(opreg_context *ctx, opreg_status status, const char *message) {
    return ctx && strcmp(message, "no") == 0 ? status : OPREG_FAILED;
}
static const opreg_host host = {.fail = fail};
static opreg_context context = {.host = &host};
static opreg_tensor x = {.rank = 3, .shape = {2, 3, 5}}, o;
static const opreg_arg given[] = {{&x}, {NULL}, {.int32 = 7}, {NULL}, {&o}};
#define VALUE(i) schema_0.params[4 + (i)]->compute(given)"""
    claims = [f"VALUE({i}) == {value}" for i, value in enumerate(numbers.values())]
    claims += [f"isnan(VALUE({len(numbers) + i}))" for i in range(len(undefined))]
    claims += [
        f"schema_{i + 1}.infer(&context, given) == {'OPREG_OK' if holds else 'OPREG_INVALID_ARGUMENT'}"
        for i, holds in enumerate(conditions.values())
    ]
    assert evaluate(claims, prelude) == []


@pytest.mark.parametrize(
    ("arguments", "clause", "key"),
    [
        ("i: tensor<int64>, x: tensor<T>", "T: all", 1),
        ("i: tensor<int64>, x: tensor<T>", "T: all\nkey: i", 0),
        ("i: tensor<int64>?, j: tensor<int32>; d: dtype", "", 1),
        ("; n: int32, d: dtype", "", 1),
        ("; n: int32", "", 1),
    ],
)
def test_the_key_is_chosen_as_documented(declare, evaluate, arguments, clause, key):
    declare(f"acme.f({arguments}) -> (out: tensor<int8>)\n{clause}\nshape: []")
    assert evaluate([f"schema_0.dtype_param == {key}"]) == []


def test_a_signature_depends_on_kinds_and_order_alone(declare, generated):
    def signature(arguments, dtypes="floating"):
        declare(f"acme.f({arguments}) -> (out: tensor<T>)\nT: {dtypes}\nshape: []")
        return re.search(rb"sizeof\(opreg_signature\), 0, UINT64_C\((\w+)\)", generated()["acme.h"])[1]

    usual = signature("x: tensor<T>; n: int32 = 1, e: float64")
    assert signature("y: tensor<T>; m: int32 = 2, f: float64 = 0", "all") == usual
    others = [
        "x: tensor<T>; n: int64 = 1, e: float64",
        "x: tensor<T>; e: float64, n: int32 = 1",
        "x: tensor<T>; n: int32?, e: float64",
        "x: tensor<T>; n: int32 = rank(x), e: float64",
        "x: tensor<T>[]; n: int32 = 1, e: float64",
        "x: tensor<T>?; n: int32 = 1, e: float64",
    ]
    assert len({usual, *map(signature, others)}) == len(others) + 1

    # Plugins that are built already hold this number: 64-bit FNV-1a of the name and the kinds.
    expected = 0xCBF29CE484222325
    for byte in b"acme.f(tensor<T0>; int32, float64) -> (tensor<T0>)":
        expected = (expected ^ byte) * 0x100000001B3 % 2**64
    assert int(usual, 16) == expected
