"""What programs and plugins may rely on: a dict from each fact to a set of words that may only grow."""

import json
import re
import xml.etree.ElementTree as ElementTree

EXPERIMENTAL = {"communicator.h", "partitioned.h"}
LEFT_OUT = EXPERIMENTAL | {"sycl.h"}  # That one needs SYCL's compiler.


def read(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return {fact: set(words.split()) for fact, _, words in (line.partition(" :: ") for line in lines)}


def write(path, facts):
    lines = (
        f"{fact} :: {' '.join(sorted(words))}" if words else fact for fact, words in sorted(facts.items())
    )
    path.write_text("".join(f"{line}\n" for line in lines))


def broken(released, now):
    """The released facts that no longer hold, and the words that they lost."""
    gone = [fact for fact in released if fact not in now]
    return gone + [
        f"{fact} lost {sorted(lost)}"
        for fact in released
        if fact in now and (lost := released[fact] - now[fact])
    ]


def functions_in(listing):
    """From GCC's -aux-info, less the names of parameters, which a definition's line ends with."""
    for line in listing.splitlines():
        found = re.match(r"/\* \S*include/opreg/.*? \*/ (?:extern|static) (.*?);(?: /\* \((.*?)\))?", line)
        if found and re.search(r"\bopreg_\w+ \(", found[1]):
            head, _, tail = found[1].partition(" (")
            for name in re.findall(r"\w+", found[2] or ""):
                tail = re.sub(rf" ?\b{name}\b", "", tail)
            yield f"function {head} ({tail}"


def types_in(xml):
    """From abidw. A struct with a struct_size may grow, and a field called reserved may be put to use."""
    tree = ElementTree.fromstring(xml)
    by_id = {node.get("id"): node for node in tree.iter() if node.get("id")}

    def fields(node):
        return [
            (each[0].get("name"), int(each.get("layout-offset-in-bits", 0)) // 8, each[0])
            for each in node.findall("data-member")
        ]

    def spell(of):
        node = by_id[of.get("type-id")]
        if node.tag == "pointer-type-def":
            return f"{spell(node)} *"
        if node.tag == "qualified-type-def":
            return f"{spell(node)} const" if node.get("const") else spell(node)
        if node.tag == "array-type-def":
            return spell(node) + "".join(f"[{each.get('length')}]" for each in node)
        if node.tag == "function-type":
            return (
                f"{spell(node.find('return'))} ({', '.join(map(spell, node.findall('parameter[@type-id]')))})"
            )
        if node.get("is-anonymous"):
            return "{" + "; ".join(f"{name}: {spell(field)}" for name, _, field in fields(node)) + "}"
        return node.get("name")

    for node in by_id.values():
        name = node.get("name", "")
        if name.startswith("opreg_") and node.tag == "typedef-decl" and spell(node) != name:
            yield f"type {name} = {spell(node)}"
        elif name.startswith("opreg_") and (members := fields(node)):
            yield from (
                f"field {name}.{each} at {at}: {spell(field)}"
                for each, at, field in members
                if each != "reserved"
            )
            if members[0][0] != "struct_size":
                yield f"size {name} = {int(node.get('size-in-bits')) // 8}"


def constants_in(texts):
    """Macros by name, and numbers and names by value too, but for those that count up with each release."""
    for text in texts:
        code = re.sub(r"//.*", "", text)
        for name, value in re.findall(
            r'(?:#define |^ +|[{,] )(OPREG_[A-Z0-9_]+)(?: = | +)(-?\d+|"[^"]*")(?=[,}\n ])', code, re.M
        ):
            yield f"constant {name}" if re.search("_(END|VERSION)$", name) else f"constant {name} = {value}"
        yield from (f"macro {name}" for name in re.findall(r"#define (OPREG_\w+)[( ](?!-?\d+\n|\")", code))


def of_headers(include, run, folder):
    headers = [
        each
        for each in sorted([*include.glob("opreg/*.h"), *include.glob("opreg/kit/*.h")])
        if each.name not in LEFT_OUT
    ]

    def compile_all(which, *flags):
        (folder / "all.c").write_text("".join(f'#include "{each}"\n' for each in which) + "int probe;\n")
        run("gcc")("-std=c11", "-D_GNU_SOURCE", f"-I{include}", "all.c", *flags)

    compile_all(headers, "-fsyntax-only", "-aux-info", "functions.txt")
    core = [each for each in headers if each.parent.name != "kit"]  # The kit's structs never cross the ABI.
    compile_all(core, "-g", "-fno-eliminate-unused-debug-types", "-shared", "-o", "all.so")
    facts = [
        *functions_in((folder / "functions.txt").read_text()),
        *types_in(run("abidw")("--load-all-types", "all.so").stdout),
    ]
    return {fact: set() for fact in (*facts, *constants_in(each.read_text() for each in headers))}


def of_operations(opreg):
    """What a kernel is built against, and what a call by name relies on."""
    facts = {}
    for op in sorted({each["op"] for each in opreg.json("list", "--device", "cpu")}):
        shown = opreg.json("show", op)
        arguments = [*shown["inputs"], *shown["attributes"], *shown["outputs"]]
        names = (
            each["name"] + ("" if each["default"] is None else f" = {each['default']}") for each in arguments
        )
        words = {f"{name}:{dtype}" for name, dtypes in shown["variables"].items() for dtype in dtypes}
        words |= {f"{each['name']}:{choice}" for each in arguments for choice in each.get("choices", ())}
        facts[f"{op}{shown['signature']} with {', '.join(names)}"] = words
    return facts


def keys_in(value, path=""):
    if isinstance(value, list):
        return {key for each in value for key in keys_in(each, path)}
    if isinstance(value, dict):
        return {
            key for name, each in value.items() for key in {path + name} | keys_in(each, f"{path}{name}.")
        }
    return set()


def of_commands(opreg, declc, plugin_path):
    def flags(text):
        return set(re.findall(r"^  (--?[a-z-]+)", text, re.M))

    commands = re.findall(r"^  ([a-z]+) ", opreg("--help").stdout, re.M)
    facts = {f"flags of opreg {each}": flags(opreg(each, "--help").stdout) for each in commands}
    facts["flags of opreg-declc"] = flags(declc("--help").stdout)
    # A broken plugin, a rule of the settings and a wrong kernel bring out the keys that only they have.
    rule = {"op": "add", "prefer": "reference", "parameters": {"block": 1}}
    (opreg.folder / "s.json").write_text(json.dumps({"version": 1, "kernels": [rule]}))
    (opreg.folder / "empty.so").touch()
    opreg.env.update(
        OPREG_DISABLE="opencl,cuda,hip,webgpu,sycl", OPREG_PLUGIN_PATH=str(plugin_path("awkward"))
    )
    one = ("add", "--dtype", "float32")
    timed = (*one, "--size", "small", "--time", "1")
    for line, env in (
        (("list", *one), {}),
        (("show", "cg"), {}),
        (("explain", *one), {"OPREG_CONFIG": "s.json"}),
        (("run", "add", "1", "2"), {}),
        (("run", "to_csr", "[[1]]"), {}),
        (("check", *one, "--quick", "--device", "awkward"), {}),
        (("check", *one, "--plugin", plugin_path("broken")), {"OPREG_BROKEN_FAULT": "tail"}),
        (("bench", *timed), {}),
        (("tune", *timed, "--dry-run"), {}),
        (("plugins",), {"OPREG_PLUGIN_PATH": "empty.so"}),
        (("doctor",), {"OPREG_PLUGIN_PATH": f"empty.so:{plugin_path('awkward')}"}),
        (("devices",), {}),
        (("source", "dnorm4"), {}),
    ):
        facts.setdefault(f"JSON of opreg {line[0]}", set()).update(
            keys_in(opreg.json(*line, env=env, status=None))
        )
    return facts


def of_symbols(listing):
    """From nm. A symbol keeps its version, and a version that was released gains no symbol."""
    versions = {}
    for name, version in re.findall(r" T (\w+)@@(OPREG_\S+)", listing):
        versions.setdefault(version, []).append(name)
    return {f"{version} has {' '.join(sorted(names))}": set() for version, names in versions.items()}


def of_package(package):
    facts = {"names of opreg": set(package.__all__)}
    for name in package.__all__:
        if isinstance(each := getattr(package, name), type):
            facts[f"names of opreg.{name}"] = {key for key in vars(each) if not key.startswith("_")}
    return facts
