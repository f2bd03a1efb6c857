from adapters import aider_files
from tests.support.agent_calls import request_in


def chosen(tmp_path, files, **fields):
    request = request_in(tmp_path, files, **fields)
    return [
        [str(f.relative_to(request.root)) for f in part] for part in aider_files.choose(request)
    ]


def test_only_the_projects_own_text_is_editable(tmp_path):
    names = ["a.py", "tests/test_a.py", "build/b.py", "env/pyvenv.cfg", "prod.env", "uv.lock"]
    files = dict.fromkeys(names, "") | {".gitignore": "build/\n", "logo.png": "\0"}
    fields = {"protected": ["tests/test_a.py"], "unreadable": ["prod.env"], "prompt": "test_a"}
    assert chosen(tmp_path, files, **fields) == [["a.py"], ["tests/test_a.py"]]


def test_in_a_large_project_what_the_failing_test_imports_comes_first(tmp_path):
    files = {f"m{n}.py": "#" * 9000 for n in range(100)}
    files |= {"src/shop/pricing.py": "#" * 9000, "test_x.py": "from shop import pricing"}
    editable, _ = chosen(tmp_path, files, protected=["test_x.py"], prompt="FAILED test_x.py")
    assert (editable[0], len(editable)) == ("src/shop/pricing.py", 22)
