"""Generated make and cargo projects, in a tree that is built. Usage: trees.py INSTALLED"""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import race
from clones import git

COMMITS = 128
MODULES = 12
SEEDS = 3
MAKEFILE = """CFLAGS = -O2 -MMD
app: $(patsubst %.c,%.o,$(wildcard *.c))
\tcc -o $@ $^
-include $(wildcard *.d)
"""
Files = dict[str, str]
# A module's number, how often it has changed, and what its function gives.
Module = Callable[[int, int, int], Files]


def c_module(number: int, edits: int, value: int) -> Files:
    work = "int f{0}_{1}(int x) {{ for (int i = 0; i < x; i++) x ^= i * {1}; return x + {2}; }}\n"
    text = "".join(work.format(number, place, edits) for place in range(150))
    return {f"m{number}.c": f"{text}\n\n\nint value{number}(void) {{ return {value}; }}\n"}


def c_project() -> Files:
    declared = "".join(f"int value{number}(void);\n" for number in range(MODULES))
    total = " + ".join(f"value{number}()" for number in range(MODULES))
    main = f"{declared}int main(void) {{ return {total}; }}\n"
    return {"Makefile": MAKEFILE, "main.c": main, ".gitignore": "*.o\n*.d\napp\n"}


def crate(number: int, edits: int, value: int) -> Files:
    work = "pub fn f{0}(x: &[u32]) -> u32 {{ x.iter().map(|it| it ^ {0}).sum::<u32>() + {1} }}\n"
    text = "".join(work.format(place, edits) for place in range(150))
    return {
        f"m{number}/Cargo.toml": f"[package]\nname = 'm{number}'\nedition = '2021'\n",
        f"m{number}/src/lib.rs": f"{text}\n\n\npub const VALUE: u32 = {value};\n",
    }


def cargo_project() -> Files:
    needs = "".join(f"m{number} = {{ path = 'm{number}' }}\n" for number in range(MODULES))
    total = " + ".join(f"m{number}::VALUE" for number in range(MODULES))
    return {
        "Cargo.toml": f"[package]\nname = 'app'\nedition = '2021'\n[dependencies]\n{needs}",
        "src/lib.rs": f"#[test]\nfn total() {{ assert_eq!({total}, 0) }}\n",
        ".gitignore": "target\nCargo.lock\n",
    }


def generate(repository: Path, files: Files, module: Module, rng: random.Random) -> None:
    """Each commit edits one module, and one of them also changes what its module gives."""
    git(repository.parent, "init", "-q", repository.name)
    culprit, edits, values = rng.randint(1, COMMITS), [0] * MODULES, [0] * MODULES
    for number in range(MODULES):
        files |= module(number, 0, 0)
    for commit in range(COMMITS + 1):
        if commit > 0:
            number = rng.randrange(MODULES)
            values[number] += commit == culprit
            edits[number] += commit != culprit
            files = module(number, edits[number], values[number])
        for name, text in files.items():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            (repository / name).write_text(text)
        git(repository, "add", ".")
        author = ["-c", "user.name=firstbad", "-c", "user.email=firstbad@example.invalid"]
        git(repository, *author, "commit", "-qm", f"Change {commit}")


def main() -> None:
    race.print_head()
    ratios = []
    for name, project, module, test in [
        ("make", c_project, c_module, "make -j2 && ./app"),
        ("cargo", cargo_project, crate, "cargo test --offline --lib"),
    ]:
        for seed in range(SEEDS):
            with tempfile.TemporaryDirectory() as folder:
                repository = Path(folder, "repo")
                generate(repository, project(), module, random.Random(seed))
                good = git(repository, "rev-parse", f"HEAD~{COMMITS}").strip()
                row, ratio = race.run(race.Race(f"{name}, seed {seed}", repository, good, test))
                print(row)
                ratios.append(ratio)
    race.print_mean(ratios)


if __name__ == "__main__":
    main()
