"""Every format, and the words without which its reader is not even imported.

The order is that of precedence: what lies within one tool's run is hidden from the readers below.
"""

from importlib import import_module

from orchestrator.gate.readers.base import Reader

CUES = {
    "ctest.Ctest": ("Test project ",),
    "maven.Maven": ("Tests run: ", "[INFO] BUILD ", "Failed to execute goal"),
    "pytest.Pytest": (
        "%]",
        "==== ",
        " passed",
        " failed",
        "ed in ",
        " ran in ",
        "conftest '",
        "INTERNALERROR>",
    ),
    "vitest.Vitest": (" RUN  v", " Test Files  ", "Startup Error"),
    "jest.Jest": ("Test Suites: ", "No tests found", "● "),
    "go_json.GoJson": ('"Action":"',),
    "go.Go": ("\nok  \t", "\nFAIL\t", "\n?   \t", "\t\tcoverage: ", "--- FAIL: ", "--- PASS: "),
    "nextest.Nextest": (" Summary [",),
    "cargo.Cargo": ("\nrunning ", "\ntest result: "),
    "unittest.Unittest": ("\nRan ", ") ... ", "SystemCheckError: "),
    "doctest.Doctest": ("\n***Test Failed*** ", "\nTest passed."),
    "node.Node": ("\N{INFORMATION SOURCE} tests ",),
    "node.NodeDots": ("\nFailed tests:\n",),
    "bun.Bun": ("bun test v",),
    "deno.Deno": (" passed | ", " steps) | ", " step) | "),
    "playwright.Playwright": (" tests using ", " test using "),
    "gtest.Gtest": ("[==========] ",),
    "jasmine.Jasmine": (" spec, ", " specs, ", "No specs found"),
    "uvu.Uvu": ("\n  Total: ",),
    "ava.Ava": ("  ✘ [fail]: ", "  ─\n"),
    "mocha.Mocha": (" passing (", "Exception during run", "  ✔ ", "  ✓ ", "\n    1) "),
    "behave.Behave": (" scenario passed, ", " scenarios passed, "),
    "junit_console.JunitConsole": ("Test run finished",),
    "junit4.Junit4": ("JUnit version 4", ",  Failures: "),
    "rspec.Rspec": (" to load)\n",),
    "minitest.Minitest": (" assertions, ", "# Running:"),
    "phpunit.Phpunit": ("PHPUnit ", "Assertions: ", " assertion", "PHP "),
    "prove.Prove": ("\nFiles=", "Bailout called"),
    "bats.Bats": (" test, ", " tests, "),
    "tap.Tap": ("\n1..", "TAP version"),
    "rustc.Rustc": ("\nerror: ",),
    "ruff.Ruff": (".py:", ".pyi:", "\nFound ", "All checks passed!"),
    "compiler.Compiler": (" error:", "Success: no issues"),
    "eslint.Eslint": ("\n✖ ", " problem", "\nstandard: "),
    "biome.Biome": ("\nChecked ",),
    "rubocop.Rubocop": (" inspected, ", ": C: ", ": W: ", ": E: ", ": F: "),
    "shellcheck.Shellcheck": (" SC", " [SC"),
    "tsc.Tsc": ("error TS",),
    "pyright.Pyright": (" warning",),
    "findings.Findings": (".go:", "ould reformat", "be reformatted", "[warn] ", "\nDiff in "),
    "plain.Plain": ("\nok", " failed", "FAIL", "PASS", "\nnot ok", "ailed: "),
    "make.Make": ("' is up to date.",),
    "dots.Dots": ("\n\0\n", "Fatal Python error", "\n.", " -m unittest", " -m pytest"),
}
XML_CUE = "<testsuite"
JSON_CUES = (
    '"numFailedTests"',
    '"stats": {',
    '[{"filePath"',
    '"noqa_row"',
    '"full_description"',
    '"severity": "',
)


def reader_for(name: str) -> type[Reader]:
    module, _, attribute = name.partition(".")
    reader: type[Reader] = getattr(import_module(f"{__package__}.{module}"), attribute)
    return reader
