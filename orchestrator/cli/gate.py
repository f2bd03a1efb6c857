"""`untilgreen gate`."""

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from rich.text import Text

from orchestrator import process
from orchestrator.agents.call import total
from orchestrator.cli import options
from orchestrator.findings import Finding, Kind
from orchestrator.gate.feedback import describe
from orchestrator.gate.plan import plan_gate
from orchestrator.gate.verdict import Verdict
from orchestrator.git import Repo
from orchestrator.outcomes import EXIT_CODES, CannotProceed, Outcome
from orchestrator.report.terminal import Screen
from orchestrator.secrets import Secrets, each_text
from orchestrator.settings_sources import load_settings
from orchestrator.standalone_gate import branch_check, gate_in_checkout
from orchestrator.text import one_line, printable
from orchestrator.units import counted, duration, some

EXAMPLES = """\
examples:
  untilgreen gate --full                 every stage, as a run confirms its result
  untilgreen gate --repeat 10            is the gate deterministic?
  untilgreen gate --base origin/main     in CI: does this branch pass the check that main has?"""

RED = EXIT_CODES[Outcome.CEILING]  # 1 is kept for faults in untilgreen itself


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="run the full gate's stages too")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="compare N runs of it")
    parser.add_argument("--base", metavar="REF", help="hold the changes since REF to the guard")
    options.add_json(parser)
    options.add_options(parser, "gate", options.GATE)


def main(args: argparse.Namespace) -> int:
    if args.repeat < 1 or (args.repeat > 1 and args.base):
        raise CannotProceed("--repeat needs 1 or more, and cannot go with --base.", "Correct it.")
    repo = Repo.find(Path.cwd())
    flags, secrets = options.flags_of(args), Secrets(os.environ, [repo.root, repo.cwd])
    process.supervise()
    findings: list[Finding] = []
    if args.base:
        verdict, findings = branch_check(repo, args.base, flags, secrets)
        verdicts = [verdict]
    else:
        settings = load_settings(repo, flags)
        plan = plan_gate(repo, settings)
        if plan.detected:
            Screen(stderr=True).print(one_line(f"Gate: {plan}", 600), soft_wrap=True)
        stages = plan.stages if args.full or not plan.fast else plan.fast
        with tempfile.TemporaryDirectory(prefix="untilgreen-") as folder:
            gate = gate_in_checkout(repo, settings, stages, Path(folder), secrets)
            if args.repeat > 1:  # Go would repeat its first pass from its cache
                gate.env = {**gate.env, "GOFLAGS": f"{gate.env.get('GOFLAGS', '')} -count=1"}
            verdicts = [gate.run() for _ in range(args.repeat)]
    shown = next((verdict for verdict in verdicts if not verdict.green), verdicts[0])
    unsteady = _unsteady(verdicts)
    code = _exit_code(shown, unsteady, findings)
    if args.json:
        more = {"green": not code, "findings": [vars(finding) for finding in findings]}
        if args.repeat > 1:
            more |= {"runs": args.repeat, "deterministic": not unsteady, "flaky": list(unsteady)}
        print(json.dumps(each_text(_result(shown) | more, secrets.mask)))
    else:
        lines = [*_stage_lines(shown), *((f"Guard: {found}", "yellow") for found in findings)]
        lines.append(
            (_conclusion(shown, code, unsteady, args.repeat), "bold red" if code else "bold green")
        )
        texts = (Text(printable(secrets.mask(text)), style) for text, style in lines)
        Screen().print(Text("\n").join(texts), soft_wrap=True)
    return code


def _unsteady(verdicts: list[Verdict]) -> dict[str, int]:
    """What failed in some runs but not all, and how often."""
    red = (set(one.failing_names) or {one.last.name} for one in verdicts if not one.green)
    counts = Counter(name for names in red for name in names)
    return {name: count for name, count in sorted(counts.items()) if count < len(verdicts)}


def _exit_code(verdict: Verdict, unsteady: dict[str, int], findings: list[Finding]) -> int:
    if unsteady:
        return EXIT_CODES[Outcome.FLAKY]
    if verdict.last.is_unusable:
        return EXIT_CODES[Outcome.GATE_UNUSABLE]
    if not verdict.green:
        return RED
    return EXIT_CODES[Outcome.SUSPECT] if any(one.kind is Kind.GAMING for one in findings) else 0


def _result(verdict: Verdict) -> dict[str, Any]:
    readings = [stage.reading for stage in verdict.stages]
    return {
        "green": verdict.green,
        "stage": None if verdict.green else verdict.last.name,
        "reason": verdict.last.objection,
        "failing": total(*(one.failing for one in readings)) if verdict.green else verdict.failing,
        "passed": total(*(one.passed for one in readings)),
        "skipped": total(*(one.skipped for one in readings)),
        "broken": readings[-1].broken,
        "partial": readings[-1].partial,
        "failing_names": verdict.failing_names,
        "failures": [
            {"name": one.name, "message": one.message, "place": one.place}
            for one in (*readings[-1].load_errors, *readings[-1].failures[:1000])
        ],
        "stages": [
            {
                "name": stage.name,
                "green": not stage.objection,
                "exit_code": stage.exit_code,
                "seconds": round(stage.seconds, 3),
                "produced": stage.produced,
            }
            for stage in verdict.stages
        ],
    }


def _stage_lines(verdict: Verdict) -> list[tuple[str, str]]:
    lines = [] if verdict.green else [(describe(verdict, None, 6000) + "\n", "")]
    for stage in verdict.stages:
        passed = f", {stage.reading.passed:,} passed" if stage.reading.passed else ""
        files = f"; wrote {some(list(stage.produced))}" if stage.produced else ""
        text = (
            f"{one_line(stage.name)}: {stage.objection or 'ok'}{passed} ({duration(stage.seconds)})"
        )
        lines.append((text + files, "red" if stage.objection else "green"))
    return lines


def _conclusion(verdict: Verdict, code: int, unsteady: dict[str, int], runs: int) -> str:
    if unsteady:
        names = some([f"{name} failed {count} of {runs}" for name, count in unsteady.items()], 20)
        return f"FLAKY  The gate is not deterministic: {names}."
    steady = f"  Deterministic over {counted(runs, 'run')}." if runs > 1 else ""
    return ("RED" if not verdict.green else "SUSPECT" if code else "GREEN") + steady
