import random

import pytest

from orchestrator.write.answer import read_answer

PY = "def add(a, b):\n    return a + b\n"
WRONG = "def add(a, b):\n    return a - b\n"
JS = "function add(a, b) {\n  return a + b;\n}\n\nmodule.exports = { add };\n"
C = "#include <stdio.h>\n\nint add(int a, int b) {\n    return a + b;\n}\n"
SH = "#!/bin/sh\necho $(($1 + $2))\n"
CODE = {"calc.py": PY, "src/calc.js": JS, "calc.c": C, "calc.sh": SH}
LANGUAGE = {"calc.py": "python", "src/calc.js": "javascript", "calc.c": "c", "calc.sh": "bash"}


def fenced(code, info="python"):
    return f"```{info}\n{code}```\n"


@pytest.mark.parametrize("path", CODE)
@pytest.mark.parametrize(
    "shape",
    [
        "{code}",
        "```{language}\n{code}```",
        "```\n{code}```",
        "~~~{language}\n{code}~~~",
        "````{language} title=x\n{code}````",
        "Sure! Here it is:\n\n```{language}\n{code}```\n\nThis adds them. Hope it helps!",
        "Sure:\n```{language}\n{code}```",
        "Here it is: ```{language}\n{code}```",
        "```{language}\n{code}",
        "{code}```\n",
        "```{language}\n{bare}```",
        "Here is the code:\n\n{code}\nThis adds `a` and `b`:\n- first this\n- then that\n",
        "/some/where/{path}:\n\n{code}```",
        "**{path}**\n{code}",
        "Certainly!\n{code}\nLet me know if you need more.",
        "<think>\nPerhaps\n```{language}\ndraft = 1\n```\n</think>\n{code}",
        "Let me see\n```{language}\ndraft = 1\n```\n</think>\n\n```{language}\n{code}```",
        "Thinking...\nhm\n...done thinking.\n\n{code}",
        "\ufeff\x1b[?25l\x1b[?25h```{language}\n{code}``` [end of text]\n",
        "```{language}\n{code}```\nOutput:\n```text\n{long}```",
        "```console\n$ make install\n{long}```\nThen:\n```{language}\n{code}```",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrappings(path, shape, newline):
    code = CODE[path]
    fields = {"bare": code.rstrip(), "language": LANGUAGE[path], "long": "5\n" * 99}
    reply = shape.format(code=code, path=path, **fields)
    assert read_answer(reply.replace("\n", newline), path).code == code


@pytest.mark.parametrize(
    "reply",
    [
        fenced(PY) + "Use it:\n" + fenced("from calc import add\n\n" + "print(add(1, 2))\n" * 9),
        fenced(PY) + "Use it:\n" + fenced("print(add(1, 2))  # gives three, of course\n" * 9),
        fenced(PY) + "Tests:\n" + fenced("def test_add():\n" + "    assert add(1, 2) == 3\n" * 9),
        fenced(PY) + "The key line:\n" + fenced("    return a + b\n"),
        fenced("pip install pytest && pytest -q tests/test_calc.py\n", "bash") + fenced(PY, ""),
        "It was:\n" + fenced(WRONG + "    # which subtracts\n") + "Corrected:\n" + fenced(PY),
        "**main.py**\n" + fenced("def main():\n    pass\n") + "**calc.py**\n" + fenced(PY),
        "1. Save this:\n   ```python\n   def add(a, b):\n       return a + b\n   ```\n2. Run it",
    ],
)
def test_the_file_among_several_blocks(reply):
    assert read_answer(reply, "calc.py").code == PY


def test_a_file_in_parts_is_joined():
    parts = ["import math\n", "def root(a):\n    return math.sqrt(a)\n", PY]
    assert read_answer("Next:\n".join(map(fenced, parts)), "calc.py").code == "\n".join(parts)


@pytest.mark.parametrize(
    "code",
    [
        'def add(a, b):\n    """Adds.\n\n    ```\n    add(1, 2)\n    ```\n    """\n',
        f'"""Adds.\n\nUse it like this:\n```python\nadd(1, 2)\n```\n"""\n{PY}',
        f'"""Adds.\n\n```\nadd(1, 2)\n```\n"""\n{PY}',
        'FENCE = "```"\nEND = "</think>"\n',
        "BLOCKED: int = 3\n",
    ],
)
def test_code_that_looks_like_wrapping_stays(code):
    assert read_answer(code, "calc.py") == (code, "")
    assert read_answer(f"Here you go:\n{fenced(code)}Enjoy!", "calc.py").code == code


def test_a_document_keeps_its_own_blocks():
    page = "# Calc\n\nRun it:\n\n```\ncalc 1 2\n```\n\nThat is all.\n"
    for reply in (page, f"Here:\n{fenced(page, 'markdown')}"):
        assert read_answer(reply, "README.md").code == page


@pytest.mark.parametrize("path", CODE)
@pytest.mark.parametrize(
    "reply",
    ["", "```\n```", "I cannot help with that.", "<think>\nx = 1", "BLOCKED: the test is wrong"],
)
def test_no_code(reply, path):
    assert read_answer(reply, path).code == ""


def test_any_mix_of_pieces_gives_only_the_answers_own_lines():
    pieces = ["```", "```python", "~~~", "Sure!", "<think>", "</think>", "", '"""', "x = 1", "  y"]
    chance = random.Random(6)
    for _ in range(1000):
        lines = chance.choices(pieces, k=chance.randrange(12))
        code = read_answer("\n".join(lines), chance.choice([*CODE, "a.md"])).code
        assert set(code.split()) <= set(" ".join(lines).split())
