"""Small projects in several languages, each in any version and with any of several faults."""

from collections.abc import Callable
from dataclasses import dataclass

Files = dict[str, str]

# The first is the bug that is looked for. `broken` does not compile, or cannot be imported.
FAULTS = ["bug", "other bug", "broken", "broken too"]


def pick(fault: str, sound: str, **faulty: str) -> str:
    return faulty.get(fault.replace(" ", "_"), sound)


def notes(marker: str, version: int) -> str:
    """Comments, which move every line number."""
    return f"{marker} notes\n" * version * 3


def python_library(version: int, fault: str) -> str:
    top = pick(fault, "", broken="import taxes_v2\n")
    inside = pick(fault, "", broken_too="    from decimal import Money\n")
    return (
        f"{top}{notes('#', version)}def total(prices):\n{inside}"
        f"    return sum(prices){pick(fault, '', bug=f' + {version + 1}')}\n\n"
        f"def label(name):\n    return name.{pick(fault, 'upper', other_bug='lower')}()\n"
    )


def pytest(version: int, fault: str) -> Files:
    more = "".join(f"def test_extra{n}():\n    pass\n" for n in range(version * 5))
    tests = (
        f"from cart import label, total\n{more}"
        "def test_total(tmp_path):\n    print('writing to', tmp_path, object())\n"
        "    assert total([40, 2]) == 42\n"
        "def test_label():\n    assert label('a') == 'A'\n"
    )
    return {"cart.py": python_library(version, fault), "test_cart.py": tests}


def python_script(version: int, fault: str) -> Files:
    check = (
        f"import time\n{notes('#', version)}print('checking at', time.ctime())\n"
        "from cart import label, total\nassert total([40, 2]) == 42\nassert label('a') == 'A'\n"
    )
    return {"cart.py": python_library(version, fault), "check.py": check}


def rust(version: int, fault: str) -> Files:
    more = "".join(f"#[test] fn handles_error_{n}() {{}}\n" for n in range(version * 40))
    total = pick(fault, "", bug=f" + {version + 1}", broken=" + tax", broken_too=' + "1"')
    library = (
        f"{notes('//', version)}fn unused_{version}() {{}}\n"
        f"pub fn total(prices: &[u32]) -> u32 {{ prices.iter().sum::<u32>(){total} }}\n"
        f"pub fn first(prices: &[u32]) -> u32 {{ prices[{pick(fault, '0', other_bug='5')}] }}\n"
        f"{more}#[test] fn sums() {{ assert_eq!(first(&[40]), 40);\n"
        "assert_eq!(total(&[40, 2]), 42); }\n"
    )
    manifest = (
        f'[package]\nname = "cart"\nversion = "0.{version}.0"\nedition = "2021"\n[workspace]\n'
    )
    return {"Cargo.toml": manifest, "src/lib.rs": library}


def c_program(version: int, body: str) -> Files:
    head = "".join(f"#include <{name}.h>\n" for name in ["assert", "stdio", "stdlib"])
    source = f"{head}{notes('//', version)}int tax(void);\nint main(void) {{\n{body}\n}}\n"
    return {"cart.c": source, "Makefile": "test: cart\n\t./cart\ncart: cart.c\n\tcc -o $@ $<\n"}


def c(version: int, fault: str) -> Files:
    total = pick(fault, "42", bug=str(43 + version), broken="rate", broken_too="tax()")
    body = (
        f'int total = {total}, items = {pick(fault, "2", other_bug="0")}; puts("checking");\n'
        'if (total != 42) { printf("the total is %d\\n", total); return 1; }\n'
        'if (!items) { puts("the cart is empty"); return 1; }'
    )
    return c_program(version, body)


def crash(version: int, fault: str) -> Files:
    wild = f"*(volatile int *){version * 8} = 1;"
    faulty = pick(
        fault, "", bug=wild, other_bug="assert(0 && 1);", broken="x;", broken_too="tax();"
    )
    return c_program(version, f'fputs("checking\\n", stderr); {faulty}')


def node_library(version: int, fault: str) -> str:
    top = pick(fault, "", broken="require('taxes-v2');\n", broken_too="const = 1;\n")
    return (
        f"{top}{notes('//', version)}"
        f"exports.total = (a, b) => a + b{pick(fault, '', bug=f' + {version + 1}')};\n"
        f"exports.label = name => name.{pick(fault, 'toUpperCase', other_bug='upper')}();\n"
    )


def node(version: int, fault: str) -> Files:
    head = "const assert = require('assert'), cart = require('./cart');\n"
    checks = ["assert.strictEqual(cart.total(40, 2), 42);", "assert.equal(cart.label('a'), 'A');"]
    tests = [f"test('{name}', () => {{ {it} }});" for name, it in zip("ab", checks, strict=True)]
    tests += [f"test('extra {n}', () => {{}});" for n in range(version * 30)]
    return {
        "cart.js": node_library(version, fault),
        "check.js": head + "\n".join(checks),
        "cart.test.js": head + "const test = require('node:test');\n" + "\n".join(tests),
    }


@dataclass
class Runner:
    tool: str
    files: Callable[[int, str], Files]
    command: str


RUNNERS = [
    Runner("pytest", pytest, "pytest"),
    Runner("pytest", pytest, "pytest -q --tb=short --color=yes"),
    Runner("pytest", pytest, "pytest -v --tb=no"),
    Runner("python3", python_script, "python3 check.py"),
    Runner("cargo", rust, "RUST_BACKTRACE=0 cargo test --offline"),
    Runner("cargo", rust, "RUST_BACKTRACE=1 cargo test --offline -q"),
    Runner("make", c, "make"),
    Runner("node", node, "node check.js"),
    Runner("node", node, "node --test"),
    Runner("node", node, "node --test --test-reporter=spec"),
    Runner("cc", crash, "cc cart.c && exec ./a.out"),
    Runner("cc", crash, "cc -g -fsanitize=address cart.c && ./a.out"),
    Runner("make", crash, "make -s"),
]
